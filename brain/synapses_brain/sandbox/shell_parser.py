"""Parse a command line, in the subset of shell syntax whose meaning is known without running it.

Invariant: what runs is `ShellScript.text`, rebuilt from the checked words, so no shell can read the line differently.
"""

import re
import shlex
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.errors import quoted

_MAX_COMMAND_CHARS = 50_000
_SHELL_WORD_REGEX = r"""(?:[^\s'"\\|&;<>()$`]|\\.|'[^']*'|"(?:[^"\\$`]|\\["\\]|\\(?![$`\n])|\$(?=["\s]))*+")++"""
_SHELL_TOKEN_REGEX = re.compile(
    r"[ \t]*(?:(?P<operator>&&|\|\||[|;\n])|(?P<dup>[12]?>&[12])|(?P<redirect>[12]?>>?|<)(?![<>&(|])"
    rf"|(?P<word>{_SHELL_WORD_REGEX}))"
)
_PLAIN_GLOB = re.compile(r"[\w@%+=:,./*?\[\]-]+", re.ASCII)
_VARIABLE_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=", re.ASCII)
_UNSUPPORTED_SHELL_KEYWORDS = re.compile(
    r"if|then|else|elif|fi|for|while|until|do|done|case|esac|function|eval|alias|trap|[{}!]|\[\[|"
)
_UNSUPPORTED_SYNTAX_NAMES = {"$": "variables and substitutions", "`": "substitutions", "&": "background jobs"}
_UNSUPPORTED_SYNTAX_NAMES |= dict.fromkeys("()", "subshells") | dict.fromkeys("<>", "such redirections")


class ShellParseError(Exception):
    pass


class ShellCommand(Struct):
    words: list[str] = []  # The first word is the program.
    assignments: list[str] = []
    output_files: list[str] = []


class ShellScript(Struct, frozen=True):
    commands: list[ShellCommand]
    text: str


def parse_command_line(line: str) -> ShellScript:
    commands, pieces, redirect = [ShellCommand()], list[str](), ""
    for kind, token in _tokenize(line):
        command = commands[-1]
        if (redirect and kind != "word") or (kind == "operator" and not command.words):
            raise ShellParseError(f"something is missing before {quoted(token)}")
        if kind == "word":
            token = _add_word_to_command(command, token, redirect)
        elif kind == "operator":
            commands.append(ShellCommand())
        redirect = token if kind == "redirect" else ""
        pieces.append(";" if token == "\n" else token)
    if redirect or not commands[-1].words:
        raise ShellParseError("it ends too soon" if pieces else "it is empty")
    return ShellScript(commands, " ".join(pieces))


def _tokenize(line: str) -> Iterator[tuple[str, str]]:
    if len(line) > _MAX_COMMAND_CHARS or re.search(r"[\x00\ud800-\udfff]", line):
        raise ShellParseError("it is too long, or not text")
    line, position = re.sub(r"(?<!\\);\Z", "", line.strip()).rstrip(), 0
    while position < len(line):
        match = _SHELL_TOKEN_REGEX.match(line, position)
        if match is None:
            raise ShellParseError(_syntax_error_message(line[position:].lstrip(" \t")))
        kind, position = str(match.lastgroup), match.end()
        if kind == "word" and match[kind].isdigit() and line.startswith(("<", ">"), position):
            raise ShellParseError(_syntax_error_message(line[position:]))
        yield kind, match[kind]


def _syntax_error_message(rest: str) -> str:
    first = rest[0]
    if first == '"' and rest.count('"') > 1:
        first = "$"
    if first in _UNSUPPORTED_SYNTAX_NAMES:
        return f"{_UNSUPPORTED_SYNTAX_NAMES[first]} are not supported, at {quoted(rest, 20)}: put them in a script file"
    return f"a quote is not closed, at {quoted(rest, 20)}" if first in "'\"" else f"it has {quoted(first)}"


def _add_word_to_command(command: ShellCommand, token: str, redirect: str) -> str:
    """Add a word to the command, and return it quoted for the rebuilt line."""
    (word,) = shlex.split(token)
    if token.startswith(("#", "~")):
        raise ShellParseError(f"comments and `~` are not supported, at {quoted(token, 20)}")
    if redirect:
        command.output_files += [word] if redirect != "<" and word != "/dev/null" else []
        return shlex.quote(word)
    if command.words:
        command.words.append(word)
        if _PLAIN_GLOB.fullmatch(token):
            return token
        if re.search(r"[*?]", re.sub(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", "", token)):
            raise ShellParseError(f"the pattern {quoted(token)} is not plain: quote it, or name the files")
        return shlex.quote(word)
    if name := _VARIABLE_ASSIGNMENT.match(token):
        command.assignments.append(word)
        return name[0] + shlex.quote(word[name.end() :])
    if _UNSUPPORTED_SHELL_KEYWORDS.fullmatch(word) or _VARIABLE_ASSIGNMENT.match(word):
        raise ShellParseError(f"{quoted(word)} is not supported as a command: put it in a script file")
    command.words.append(word)
    return shlex.quote(word)
