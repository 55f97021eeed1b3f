"""What the .NET host calls: the constructors of registered services, and the methods of its interfaces and classes."""

from functools import partial

from synapses_graph.frameworks.csharp import _names
from synapses_graph.frameworks.csharp._handlers import classes_with_bases
from synapses_graph.languages.csharp.written_names import Subject
from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.model import Confidence, EdgeKind, SymbolKind
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import CallableType, ExternalValue, TypeOrInstance, function_values
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, expand
from synapses_graph.wiring.rows import EntryPointRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.written_names import NameUse, edges_to

_HOST, _WEB, _EF = "the .NET host", "ASP.NET Core", "Entity Framework"
_HOSTED_METHODS = "{Execute,Start,Stop,Starting,Started,Stopping,Stopped}Async"
_FIXTURE_METHODS = "{InitializeAsync,DisposeAsync,Dispose}"
# Each row has the external bases, the methods that are called, and their caller.
_CALLBACKS = (
    ("{BackgroundService,IHostedService,IHostedLifecycleService}", _HOSTED_METHODS, _HOST),
    ("{IConfigureOptions,IPostConfigureOptions,IValidateOptions}", "{Configure,PostConfigure,Validate}", _HOST),
    ("IHealthCheck", "CheckHealthAsync", _HOST),
    ("{IMiddleware,IEndpointFilter,ViewComponent}", "Invoke{,Async}", _WEB),
    ("{IExceptionHandler,AuthorizationHandler}", "{TryHandle,HandleRequirement}Async", _WEB),
    ("AuthenticationHandler", "Handle{Authenticate,Challenge,Forbidden}Async", _WEB),
    ("I{,Async}{Action,Result,Resource}Filter", "On{Action,Result,Resource}Execut{ing,ed,ionAsync}", _WEB),
    ("ActionFilterAttribute", "On{Action,Result}Execut{ing,ed,ionAsync}", _WEB),
    ("I{,Async}{Exception,Authorization}Filter", "On{Exception,Authorization}{,Async}", _WEB),
    ("ExceptionFilterAttribute", "OnException{,Async}", _WEB),
    ("{TagHelper,IModelBinder}", "{Process,ProcessAsync,BindModelAsync}", _WEB),
    ("{IValidatableObject,ValidationAttribute}", "{Validate,IsValid}", _WEB),
    ("DbContext", "{OnModelCreating,OnConfiguring,ConfigureConventions}", _EF),
    ("{IEntityTypeConfiguration,IDesignTimeDbContextFactory}", "{Configure,CreateDbContext}", _EF),
    ("{Migration,ModelSnapshot}", "{Up,Down,BuildModel}", _EF),
    ("SaveChangesInterceptor", "Sav{ing,ed}Changes{,Async}", _EF),
    ("{IPipelineBehavior,IRequestPreProcessor,IRequestPostProcessor}", "{Handle,Process}", "MediatR"),
    ("AbstractValidator", CONSTRUCTOR, "FluentValidation"),
    ("Profile", CONSTRUCTOR, "AutoMapper"),
    ("IJob", "Execute", "Quartz"),
    ("IAsyncLifetime", _FIXTURE_METHODS, "xUnit"),
)
_CALLBACKS_BY_BASE = {
    base: (tuple(expand(methods)), caller) for bases, methods, caller in _CALLBACKS for base in expand(bases)
}
# The container makes these classes without their being registered one by one.
_DISCOVERED = frozenset(
    expand("{Controller,ControllerBase,PageModel,ViewComponent,Hub,IRequestHandler,INotificationHandler,IConsumer}")
)
_CALLER_BY_ATTRIBUTE = {
    attribute: caller
    for attributes, caller in (
        ("{,OneTime}{SetUp,TearDown}", "NUnit"),
        ("{Test,Class,Assembly}{Initialize,Cleanup}", "MSTest"),
        ("{Function,FunctionName}", "Azure Functions"),
        ("JSInvokable", "Blazor"),
    )
    for attribute in expand(attributes)
}


