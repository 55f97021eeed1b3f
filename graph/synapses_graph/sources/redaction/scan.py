"""Search a text quickly for the places where a secret may be, and tell the file's syntax from its path."""

import re
import string
from collections.abc import Iterator
from functools import cached_property

Span = tuple[int, int]

_TEMPLATE_SUFFIX = re.compile(r"(?:\.(?:example|sample|template|tmpl|tpl|dist|default|j2|jinja2?|in|erb))+$")
_SHELL_FILE = re.compile(r"\.(?:ba|z|k)?sh$|\.bats$")
_UNQUOTED_CONFIG_FILE_NAME = re.compile(
    r"\.(?:ya?ml|ini|cfg|cnf|conf|properties|env|service|mk|bat|cmd|http)$|^\.?env\b|^\.?[^.]*$|(?:docker|container)file"
)
_JSON_OR_TOML_FILE = re.compile(r"\.(?:json[c5]?|toml|tf|hcl)$")
_XML_FILE = re.compile(r"\.(?:xml|config|plist|\w+proj|props|pubxml|resx)$")
_PROSE_FILE = re.compile(r"\.(?:md|mdx|markdown|rst|rest|txt|adoc)$")
_TEST_OR_LOCALE_PATH = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|testdata|fixtures?|factories|e2e|[\w.]+[._]\w*tests|lang|locales?|i18n|l10n"
    r"|translations?)/|(?:^|[/._-])(?:tests?|spec)[._][^/]*$|(?:^|/)(?:conftest\.py|messages[^/]*\.properties|strings\.xml)$"
    r"|(?:^|/)messages/[a-z]{2,3}(?:[-_][a-z]{2,4})?\.\w+$"
)
_QUOTE_OR_ESCAPE = re.compile(r"""\\.|["'`]""")
_MAX_LOOK_BACK_CHARS = 2_000  # This limit keeps the work linear in a very long line.


class FileFormatTraits:
    def __init__(self, path: str) -> None:
        name = _TEMPLATE_SUFFIX.sub("", path.rpartition("/")[2].lower())
        is_plain = bool(_UNQUOTED_CONFIG_FILE_NAME.search(name))
        self.is_shell = bool(_SHELL_FILE.search(name))
        self.is_xml = bool(_XML_FILE.search(name))
        self.is_markup = name.endswith((".vue", ".html", ".blade.php", ".twig"))
        self.is_php = name.endswith(".php")
        self.is_prose = bool(_PROSE_FILE.search(name))
        self.is_settings = is_plain or self.is_shell or self.is_xml or bool(_JSON_OR_TOML_FILE.search(name))
        # An unquoted word is a value in such a file, whereas in code it is a variable.
        self.has_bare_values = is_plain or self.is_shell or self.is_prose
        # The file may hold shell or SQL commands, which take passwords as unnamed arguments.
        self.has_commands = self.has_bare_values or name.endswith(".sql")
        self.has_go_dsns = self.is_settings or name.endswith(".go")


def _word_char_translation_table(characters: str) -> bytes:
    """Return a translation table that turns letters, digits and these characters into `a`, and the rest into spaces."""
    allowed = string.ascii_letters + string.digits + characters
    return bytes(ord("a" if chr(byte) in allowed else " ") for byte in range(256))


_TOKEN_MASK_TABLE, _NAME_MASK_TABLE = _word_char_translation_table("_-"), _word_char_translation_table("_-.")
_SHEBANG = re.compile(r"#!.*?\b(?:(python|node|ruby|php|lua|perl)|(?:ba|z|k|da)?sh\b)")


class SecretScanner:
    """Finds candidate places with plain `find`, as running each pattern over the whole text is many times slower."""

    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self.text = text.replace("\xa0", " ")  # Text that is copied from a web page has no-break spaces.
        self._bytes = text.encode("latin-1", "replace")  # Each character is one byte, so that offsets agree.

    @cached_property
    def file_kind(self) -> FileFormatTraits:
        shebang = _SHEBANG.match(self.text)
        return FileFormatTraits(f"{self._path}.{shebang[1] or 'sh'}" if shebang else self._path)

    @cached_property
    def has_sample_passwords(self) -> bool:
        """Whether this is a test, prose or a translation. Those are full of made-up passwords, and of that word."""
        return self.file_kind.is_prose or bool(_TEST_OR_LOCALE_PATH.search(self._path.lower()))

    def find_long_words(self, length: int) -> Iterator[int]:
        """Yield the start of each run of at least `length` letters, digits, `_` and `-`."""
        mask, run, end = self._bytes.translate(_TOKEN_MASK_TABLE) + b" ", b"a" * length, 0
        while (start := mask.find(run, end)) >= 0:
            yield start
            end = mask.find(b" ", start + length)

    def find_names_containing(self, parts: tuple[bytes, ...]) -> set[Span]:
        """Return the span of each name, dots and dashes included, that contains one of the parts in any case."""
        lowered, spans = self._bytes.lower(), set()
        for part in parts:
            end = 0
            while (hit := lowered.find(part, end)) >= 0:
                end = self._name_char_mask.find(b" ", hit)
                spans.add((self._name_char_mask.rfind(b" ", 0, hit) + 1, end))
        return spans

    @cached_property
    def _name_char_mask(self) -> bytes:
        return self._bytes.translate(_NAME_MASK_TABLE) + b" "

    def find_substring_offsets(self, literal: str) -> Iterator[int]:
        position = -1
        while (position := self.text.find(literal, position + 1)) >= 0:
            yield position

    def line_prefix_at(self, position: int) -> str:
        return self.text[max(position - _MAX_LOOK_BACK_CHARS, 0) : position].rpartition("\n")[2]

    def enclosing_quote(self, position: int) -> str:
        """Return the quote character of the string that a position is in, judging only by its own line."""
        quote = ""
        for mark in _QUOTE_OR_ESCAPE.findall(self.line_prefix_at(position)):
            if len(mark) == 1 and quote in ("", mark):
                quote = "" if quote else mark
        return quote
