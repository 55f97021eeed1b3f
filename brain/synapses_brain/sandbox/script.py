"""Read a command line, in the part of the shell's language whose meaning can be told without running it.

Invariant: what runs is `Script.text`, written anew from the words that were judged. So no shell can read it otherwise.
"""

import re
import shlex
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.errors import quoted

_MAX_CHARS = 50_000
_WORD = r"""(?:[^\s'"\\|&;<>()$`]|\\.|'[^']*'|"(?:[^"\\$`]|\\["\\]|\\(?![$`\n])|\$(?=["\s]))*+")++"""
_TOKEN = re.compile(
    rf"[ \t]*(?:(?P<joint>&&|\|\||[|;\n])|(?P<copy>[12]?>&[12])|(?P<arrow>[12]?>>?|<)(?![<>&(|])|(?P<word>{_WORD}))"
)
_GLOB = re.compile(r"[\w@%+=:,./*?\[\]-]+", re.ASCII)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=", re.ASCII)
_KEYWORD = re.compile(r"if|then|else|elif|fi|for|while|until|do|done|case|esac|function|eval|alias|trap|[{}!]|\[\[|")
_UNREADABLE = {"$": "variables and substitutions", "`": "substitutions", "&": "background jobs"}
_UNREADABLE |= dict.fromkeys("()", "subshells") | dict.fromkeys("<>", "such redirections")


class UnparsedError(Exception):
    pass


class Command(Struct):
    words: list[str] = []  # The program first.
    variables: list[str] = []
    written: list[str] = []  # The files that its output goes to.


class Script(Struct, frozen=True):
    commands: list[Command]
    text: str


def parse(line: str) -> Script:
    commands, pieces, arrow = [Command()], list[str](), ""
    for kind, token in _tokens(line):
        command = commands[-1]
        if (arrow and kind != "word") or (kind == "joint" and not command.words):
            raise UnparsedError(f"something is missing before {quoted(token)}")
        if kind == "word":
            token = _add_word(command, token, arrow)
        elif kind == "joint":
            commands.append(Command())
        arrow = token if kind == "arrow" else ""
        pieces.append(";" if token == "\n" else token)
    if arrow or not commands[-1].words:
        raise UnparsedError("it ends too soon" if pieces else "it is empty")
    return Script(commands, " ".join(pieces))


def _tokens(line: str) -> Iterator[tuple[str, str]]:
    if len(line) > _MAX_CHARS or re.search(r"[\x00\ud800-\udfff]", line):
        raise UnparsedError("it is too long, or not text")
    line, position = re.sub(r"(?<!\\);\Z", "", line.strip()).rstrip(), 0
    while position < len(line):
        match = _TOKEN.match(line, position)
        if match is None:
            raise UnparsedError(_why_not(line[position:].lstrip(" \t")))
        kind, position = str(match.lastgroup), match.end()
        if kind == "word" and match[kind].isdigit() and line.startswith(("<", ">"), position):
            raise UnparsedError(_why_not(line[position:]))
        yield kind, match[kind]


def _why_not(rest: str) -> str:
    first = rest[0]
    if first == '"' and rest.count('"') > 1:
        first = "$"
    if first in _UNREADABLE:
        return f"{_UNREADABLE[first]} are not supported, at {quoted(rest, 20)}: put them in a script file"
    return f"a quote is not closed, at {quoted(rest, 20)}" if first in "'\"" else f"it has {quoted(first)}"


def _add_word(command: Command, token: str, arrow: str) -> str:
    """Return it as it is to be written."""
    (word,) = shlex.split(token)
    if token.startswith(("#", "~")):
        raise UnparsedError(f"comments and `~` are not supported, at {quoted(token, 20)}")
    if arrow:
        command.written += [word] if arrow != "<" and word != "/dev/null" else []
        return shlex.quote(word)
    if command.words:
        command.words.append(word)
        if _GLOB.fullmatch(token):
            return token
        if re.search(r"[*?]", re.sub(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", "", token)):
            raise UnparsedError(f"the pattern {quoted(token)} is not plain: quote it, or name the files")
        return shlex.quote(word)
    if name := _ASSIGNMENT.match(token):
        command.variables.append(word)
        return name[0] + shlex.quote(word[name.end() :])
    if _KEYWORD.fullmatch(word) or _ASSIGNMENT.match(word):
        raise UnparsedError(f"{quoted(word)} is not supported as a command: put it in a script file")
    command.words.append(word)
    return shlex.quote(word)
