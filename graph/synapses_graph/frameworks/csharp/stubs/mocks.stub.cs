// Moq, NSubstitute, FakeItEasy, Bogus and AutoFixture.

class Mock<T> {
    T Object; M Of<M>(Action<M> f = null); Mock<M> Get<M>(M mocked); Mock<M> As<M>();
    Setup<R> Setup<R>(Func<T, R> f); Setup<R> SetupGet<R>(Func<T, R> f); Setup<R> SetupSequence<R>(Func<T, R> f);
    Mock<T> SetupProperty(Action<T> f, object value = null); void SetupSet(Action<T> f); void SetupAdd(Action<T> f); void Raise(Action<T> f);
    void Verify(Action<T> f, params object[] rest); void VerifyGet(Action<T> f, params object[] rest); void VerifySet(Action<T> f, params object[] rest);
}
class Setup<R> { Setup<R> Returns(R value); }
void Matching<T>(Action<T> f);
void Callback<A>(Action<A> f);
void Callback<A, B>(Action<A, B> f);
void Callback<A, B, C>(Action<A, B, C> f);
T Fake<T>();
IEnumerable<T> CreateMany<T>();
T Received<T>(this T substitute, object times = null);

class Faker<T> {
    Faker<T> RuleFor(Action<T> member, Action<object, T> value); Faker<T> Rules(Action<object, T> f);
    Faker<T> With(Action<T> member, object value = null); Faker<T> Without(Action<T> member); Faker<T> Ignore(Action<T> member);
    T Generate(); List<T> Generate(int count); T Create(); IEnumerable<T> CreateMany();
    Faker<T> StrictMode(); Faker<T> UseSeed(); Faker<T> CustomInstantiator();
}
Faker<T> Build<T>();
