"""Find the literal that is given to a secret's name, in the ways that code and settings files write one."""

import re
from collections.abc import Iterator

from synapses_graph.sources.redaction.names import NAME_PARTS, suspicion_of
from synapses_graph.sources.redaction.scan import Scan, Span
from synapses_graph.sources.redaction.values import Suspicion, is_secret_value, words_of

# Files come from anyone, so no pattern may scan far and then fail: each such repeat is bounded or possessive.
_QUOTE = r"""\\?["'`]"""
# What follows a name, up to its value. The first that matches is taken.
_OPERATOR = re.compile(rf"(?:{_QUOTE})?\]?[ \t]*(:=|=>|[=!]==?|\?=|<-|[:=])[ \t]*")
_TYPED = re.compile(
    r"(?:\[\w*\]|[ \t]*[?!]?:[ \t]*[\w&][\w&' .,\[\]<>|?]{0,60}?|[ \t]+string|[ \t]*\{[ \t]*get;[^}\n]{0,60}\})"
    r"[ \t]*(=)[ \t]*"
)
_FALLBACK = re.compile(
    rf"(?:{_QUOTE})?[\])]?\s*(\|\|=?|\?\?=?|\?:|or(?= )|\.unwrap_or(?:_else)?\((?:\|_\|)?|\{{(?= ))\s*"
)
_NEXT_ARGUMENT = re.compile(rf"{_QUOTE}\s*(,)\s*(?:default\w*\s*[=:]\s*)?")
_VALUE_FIELD = re.compile(r"""["']?[,\s]\s*["']?[vV]alue["']?[ \t]*([:=])[ \t]*""")
_TERRAFORM_DEFAULT = re.compile(r'"\s*\{[^{}]{0,500}?\bdefault[ \t]*(=)[ \t]*')
_AFTER_USER = re.compile(r"""["']?[ \t]*(?:[=:][ \t]*)?[(\[]\s*(?:"[^"\n]{0,100}"|'[^'\n]{0,100}'|[\w.]+),\s*""")
_CALL = re.compile(r"(\()\s*")
_SPACE = re.compile(r"( |\t)[ \t]*")
_ELEMENT = re.compile(r"""(?:["']?>|</key>\s*<string>)\s*+(?:<!\[CDATA\[(.{1,5000}?)\]\]>|([^<>\n]*[^<>\s]))\s*+</""")
_DEFAULT = re.compile(r"(?::[-=]?|-)(?![?+])([^}\n]{1,2000})\}")

# What precedes a name on its line.
_TAKES_A_DEFAULT = re.compile(
    r"(?i)(?:env\w*|default|config|header|property|option|setting|\b(?:get(?:or\w+|string)?|fetch|set|put|add|define|str))"
    rf"\(\s*{_QUOTE}$"
)
_READS_ANY_MAPPING = re.compile(rf"\bget\({_QUOTE}$")
_OPENS_LINE = re.compile(r"(?i)[\s#;>$-]*(?:(?:export|set|env|arg|define|readonly|local)\s+)?")
_DIRECTIVE = re.compile(r"\s*(?:#\s*define|ENV)\s+|\s*|.*\b(?:USER|ROLE|LOGIN)\b.*")
_COMPARED = re.compile(r"""(["'])([^"'\s]+)\1(?:\.[eE]quals\(| ?[=!]==? ?)$""")
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|--)")
_CONDITION = re.compile(rf"(?:\?|\bcase|\bif|\bwhen)\s*{_QUOTE}$")

