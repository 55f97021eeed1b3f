"""xUnit, NUnit and MSTest: a test's data sources and fixtures, and the types that assertions pass on."""

from synapses_graph.frameworks.csharp import _names
from synapses_graph.languages.csharp.written_names import Subject
from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.values import TypeOrInstance
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse


def _written_type(use: NameUse) -> TypeOrInstance | None:
    arguments = (use.subject(position) for position in range(Subject.ARGUMENTS, use.subject_count))
    classes = filter(None, map(_names.project_class, arguments))
    return next((found for found in classes if found.entity.declaration.kind is SymbolKind.CLASS), None)


def _data_source(use: NameUse) -> None:
    """A source is a member of the test's class, or of the class that is written beside it, or else that class."""
    if names := _names.strings(use, "0", "1")[:1]:
        _names.use_members(use, _written_type(use) or _names.class_of_attribute(use), names)
    else:
        _names.call_members(use, _written_type(use), (CONSTRUCTOR, "GetEnumerator"))


FRAMEWORK = Framework(
    name="xUnit, NUnit and MSTest",
    stub=_names.stub(
        "assertions",
        "Assert.{IsType,IsAssignableFrom,IsInstanceOfType,Throws,ThrowsAny,ThrowsExactly,ThrowsException}=Checked",
        "Assert.{Throws,ThrowsAny,ThrowsExactly,ThrowsException}Async=CheckedLater",
        "Assert.{Single,ContainsSingle,Contains,DoesNotContain,All,Collection}=Item",
        "**.{ShouldBeOfType,ShouldBeAssignableTo,ShouldThrow}=Checked",
        "*.{ShouldHaveSingleItem,ShouldContain,ShouldNotContain,ShouldAllBe}=ShouldItem",
        "*.{ShouldNotBeNull,ShouldSatisfyAllConditions}=ShouldNotBeNull",
        "*.Should",
        "**.{BeOfType,BeAssignableTo}=BeOfType",
    ),
    name_readers={
        "attribute {MemberData,ClassData,TestCaseSource,TestFixtureSource,ValueSource,DynamicData}": _data_source
    },
)