def _read_classes(file: SourceFile) -> None:
    for definition, bases in classes_with_bases(file):
        for base in sorted(bases & _CALLBACKS_BY_BASE.keys()):
            _mark(file, definition, *_CALLBACKS_BY_BASE[base])
        if not _DISCOVERED.isdisjoint(bases):
            _mark(file, definition, (CONSTRUCTOR,), "dependency injection")
        if "IClassFixture" in bases or "ICollectionFixture" in bases:
            _use_fixtures(file, definition)
    for method in file.definitions(SymbolKind.METHOD):
        if _is_called_by_convention(method.entity):
            file.emit(method, EntryPointRow(_WEB))


def _is_called_by_convention(method: DeclarationRef) -> bool:
    name, types = method.declaration.name, method.declaration.parameter_types
    if name in ("Invoke", "InvokeAsync"):
        return types[:1] == ("HttpContext",)
    return name in ("Configure", "ConfigureServices") and method.parent.declaration.name.endswith("Startup")


def _mark(file: SourceFile, definition: Definition, names: tuple[str, ...], caller: str) -> None:
    classes, instance = file.evaluator.resolver.classes, TypeOrInstance(definition.entity)
    for function in function_values(member for name in names for member in classes.member(instance, name, instance)):
        if function.entity.file is file.evaluator.file and function.entity.symbol_key is not None:
            file.emit(definition, EntryPointRow(caller, function.entity.symbol_key))


def _use_fixtures(file: SourceFile, test_class: Definition) -> None:
    resolver, entity = file.evaluator.resolver, test_class.entity
    for base in (base for row in entity.declaration.bases for base in resolver.members.declared_value(entity, row)):
        is_fixture = isinstance(base, ExternalValue) and base.name.endswith("Fixture")
        if isinstance(base, ExternalValue) and is_fixture and (made := _names.project_class(base.first_type_argument)):
            for name in (CONSTRUCTOR, *expand(_FIXTURE_METHODS)):
                methods = resolver.classes.member(made, name, made)
                file.emit(test_class, *edges_to(methods, Confidence.LIKELY, EdgeKind.CALLS))


def _register(use: NameUse, methods: str = "") -> None:
    """The container makes the last class that is named, unless it is given an instance or a factory."""
    arguments = [use.subject(position) for position in range(Subject.ARGUMENTS, use.subject_count)]
    made = _names.project_class(use.subject(Subject.TYPE_ARGUMENT))
    _names.call_members(use, made, expand(methods) if methods else ())
    has_factory = any(isinstance(value, CallableType) for values in arguments for value in values)
    if made is not None and (use.place.endswith(("Context", "Client")) or not has_factory):
        _names.call_members(use, made, (CONSTRUCTOR,))


def _register_service(use: NameUse) -> None:
    """Two `typeof` arguments are how a generic class is registered."""
    if not use.subject(Subject.TYPE_ARGUMENT):
        _names.call_members(use, _names.project_class(_names.argument(use, 1)), (CONSTRUCTOR,))
    elif _names.project_class(_names.argument(use, 0)) is None:
        _register(use)


def _mark_attribute(use: NameUse) -> None:
    use.emit(EntryPointRow(_CALLER_BY_ATTRIBUTE[use.place.removeprefix("attribute ")]))


FRAMEWORK = Framework(
    name="The .NET host",
    read_file=_read_classes,
    name_readers={
        "call {,Try}Add{,Keyed}{Scoped,Transient,Singleton}": _register_service,
        "call {AddDbContext,AddHttpClient,AddScheme,AddExceptionHandler,AddCheck,AddEndpointFilter}": _register,
        "call AddHostedService": partial(_register, methods=_HOSTED_METHODS),
        "call UseMiddleware": partial(_register, methods="Invoke{,Async}"),
        "call UseStartup": partial(_register, methods="Configure{,Services}"),
        **{f"attribute {name}": _mark_attribute for name in _CALLER_BY_ATTRIBUTE},
    },
)
