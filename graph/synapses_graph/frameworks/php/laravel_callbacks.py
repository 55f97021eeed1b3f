"""The methods that Laravel calls by convention, and the commands and abilities that code names."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.php._laravel import (
    LARAVEL,
    facade,
    framework_bases,
    is_in_application,
    method_of,
    studly,
)
from synapses_graph.frameworks.php._laravel_terms import entries
from synapses_graph.frameworks.php.laravel_events import MODEL_EVENTS
from synapses_graph.model import Confidence, EdgeKind, SymbolKind
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EntryPointRow, ProvidesRow, Row, UsesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.values import Object, Value

_COMMANDS, _ABILITIES = "Artisan command", "Laravel ability"
_COMMAND = "Illuminate.Console.Command"
# Each pattern finds a base among a class's access paths, and the other the methods that are then called.
_BY_BASE = {
    r"Console\.Command": r"handle|__invoke|promptForMissingArgumentsUsing",
    r"ShouldQueue\w*|Bus\.(?:Dispatchable|Queueable)": r"handle|failed|middleware"
    r"|unique\w+|retryUntil|backoff|tries|tags",
    r"ServiceProvider": r"register|boot|provides|map|shouldDiscoverEvents|discoverEventsWithin|gate",
    r"FormRequest": r"rules|authorize|messages|attributes|after|withValidator|validationData"
    r"|\w+Validation|failedAuthorization",
    r"Migration": r"up|down|shouldRun",
    r"Seeder": r"run",
    r"Factories\.Factory": r"definition|configure",
    r"Mailable": r"build|envelope|content|attachments|headers",
    r"Notifications\.Notification": r"via\w*|to[A-Z]\w*|shouldSend|withDelay|databaseType",
    r"ShouldBroadcast\w*|Events\.Dispatchable": r"broadcast[A-Z]\w*",
    r"Resources\.Json\.\w+": r"toArray|with|withResponse|paginationInformation",
    r"Validation\.\w*Rule": r"validate|passes|message|setData|setValidator|__invoke",
    r"Casts\w*Attributes|Castable": r"get|set|serialize|castUsing",
    r"Eloquent\.Scope": r"apply|extend",
    r"Eloquent\.Model": r"boot\w*|casts|getRouteKey\w*|resolve\w*RouteBinding\w*"
    r"|new(?:Factory|EloquentBuilder|Collection)"
    r"|toSearchableArray|searchableAs|shouldBeSearchable|prunable|pruning|routeNotificationFor\w+|preferredLocale"
    r"|uniqueIds|newUniqueId|[gs]et\w+Attribute|send\w+Notification",
    r"View\.Component": r"render|shouldRender",
    r"Console\.Kernel": r"schedule|commands",
    r"Exceptions\.Handler": r"register|report|render|unauthenticated|context",
    r"Middleware\.\w+": r"handle|terminate|redirectTo|hosts",
    r"HasMiddleware": r"middleware",
    r"Facades\.Facade": r"getFacadeAccessor",
    r"Responsable": r"toResponse",
}
# These classes have no base, and are known by their place in an application.
_BY_PATH = {
    r"/Middleware/": r"handle|terminate",
    r"/Listeners/": r"handle\w*|__invoke|subscribe|failed|shouldQueue",
    r"/Policies/|Policy\.php$": r"before|view|viewAny|create|update|delete|restore|forceDelete",
    r"Observer\.php$": MODEL_EVENTS,
    r"Exception\.php$": r"render|report|context",
    r"Composer\.php$": r"compose",
}
_LIVEWIRE_METHODS = r"render|mount|boot\w*|(?:de)?hydrate\w*|updat(?:ing|ed)\w*|render(?:ing|ed)|rules|messages"


def _called_methods(source: SourceFile, owner: Definition) -> Iterator[tuple[str, str]]:
    """Yield a caller and a pattern for the methods that it calls."""
    bases = framework_bases(source.evaluator.resolver, owner.entity)
    if own := " ".join(f"{base} " for base in bases if base.startswith(("Illuminate.", "Laravel."))):
        yield from ((LARAVEL, methods) for base, methods in _BY_BASE.items() if re.search(f"(?:{base}) ", own))
    if "Livewire.Component" in bases:
        yield "Livewire", _LIVEWIRE_METHODS
    patterns = [methods for path, methods in _BY_PATH.items() if re.search(path, source.path)]
    if owner.entity.is_interface:  # A model runs these methods of its traits.
        patterns.append(f"(?:boot|initialize){owner.name}")
    if patterns and is_in_application(source.evaluator):
        yield from ((LARAVEL, methods) for methods in patterns)


def _read_file(source: SourceFile) -> None:
    by_class: dict[DeclarationRef, list[tuple[str, str]]] = {}
    for method in source.definitions(SymbolKind.METHOD):
        if (parent := method.entity.parent) not in by_class:
            by_class[parent] = list(_called_methods(source, source.evaluator.definition_of(parent)))
        callers = [caller for caller, names in by_class[parent] if re.fullmatch(names, method.name)]
        source.emit(method, *map(EntryPointRow, callers[:1]))
    for owner in source.definitions(SymbolKind.CLASS):
        if _COMMAND in framework_bases(source.evaluator.resolver, owner.entity):
            source.emit(owner, *_command_rows(owner))
        elif owner.name.endswith("Policy") and "/Policies/" in source.path:
            source.emit(owner, *_ability_rows(owner.name.removesuffix("Policy"), owner, is_guess=True))
    for provider, arrays in source.assignments("$policies"):
        source.emit(provider, *(row for array in arrays for pair in entries(array) for row in _policy_rows(*pair)))


def _command_rows(command: Definition) -> Iterator[Row]:
    attributes = [a.argument("name|0") for a in command.decorators() if a.name in ("AsCommand", "Signature")]
    handler = method_of(command, "handle", "__invoke") or command
    for name in (*attributes, command.member("$signature"), command.member("$name")):
        if isinstance(name, str) and name.split():
            yield ProvidesRow(_COMMANDS, name.split()[0], handler.key)


def _run(call: Call) -> Value:
    """A seeder calls other seeders in the same way."""
    for item in call.items("command|0") if call.rows is not None else ():
        if isinstance(item, Definition) and item.is_class:
            call.use(method_of(item, "handle", "run", "__invoke"), item.name, EdgeKind.CALLS, is_likely=True)
        elif isinstance(item, str) and item.split():
            call.emit(UsesRow(_COMMANDS, item.split()[0], confidence=Confidence.LIKELY))
    return call.result()


def _ability_rows(model: str, policy: Definition, *, is_guess: bool = False) -> Iterator[Row]:
    return (ProvidesRow(_ABILITIES, f"{model}.{studly(name)}", m.key, is_guess) for name, m in policy.methods().items())


def _policy_rows(model: Value, policy: Value) -> Iterator[Row]:
    if isinstance(model, Definition) and isinstance(policy, Definition):
        yield from _ability_rows(model.name, policy)


def _register_policy(call: Call) -> Value:
    call.emit(*_policy_rows(call.decorated or call.argument("0"), call.argument("-1")))
    return call.result()


def _define_ability(call: Call) -> Value:
    owner, name, *_ = *call.items("1"), None, None
    check = method_of(owner, name) if isinstance(owner, Definition) and isinstance(name, str) else owner
    if isinstance(check, Definition) and call.known_text("0"):
        call.emit(ProvidesRow(_ABILITIES, call.text("0"), check.key))
    return call.result()


def _authorize(call: Call) -> Value:
    """A variable of unknown type, as in a template, is taken for the model that it is named after."""
    abilities = [item for item in call.items("0") if isinstance(item, str)] if call.rows is not None else []
    if abilities and is_in_application(call.evaluator):
        subject = next(iter(call.items("1")), None)
        models = [ancestor.name for ancestor in subject.ancestors()] if isinstance(subject, Definition) else []
        models += [studly(subject.label.rpartition("$")[2])] if isinstance(subject, Object) else []
        for ability in abilities:
            keys = tuple(f"{model}.{studly(ability)}" for model in models)
            call.emit(UsesRow(_ABILITIES, ability, preferred_keys=keys, confidence=Confidence.LIKELY))
    return call.result()


_GATE = f"{{{facade('Gate')},Illuminate.Contracts.Auth.Access.Gate()}}"
_SCHEDULE = f"{{{facade('Schedule')},Illuminate.Console.Scheduling.Schedule()}}"

FRAMEWORK = Framework(
    name="Laravel's conventions",
    rules=[
        Custom(
            f"{{{facade('Artisan')}.{{call,queue}},{_SCHEDULE}.command,*.{{artisan,seed}},Pest.Laravel.{{artisan,seed}}}}",
            _run,
        ),
        Custom(f"{{{_COMMAND},Illuminate.Database.Seeder}}().{{call,callSilent,callSilently,callOnce}}", _run),
        Custom(f"{{{_GATE}.policy,Illuminate.Database.Eloquent.Attributes.UsePolicy}}", _register_policy),
        Custom(f"{_GATE}.define", _define_ability),
        Custom(
            f"{{{_GATE}.{{allows,denies,check,any,none,inspect}},*.{{authorize,can,cannot,cant,canAny,allows,denies}}}}",
            _authorize,
        ),
    ],
    read_file=_read_file,
)
