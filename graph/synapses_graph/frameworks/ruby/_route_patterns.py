"""Turn the path of a Rails route, with its optional parts and its constraints, into patterns."""

import re

from synapses_graph.frameworks.ruby._route_scope import Options, Regex
from synapses_graph.wiring.patterns import ANY_SEGMENT, Path, parameter, unknown_part
from synapses_graph.wiring.strings import HOLE

_MAX_VARIANTS = 16
_OPTIONAL_PART = re.compile(r"\(([^()]*)\)")
_OPTIONAL_SEGMENT = re.compile(r"\(/([:*]\w+)\)(?=/|\(/|$)")
_PARAMETER = re.compile(rf"(?P<optional>\?)?(?P<sign>[:*])(?P<name>[A-Za-z_]\w*)|{HOLE.pattern}")
_LOOKAHEAD = re.compile(r"\(\?=[^()]*\)")


def patterns_of(path: str, constraints: Options, *, is_ordered: bool) -> list[Path]:
    """A parameter that is optional by itself stays in the pattern. Any other optional part doubles the patterns."""

    def encoded(found: re.Match[str]) -> str:
        if not found["sign"]:
            return unknown_part(found[4])
        written, constraint = found["sign"] + found["name"], constraints.get(found["name"])
        regex = ".+" if found["sign"] == "*" else ANY_SEGMENT
        if isinstance(constraint, Regex) and not HOLE.search(constraint):
            regex = _LOOKAHEAD.sub("", constraint).replace(r"\h", "[0-9a-fA-F]")
        return parameter(f"({written})" if found["optional"] else written, regex, is_optional=bool(found["optional"]))

    variants = _variants(_OPTIONAL_SEGMENT.sub(r"/?\1", path.replace("(.:format)", "")))
    return [Path(_PARAMETER.sub(encoded, variant), takes_first_match=is_ordered) for variant in variants]


def _variants(path: str) -> list[str]:
    pending, done = [path], list[str]()
    while pending and len(done) < _MAX_VARIANTS:
        path = pending.pop()
        if part := _OPTIONAL_PART.search(path):
            before, after = path[: part.start()], path[part.end() :]
            pending += [before + part[1] + after, before + after]
        else:
            done.append(path.rstrip("/") or "/")
    return list(dict.fromkeys(done))
