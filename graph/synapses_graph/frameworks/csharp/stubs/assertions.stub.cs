// The assertions of xUnit, Shouldly and FluentAssertions that return what they checked, or that take a lambda.

T Checked<T>();
Task<T> CheckedLater<T>();
T Item<T>(IEnumerable<T> all, params Action<T>[] checks);
T ShouldItem<T>(this IEnumerable<T> all, params Action<T>[] checks);
T ShouldNotBeNull<T>(this T value, params Action<T>[] checks);

ItemAssertions<T> Should<T>(this IEnumerable<T> all);
Assertion<T> BeOfType<T>();
class Assertion<T> { T Which; T Subject; }
class ItemAssertions<T> {
    ItemAssertions<T> And; Assertion<T> ContainSingle(Action<T> f = null); ItemAssertions<T> _Any(params Action<T>[] all);
    T Which; void BeEquivalentTo(); ItemAssertions<T> Equal(params object[] all);
}
