"""The classes whose methods Symfony calls: commands, voters, validators and other extension points."""

import re
from functools import partial

from synapses_graph.frameworks.php._laravel import class_named, framework_bases
from synapses_graph.frameworks.php._laravel_terms import chain_start, written_name
from synapses_graph.frameworks.php._symfony import CONTROLLER, attributes, declared_parameter, full_name, method_of
from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence, EdgeKind, SymbolKind
from synapses_graph.resolve.values import ExternalValue
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EdgeRow, EntryPointRow, ProvidesRow, UsesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.uses import EntryPoint
from synapses_graph.wiring.values import Lazy, Value
from synapses_graph.wiring.written_names import NameUse

_CONSOLE, _VOTERS, _FORMS = "Symfony's console", "Symfony's security", "Symfony's forms"
_COMPONENT = "Symfony.Component"
_AS_COMMAND = {f"{_COMPONENT}.Console.Attribute.AsCommand"}
_VOTER = f"{_COMPONENT}.Security.Core.Authorization.Voter.Voter"
_CONSTRAINT = f"{_COMPONENT}.Validator.Constraint"
_DOCTRINE_FIXTURES = ("Doctrine.Bundle.FixturesBundle.", "Doctrine.Common.DataFixtures.")
# Each row has the start of a base's access path, who calls its subclasses, and a pattern for the methods.
_CALLBACKS = (
    (f"{_COMPONENT}.Console.Command.", _CONSOLE, "execute|configure|interact|initialize|complete"),
    (f"{_COMPONENT}.Security.", _VOTERS, r"supports\w*|vote\w*|authenticate|start|handle|on[A-Z]\w+|check\w+Auth"),
    (f"{_COMPONENT}.Security.", _VOTERS, "loadUserByIdentifier|refreshUser|upgradePassword|eraseCredentials"),
    (f"{_COMPONENT}.Form.", _FORMS, "build(?:Form|View)|finishView|configureOptions|(?:reverseT|t)ransform"),
    (f"{_COMPONENT}.Form.", _FORMS, "get(?:Parent|BlockPrefix|ExtendedTypes)|map(?:DataToForms|FormsToData)"),
    (f"{_COMPONENT}.Validator.", "Symfony's validator", "validate|validatedBy|getTargets|getGroupSequence"),
    (f"{_COMPONENT}.Serializer.", "Symfony's serializer", r"(?:de)?normalize|supports\w+|getSupportedTypes"),
    (f"{_COMPONENT}.HttpKernel.", "Symfony's kernel", r"build|boot|resolve|warmUp|load(?:Extension)?|configure\w*"),
    (f"{_COMPONENT}.DependencyInjection.", "Symfony's container", "process|load|prepend|getEnv|getProvidedTypes"),
    (f"{_COMPONENT}.Config.", "Symfony's container", "getConfigTreeBuilder|load|supports"),
    (f"{_COMPONENT}.EventDispatcher.", "Symfony's event dispatcher", "getSubscribedEvents"),
    (f"{_COMPONENT}.Messenger.Middleware.", "Symfony Messenger", "handle"),
    (f"{_COMPONENT}.Scheduler.", "Symfony's scheduler", "getSchedule"),
    ("Twig.Extension.", "Twig", "get(?:Functions|Filters|Tests|Globals|TokenParsers)"),
    ("Doctrine.Migrations.", "Doctrine's migrations", "(?:pre|post)(?:Up|Down)|up|down|getDescription|isTransactional"),
    (_DOCTRINE_FIXTURES, "Doctrine's fixtures", "load|get(?:Dependencies|Groups|Order)"),
)
_ROOTS = ("Symfony.", "Twig.", "Doctrine.")


def _add_command(source: SourceFile, owner: Definition, marks: list[Call]) -> None:
    """A name may be followed by its aliases, each after a bar."""
    frame = source.evaluator.frame_of(source.evaluator.file)
    names = [name for mark in marks for name in (mark.argument("0|name"), *mark.items("aliases"))]
    names += [owner.member("$defaultName")] if owner.entity.member_row("$defaultName") else []
    for row, term in enumerate(frame.terms.rows):
        if term[0] == TermOp.CALL and written_name(call := Lazy(frame, row)) == "setName" and call.operands[1:]:
            receiver = chain_start(call).value()
            is_own = isinstance(receiver, Definition) and receiver.entity is owner.entity
            names += [call.operands[1].value()] if is_own else []
    if run := method_of(owner, "execute") or method_of(owner, "__invoke"):
        keys = (key for name in names if isinstance(name, str) for key in name.split("|") if key)
        source.emit(owner, EntryPointRow(_CONSOLE, run.key), *(ProvidesRow(_CONSOLE, key, run.key) for key in keys))


def _run_command(use: NameUse) -> None:
    receivers = [value.access_path for value in use.subject() if isinstance(value, ExternalValue)]
    if any(path.startswith("Symfony.") and path.endswith("Application") for path in receivers):
        use.emit(UsesRow(_CONSOLE, use.text))


