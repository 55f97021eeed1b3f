"""Find the annotations that apply to a class or a method, through inheritance and through other annotations."""

from collections.abc import Container, Iterator

from msgspec import Struct

from synapses_graph.languages.terms import TermOp
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.rows import Step
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.values import Lazy, Value, as_text

_MAX_META_DEPTH = 3


class Annotation(Struct, frozen=True):
    """A framework's annotation, with the project's own annotations that it was reached through, outermost first."""

    call: Call
    composed: tuple[Call, ...] = ()

    @property
    def name(self) -> str:
        return self.call.name

    @property
    def declared(self) -> Definition | None:
        """Return the class or method that it is written on."""
        return (*self.composed, self.call)[0].decorated

    def attribute(self, *names: str) -> Lazy | None:
        """Return the first of these attributes that is given. A composed annotation overrides the one on it."""
        for outer in self.composed:
            for written, value in outer.keywords.entries():
                if _overridden_attribute(outer, written) in names:
                    return value
        return next(filter(None, map(self.call.keywords.lazy, names)), None)

    def values(self, *names: str) -> list[Value]:
        lazy, evaluator = self.attribute(*names), self.call.evaluator
        found = evaluator.choices.every(lambda: evaluator.members.items(lazy.value())) if lazy else []
        return [value for values in found for value in values]

    def texts(self, *names: str) -> list[str]:
        return [as_text(value) for value in self.values(*names)]

    def as_step(self) -> Step:
        written = (*self.composed, self.call)[0]
        return Step(written.lazy.label(), written.callee.key if isinstance(written.callee, Definition) else None)


def _overridden_attribute(composed: Call, name: str) -> str:
    """Spring's `@AliasFor` names the attribute. Without it, only an attribute other than `value` overrides."""
    element = composed.callee.member(f"{name}()") if isinstance(composed.callee, Definition) else None
    for alias in element.decorators() if isinstance(element, Definition) else ():
        if alias.name == "AliasFor":
            is_bean_name = alias.keywords.lazy("annotation") and "Controller" in alias.text("annotation")
            return "" if is_bean_name else alias.known_text("attribute|value") or name
    return "" if name == "value" else name


def annotations(definition: Definition, composed: tuple[Call, ...] = ()) -> Iterator[Annotation]:
    for call in definition.decorators():
        if not isinstance(call.callee, Definition):
            yield Annotation(call, composed)
        elif len(composed) < _MAX_META_DEPTH:
            yield from annotations(call.callee, (*composed, call))


class Annotated:
    """A class or a method, with its own annotations followed by those of what it extends or overrides."""

    def __init__(self, declarations: list[Definition]) -> None:
        self.definition = declarations[0]
        self.declarations = declarations
        self.annotations = [annotation for declaration in declarations for annotation in annotations(declaration)]

    def all(self, paths: Container[str]) -> list[Annotation]:
        return [annotation for annotation in self.annotations if annotation.call.path in paths]

    def first(self, paths: Container[str]) -> Annotation | None:
        return next(iter(self.all(paths)), None)

    def steps(self, paths: Container[str]) -> tuple[Step, ...]:
        return tuple(annotation.as_step() for annotation in self.all(paths))


class AnnotatedClass(Annotated):
    @property
    def is_concrete(self) -> bool:
        """The reader records the modifier `abstract` as it does an annotation."""
        is_abstract = any(call.lazy.term[:2] == (TermOp.UNKNOWN, "abstract") for call in self.definition.decorators())
        return not is_abstract and not self.definition.entity.is_interface

    def methods(self) -> list[Annotated]:
        """Return the methods that it declares or inherits. Each is the declaration that would run."""
        groups: dict[tuple[str, int], list[list[Definition]]] = {}
        for owner in sorted(self.declarations, key=lambda ancestor: ancestor.entity.is_interface):
            own: dict[tuple[str, int], list[Definition]] = {}
            for method in owner.own_members(SymbolKind.METHOD):
                own.setdefault((method.name, len(_parameter_types(method))), []).append(method)
            for key, overloads in own.items():
                overriding = list(groups.setdefault(key, []))
                for method in overloads:
                    variables = owner.entity.declaration.type_parameters
                    if group := next((g for g in overriding if _overrides(g[0], method, variables)), None):
                        group.append(method)
                    else:
                        groups[key].append([method])
        return [Annotated(group) for overloads in groups.values() for group in overloads]


def _parameter_types(method: Definition) -> tuple[str, ...]:
    return method.entity.declaration.parameter_types or ()


def _overrides(method: Definition, inherited: Definition, type_variables: Container[str]) -> bool:
    pairs = zip(_parameter_types(method), _parameter_types(inherited), strict=True)
    return all(own == other or other.removesuffix("[]") in type_variables for own, other in pairs)


def annotated_classes(source: SourceFile) -> Iterator[AnnotatedClass]:
    """Yield the file's classes and interfaces that have or inherit any annotation, if only on a method."""
    evaluator = source.evaluator
    for definition in source.definitions(SymbolKind.CLASS, SymbolKind.INTERFACE):
        ancestors = definition.ancestors() if definition.entity.declaration.bases else [definition]
        files = (evaluator.frame_of(ancestor.entity.file).terms for ancestor in ancestors)
        if any(terms.rows[rows[0]][0] == TermOp.CALL for terms in files for rows in terms.decorators.values()):
            yield AnnotatedClass(ancestors)


def by_bare_name(paths: set[str]) -> dict[str, str]:
    """Return the aliases by which annotations are known after a wildcard import."""
    return {path.rpartition(".")[2]: path for path in sorted(paths)}


def place_of(method: Annotated, owner: AnnotatedClass) -> Definition:
    """A method that a class inherits is listed at that class."""
    is_own = method.definition.entity.parent is owner.definition.entity
    return method.definition if is_own else owner.definition
