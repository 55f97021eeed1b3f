"""Record the strings and calls by which code is handed to a framework: dotted paths, tasks, commands and saves.

The names of functions here only select what is worth recording. A framework checks what each one resolves to.
"""

import re
from typing import Final

from tree_sitter import Node

from synapses_graph.languages.grammar import Captures, child, subnodes
from synapses_graph.languages.python.fixtures import PythonFixtures
from synapses_graph.languages.python.values import last_name, string_content


class Handed:
    """The places of the written names. Each comment says what the text and the subject are."""

    PATH: Final = "dotted path"  # It is the path of a definition or a module.
    PATH_KEY: Final = "dotted key"  # It is such a path as a dictionary's key, where a module's name is a logger's.
    PATCHED: Final = "patched path"  # A test replaces what is at this path.
    APPLICATION: Final = "installed application"  # It is the path of a Django application, or of its configuration.
    TASK_NAME: Final = "task name"
    TASK_METHOD: Final = "task method"  # It is the method, such as `delay`, that is called on the subject.
    QUEUED: Final = "queued function"  # It is the method, such as `enqueue`, that is given the subject.
    SAVE: Final = "save"  # It is the method that saves or deletes the subject, or a record of that manager.


def listened_model_key(name: str) -> str:
    """Return the key that lists the files in which a class of this name is the sender of a signal or an event."""
    return f"python sender {name}"


ANY_LISTENED_MODEL: Final = listened_model_key("*")
_SENDER = re.compile(r"(?:sender ?= ?|listens_for\(\s*|event\.listen\(\s*)[\"']?(?:\w+\.)*([A-Z]\w*)(?![\w.])")
_PATH = r"[A-Za-z_]\w*(?:\.\w+)*(?::[\w.]+)?"
_as_path = re.compile(rf"(?:[\w.-]+ ?= ?|ext://)?({_PATH})(?:\(\))?").fullmatch
_has_path = re.compile(rb"""["'](?:[\w.-]+ ?= ?|ext://)?\w+[.:][\w.:]+(?:\(\))?["']|["']task["']""").search
_has_applications = re.compile(rb"APPS\b").search
_starts_with_setting = re.compile(
    rb"""(?:\w++\.)*?(?:[A-Z][A-Z0-9_]++(?![a-z])|conf(?:ig)?[.\[])
    |(?:handler\d{3}|default_app_config|pytest_plugins|beat_schedule|task_routes|imports|include|entry_points|wsgi_app
    |worker_class)\b""",
    re.VERBOSE,
).match
_MAX_SETTING_BYTES = 50_000


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PATCHING = _words("patch setattr delattr multiple dict")
_TAKING_PATHS = _words(
    """override_settings modify_settings settings configure dictConfig from_object config_from_object include run setup
    setdefault Celery autodiscover_tasks SubFactory RelatedFactory import_attribute update append insert extend"""
)
_TAKING_TASK_NAME = _words("send_task signature")
_TASK_METHODS = _words(
    """delay apply_async apply s si signature subtask map starmap chunks delay_on_commit apply_async_on_commit send
    send_with_options message message_with_options schedule call_local enqueue aenqueue defer defer_async kiq"""
)
_QUEUEING = _words("enqueue enqueue_call enqueue_in enqueue_at async_task add_task add_job schedule cron")
_FUNCTION_KEYWORDS = ("func", "f")  # RQ's `enqueue_call` has the first, and its `enqueue` the second.
_SAVING = _words("save delete create get_or_create update_or_create asave adelete acreate create_user add")
_NAMING_FIXTURES = _words("usefixtures getfixturevalue lazy_fixture")
_CALLEES = _PATCHING | _TAKING_PATHS | _TAKING_TASK_NAME | _TASK_METHODS | _QUEUEING | _SAVING | _NAMING_FIXTURES


