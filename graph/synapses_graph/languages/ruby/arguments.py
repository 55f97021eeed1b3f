"""Infer an untyped parameter from what the calls in its own file pass to it, as to a private helper."""

from collections import defaultdict
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import MAX_ALTERNATIVES
from synapses_graph.languages.grammar import child, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.ruby.classes import RubyClasses
from synapses_graph.languages.ruby.syntax import CONSTANT_NODES, Call, keywords
from synapses_graph.languages.scopes import Scope

# Another file is too likely to pass something else than a literal, and a spread hides the positions.
_TELLING_ARGUMENTS = frozenset({"identifier", "call", "instance_variable", "self", "hash_key_symbol", *CONSTANT_NODES})
_Callee = tuple[str, str, bool]  # It is a class's name, a method's name, and whether the method is the class's own.


class RubyArguments(RubyClasses):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._calls: dict[_Callee, list[tuple[Scope, list[Node]]]] = defaultdict(list)

    def note_arguments(self, call: Call) -> None:
        context, receiver = self.context, call.receiver
        if receiver is None or receiver.type == "self":
            owner, is_singleton = _name_of(context.self_class), context.self_is_class
        elif receiver.type in CONSTANT_NODES:
            owner, is_singleton = text_of(child(receiver, "name") or receiver), True
        else:
            return
        is_new = is_singleton and call.name == self.language.allocator
        callee = (owner, self.language.constructors[0], False) if is_new else (owner, call.name, is_singleton)
        self._calls[callee].append((self.scope, call.arguments))

    def passed_value(self, method: DefinitionDraft, key: int | str) -> int:
        """Return what the file passes at a position or under a keyword."""
        owner = _name_of(self.draft_at(method.declaration.parent))
        calls = self._calls.get((owner, method.definition.name, method.declaration.is_singleton), [])
        passed = [(scope, node) for scope, arguments in calls[:MAX_ALTERNATIVES] if (node := _argument(arguments, key))]
        rows = [self.table.value_of(self.within(scope, partial(self.lower, node))) for scope, node in passed]
        return self.table.inferred(self.table.either(rows))


def _name_of(opening: DefinitionDraft | None) -> str:
    return "" if opening is None or not opening.ordinal else opening.definition.name or str(opening.ordinal)


def _argument(arguments: list[Node], key: int | str) -> Node | None:
    if isinstance(key, str):
        node = next((value or name for name, text, value in keywords(arguments) if text == key), None)
    else:
        is_spread = any(argument.type == "splat_argument" for argument in arguments[:key])
        node = None if is_spread or key >= len(arguments) else arguments[key]
    return node if node is not None and node.type in _TELLING_ARGUMENTS else None
