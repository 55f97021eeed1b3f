"""Angular's components: their templates and host bindings, their signals, and the methods that Angular calls."""

from pathlib import Path

from synapses_graph.frameworks.typescript._angular_directives import classes_with, literals_of
from synapses_graph.frameworks.typescript._angular_template import TemplateReader
from synapses_graph.languages.paths import folder_of, join_path
from synapses_graph.languages.typescript.angular_keys import HOST_MEMBER
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import TypeOrInstance
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.rows import EntryPointRow, RenderRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.values import Value
from synapses_graph.wiring.written_names import NameUse

_HOOKS = frozenset(
    {"ngOnChanges", "ngOnInit", "ngDoCheck", "ngOnDestroy", "ngDoBootstrap", "ngTemplateContextGuard"}
    | {"ngAfterContentInit", "ngAfterContentChecked", "ngAfterViewInit", "ngAfterViewChecked"}
)
# These names are common, so each counts only in a class that implements or extends its interface.
_INTERFACES_BY_METHOD = {
    **{name: (name[0].upper() + name[1:],) for name in ("canActivateChild", "canDeactivate", "canMatch", "canLoad")},
    **dict.fromkeys(("writeValue", "registerOnChange", "registerOnTouched"), ("ControlValueAccessor",)),
    **dict.fromkeys(("shouldDetach", "store", "shouldAttach", "retrieve", "shouldReuseRoute"), ("RouteReuseStrategy",)),
    "canActivate": ("CanActivate",),
    "resolve": ("Resolve",),
    "intercept": ("HttpInterceptor",),
    "handleError": ("ErrorHandler",),
    "updateTitle": ("TitleStrategy",),
    "preload": ("PreloadingStrategy",),
    "setDisabledState": ("ControlValueAccessor",),
    "validate": ("Validator", "AsyncValidator"),
    "registerOnValidatorChange": ("Validator", "AsyncValidator"),
}
_EXPORTS = (
    "@angular/core.{Signal,WritableSignal,ModelSignal,EventEmitter,OutputEmitterRef,QueryList,InjectionToken}",
    "@angular/core.{signal,computed,linkedSignal,untracked,input,model,output,inject,resource,Resource}",
    "@angular/core.{viewChild,viewChildren,ComponentRef}",
    "@angular/core.{InputSignal,InputSignalWithTransform}=Signal",
    "@angular/core.{ResourceRef,WritableResource}=Resource",
    "@angular/core.contentChild=viewChild",
    "@angular/core.contentChildren=viewChildren",
    "@angular/core/rxjs-interop.{toSignal,toObservable,rxResource,outputFromObservable}",
    "@angular/core/testing.{ComponentFixture,TestBed}",
    "@angular/common.KeyValue",
    "@angular/common/http.httpResource",
    "@angular/common/http.HttpResourceRef=Resource",
)


def _components(use: NameUse) -> list[DeclarationRef]:
    """Several components may share a template's file."""
    if use.subject_count:
        return [value.entity for value in use.subject(0) if isinstance(value, TypeOrInstance)]
    named = ((c, literals_of(c).get("templateUrl", "")) for c in classes_with(use.resolver, "template", use.file.path))
    return [entity for entity, url in named if join_path(folder_of(entity.file.path), url) == use.file.path]


def _read_template(use: NameUse) -> None:
    for component in _components(use):
        TemplateReader(use, component).read_template()


def _read_host_binding(use: NameUse) -> None:
    for directive in _components(use):
        TemplateReader(use, directive).read_host_binding()


def _render(call: Call) -> Value:
    if url := call.known_text("0.templateUrl"):
        call.emit(RenderRow((url if url.startswith(".") else f"./{url}",), word="templateUrl"))
    return None


def _declare_entry_points(file: SourceFile) -> None:
    loaded = file.evaluator.file
    for ordinal, member in enumerate(loaded.outline.declarations):
        if not member.parent:
            continue
        owner, interfaces = loaded.entity(member.parent), _INTERFACES_BY_METHOD.get(member.name)
        is_called = member.name in _HOOKS or HOST_MEMBER + member.name in literals_of(owner)
        if not is_called and interfaces:
            bases = file.evaluator.definition_of(owner).external_bases()
            is_called = any(base.startswith("@angular/") and base.rpartition(".")[2] in interfaces for base in bases)
        if is_called:
            file.emit(file.evaluator.definition_of(loaded.entity(ordinal)), EntryPointRow("Angular"))


FRAMEWORK = Framework(
    name="Angular",
    stub=Stub(Path(__file__).with_name("angular.d.ts"), _EXPORTS),
    rules=[Custom("@angular/core.Component", _render)],
    read_file=_declare_entry_points,
    name_readers={"angular template": _read_template, "angular host binding": _read_host_binding},
)
