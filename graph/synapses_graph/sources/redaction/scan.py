"""One text on its way through masking, with what its path says about it and quick ways to search it."""

import re
import string
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

Span = tuple[int, int]

_TEMPLATE_ENDING = re.compile(r"(?:\.(?:example|sample|template|tmpl|tpl|dist|default|j2|jinja2?|in|erb))+$")
_SHELL = re.compile(r"\.(?:ba|z|k)?sh$|\.bats$")
_SETTINGS = re.compile(
    r"\.(?:ya?ml|ini|cfg|cnf|conf|properties|env|service|mk|bat|cmd|http)$|^\.?env\b|^\.?[^.]*$|(?:docker|container)file"
)
_JSON_OR_TOML = re.compile(r"\.(?:json[c5]?|toml|tf|hcl)$")
_XML = re.compile(r"\.(?:xml|config|plist|\w+proj|props|pubxml|resx)$")
_PROSE = re.compile(r"\.(?:md|mdx|markdown|rst|rest|txt|adoc)$")
_SAMPLES = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|testdata|fixtures?|factories|e2e|[\w.]+[._]\w*tests|lang|locales?|i18n|l10n"
    r"|translations?)/|(?:^|[/._-])(?:tests?|spec)[._][^/]*$|(?:^|/)(?:conftest\.py|messages[^/]*\.properties|strings\.xml)$"
    r"|(?:^|/)messages/[a-z]{2,3}(?:[-_][a-z]{2,4})?\.\w+$"
)
_QUOTE_OR_ESCAPE = re.compile(r"""\\.|["'`]""")
_MAX_LOOK_BACK = 2_000  # Keeps the work linear in a very long line.


class FileKind(Struct, frozen=True):
    is_shell: bool
    is_xml: bool
    is_prose: bool
    is_settings: bool
    has_bare_values: bool  # A word with no quotes is a value here. In code it is a variable.
    has_commands: bool  # Of a shell or of SQL, which take a password with no name.
    has_go_dsns: bool

    @classmethod
    def of(cls, path: str) -> "FileKind":
        name = _TEMPLATE_ENDING.sub("", path.rpartition("/")[2].lower())
        is_shell, is_prose, is_xml = (bool(pattern.search(name)) for pattern in (_SHELL, _PROSE, _XML))
        is_plain = bool(_SETTINGS.search(name))
        is_settings = is_plain or is_shell or is_xml or bool(_JSON_OR_TOML.search(name))
        has_bare_values = is_plain or is_shell or is_prose
        has_commands, has_go_dsns = has_bare_values or name.endswith(".sql"), is_settings or name.endswith(".go")
        return cls(is_shell, is_xml, is_prose, is_settings, has_bare_values, has_commands, has_go_dsns)


def _classes(characters: str) -> bytes:
    """Return a translation table that turns letters, digits and these characters into `a`, and the rest into spaces."""
    allowed = string.ascii_letters + string.digits + characters
    return bytes(ord("a" if chr(byte) in allowed else " ") for byte in range(256))


_TOKEN_CLASSES, _NAME_CLASSES = _classes("_-"), _classes("_-.")
_SCRIPT = re.compile(r"#!.*?\b(?:(python|node|ruby|php|lua|perl)|(?:ba|z|k|da)?sh\b)")


class Scan:
    """`find` picks the places where a pattern is tried, as running one over all the text is many times slower."""

    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self.text = text.replace("\xa0", " ")  # Text that is copied from a web page has no-break spaces.
        self._bytes = text.encode("latin-1", "replace")  # One byte for each character, so that offsets agree.

    @cached_property
    def file(self) -> FileKind:
        script = _SCRIPT.match(self.text)
        return FileKind.of(f"{self._path}.{script[1] or 'sh'}" if script else self._path)

    @cached_property
    def has_samples(self) -> bool:
        """Tests, prose and translations are full of made-up passwords, and of the word itself."""
        return self.file.is_prose or bool(_SAMPLES.search(self._path.lower()))

    def long_words(self, length: int) -> Iterator[int]:
        """Yield where each run of that many letters, digits, `_` and `-` begins."""
        classes, run, end = self._bytes.translate(_TOKEN_CLASSES) + b" ", b"a" * length, 0
        while (start := classes.find(run, end)) >= 0:
            yield start
            end = classes.find(b" ", start + length)

    def names_with(self, parts: tuple[bytes, ...]) -> set[Span]:
        """Return each name, dots and dashes included, that holds one of these in any case."""
        lowered, found = self._bytes.lower(), set()
        for part in parts:
            end = 0
            while (hit := lowered.find(part, end)) >= 0:
                end = self._name_classes.find(b" ", hit)
                found.add((self._name_classes.rfind(b" ", 0, hit) + 1, end))
        return found

    @cached_property
    def _name_classes(self) -> bytes:
        return self._bytes.translate(_NAME_CLASSES) + b" "

    def places_of(self, literal: str) -> Iterator[int]:
        position = -1
        while (position := self.text.find(literal, position + 1)) >= 0:
            yield position

    def line_before(self, position: int) -> str:
        return self.text[max(position - _MAX_LOOK_BACK, 0) : position].rpartition("\n")[2]

    def open_quote(self, position: int) -> str:
        """Return the quote of the string that this place is in, as far as its own line tells."""
        quote = ""
        for mark in _QUOTE_OR_ESCAPE.findall(self.line_before(position)):
            if len(mark) == 1 and quote in ("", mark):
                quote = "" if quote else mark
        return quote
