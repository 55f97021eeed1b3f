"""Jobs, mailers and channels: a call on the class reaches a method of an instance, which a framework makes."""

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.frameworks.ruby._controllers import is_mailer
from synapses_graph.languages.ruby.conventions import Place
from synapses_graph.model import Confidence, EdgeKind, SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import (
    UNKNOWN_EXTERNAL,
    CallableType,
    TypeOrInstance,
    ValueSet,
    Variable,
    function_values,
)
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EntryPointRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.written_names import NameUse

_PASS_ARGUMENTS = ("perform_later", "perform_now", "perform_async", "perform_inline", "perform_sync")
_TAKE_OTHER_ARGUMENTS = ("perform_in", "perform_at", "perform_bulk")
_MIGRATION_METHODS = ("change", "up", "down")
# For each base class, the framework's name and the methods that it calls.
_ENTRY_POINTS = {
    "ActiveJob.Base": ("Active Job", ("perform",)),
    "Sidekiq.Job": ("Sidekiq", ("perform",)),
    "Sidekiq.Worker": ("Sidekiq", ("perform",)),
    "ActionCable.Channel.Base": ("Action Cable", ("subscribed", "unsubscribed", "receive")),
    "ActionCable.Connection.Base": ("Action Cable", ("connect", "disconnect")),
    "ActionMailbox.Base": ("Action Mailbox", ("process",)),
    "ActiveModel.Validator": ("Active Model", ("validate",)),
    "ActiveModel.EachValidator": ("Active Model", ("validate_each",)),
    "ActionController.Base": ("Rails", ("default_url_options",)),
    "ViewComponent.Base": ("ViewComponent", ("call", "render?", "before_render")),
}


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    entity = receiver.entity
    if not receiver.type_level or entity.is_library:
        return ()
    if name in _PASS_ARGUMENTS:
        return classes.methods_named(resolver, entity, "perform")
    if name in _TAKE_OTHER_ARGUMENTS:
        methods = function_values(classes.methods_named(resolver, entity, "perform"))
        return tuple(Variable(method.entity, generated_values=(CallableType(UNKNOWN_EXTERNAL),)) for method in methods)
    if name == "set" and classes.method_named(resolver, entity, "perform"):
        return classes.returning((receiver,))
    if "ActiveSupport.CurrentAttributes" in classes.outside_bases(resolver, entity):
        return classes.methods_named(resolver, entity, name)
    if is_mailer(resolver, entity):
        return classes.returning((receiver,)) if name == "with" else classes.methods_named(resolver, entity, name)
    return ()


def _read_scheduled_class(use: NameUse) -> None:
    if job := classes.named(use.resolver, use.text, use.file.path):
        use.use(job)
        if method := classes.method_named(use.resolver, job, "perform"):
            use.use(method, Confidence.EXACT, EdgeKind.CALLS)


def _read_entry_points(source: SourceFile) -> None:
    evaluator = source.evaluator
    for entity in classes.declared_in(evaluator.file):
        called = [
            _ENTRY_POINTS[base]
            for base in sorted(classes.outside_bases(evaluator.resolver, entity))
            if base in _ENTRY_POINTS
        ]
        if "db/" in source.path and "migrat" in source.path:
            called.append(("Active Record's migrations", _MIGRATION_METHODS))
        for method in evaluator.definition_of(entity).own_members(SymbolKind.METHOD) if called else ():
            source.emit(method, *(EntryPointRow(caller) for caller, names in called if method.name in names))


FRAMEWORK = Framework(
    name="Active Job",
    generate_member=_generate_member,
    read_file=_read_entry_points,
    name_readers={Place.JOB: _read_scheduled_class},
)
