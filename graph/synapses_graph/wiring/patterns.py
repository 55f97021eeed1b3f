"""Routes' patterns, in one form for all frameworks.

A pattern is a string, so that prefixes compose by concatenation. Each parameter in it is encoded with both the text
that its framework writes, which is what users see, and the regular expression that it matches. No encoded parameter
holds a slash, so a pattern splits into its segments at each one.
"""

import re
from collections.abc import Mapping
from typing import Final, Literal

from msgspec import Struct

from synapses_graph.wiring.strings import HOLE, with_holes_shown

_START, _SEPARATOR, _END, _SLASH = "\ue004", "\ue005", "\ue006", "\ue007"
_FIELD = f"([^{_SEPARATOR}{_END}]*)"
PARAMETER: Final = re.compile(f"{_START}{_FIELD}{_SEPARATOR}{_FIELD}{_SEPARATOR}{_FIELD}{_END}")
ANY_SEGMENT: Final = "[^/]+"
ANY_PATH: Final = ".*"
UUID: Final = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
UNKNOWN_FLAG: Final = "u"
SPANNING_FLAG: Final = "s"
OPTIONAL_FLAG: Final = "o"
_NEGATED_CLASS = re.compile(r"\[\^[^\]]*\]")
_MATCHES_SLASH = re.compile(r"(?<!\\)\.[*+]|/|\\S")
_REGEX_ATOM = re.compile(r"\\.|\[(?:\\.|[^\]])*\]|.", re.DOTALL)
_QUANTIFIER = re.compile(r"(?:[*+?]|\{\d*,?\d*\})\??")


def parameter(written: str, regex: str = ANY_SEGMENT, *, is_optional: bool = False) -> str:
    spans = _MATCHES_SLASH.search(_NEGATED_CLASS.sub("", regex))
    return _encode(written, regex, (SPANNING_FLAG if spans else "") + (OPTIONAL_FLAG if is_optional else ""))


def marker(written: str) -> str:
    """Return a last segment that is shown but matches nothing, such as Go's `{$}`."""
    return _encode(written, "", "")


def without_marker(pattern: str) -> str:
    return pattern[: pattern.rindex(_START)] if pattern.endswith(_SEPARATOR * 2 + _END) else pattern


def unknown_part(label: str = "") -> str:
    return _encode(f"{{?{label}}}", ANY_PATH, SPANNING_FLAG + UNKNOWN_FLAG)


def _encode(written: str, regex: str, flags: str) -> str:
    return f"{_START}{with_holes_shown(written)}{_SEPARATOR}{regex}{_SEPARATOR}{flags}{_END}".replace("/", _SLASH)


def with_slashes(field: str) -> str:
    return field.replace(_SLASH, "/")


def as_written(pattern: str) -> str:
    return with_slashes(PARAMETER.sub(r"\1", pattern))


def literal_segments(pattern: str) -> list[str]:
    return [segment for segment in pattern.split("/") if segment and _START not in segment]


def in_lower_case(pattern: str) -> str:
    """Leave the parameters as they are, because case matters in a regular expression."""
    return re.sub(
        f"{_START}[^{_END}]*|([^{_START}]+)", lambda found: found[0].lower() if found[1] else found[0], pattern
    )


def has_unknown_part(pattern: str) -> bool:
    return f"{UNKNOWN_FLAG}{_END}" in pattern


class Path(Struct, frozen=True, array_like=True, gc=False):
    """The part of a pattern that one route, router or mount declares."""

    pattern: str = ""
    is_appended: bool = False  # It follows its prefix directly. Otherwise exactly one slash separates the two.
    ignores_case: bool = False  # On a route's own path, this holds for its prefixes too.
    takes_first_match: bool = False  # Its router tries its routes in the order in which they are declared.

    def after(self, prefix: str) -> str:
        if self.is_appended or not self.pattern:
            return prefix + self.pattern
        return f"{prefix.removesuffix('/')}/{self.pattern.removeprefix('/')}"


class PathSyntax(Struct, frozen=True, kw_only=True):
    """How a framework writes its patterns."""

    # This regular expression finds a parameter. Its optional groups are `type`, which is a key of `types` or else
    # a regular expression, `rest` for a parameter that takes the rest of the path, and `optional`.
    parameter: str = ""
    types: Mapping[str, str] = {}
    has_regex_types: bool = False  # If this is false, a type that is not in `types` matches any segment.
    is_regex: bool = False  # The whole pattern is a regular expression.
    # With `append`, a path follows its prefix directly. With `trim`, the path `/` adds nothing to a prefix.
    joining: Literal["append", "slash", "trim"] = "trim"
    ignores_case: bool = False
    takes_first_match: bool = False  # The first route that fits wins, and not the most specific.

    def parse(self, text: str) -> Path:
        if self.is_regex:
            return Path(_parse_regex(text), is_appended=True, takes_first_match=self.takes_first_match)
        text = text.removesuffix("/") if self.joining == "trim" else text
        pattern = re.sub(self.parameter, self._encode_parameter, text) if self.parameter else text
        pattern = HOLE.sub(lambda found: unknown_part(found[1]), pattern)
        return Path(pattern, self.joining == "append", self.ignores_case, self.takes_first_match)

    def _encode_parameter(self, found: re.Match[str]) -> str:
        groups = found.groupdict()
        written_type = groups.get("type") or ""
        is_regex = self.has_regex_types and written_type and not HOLE.search(written_type)
        regex = self.types.get(written_type) or (written_type.strip("^$") if is_regex else ANY_SEGMENT)
        return parameter(found[0], ANY_PATH if groups.get("rest") else regex, is_optional=bool(groups.get("optional")))


def _parse_regex(text: str) -> str:
    """Keep the literal characters as they are, and make a parameter of each group, class or repetition."""
    text, pieces, position = re.sub(r"^\^|(?:/\?)?(?:\$|\\Z)$", "", text), [], 0
    while position < len(text):
        if found := HOLE.match(text, position):
            pieces.append(unknown_part(found[1]))
            position = found.end()
            continue
        start, position = position, _end_of_atom(text, position)
        quantifier = _QUANTIFIER.match(text, position)
        position = quantifier.end() if quantifier else position
        atom = text[start:position]
        is_literal = len(atom) == 1 or (len(atom) == 2 and atom[0] == "\\" and not atom[1].isalnum())
        regex = re.sub(r"\(\?P?<\w+>", "(?:", HOLE.sub(ANY_PATH, atom))
        pieces.append(atom[-1] if is_literal else parameter(atom, regex, is_optional=atom.endswith(("?", "*"))))
    return "".join(pieces)


def _end_of_atom(text: str, start: int) -> int:
    depth = 0
    for atom in _REGEX_ATOM.finditer(text, start):
        depth += (atom[0] == "(") - (atom[0] == ")")
        if depth <= 0:
            return atom.end()
    return len(text)


# Many frameworks share these. A brace's type may itself hold braces, as in `{year:[0-9]{4}}`.
BRACES: Final = PathSyntax(
    parameter=r"\{(?P<rest>\*+)?\w+(?::\s*(?P<type>(?:[^{}]|\{[^{}]*\})+))?\}", has_regex_types=True
)
COLONS: Final = PathSyntax(
    parameter=r":\w+(?:\((?P<type>(?:[^()]|\([^()]*\))+)\))?(?P<optional>\?)?|(?P<rest>\*\w*)", has_regex_types=True
)
REGEX: Final = PathSyntax(is_regex=True)
