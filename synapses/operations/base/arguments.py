"""How an argument is declared, and the arguments that several operations share."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Annotated, Literal

from msgspec import Struct

from synapses.services import Paths
from synapses_graph.context.intents import INTENTS

ValueType = Literal["string", "integer", "boolean", "array"]


class Argument(Struct, frozen=True):
    """Describes a field of an operation. The field's own annotation and default give its type and default."""

    help: str
    brief: str = ""  # The MCP tool list has a token limit, so it uses this in place of `help`.
    tool_name: str = ""  # The MCP argument has the field's name unless this is set.
    synonyms: str = ""  # A model that sends one of these words as an argument's name is pointed to this argument.
    # An unlisted argument works over MCP, but takes no room in the tool list.
    mcp: Literal["listed", "unlisted", "refused"] = "listed"
    flags: str = ""  # The command has these flags in addition to the one that it derives from the MCP name.
    metavar: str = ""
    is_positional: bool = False
    joins_words: bool = False  # The shell takes any number of words for this string, so that it needs no quotes.
    is_path: bool = False
    reads_file: bool = False  # The shell takes a file's name, and passes on the file's text.
    max_stdin_chars: int = 0  # If this is set, the shell reads the value from stdin when it is given as `-`.
    choices: Collection[str] = ()  # Any other value is refused.
    # The shell offers these values, and the operation checks the value itself.
    completions: Collection[str] | Callable[[], Collection[str]] = ()
    # An `id` may come as a number, a `switch` as true or false, and a `duration` as 0 when a model means to omit it.
    # The operation has its own answer to a bad `unchecked` value.
    coercion: Literal["plain", "id", "switch", "duration", "unchecked"] = "plain"


class OperationParameter(Struct, frozen=True):
    """A field of an operation, with all that a front end needs to offer it."""

    field: str
    tool_name: str
    type: ValueType
    argument: Argument
    takes_integers: bool = False
    is_required: bool = False
    default: object = None


file_argument = partial(Argument, flags="--file", metavar="PATH", is_path=True)

AGENT_ARG = Argument(
    "Your name as an agent. The default is $SYNAPSES_AGENT.", "Your name", synonyms="agent_id agent_name"
)
DIFF_ARG = Argument(
    "The change to read: `working` (uncommitted), `staged`, a revision to compare with, or a range A..B.",
    "working, staged, REV or A..B",
    synonyms="base commit range ref rev revision since staged",
    metavar="[REV]",
)
_BUDGET_ARG = Argument(
    "The most tokens that the reply may take.", "Default 4000", "token_budget", "max_tokens", flags="--budget"
)
INTENT_ARG = Argument(
    "The kind of work, which decides what surrounds the hits.",
    "modify lists all callers; review reads the diff",
    choices=INTENTS,
)
_SCOPE_ARG = Argument(
    "Only look under this file or folder.",
    "Only these paths",
    synonyms="path paths dir directory folder glob include file file_path",
    metavar="PATH",
    is_path=True,
)
TIER_ARG = Argument("The tier to ask for. Tier 0 uses no model.", "0: no model", "brain_tier", flags="--tier")
_SEEN_ARG = Argument("List this symbol without its source, as you have seen it.", mcp="unlisted", metavar="SYMBOL")
_HANDLE_ARG = Argument(
    "The handle of an earlier reply that you still have. Its lines are left out, unless they have changed.",
    "Last reply's, to skip lines sent",
    synonyms="session seen previous after cursor",
    metavar="HANDLE",
    coercion="id",
)
SYMBOL_HELP = "A symbol is an id, a name such as `Cart.total` or `total`, a file, or `path:line`."
TARGET_HELP = "A target is a file, a folder, a glob or a symbol."
TTL_ARG = Argument(
    "How long the claim lasts after the agent's last call.", "Seconds", metavar="SECONDS", coercion="duration"
)

AgentName = Annotated[str, AGENT_ARG]
TokenBudget = Annotated[int | None, _BUDGET_ARG]
DiffSpec = Annotated[str | None, DIFF_ARG]
ExcludedSymbols = Annotated[Paths, _SEEN_ARG]
Handle = Annotated[str, _HANDLE_ARG]
PathScope = Annotated[Paths, _SCOPE_ARG]
DryRun = Annotated[bool, Argument("Show the changes without making them.")]
