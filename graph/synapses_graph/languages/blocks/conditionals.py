"""Take `#if` and its kin out of a source, keeping every byte's place, so that a grammar can read what they enclose.

All branches stay where each is complete in itself. Otherwise they are rival beginnings of one thing, and one stays.
"""

import re

from msgspec import Struct

from synapses_graph.languages.grammar import blank

_TOKENS = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|(?P<quotes>"{3,}+).*?(?P=quotes)|@\$?"(?:[^"]|"")*+"|R"\(.*?\)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n]){1,8}'"""
    rb"""|^[ \t]*\#[ \t]*(?P<directive>\w+)(?P<rest>(?:\\\n|/\*.*?\*/|[^\n])*)""",
    re.DOTALL | re.MULTILINE,
)
_CONDITIONAL = re.compile(rb"(?m)^[ \t]*#[ \t]*if")
_RARE = rb"WIN(?:32|64|DOWS)|MSC_VER|MSDOS|APPLE|CYGWIN|MINGW|BSD|VMS|AMIGA|(?<!N)DEBUG|DISABLE|(?<![A-Z])NO_"
_RARELY_SET = re.compile(rb"\s*\(?\s*(!?)\s*(?:defined)?[\s(]*\w*?(?:%s)" % _RARE)
_COMMONLY_SET = re.compile(rb"\s*\(?\s*(!?)\s*(?:defined)?[\s(]*\w*?HAVE_")

Span = tuple[int, int]


class Flattened(Struct):
    source: bytes
    dropped: list[Span] = []  # Branches that had to go, though some build has them.
    unusual: list[Span] = []  # Branches that few builds have.


class _Branch(Struct):
    start: int
    end: int = 0
    is_dead: bool = False
    is_unusual: bool = False


def flatten(source: bytes) -> Flattened:
    if not _CONDITIONAL.search(source):
        return Flattened(source)
    found, text = Flattened(source), bytearray(source)
    code = bytearray(source)  # Without comments, strings and directives, for counting brackets.
    open_groups: list[list[_Branch]] = []
    for token in _TOKENS.finditer(source):
        start, end = token.span()
        code[start:end] = blank(token[0])
        directive = token["directive"] or b""
        if directive.startswith(b"if"):
            open_groups.append([])
        elif directive not in (b"elif", b"else", b"endif") or not open_groups:
            continue
        text[start:end] = blank(token[0])
        group = open_groups[-1]
        if group:
            group[-1].end = start
        if directive == b"endif":
            for branch in _to_drop(open_groups.pop(), code, found):
                text[branch.start : branch.end] = code[branch.start : branch.end] = blank(
                    text[branch.start : branch.end]
                )
        else:
            group.append(_branch(directive, token["rest"], end, group))
    found.source = bytes(text)
    return found


def _branch(directive: bytes, condition: bytes, start: int, earlier: list[_Branch]) -> _Branch:
    rare, common = _RARELY_SET.match(condition), _COMMONLY_SET.match(condition)
    flag = rare or common
    is_negated = (directive == b"ifndef") != bool(flag and flag[1])
    is_unusual = flag is not None and is_negated == (rare is None)
    is_unusual = is_unusual or any(not branch.is_unusual for branch in earlier)
    is_dead = condition.split()[:1] in ([b"0"], [b"false"])
    return _Branch(start, is_dead=is_dead, is_unusual=is_unusual or is_dead)


def _to_drop(group: list[_Branch], code: bytearray, found: Flattened) -> list[_Branch]:
    live = [branch for branch in group if not branch.is_dead]
    found.unusual += [(branch.start, branch.end) for branch in live if branch.is_unusual]
    if len(live) > 1 and not all(_is_complete(code[branch.start : branch.end]) for branch in live):
        kept = min(live, key=lambda branch: branch.is_unusual)
        found.dropped += [(branch.start, branch.end) for branch in live if branch is not kept]
        live = [kept]
    return [branch for branch in group if branch not in live]


def _is_complete(code: bytearray) -> bool:
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return is_balanced and bytes(code.rstrip()[-1:]) in (b"", b";", b"}", b",", b":")