_ENTRY_KEY = r"""["']?[\w.-]{1,60}["']?[ \t]*(?::|=>)\s*"""
# What may stand between the operator and the literal: brackets, a conversion, a condition, or a default's look-up.
_WRAPPER = re.compile(
    r"(?:(?:(?<==)|(?<== )|(?<=[\"']:)|(?<=[\"']: ))\\?\s+)?"
    r"(?:(?:new )?(?:[\w.]*(?:Secret(?:Str|Bytes|String)?|b64decode|fromhex|GetBytes)"
    r"|\[\]byte|bytes|Some|String(?:::from)?)\(\s*"
    rf"|Buffer\.from\(|[(\[]\s*|\{{\s*{_ENTRY_KEY}|[\w.!()]{{1,60}} \? "
    r"""|[\w.:]+\(\s*(?:["'][\w.:-]+["']\s*,\s*)?default\w*\s*[=:]\s*"""
    r"""|[\w.:]{0,60}(?i:env|get|fetch|config)\w{0,30}\(\s*["'][\w.:-]+["']\s*(?:,|\)\s*(?:or|\|\||\?\?|\{))\s*"""
    r"|process\.env\.\w+\s*(?:\|\||\?\?)\s*)?"
)
_LITERAL = re.compile(
    r"(?:[bBrRuUfL@]{1,2}|u8|r#+)?"
    r"""(?:(?P<triple>\"\"\"|\'\'\')(?P<block>(?s:.{0,20000}?))(?P=triple)"""
    r"""|\\"(?P<escaped>[^"\\\n]{0,5000})\\\""""
    r"""|(?P<quote>["'`])(?P<line>(?:\\.|(?!(?P=quote))[^\\\n]){0,20000})(?P=quote))"""
)
_FILLED_LINE = re.compile(r"\S(?:.*\S)?")
_NEXT_LITERAL = re.compile(r" if [^\n]{1,100}? else | : |\s*(?:[+.\\]\s*)?")
_NEXT_ITEM = re.compile(rf"\s*,\s*(?:{_ENTRY_KEY})?")
_TARGETS = re.compile(r"[ \t]*(?:(?:var|local|const) )?((?:[\w.]+, ){0,5})")
_OTHER_TARGETS = re.compile(r"((?:, [\w.]+){0,5}) :?= ")
_ITEM = re.compile(r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.]+), """)
# Each `=` or `:` in a word may follow another name, which would scan the word again.
_WORD_VALUE = re.compile(r"""(?:[=:]++|(?:\$\{[^}\n]{0,200}\}|[^\s;&,"'`\\)<=:])++){1,30}""")
_LINE_VALUE = re.compile(r"(?:&\w+ +|!!str +)?([^\s!*&{\[#|>](?:[^\n]*?\S)?)(?=[ \t]+#|[ \t]*(?:\\|$))", re.MULTILINE)
_BLOCK_START = re.compile(r"[|>][+-]?[ \t]*(?=\n)")
_PLAIN_ON_NEXT_LINE = re.compile(r"""\n([ \t]+)["']?(\w[^\s"']*(?<!:))["']?[ \t]*(?:\n|$)""")
_AUTH_SCHEME = re.compile(r"(?i:token|bearer|basic|bot|api-?key) (?=\S+$)")
_WITH_DEFAULT = re.compile(r"\$\{[\w.]+:[-=]?(?![?+])(.+)\}")
_MANIFEST_DATA = re.compile(r"(?m)^([ \t]*)(?:data|stringData):[ \t]*$")
_MANIFEST_ENTRY = re.compile(
    r"(?!(?:type|provider|host|port|database|user|username):)"
    r"""(?:[\w.-]+:[ \t]+)?["']?(?![\w.-]+:(?:\s|$))([^\s"'|>#].*?)["']?"""
)


def assigned_secrets(scan: Scan) -> Iterator[Span]:
    text, names = scan.text, scan.names_with(NAME_PARTS)
    for start, end in names:
        if suspicion := suspicion_of(text[start:end], scan.file.is_settings):
            yield from _Assignment(scan, start, end, suspicion).secrets()
    if names and scan.file.has_bare_values and "kind: Secret" in text:
        yield from _kubernetes_secrets(text)


class _Assignment:
    """One place where a secret's name stands."""

    def __init__(self, scan: Scan, start: int, end: int, suspicion: Suspicion) -> None:
        self._scan, self._text, self._start, self._end = scan, scan.text, start, end
        self._name = scan.text[start:end]
        self._suspicion = min(suspicion, Suspicion.MEDIUM) if scan.has_samples else suspicion

    def secrets(self) -> Iterator[Span]:
        # In code, a value that repeats its name is a field's name. In settings it is a weak password.
        name_words = [] if self._scan.file.has_bare_values else words_of(self._name)
        is_header = self._name.lower().endswith("authorization")
        for start, end in self._values():
            if default := _WITH_DEFAULT.fullmatch(self._text, start, end):
                start, end = default.span(1)
            elif is_header and (scheme := _AUTH_SCHEME.match(self._text, start, end)):
                start = scheme.end()
            if is_secret_value(self._text[start:end], self._suspicion, name_words):
                yield start, end

    def _doubt(self) -> None:
        self._suspicion = min(self._suspicion, Suspicion.MEDIUM)

    def _values(self) -> list[Span]:
        text, end, file = self._text, self._end, self._scan.file
        if text.endswith("${", 0, self._start):
            return [found.span(1)] if (found := _DEFAULT.match(text, end)) else []
        is_compared = text.endswith(("quals(", "==", "== ", "!=", "!= "), 0, self._start)
        if is_compared and (found := _COMPARED.search(text, max(self._start - 100, 0), self._start)):
            return [found.span(2)]
        if file.is_xml and not text.endswith("</", 0, self._start) and (found := _ELEMENT.match(text, end)):
            return [found.span(found.lastindex or 0)]
        is_login = self._name.lower().endswith(("auth", "credential", "credentials"))
        if is_login and (found := _AFTER_USER.match(text, end)):
            return self._literals(found.end())
        if (position := self._place_in_tuple()) is not None:
            return self._literals(position)
        if found := (None if file.has_bare_values else _TYPED.match(text, end)) or _OPERATOR.match(text, end):
            is_a_case = found[1] == ":" and _CONDITION.search(self._before[-12:])
            is_a_route = text[end] in "\"'" and self._before.endswith(("/", "/:"))
            opens_line = bool(_OPENS_LINE.fullmatch(self._before))
            return [] if is_a_case or is_a_route else self._after(found, opens_line=opens_line)
        if found := _VALUE_FIELD.match(text, end) or _TERRAFORM_DEFAULT.match(text, end):
            return self._after(found, opens_line=True)
        return self._in_arguments()

    @property
    def _before(self) -> str:
        return self._scan.line_before(self._start)

    def _place_in_tuple(self) -> int | None:
        """Return where its value stands in an assignment such as `user, password = "ann", "tulip"`."""
        after = _OTHER_TARGETS.match(self._text, self._end)
        before = _TARGETS.fullmatch(self._before) if after else None
        if not (after and before and (before[1] or after[1])):
            return None
        position = after.end()
        for _ in range(before[1].count(",")):
            position = item.end() if (item := _ITEM.match(self._text, position)) else len(self._text)
        return position

    def _in_arguments(self) -> list[Span]:
        text, end, is_flag = self._text, self._end, self._name.startswith("--")
        if found := _FALLBACK.match(text, end):
            return self._literals(found.end())
        if (found := _NEXT_ARGUMENT.match(text, end)) and (is_flag or _TAKES_A_DEFAULT.search(self._before[-40:])):
            if _READS_ANY_MAPPING.search(self._before[-10:]) and not self._name.isupper():
                self._doubt()  # The second argument may be a key, as the first may be a section.
            return [span for span in self._literals(found.end()) if text[span[0]] != "-"]
        if found := _CALL.match(text, end):
            if not self._name.rpartition(".")[2].lower().startswith(("set", "with", "password", "equals")):
                self._suspicion = Suspicion.LOW  # Such as `getSecret("name")`.
            return self._literals(found.end())
        if (found := _SPACE.match(text, end)) and (is_flag or _DIRECTIVE.fullmatch(self._before)):
            if not (self._before.startswith("ENV") or _LITERAL.match(text, found.end())):
                self._doubt()  # It may be a sentence.
            return self._after(found, opens_line=False)
        return []

    def _after(self, operator: re.Match[str], *, opens_line: bool) -> list[Span]:
        text, position, file = self._text, operator.end(), self._scan.file
        quote = self._scan.open_quote(operator.start(1))
        if quote and text.startswith(quote, position):  # The string ends here, as in `"password=" + word`.
            return []
        if file.has_bare_values and not file.is_prose and text.startswith("`", position):  # It runs a command.
            return []
        if literals := self._literals(position):
            return literals
        if file.has_bare_values and opens_line and not file.is_shell and not self._before.startswith(("ENV", "ARG")):
            if block := _BLOCK_START.match(text, position):
                return _indented_lines(text, block.end(), len(self._before))
            if (below := _PLAIN_ON_NEXT_LINE.match(text, position)) and len(below[1]) > len(self._before):
                return [below.span(2)]
            return [found.span(1)] if (found := _LINE_VALUE.match(text, position)) else []
        # In code a bare word is a variable, unless it is inside a string or a comment.
        if not (found := _WORD_VALUE.match(text, position)) or text.startswith("(", found.end()) or "(" in found[0]:
            return []
        is_parameter = operator[0] == "=" and self._is_parameter(found.end())
        if not (file.has_bare_values or quote or _COMMENT.match(self._before) or (is_parameter and file.is_xml)):
            return []
        if not (is_parameter or self._before.startswith("ENV")):
            self._doubt()
        return [found.span()]

    def _is_parameter(self, value_end: int) -> bool:
        """Whether it is one of a connection string, a URL, a command or an environment."""
        is_delimited = self._before.rstrip().endswith((";", "?", "&")) or self._text.startswith((";", "&"), value_end)
        is_among_others = re.search(r"(?i)\b(?:host|user|dbname)=\S+ $", self._before[-100:])
        return bool(is_delimited or is_among_others or self._name.startswith("-") or self._name.isupper())

    def _literals(self, position: int) -> list[Span]:
        """Return the lines of the string here, of those that are joined to it, and of the rest of a list."""
        text, spans = self._text, list[Span]()
        wrapper = _WRAPPER.match(text, position)
        assert wrapper is not None
        joiner = _NEXT_ITEM if wrapper[0].strip().startswith(("[", "{")) and "byte" not in wrapper[0] else _NEXT_LITERAL
        if joiner is _NEXT_ITEM:
            self._doubt()  # Most lists and objects beside such a name are rules for checking it.
        is_open, position = wrapper[0].strip() == "(", wrapper.end()
        while literal := _LITERAL.match(text, position):
            start, end = next(literal.span(name) for name in ("block", "escaped", "line") if literal[name] is not None)
            spans += [line.span() for line in _FILLED_LINE.finditer(text, start, end)]
            joint = joiner.match(text, literal.end())
            if not joint or not (is_open or joint[0].strip()):
                break
            position = joint.end()
        return spans


def _indented_lines(text: str, line_end: int, indent: int) -> list[Span]:
    """Return the lines after this one that are indented further, without their indentation."""
    spans, next_line = [], re.compile(rf"(?:\n[ \t]*)*\n[ \t]{{{indent + 1},}}(\S(?:.*\S)?)[ \t]*")
    while line := next_line.match(text, line_end):
        spans.append(line.span(1))
        line_end = line.end()
    return spans


def _kubernetes_secrets(text: str) -> Iterator[Span]:
    """Every value of a Secret is one, whatever its key, but for the address of what it opens."""
    start = 0
    for document in text.split("\n---"):
        is_secret = re.search(r"(?m)^[ \t-]*kind: Secret[ \t]*$", document)
        for data in _MANIFEST_DATA.finditer(text, start, start + len(document)) if is_secret else ():
            for line in _indented_lines(text, data.end(), len(data[1])):
                if (entry := _MANIFEST_ENTRY.fullmatch(text, *line)) and is_secret_value(entry[1], Suspicion.HIGH, ()):
                    yield entry.span(1)
        start += len(document) + len("\n---")
