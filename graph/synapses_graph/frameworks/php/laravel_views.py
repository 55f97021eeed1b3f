"""The views that Laravel renders, the variables that it gives them, and the classes of components."""

from collections.abc import Iterable, Iterator

from synapses_graph.frameworks.php._laravel import (
    LARAVEL,
    facade,
    framework_bases,
    full_name_of,
    is_in_application,
    method_of,
    snake_case,
)
from synapses_graph.frameworks.php._laravel_terms import chained_calls
from synapses_graph.frameworks.templates import _blade_names as names
from synapses_graph.languages.paths import join_path
from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.resolve.values import TypeOrInstance, ValueSet
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Concept, Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ContextRow, ProvidesRow, RenderRow, TemplateRootRow, Variable
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import is_blank
from synapses_graph.wiring.type_refs import type_refs
from synapses_graph.wiring.values import Lazy, Record, Value

_VIEWS = f"{{{facade('View')},view(),Illuminate.{{,Contracts.}}View.Factory()}}"
_MAILABLE, _COMPONENT, _LIVEWIRE = "Illuminate.Mail.Mailable", "Illuminate.View.Component", "Livewire.Component"
_MAX_ALTERNATIVES = 8


def _variables(typed: Iterable[tuple[str, ValueSet]]) -> tuple[Variable, ...]:
    """A string or an empty array has no member of the project's."""
    variables = (Variable(name, type_refs(types)) for name, types in typed)
    return tuple(dict.fromkeys(v for v in variables if any(ref.arguments or not ref.is_library for ref in v.types)))


def _entries_of(data: Lazy | None) -> Iterator[tuple[str, ValueSet]]:
    for array in data.frame.evaluator.choices.every(data.value, _MAX_ALTERNATIVES) if data else ():
        yield from ((name, field.types()) for name, field in array.entries()) if isinstance(array, Record) else ()


def _given_by(call: Call) -> Iterator[tuple[str, ValueSet]]:
    """`with` and `share` take an array, or a name and a value."""
    if len(call.positional) > 1 and call.positional[0].term[0] == TermOp.TEXT:
        yield call.text("0"), call.positional[1].types()
    else:
        yield from _entries_of(next(iter(call.positional), None))


class _View(Concept, frozen=True, kw_only=True):
    view: str = "view|0"

    def apply(self, call: Call) -> Value:
        for selector in self.view.split() if call.rows is not None else ():
            if views := [name for name in call.items(selector) if isinstance(name, str) and not is_blank(name)]:
                data = call.keywords.lazy("data") or call.keywords.lazy("with") or next(iter(call.positional[1:]), None)
                given = list(_entries_of(data))
                given += [entry for name, later in chained_calls(call) if name == "with" for entry in _given_by(later)]
                call.emit(render := RenderRow(names.view_paths(*views), self._confidence))
                call.emit(*([ContextRow(variables, render)] if (variables := _variables(given)) else ()))
        return call.result()


def _share(call: Call) -> Value:
    if call.rows is not None and (variables := _variables(_given_by(call))):
        call.emit(ContextRow(variables, scope="global"))
    return call.result()


def _compose(call: Call) -> Value:
    if isinstance(composer := call.argument("1"), Definition) and composer.is_class:
        call.use(method_of(composer, "compose", "create"))
    for name in call.items("0"):
        call.emit(*([RenderRow(names.view_paths(name), Confidence.LIKELY)] if isinstance(name, str) else ()))
    return call.result()


def _add_namespace(call: Call) -> Value:
    prefix, folder = map(call.known_text, ("0", "1") if call.name == "addNamespace" else ("1", "0"))
    prefix = prefix or (names.COMPONENT_FOLDERS if call.name == "anonymousComponentPath" else "")
    if prefix and folder.startswith("/"):
        call.emit(TemplateRootRow(f"{prefix}::", f"{join_path('', folder.lstrip('/'))}/".lstrip("/")))
    return call.result()


def _register_component(call: Call) -> Value:
    namespace = names.LIVEWIRE_COMPONENTS if "Livewire" in call.path else names.COMPONENTS
    aliases = [value for value in call.items(":2") if isinstance(value, str)]
    for component in (value for value in call.items(":2") if isinstance(value, Definition)):
        call.emit(*(ProvidesRow(namespace, names.component_key(alias), _renderer(component).key) for alias in aliases))
    return call.result()


def _renderer(component: Definition) -> Definition:
    return method_of(component, "render") or component


def _read_components(source: SourceFile) -> None:
    """A component or a mail gives its view its public properties."""
    resolver = source.evaluator.resolver
    for component in source.definitions(SymbolKind.CLASS):
        bases = framework_bases(resolver, component.entity)
        if bases.isdisjoint((_MAILABLE, _COMPONENT, _LIVEWIRE)):
            continue
        fields = [field.entity for owner in component.ancestors() for field in owner.own_members(SymbolKind.VARIABLE)]
        typed = [(f.declaration.name[1:], resolver.members.declared_value(f, f.declaration.value)) for f in fields]
        variables = _variables([*typed, ("this", (TypeOrInstance(component.entity),))])
        renderers = [m for m in component.own_members(SymbolKind.METHOD) if m.name in ("render", "build", "content")]
        for method in renderers:
            source.emit(method, ContextRow(variables, scope="rendered"))
        namespace, folder = (
            (names.LIVEWIRE_COMPONENTS, ".Livewire.") if _LIVEWIRE in bases else (names.COMPONENTS, ".View.Components.")
        )
        if name := full_name_of(component.entity).partition(folder)[2]:
            source.emit(component, ProvidesRow(namespace, names.component_key(name), _renderer(component).key))
            if _LIVEWIRE in bases and not renderers:
                view = RenderRow(names.view_paths("livewire." + snake_case(name).replace("_", "-")))
                source.emit(component, view, ContextRow(variables, view))


FRAMEWORK = Framework(
    name=f"{LARAVEL}'s views",
    typed_calls=r"view\(|View::|markdown\(|Content\(|with(?<=^with)\(\)$|share(?<=^share)\(\)$",
    rules=[
        _View(f"{{view,{_VIEWS}.{{make,first}},{{response(),{facade('Response')}}}.view,{facade('Mail.send')}}}"),
        _View(f"{{{_MAILABLE},Illuminate.Notifications.Messages.MailMessage}}().{{view,markdown,text}}"),
        _View("Illuminate.Mail.Mailables.Content", view="view|0 markdown text html"),
        _View("*.{view,markdown,loadView,assertViewIs,layout}", when=lambda call: is_in_application(call.evaluator)),
        _View("Livewire.Attributes.Layout"),
        Custom(f"{_VIEWS}.share", _share),
        Custom(f"{_VIEWS}.{{composer,creator}}", _compose),
        Custom(f"{{{_VIEWS}.addNamespace,*.loadViewsFrom,{facade('Blade.anonymousComponentPath')}}}", _add_namespace),
        Custom(f"{{{facade('Blade')},Livewire.Livewire}}.component", _register_component),
    ],
    read_file=_read_components,
)
