"""Read the arguments and options of one call in a Rails routes file."""

from collections.abc import Mapping

from msgspec import Struct

from synapses_graph.frameworks.ruby._route_scope import (
    Option,
    Options,
    Regex,
    text_of,
    words_of,
)
from synapses_graph.languages.ruby.conventions import BLOCK, REGEX_MARK
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.values import Lazy, ListValue, Object, Record, Value, as_text


class Statement(Struct, frozen=True):
    call: Call
    name: str
    arguments: list[Option]
    options: Options
    block: Lazy | None

    @property
    def words(self) -> list[str]:
        return words_of(self.arguments)


def read_statement(lazy: Lazy) -> Statement:
    evaluator, (callee, *written) = lazy.frame.evaluator, lazy.operands
    call = Call(lazy, None, written, None)
    arguments = [option_of(evaluator, argument.value()) for argument in call.positional]
    options = {name: option_of(evaluator, value.value()) for name, value in call.keywords.entries() if name != BLOCK}
    if arguments and isinstance(last := arguments[-1], dict):
        arguments, options = arguments[:-1], last | options
    return Statement(call, callee.term[1], arguments, options, call.keywords.lazy(BLOCK))


def option_of(evaluator: TermEvaluator, value: Value, depth: int = 0) -> Option:
    if isinstance(value, str):
        return Regex(value[len(REGEX_MARK) :]) if value.startswith(REGEX_MARK) else value
    if isinstance(value, ListValue) and depth < 2:
        place, members = object(), evaluator.members
        items = evaluator.choices.every(lambda: members.one_item(value, place))
        return [option_of(evaluator, item, depth + 1) for item in items]
    if isinstance(value, Record) and depth < 2:
        return {name: option_of(evaluator, field.value(), depth + 1) for name, field in value.entries()}
    return value


def target_of(options: Options, default_action: str) -> tuple[str, str]:
    """Return the controller and the action. A redirect or a Rack application has neither."""
    to, defaults = options.get("to"), options.get("defaults")
    if to is not None and not isinstance(to, str):
        return "", ""
    if to and "#" in to:
        return to.partition("#")[::2]
    options = {**defaults, **options} if isinstance(defaults, Mapping) else options
    return text_of(options.get("controller")), text_of(options.get("action")) or to or default_action


def path_text(option: Option) -> str:
    if isinstance(option, list):
        return "/".join(map(path_text, option))
    return as_text(option) if isinstance(option, str | Object) else ""


def with_known_path(options: Options) -> Options:
    """A path that the source does not determine becomes a hole."""
    return {**options, "path": path_text(options["path"])} if isinstance(options.get("path"), Object) else options
