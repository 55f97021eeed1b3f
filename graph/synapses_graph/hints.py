"""Word a reply's advice on what to ask next. In the shell it names a command, and elsewhere a call of an MCP tool."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

# In the shell, this holds the options that name the project, which a suggested command has to repeat.
_shell_options: ContextVar[str | None] = ContextVar("shell_options", default=None)


@contextmanager
def hints_as_commands(root: str | None) -> Iterator[None]:
    token = _shell_options.set(f" --path {_shell_word(root)}" if root else "")
    try:
        yield
    finally:
        _shell_options.reset(token)


class Hint(NamedTuple):
    """Both wordings of some advice. As a string, it is the one for the current caller."""

    call: str
    command: str

    def __str__(self) -> str:
        return self.call if _shell_options.get() is None else self.command

    def followed_by(self, text: str) -> "Hint":
        return Hint(self.call + text, self.command + text)

    def to_omission(self, what: str, count: int) -> dict[str, Any]:
        """Return an entry of a reply's `omitted`, for things that this advice fetches."""
        return {"what": what, "count": count, "call": self.call, "command": self.command}


BUDGET_ARGUMENT = Hint("token_budget", "--budget")
EXACT_SEARCH = Hint("`search` with mode `exact`", "`synapses search --mode exact`")
SEARCH = Hint("`search`", "`synapses search`")
LARGER_BUDGET = Hint("this call with a larger token_budget", "this command with a larger --budget")
LARGER_LIMIT = Hint("this call with a larger limit", "this command with a larger --limit")
ROUTES = Hint("the mode `routes`", "`synapses routes`")
WITH_SCOPE = Hint("this call with a scope", "this command with --scope")
WITHOUT_SCOPE = Hint("this call without a scope", "this command without --scope")


def with_budget(tokens: int) -> Hint:
    return Hint(f"this call with token_budget={tokens}", f"this command with --budget {tokens}")


def show_symbol(symbol_id: str, tokens: int) -> Hint:
    call = f'get_context(mode="context", entity={json.dumps(symbol_id, ensure_ascii=False)}, token_budget={tokens})'
    return Hint(call, _command(f"show {_shell_word(symbol_id)} --budget {tokens}"))


def search_for_text(text: str, limit: int) -> Hint:
    call = f'search(query={json.dumps(text, ensure_ascii=False)}, mode="exact", limit={limit})'
    return Hint(call, _command(f"search {_shell_word(text, '--query=')} --mode exact --limit {limit}"))


def _command(arguments: str) -> str:
    return f"synapses {arguments}{_shell_options.get() or ''}"


def _shell_word(text: str, prefix: str = "./") -> str:
    """A word that starts with a dash would be taken for an option."""
    return shlex.quote(prefix + text if text.startswith("-") else text)