def _add_voter(source: SourceFile, owner: Definition) -> None:
    """A voter is taken to decide the attributes that its constants hold, for the class that it is named after."""
    if vote := method_of(owner, "voteOnAttribute"):
        values = (owner.member(field.name) for field in owner.own_members(SymbolKind.VARIABLE) if field.name.isupper())
        subject = owner.name.removesuffix("Voter")
        keys = (key for value in values if isinstance(value, str) for key in (value, f"{value} {subject}"))
        source.emit(owner, *(ProvidesRow(_VOTERS, key, vote.key) for key in keys))


def _subject_of(call: Call) -> Value:
    """An attribute names its subject, which is a parameter of the action."""
    subject = call.argument("1|subject")
    return declared_parameter(call.decorated, f"${subject}") if call.decorated and isinstance(subject, str) else subject


def _ask_voters(call: Call) -> Value:
    written = call.positional[0] if call.positional else call.keywords.lazy("attribute")
    voter = written.operands[0].value() if written and written.term[0] == TermOp.MEMBER else None
    if vote := method_of(voter, "voteOnAttribute"):
        call.use(vote, kind=EdgeKind.CALLS, is_likely=True)
    elif attribute := call.known_text("0|attribute"):
        subject = _subject_of(call)
        keys = tuple(f"{attribute} {a.name}" for a in subject.ancestors()) if isinstance(subject, Definition) else ()
        call.emit(UsesRow(_VOTERS, attribute, preferred_keys=keys, confidence=Confidence.LIKELY))
    return call.result()


def _add_constraint(source: SourceFile, owner: Definition) -> None:
    """By default, a constraint's validator is the class that has its name followed by `Validator`."""
    validate = method_of(class_named(source.evaluator, f"{full_name(owner.entity)}Validator"), "validate")
    if validate is not None and validate.key is not None and not owner.entity.member_row("validatedBy()"):
        source.emit(owner, EdgeRow(validate.key, EdgeKind.CALLS, Confidence.LIKELY))


def _mark_class(caller: str, default: str, call: Call) -> None:
    target = call.decorated
    method = target if target is None or target.is_function else method_of(target, call.known_text("method") or default)
    if method is not None:
        call.use(method if call.known_text("method") else None, method.name)
        call.emit(EntryPointRow(caller, method.key))


def _mark_doctrine_listener(call: Call) -> Value:
    event = call.argument("0|event")
    name = event if isinstance(event, str) else getattr(event, "path", "").rpartition(".")[2]
    _mark_class("Doctrine", name if method_of(call.decorated, name) else "__invoke", call)
    return None


def _read_file(source: SourceFile) -> None:
    for owner in source.definitions(SymbolKind.CLASS):
        found = framework_bases(source.evaluator.resolver, owner.entity) if owner.entity.declaration.bases else ()
        bases = [base for base in found if base.startswith(_ROOTS)]
        for start, caller, pattern in _CALLBACKS if bases else ():
            if any(base.startswith(start) for base in bases):
                methods = (m for m in owner.own_members(SymbolKind.METHOD) if re.fullmatch(pattern, m.name))
                source.emit(owner, *(EntryPointRow(caller, method.key) for method in methods))
        if (marks := attributes(owner, _AS_COMMAND)) or f"{_COMPONENT}.Console.Command.Command" in bases:
            _add_command(source, owner, marks)
        if _VOTER in bases:
            _add_voter(source, owner)
        if _CONSTRAINT in bases:
            _add_constraint(source, owner)


def _is_on_method(call: Call) -> bool:
    return call.decorated is not None and call.decorated.is_function


_CHECKER = f"{_COMPONENT}.Security.Core.Authorization.AuthorizationCheckerInterface"
_IS_GRANTED = f"{{{_COMPONENT}.Security.Http.Attribute,Sensio.Bundle.FrameworkExtraBundle.Configuration}}.IsGranted"
_TASK = f"{_COMPONENT}.Scheduler.Attribute.As{{Cron,Periodic}}Task"
_SERIALIZED = f"{_COMPONENT}.Serializer.{{Attribute,Annotation}}.{{Groups,SerializedName}}"

FRAMEWORK = Framework(
    name="Symfony's callbacks",
    rules=[
        Custom(f"{CONTROLLER}().{{isGranted,denyAccessUnlessGranted}}", _ask_voters),
        Custom(f"{{Symfony.Bundle.SecurityBundle.Security,{_CHECKER}}}().isGranted", _ask_voters),
        Custom(_IS_GRANTED, _ask_voters),
        Custom(f"{_COMPONENT}.Console.Command.Command().setName", Call.result),
        Custom("Doctrine.Bundle.DoctrineBundle.Attribute.As{Doctrine,Entity}Listener", _mark_doctrine_listener),
        Custom(_TASK, partial(_mark_class, "Symfony's scheduler", "__invoke")),
        EntryPoint(f"{_COMPONENT}.Validator.Constraints.Callback", caller="Symfony's validator", when=_is_on_method),
        EntryPoint(_SERIALIZED, caller="Symfony's serializer", when=_is_on_method),
        EntryPoint("Symfony.Contracts.Service.Attribute.Required", caller="Symfony's container"),
        EntryPoint("Symfony.UX.TwigComponent.Attribute.{PreMount,PostMount,ExposeInTemplate}", caller="Twig"),
        EntryPoint("Symfony.UX.LiveComponent.Attribute.{Live{Action,Listener},PreReRender,PostHydrate}", caller="Twig"),
    ],
    read_file=_read_file,
    name_readers={"find(0)": _run_command},
)
