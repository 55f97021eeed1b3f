"""Members that a string names: tests' data providers, fallbacks, and reflection on a known class."""

from functools import partial

from synapses_graph.frameworks.java._properties import (
    annotated,
    as_instances,
    class_literal,
    methods_named,
    owner_of,
    qualified,
)
from synapses_graph.model import EdgeKind
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import ExternalValue, Member, ValueSet, Variable, instances, union
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow, UsesRow
from synapses_graph.wiring.uses import EntryPoint
from synapses_graph.wiring.written_names import NameUse

_JUNIT, _TESTNG = "org.junit", "org.testng"
_DATA_PROVIDERS = "TestNG data provider"
_RESILIENCE = ("io.github.resilience4j", "com.netflix.hystrix", "org.eclipse.microprofile", "org.springframework.retry")


def _members(use: NameUse, owners: ValueSet, name: str, *, is_field: bool) -> list[Member]:
    if not is_field:
        return list(methods_named(use, owners, name))
    found = union([use.resolver.classes.member(owner, name, owner) for owner in instances(owners)])
    return [value for value in found if isinstance(value, Variable)]


def _use_sibling(use: NameUse, on: DeclarationRef, name: str, *, is_field: bool = False) -> None:
    """The member is in the same class or in one around it, unless it is written as `package.Class#member`."""
    holder, _, name = name.partition("(")[0].rpartition("#")
    owners = as_instances(qualified(use, holder)) if holder else owner_of(on)
    while owners:
        if members := [m for m in _members(use, owners, name, is_field=is_field) if m.entity is not on]:
            for member in members:
                use.use(member.entity, kind=EdgeKind.REFERENCES if is_field else EdgeKind.CALLS)
            return
        outer = instances(owners)[0].entity.parent
        owners = owner_of(outer) if outer.ordinal and not holder else ()


def _read_sibling(packages: tuple[str, ...], use: NameUse) -> None:
    if on := annotated(use, *packages):
        _use_sibling(use, on, use.text, is_field=use.place.startswith("@Field"))


def _read_default_source(use: NameUse) -> None:
    """Without a name, the source has the test's own."""
    if test := annotated(use, _JUNIT):
        _use_sibling(use, test, test.declaration.name, is_field=use.place.startswith("@Field"))


def _provide_data(use: NameUse) -> None:
    if method := annotated(use, _TESTNG):
        name = use.text or method.declaration.name.removesuffix("()")
        use.emit(ProvidesRow(_DATA_PROVIDERS, f"{method.parent.id} {name}"))


def _use_data(use: NameUse) -> None:
    if test := annotated(use, _TESTNG):
        owners = instances((*class_literal(use), *owner_of(test)))
        ancestors = [a for owner in owners for a in use.resolver.classes.ancestry(owner.entity).ancestors]
        *preferred, last = (f"{ancestor.entity.id} {use.text}" for ancestor in ancestors)
        use.emit(UsesRow(_DATA_PROVIDERS, last, EdgeKind.CALLS, tuple(preferred)))


def _read_reflection(use: NameUse) -> None:
    """The class is the receiver, as in `Order.class.getDeclaredField("id")`, or else the first argument."""
    is_utility = any(isinstance(v, ExternalValue) and v.name == "ReflectionTestUtils" for v in use.subject(0))
    owners = class_literal(use, 1) or use.subject(1) if is_utility else class_literal(use, 0)
    members = _members(use, owners, use.text, is_field="Field" in use.place)
    use.use_all(tuple(members) if len(members) == 1 else ())


FRAMEWORK = Framework(
    name="JUnit, TestNG, fallbacks and reflection",
    rules=[
        EntryPoint(f"{_JUNIT}.{{jupiter.api.{{Before,After}}{{Each,All}},{{Before,After}}{{,Class}}}}", caller="JUnit"),
        EntryPoint(f"{_JUNIT}.runners.Parameterized.Parameters", caller="JUnit"),
        EntryPoint(f"{_TESTNG}.annotations.{{Before,After}}{{Method,Class,Test,Suite,Groups}}", caller="TestNG"),
        EntryPoint(f"{_TESTNG}.annotations.{{DataProvider,Factory}}", caller="TestNG"),
        EntryPoint("org.springframework.test.context.DynamicPropertySource", caller="Spring's test context"),
    ],
    name_readers={
        "@{MethodSource,FieldSource,EnabledIf,DisabledIf}.value": partial(_read_sibling, (_JUNIT,)),
        "@{MethodSource,FieldSource}": _read_default_source,
        "@DataProvider{,.name}": _provide_data,
        "@{Test,Factory}.dataProvider": _use_data,
        "@Test.dependsOnMethods": partial(_read_sibling, (_TESTNG,)),
        "@{CircuitBreaker,Retry,RateLimiter,Bulkhead,TimeLimiter,HystrixCommand,Fallback}.fallbackMethod": partial(
            _read_sibling, _RESILIENCE
        ),
        "@Retryable.recover": partial(_read_sibling, _RESILIENCE),
        "{get{,Declared}{Field,Method},setField,invokeMethod}(string)": _read_reflection,
    },
)
