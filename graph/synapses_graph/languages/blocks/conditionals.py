"""Blank out `#if` and related directives, so that a grammar can parse the code in them. Byte offsets do not change.

All branches are kept if each is self-contained. Otherwise they are alternative starts of one construct, and one stays.
"""

import re

from msgspec import Struct

from synapses_graph.languages.grammar import blank

_TOKENS = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|(?P<quotes>"{3,}+).*?(?P=quotes)|@\$?"(?:[^"]|"")*+"|R"\(.*?\)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n]){1,8}'"""
    rb"""|^[ \t]*\#[ \t]*(?P<directive>\w+)(?P<rest>(?:\\\n|/\*.*?\*/|[^\n])*)""",
    re.DOTALL | re.MULTILINE,
)
_IF_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*if")
_RARE_MACRO_NAMES = (
    rb"WIN(?:32|64|DOWS)|MSC_VER|MSDOS|APPLE|CYGWIN|MINGW|BSD|VMS|AMIGA|(?<!N)DEBUG|DISABLE|(?<![A-Z])NO_"
)
_TESTS_RARE_MACRO = re.compile(rb"\s*\(?\s*(!?)\s*(?:defined)?[\s(]*\w*?(?:%s)" % _RARE_MACRO_NAMES)
_TESTS_COMMON_MACRO = re.compile(rb"\s*\(?\s*(!?)\s*(?:defined)?[\s(]*\w*?HAVE_")

Span = tuple[int, int]


class FlattenedSource(Struct):
    source: bytes
    dropped: list[Span] = []  # These were removed, although some build compiles them.
    rarely_compiled: list[Span] = []


class _PreprocessorBranch(Struct):
    start: int
    end: int = 0
    is_never_compiled: bool = False
    is_rarely_compiled: bool = False


_IfChain = list[_PreprocessorBranch]


def flatten(source: bytes) -> FlattenedSource:
    if not _IF_DIRECTIVE.search(source):
        return FlattenedSource(source)
    result, output = FlattenedSource(source), bytearray(source)
    code = bytearray(source)  # This copy has no comments, strings or directives, so brackets can be counted.
    open_groups: list[_IfChain] = []
    for token in _TOKENS.finditer(source):
        start, end = token.span()
        code[start:end] = blank(token[0])
        directive = token["directive"] or b""
        if directive.startswith(b"if"):
            open_groups.append([])
        elif directive not in (b"elif", b"else", b"endif") or not open_groups:
            continue
        output[start:end] = blank(token[0])
        group = open_groups[-1]
        if group:
            group[-1].end = start
        if directive == b"endif":
            for branch in _branches_to_drop(open_groups.pop(), code, result):
                span = slice(branch.start, branch.end)
                output[span] = code[span] = blank(output[span])
        else:
            group.append(_new_branch(directive, token["rest"], end, group))
    result.source = bytes(output)
    return result


def _new_branch(directive: bytes, condition: bytes, start: int, earlier: _IfChain) -> _PreprocessorBranch:
    rare, common = _TESTS_RARE_MACRO.match(condition), _TESTS_COMMON_MACRO.match(condition)
    flag = rare or common
    is_negated = (directive == b"ifndef") != bool(flag and flag[1])
    is_rare = flag is not None and is_negated == (rare is None)
    is_rare = is_rare or any(not branch.is_rarely_compiled for branch in earlier)
    is_dead = condition.split()[:1] in ([b"0"], [b"false"])
    return _PreprocessorBranch(start, is_never_compiled=is_dead, is_rarely_compiled=is_rare or is_dead)


def _branches_to_drop(group: _IfChain, code: bytearray, result: FlattenedSource) -> _IfChain:
    live = [branch for branch in group if not branch.is_never_compiled]
    result.rarely_compiled += [(branch.start, branch.end) for branch in live if branch.is_rarely_compiled]
    if len(live) > 1 and not all(_is_self_contained(code[branch.start : branch.end]) for branch in live):
        kept = min(live, key=lambda branch: branch.is_rarely_compiled)
        result.dropped += [(branch.start, branch.end) for branch in live if branch is not kept]
        live = [kept]
    return [branch for branch in group if branch not in live]


def _is_self_contained(code: bytearray) -> bool:
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return is_balanced and bytes(code.rstrip()[-1:]) in (b"", b";", b"}", b",", b":")
