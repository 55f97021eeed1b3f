"""Keep decisions, failures and lessons with the code that they concern."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, Paths, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import AgentName, TokenBudget, file_argument
from synapses.output.user_text import MAX_USER_TEXT_CHARS
from synapses.state.records import EPISODE_KINDS

_CONTENT_ARG = Argument(
    "What to remember.",
    "To save",
    synonyms="text note body lesson",
    metavar="TEXT",
    is_positional=True,
    max_stdin_chars=MAX_USER_TEXT_CHARS,
)
_EPISODE_ID_ARG = Argument(
    "Change this episode, and confirm it for the code as it is today.", "To delete or confirm", coercion="id"
)
_KIND_ARG = Argument(
    "`decision`, `failure` or `lesson`.", "decision, failure or lesson", synonyms="type", completions=EPISODE_KINDS
)
_TAGS_ARG = Argument("A topic of the episode.", flags="--tag", metavar="TAG", mcp="unlisted")
_SYMBOLS_ARG = Argument(
    "A symbol that the episode concerns.", "Its code", synonyms="entity", flags="--symbol", metavar="SYMBOL"
)
_FILES_ARG = file_argument("A file or folder that the episode concerns.", "Its files", synonyms="path paths")


class SaveEpisode(Operation):
    """Store an episode."""

    command, method, topic = "memory save", "memory.save", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.MEMORY_TOOL, ToolAccess.OVERWRITE, "save")
    examples = ('"Round once, at the end" --kind lesson --symbol Cart.total',)

    content: Annotated[str | None, _CONTENT_ARG] = None
    kind: Annotated[str | None, _KIND_ARG] = None
    outcome: Annotated[str | None, Argument("How it turned out.", mcp="unlisted")] = None
    tags: Annotated[Paths | None, _TAGS_ARG] = None
    symbols: Annotated[Paths, _SYMBOLS_ARG] = ()
    files: Annotated[Paths, _FILES_ARG] = ()
    id: Annotated[str | None, _EPISODE_ID_ARG] = None
    agent: AgentName = ""


class _EpisodeFilter(Operation, kw_only=True):
    kind: Annotated[str | None, _KIND_ARG] = None
    tags: Annotated[Paths, _TAGS_ARG] = ()
    symbols: Annotated[Paths, _SYMBOLS_ARG] = ()
    files: Annotated[Paths, _FILES_ARG] = ()
    budget: TokenBudget = None


class SearchEpisodes(_EpisodeFilter):
    """List the episodes that best match some words."""

    command, method, topic = "memory search", "memory.search", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.MEMORY_TOOL, ToolAccess.READ, "search")
    examples = ("rounding",)

    query: Annotated[str, Argument("The words to look for.", "To search", is_positional=True, joins_words=True)]
    limit: Annotated[int, Argument("The most results.", mcp="unlisted")] = 10


class ListEpisodes(_EpisodeFilter):
    """List the episodes, newest first."""

    command, method, topic = "memory list", "memory.list", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.MEMORY_TOOL, ToolAccess.READ, "list")
    examples = ("--stale",)

    stale: Annotated[bool, Argument("List only the episodes whose code has changed.", mcp="unlisted")] = False


class DeleteEpisode(Operation):
    """Delete an episode."""

    command, method, topic = "memory delete", "memory.delete", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.MEMORY_TOOL, ToolAccess.OVERWRITE, "delete")
    examples = ("3f9c2a1b",)

    id: Annotated[str, Argument("The episode's id.", is_positional=True, coercion="id")]
