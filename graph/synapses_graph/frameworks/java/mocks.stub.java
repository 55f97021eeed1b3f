// How the project's objects pass through Mockito and AssertJ.

class ArgumentMatchers {
    <T> T any(Class<T> type); <T> T isA(Class<T> type); <T> T eq(T value); <T> T same(T value);
    String anyString(); long anyLong(); int anyInt(); boolean anyBoolean(); List anyList(); Set anySet(); Map anyMap();
}
class Mockito extends ArgumentMatchers {
    <T> T mock(Class<T> type); <T> T spy(T real); <T> T verify(T mock); InOrder inOrder(); Stubber lenient();
    Stubber doReturn(); Stubber doThrow(); Stubber doAnswer(); Stubber doNothing(); Stubber doCallRealMethod();
}
class BDDMockito extends Mockito {
    <T> Then<T> then(T mock); Stubber willReturn(); Stubber willThrow(); Stubber willAnswer(); Stubber willDoNothing();
}
interface Stubber {
    <T> T when(T mock); <T> T given(T mock); Stubber doReturn(); Stubber doThrow(); Stubber doAnswer(); Stubber doNothing();
}
interface Then<T> { T should(); void shouldHaveNoInteractions(); }
interface InOrder { <T> T verify(T mock); void verifyNoMoreInteractions(); }
class ArgumentCaptor<T> { T getValue(); T capture(); List<T> getAllValues(); <C> ArgumentCaptor<C> forClass(Class<C> type); }

class Assertions {
    <T> ObjectAssert<T> assertThat(T value); <T> ElementsAssert<T> assertThat(Iterable<T> values);
    <T> ElementsAssert<T> assertThat(Optional<T> value);
}
class AbstractAssert { // `Self` is the receiver's own type.
    <Self> Self as(); <Self> Self isNotNull(); <Self> Self isNotEmpty(); <Self> Self isPresent(); <Self> Self hasSize();
}
class ObjectAssert<T> extends AbstractAssert {
    ObjectAssert<T> satisfies(Consumer<T>... checks); ObjectAssert<T> matches(Predicate<T> check);
    void extracting(Consumer<T>... parts);
}
class ElementsAssert<T> extends AbstractAssert {
    ElementsAssert<T> allSatisfy(Consumer<T> check); ElementsAssert<T> anySatisfy(Consumer<T> check);
    ElementsAssert<T> allMatch(Predicate<T> check); ElementsAssert<T> anyMatch(Predicate<T> check);
    ElementsAssert<T> noneMatch(Predicate<T> check); ElementsAssert<T> filteredOn(Predicate<T> check);
    ElementsAssert<T> hasValueSatisfying(Consumer<T> check); void extracting(Consumer<T>... parts);
    ObjectAssert<T> first(); ObjectAssert<T> last(); ObjectAssert<T> singleElement(); ObjectAssert<T> get();
}