class PythonFrameworkNames(PythonFixtures):
    handing_callees = frozenset(name.encode() for name in _CALLEES)

    def after_first_pass(self) -> None:
        super().after_first_pass()
        if (b"sender" in self.source or b"listen" in self.source) and self._has_receivers():
            names = set(_SENDER.findall(self.source.decode(errors="replace")))
            self.lookup_entries += [(listened_model_key(name), self.path) for name in sorted(names)]
            self.lookup_entries += [(ANY_LISTENED_MODEL, "")] if names else []

    def _has_receivers(self) -> bool:
        return any(word in self.source for word in (b"receiver(", b".connect(", b"listens_for(", b"event.listen("))

    def record_handing(self, call: Node, callee: Node, name: str) -> None:
        receiver, arguments = callee.child_by_field_name("object"), call.child_by_field_name("arguments")
        if receiver is not None and name in _TASK_METHODS:
            is_configured = receiver.type == "call" and last_name(receiver) in ("using", "configure", "kicker")
            task = child(receiver, "function", "object") if is_configured else receiver
            if task is not None and task.type in ("identifier", "attribute"):
                self.add_written_name(child(task, "attribute") or task, name, Handed.TASK_METHOD, task)
        if receiver is not None and name in _SAVING:
            is_session = last_name(receiver).lower().endswith(("session", "db"))
            if saved := child(arguments, 0) if is_session else receiver if name != "add" else None:
                self.add_written_name(child(callee, "attribute") or callee, name, Handed.SAVE, saved)
        if arguments is not None and name in _QUEUEING:
            self._record_queued(name, subnodes(arguments))
        elif name in _NAMING_FIXTURES:
            self.use_named_fixtures(arguments)
        elif name in _TAKING_TASK_NAME:
            self._add_task_name(child(arguments, 0))
        elif arguments is not None and _has_path(self.source, *arguments.byte_range):
            self._record_paths(callee, name, arguments)

    def _record_queued(self, name: str, arguments: list[Node]) -> None:
        named = [
            subnodes(a)[-1]
            for a in arguments
            if a.type == "keyword_argument" and last_name(child(a, 0)) in _FUNCTION_KEYWORDS
        ]
        for function in named or arguments[1:2] if name.endswith(("_in", "_at")) or named else arguments[:1]:
            if function.type == "string":
                self._add_paths(function, Handed.PATH)
            else:
                self.add_written_name(function, name, Handed.QUEUED, function)

    def _record_paths(self, callee: Node, name: str, arguments: Node) -> None:
        if name in _PATCHING:
            first = child(arguments, 0)
            first = child(first, "value") if first is not None and first.type == "keyword_argument" else first
            is_mock = name == "patch" or b"patch" in self.source[callee.start_byte : callee.end_byte].lower()
            if is_mock and first is not None and (path := _as_path(_text_of_string(first))):
                self.add_written_name(first, path[1], Handed.PATCHED)
        elif name in ("update", "append", "insert", "extend"):
            if _starts_with_setting(self.source, callee.start_byte):
                self._record_setting(callee, arguments)
        elif name == "setdefault":
            if b"SETTINGS_MODULE" in self.source[arguments.start_byte : arguments.end_byte]:
                self._add_paths(arguments, Handed.PATH)
        elif name in _TAKING_PATHS and (name != "run" or b"corn" in self.source[callee.start_byte : callee.end_byte]):
            self._add_paths(arguments, Handed.PATH)

    def record_assigned_paths(self, assignment: Node, target: Node, value: Node) -> None:
        start, end = assignment.byte_range
        if _starts_with_setting(self.source, start) and (
            _has_path(self.source, start, end) or _has_applications(self.source, start, end)
        ):
            self._record_setting(target, value)

    def on_assignment_augmented(self, target: Node, captures: Captures) -> None:
        super().on_assignment_augmented(target, captures)
        if self.source[target.start_byte : target.end_byte].isupper():
            self._record_setting(target, child(target.parent, "right"))

    def _record_setting(self, target: Node | None, value: Node | None) -> None:
        if target is not None and value is not None and value.end_byte - value.start_byte < _MAX_SETTING_BYTES:
            is_applications = _has_applications(self.source, *target.byte_range)
            self._add_paths(value, Handed.APPLICATION if is_applications else Handed.PATH)

    def _add_paths(self, value: Node, place: str) -> None:
        pending = [(value, place)]
        while pending:
            node, place = pending.pop()
            if node.type in ("string", "concatenated_string"):
                path = _as_path(_text_of_string(node))
                if path and (place == Handed.APPLICATION or not path[1].isidentifier()):
                    self.add_written_name(node, path[1], place)
            elif node.type == "pair" and len(parts := subnodes(node)) == 2:
                if _text_of_string(parts[0]) == "task":
                    self._add_task_name(parts[1])
                else:
                    pending += [(parts[0], Handed.PATH_KEY), (parts[1], place)]
            else:
                pending += [(part, place) for part in node.named_children]

    def _add_task_name(self, node: Node | None) -> None:
        node = child(node, "value") if node is not None and node.type == "keyword_argument" else node
        if node is not None and (name := _text_of_string(node)):
            self.add_written_name(node, name, Handed.TASK_NAME)


def _text_of_string(node: Node) -> str:
    """Return nothing for anything but a constant string."""
    strings = subnodes(node) if node.type == "concatenated_string" else [node]
    is_constant = all(s.type == "string" and s.named_child_count == 3 for s in strings)
    return "".join(map(string_content, strings)) if is_constant else ""
