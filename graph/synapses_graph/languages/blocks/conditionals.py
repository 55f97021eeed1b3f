"""Blank out `#if` and related directives, so that a grammar can parse the code in them. Byte offsets do not change.

All branches are kept if each is self-contained. Otherwise they are alternative starts of one construct, and one stays.
"""

import re

from msgspec import Struct

from synapses_graph.languages.grammar import blank_out

_COMMENT_STRING_OR_DIRECTIVE = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|(?P<quotes>"{3,}+).*?(?P=quotes)|@\$?"(?:[^"]|"")*+"|R"\(.*?\)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n]){1,8}'"""
    rb"""|^[ \t]*\#[ \t]*(?P<directive>\w+)(?P<rest>(?:\\\n|/\*.*?\*/|[^\n])*)""",
    re.DOTALL | re.MULTILINE,
)
_IF_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*if")
_RARE_MACROS = rb"WIN(?:32|64|DOWS)|MSC_VER|MSDOS|APPLE|CYGWIN|MINGW|BSD|VMS|AMIGA|(?<!N)DEBUG|DISABLE|(?<![A-Z])NO_"
_RARE_MACRO_CONDITION = re.compile(rb"\s*\(?\s*(!?)\s*(?:defined)?[\s(]*\w*?(?:%s)" % _RARE_MACROS)
_HAVE_MACRO_CONDITION = re.compile(rb"\s*\(?\s*(!?)\s*(?:defined)?[\s(]*\w*?HAVE_")

Span = tuple[int, int]


class SourceWithoutIfDirectives(Struct):
    source: bytes
    dropped_branches: list[Span] = []  # These were removed, although some build compiles them.
    rarely_compiled: list[Span] = []


class _PreprocessorBranch(Struct):
    start: int
    end: int = 0
    is_never_compiled: bool = False
    is_rarely_compiled: bool = False


_IfChain = list[_PreprocessorBranch]


def flatten_if_branches(source: bytes) -> SourceWithoutIfDirectives:
    if not _IF_DIRECTIVE.search(source):
        return SourceWithoutIfDirectives(source)
    result, output = SourceWithoutIfDirectives(source), bytearray(source)
    code = bytearray(source)  # This copy has no comments, strings or directives, so brackets can be counted.
    open_groups: list[_IfChain] = []
    for token in _COMMENT_STRING_OR_DIRECTIVE.finditer(source):
        start, end = token.span()
        code[start:end] = blank_out(token[0])
        directive = token["directive"] or b""
        if directive.startswith(b"if"):
            open_groups.append([])
        elif directive not in (b"elif", b"else", b"endif") or not open_groups:
            continue
        output[start:end] = blank_out(token[0])
        group = open_groups[-1]
        if group:
            group[-1].end = start
        if directive == b"endif":
            for branch in _branches_to_drop(open_groups.pop(), code, result):
                span = slice(branch.start, branch.end)
                output[span] = code[span] = blank_out(output[span])
        else:
            group.append(_read_preprocessor_branch(directive, token["rest"], end, group))
    result.source = bytes(output)
    return result


def _read_preprocessor_branch(directive: bytes, condition: bytes, start: int, earlier: _IfChain) -> _PreprocessorBranch:
    rare, common = _RARE_MACRO_CONDITION.match(condition), _HAVE_MACRO_CONDITION.match(condition)
    flag = rare or common
    is_negated = (directive == b"ifndef") != bool(flag and flag[1])
    is_rare = flag is not None and is_negated == (rare is None)
    is_rare = is_rare or any(not branch.is_rarely_compiled for branch in earlier)
    is_dead = condition.split()[:1] in ([b"0"], [b"false"])
    return _PreprocessorBranch(start, is_never_compiled=is_dead, is_rarely_compiled=is_rare or is_dead)


def _branches_to_drop(group: _IfChain, code: bytearray, result: SourceWithoutIfDirectives) -> _IfChain:
    live = [branch for branch in group if not branch.is_never_compiled]
    result.rarely_compiled += [(branch.start, branch.end) for branch in live if branch.is_rarely_compiled]
    if len(live) > 1 and not all(_is_complete_code_fragment(code[branch.start : branch.end]) for branch in live):
        kept = min(live, key=lambda branch: branch.is_rarely_compiled)
        result.dropped_branches += [(branch.start, branch.end) for branch in live if branch is not kept]
        live = [kept]
    return [branch for branch in group if branch not in live]


def _is_complete_code_fragment(code: bytearray) -> bool:
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return is_balanced and bytes(code.rstrip()[-1:]) in (b"", b";", b"}", b",", b":")
