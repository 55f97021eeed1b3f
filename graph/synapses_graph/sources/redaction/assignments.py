"""Find the literals that are assigned to secret-sounding names, in the syntaxes of code and of settings files."""

import re
from collections.abc import Iterator

from synapses_graph.sources.redaction.names import SECRET_NAME_PARTS, suspicion_of_name
from synapses_graph.sources.redaction.scan import SecretScanner, Span
from synapses_graph.sources.redaction.values import SecretSuspicion, is_secret_value, split_words

# Files are untrusted, so no pattern may scan far and then fail. Each repeat that could is bounded or possessive.
_QUOTE = r"""\\?["'`]"""
# These patterns match what follows a name, up to its value. The first one that matches is used.
_ASSIGN_OR_COMPARE = re.compile(rf"(?:{_QUOTE})?\]?[ \t]*(:=|=>|[=!]==?|\?=|<-|[:=])[ \t]*")
_TYPED_ASSIGNMENT = re.compile(
    r"(?:\[\w*\]|[ \t]*[?!]?:[ \t]*[\w&][\w&' .,\[\]<>|?]{0,60}?|[ \t]+string|[ \t]*\{[ \t]*get;[^}\n]{0,60}\})"
    r"[ \t]*(=)[ \t]*"
)
_FALLBACK_OPERATOR = re.compile(
    rf"(?:{_QUOTE})?[\])]?(?:\.presence)?\s*(\|\|=?|\?\?=?|\?:|or(?= )|\.unwrap_or(?:_else)?\((?:\|_\|)?|\{{(?= ))\s*"
)
_NEXT_ARGUMENT = re.compile(rf"{_QUOTE}\s*(,)\s*(?:default\w*\s*[=:]\s*)?")
_FOLLOWING_VALUE_KEY = re.compile(r"""["']?[,\s]\s*["']?[vV]alue["']?[ \t]*([:=])[ \t]*""")
_TERRAFORM_DEFAULT = re.compile(r'"\s*\{[^{}]{0,500}?\bdefault[ \t]*(=)[ \t]*')
_USER_BEFORE_PASSWORD = re.compile(
    r"""["']?[ \t]*(?:[=:][ \t]*)?[(\[]\s*(?:"[^"\n]{0,100}"|'[^'\n]{0,100}'|[\w.]+),\s*"""
)
_CALL_OPENING = re.compile(r"(\()\s*")
_LISTED_ARGUMENTS = re.compile(r"""["']?, ?\[ ?""")  # Symfony's YAML has calls such as `[setPassword, ['x']]`.
_PHP_STATEMENT_RECEIVER = re.compile(r"\s*\$\w+->(?:\w+\([^()]*\)->)*")
_STATEMENT_ARGUMENTS = re.compile(r"\([^()\n]{1,500}\);")
_SETTING_METHOD = re.compile(r"(?:app|api|client|access|auth|private|secret|webhook)?_?(?:secret|key|token|passphrase)")
_SPACE_SEPARATOR = re.compile(r"( |\t)[ \t]*")
_XML_ELEMENT_TEXT = re.compile(
    r"""(?:["']?(?: type="\w+")?>|</key>\s*<string>)\s*+(?:<!\[CDATA\[(.{1,5000}?)\]\]>|([^<>\n]*[^<>\s]))\s*+</"""
)
_ENV_VAR_DEFAULT = re.compile(r"(?::[-=]?|-)(?![?+])([^}\n]{1,2000})\}")
_BOUND_VARIABLE = re.compile(r'="[A-Za-z_$][\w$.?]{0,80}"')  # In Vue, `:password="form.word"` names a variable.
_BINDING_PREFIXES = (" :", "\t:", " v-bind:", " v-model:")

# These patterns match what precedes a name on its line.
_KEY_VALUE_CALL = re.compile(
    r"(?i)(?:env\w*|default|config|header|property|option|setting|setParameter"
    rf"|\b(?:get(?:or\w+|string)?|fetch|set|put|add|define|str))\(\s*{_QUOTE}$"
)
_SYMBOL_SETTERS = ("set :", "set(:", "fetch(:")  # Capistrano and Sinatra have `set :password, "x"`.
_PLAIN_GET_CALL = re.compile(rf"\bget\({_QUOTE}$")
_ASSIGNMENT_LINE_PREFIX = re.compile(r"(?i)[\s#;>$-]*(?:(?:export|set|env|arg|define|readonly|local)\s+|'?env\()?")
_DEFINE_PREFIX = re.compile(r"\s*(?:#\s*define|ENV)\s+|\s*|.*\b(?:USER|ROLE|LOGIN)\b.*")
_COMPARED_LITERAL = re.compile(r"""(["'])([^"'\s]+)\1(?:\.[eE]quals\(| ?[=!]==? ?)$""")
_COMMENT_START = re.compile(r"\s*(?:#|//|/?\*|--)")
_TERNARY_OR_CASE = re.compile(rf"(?:\?|\bcase|\bif|\bwhen)\s*{_QUOTE}$")

_DICT_KEY_AND_COLON = r"""["']?[\w.-]{1,60}["']?[ \t]*(?::|=>)\s*"""
_LOOKUP_BEFORE_DEFAULT = (
    r"""(?:[\w.:]{0,60}(?i:env|get|fetch|config)\w{0,30}\(|\$_(?:ENV|SERVER)\[)\s*["'][\w.:-]+["']\s*"""
    r"(?:,|[)\]]\s*(?:or|\|\||\?[?:]|\{))\s*"
)
# Between the operator and the literal there may be brackets, a conversion, a condition or a lookup with a default.
_CODE_BEFORE_LITERAL = re.compile(
    r"(?:(?:(?<==)|(?<== )|(?<==>)|(?<==> )|(?<=[\"']:)|(?<=[\"']: ))\\?\s+)?(?:\(string\) ?)?"
    r"(?:(?:new )?(?:[\w.]*(?:Secret(?:Str|Bytes|String)?|b64decode|fromhex|GetBytes)"
    r"|\[\]byte|bytes|Some|String(?:::from)?)\(\s*"
    rf"|Buffer\.from\(|[(\[]\s*|\{{\s*{_DICT_KEY_AND_COLON}|[\w.!()]{{1,60}} \? "
    r"""|[\w.:]+\(\s*(?:["'][\w.:-]+["']\s*,\s*)?default\w*\s*[=:]\s*"""
    rf"|(?:{_LOOKUP_BEFORE_DEFAULT}){{1,3}}"
    r"|process\.env\.\w+\s*(?:\|\||\?\?)\s*)?"
)
_STRING_LITERAL = re.compile(
    r"(?:[bBrRuUfL@]{1,2}|u8|r#+)?"
    r"""(?:(?P<triple>\"\"\"|\'\'\')(?P<block>(?s:.{0,20000}?))(?P=triple)"""
    r"""|<<[<~-]["']?(?P<tag>\w++)["']?(?P<heredoc>(?s:.{0,20000}?))\n[ \t]*+(?P=tag)\b"""
    r"|%[qQ][({\[](?P<percent>[^)}\]\n]{0,5000})[)}\]]"
    r"""|\\"(?P<escaped>[^"\\\n]{0,5000})\\\""""
    r"""|(?P<quote>["'`])(?P<line>(?:\\.|(?!(?P=quote))[^\\\n]){0,20000})(?P=quote))"""
)
_LITERAL_BODIES = ("block", "heredoc", "percent", "escaped", "line")
_TRIMMED_LINE_TEXT = re.compile(r"\S(?:.*\S)?")
_LITERAL_JOINER = re.compile(r" if [^\n]{1,100}? else | : |\s*(?:[+.\\]\s*)?")
_ITEM_SEPARATOR = re.compile(rf"\s*,\s*(?:{_DICT_KEY_AND_COLON})?")
_TUPLE_TARGETS_BEFORE_NAME = re.compile(r"[ \t]*(?:(?:var|local|const) )?((?:[\w.]+, ){0,5})")
_TUPLE_TARGETS_AFTER_NAME = re.compile(r"((?:, [\w.]+){0,5}) :?= ")
_TUPLE_ITEM = re.compile(r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.]+), """)
# Each `=` or `:` in a word may follow another name, which would scan the word again.
_BARE_WORD_VALUE = re.compile(r"""(?:[=:]++|(?:\$\{[^}\n]{0,200}\}|[^\s;&,"'`\\)<=:])++){1,30}""")
_REST_OF_LINE_VALUE = re.compile(
    r"(?:&\w+ +|!!str +)?([^\s!*&{\[#|>](?:[^\n]*?\S)?)(?=[ \t]+#|[ \t]*(?:\\|$))", re.MULTILINE
)
_YAML_BLOCK_START = re.compile(r"[|>][+-]?[ \t]*(?=\n)")
_VALUE_ON_NEXT_LINE = re.compile(r"""\n([ \t]+)["']?(\w[^\s"']*(?<!:))["']?[ \t]*(?:\n|$)""")
_AUTH_SCHEME = re.compile(r"(?i:token|bearer|basic|bot|api-?key) (?=\S+$)")
_ENV_VAR_WITH_DEFAULT = re.compile(r"\$\{[\w.]+:[-=]?(?![?+])(.+)\}")
_KUBERNETES_DATA_KEY = re.compile(r"(?m)^([ \t]*)(?:data|stringData):[ \t]*$")
_KUBERNETES_ENTRY = re.compile(
    r"(?!(?:type|provider|host|port|database|user|username):)"
    r"""(?:[\w.-]+:[ \t]+)?["']?(?![\w.-]+:(?:\s|$))([^\s"'|>#].*?)["']?"""
)


def find_assigned_secrets(scan: SecretScanner) -> Iterator[Span]:
    text, names = scan.text, scan.find_names_containing(SECRET_NAME_PARTS)
    for start, end in names:
        if suspicion := suspicion_of_name(text[start:end], scan.file_kind.is_settings):
            yield from _SuspiciousName(scan, start, end, suspicion).find_secrets()
    if names and scan.file_kind.has_bare_values and "kind: Secret" in text:
        yield from _kubernetes_secrets(text)


class _SuspiciousName:
    """One occurrence of a name that suggests a secret."""

    def __init__(self, scan: SecretScanner, start: int, end: int, suspicion: SecretSuspicion) -> None:
        self._scanner, self._text, self._start, self._end = scan, scan.text, start, end
        self._name = scan.text[start:end]
        self._suspicion = min(suspicion, SecretSuspicion.MEDIUM) if scan.has_sample_passwords else suspicion

    def find_secrets(self) -> Iterator[Span]:
        # In code, a value that repeats its name is a field's name. In settings it is a weak password.
        name_words = [] if self._scanner.file_kind.has_bare_values else split_words(self._name)
        is_header = self._name.lower().endswith("authorization")
        for start, end in self._find_values():
            if default := _ENV_VAR_WITH_DEFAULT.fullmatch(self._text, start, end):
                start, end = default.span(1)
            elif is_header and (scheme := _AUTH_SCHEME.match(self._text, start, end)):
                start = scheme.end()
            if is_secret_value(self._text[start:end], self._suspicion, name_words):
                yield start, end

    def _cap_suspicion_at_medium(self) -> None:
        self._suspicion = min(self._suspicion, SecretSuspicion.MEDIUM)

    def _find_values(self) -> list[Span]:
        text, end, file = self._text, self._end, self._scanner.file_kind
        if text.endswith("${", 0, self._start):
            return [match.span(1)] if (match := _ENV_VAR_DEFAULT.match(text, end)) else []
        if text.endswith("env(", 0, self._start) and text.startswith(")", end):
            end += 1  # Symfony's parameter `env(NAME)` is the default of that variable.
        if text.endswith(_BINDING_PREFIXES, 0, self._start) and _BOUND_VARIABLE.match(text, end) and file.is_markup:
            return []
        is_compared = text.endswith(("quals(", "==", "== ", "!=", "!= "), 0, self._start)
        if is_compared and (match := _COMPARED_LITERAL.search(text, max(self._start - 100, 0), self._start)):
            return [match.span(2)]
        if file.is_xml and not text.endswith("</", 0, self._start) and (match := _XML_ELEMENT_TEXT.match(text, end)):
            return [match.span(match.lastindex or 0)]
        is_login = self._name.lower().endswith(("auth", "credential", "credentials"))
        if is_login and (match := _USER_BEFORE_PASSWORD.match(text, end)):
            return self._literals_at(match.end())
        if (position := self._tuple_value_start()) is not None:
            return self._literals_at(position)
        typed = None if file.has_bare_values else _TYPED_ASSIGNMENT.match(text, end)
        if match := typed or _ASSIGN_OR_COMPARE.match(text, end):
            is_case = match[1] == ":" and _TERNARY_OR_CASE.search(self._line_prefix[-12:])
            is_route = text[end] in "\"'" and self._line_prefix.endswith(("/", "/:"))
            opens_line = bool(_ASSIGNMENT_LINE_PREFIX.fullmatch(self._line_prefix))
            return [] if is_case or is_route else self._values_after(match, opens_line=opens_line)
        if match := _FOLLOWING_VALUE_KEY.match(text, end) or _TERRAFORM_DEFAULT.match(text, end):
            return self._values_after(match, opens_line=True)
        return self._argument_values()

    @property
    def _line_prefix(self) -> str:
        return self._scanner.line_prefix_at(self._start)

    def _tuple_value_start(self) -> int | None:
        """Return where the name's value starts in an assignment such as `user, password = "ann", "tulip"`."""
        after = _TUPLE_TARGETS_AFTER_NAME.match(self._text, self._end)
        before = _TUPLE_TARGETS_BEFORE_NAME.fullmatch(self._line_prefix) if after else None
        if not (after and before and (before[1] or after[1])):
            return None
        position = after.end()
        for _ in range(before[1].count(",")):
            position = item.end() if (item := _TUPLE_ITEM.match(self._text, position)) else len(self._text)
        return position

    def _argument_values(self) -> list[Span]:
        text, end, is_flag = self._text, self._end, self._name.startswith("--")
        if match := _FALLBACK_OPERATOR.match(text, end):
            return self._literals_at(match.end())
        if (match := _NEXT_ARGUMENT.match(text, end)) and (is_flag or _KEY_VALUE_CALL.search(self._line_prefix[-40:])):
            if _PLAIN_GET_CALL.search(self._line_prefix[-10:]) and not self._name.isupper():
                self._cap_suspicion_at_medium()  # This may be `get(section, key)`, which has no default.
            return [span for span in self._literals_at(match.end()) if text[span[0]] != "-"]
        if text.endswith(_SYMBOL_SETTERS, 0, self._start) and text.startswith(", ", end):
            return self._literals_at(end + 2)
        if self._name.startswith("set") and (match := _LISTED_ARGUMENTS.match(text, end)):
            return self._literals_at(match.end())
        if match := _CALL_OPENING.match(text, end):
            if not self._is_given_a_value():
                self._suspicion = SecretSuspicion.LOW  # The argument is usually a name, as in `getSecret("name")`.
            return self._literals_at(match.end())
        if (match := _SPACE_SEPARATOR.match(text, end)) and (is_flag or _DEFINE_PREFIX.fullmatch(self._line_prefix)):
            if not (self._line_prefix.startswith("ENV") or _STRING_LITERAL.match(text, match.end())):
                self._cap_suspicion_at_medium()  # The line may be a sentence.
            return self._values_after(match, opens_line=False)
        return []

    def _is_given_a_value(self) -> bool:
        """Tell whether the name is of a function that takes the secret, and not of one that looks it up."""
        method = self._name.rpartition(".")[2].lower()
        if method.startswith(("set", "with", "password", "equals")):
            return True
        # Symfony's settings are calls such as `$framework->secret('x');`. A lookup's result would be used.
        is_statement = _PHP_STATEMENT_RECEIVER.fullmatch(self._line_prefix) and _STATEMENT_ARGUMENTS.match(
            self._text, self._end
        )
        return bool(is_statement) and _SETTING_METHOD.fullmatch(method) is not None

    def _values_after(self, operator: re.Match[str], *, opens_line: bool) -> list[Span]:
        text, position, file = self._text, operator.end(), self._scanner.file_kind
        quote = self._scanner.enclosing_quote(operator.start(1))
        if quote and text.startswith(quote, position):  # The string ends here, as in `"password=" + word`.
            return []
        if file.has_bare_values and not file.is_prose and text.startswith("`", position):  # Backticks run a command.
            return []
        if literals := self._literals_at(position):
            return literals
        is_shell_like = file.is_shell or self._line_prefix.startswith(("ENV", "ARG"))
        if file.has_bare_values and opens_line and not is_shell_like:
            if block := _YAML_BLOCK_START.match(text, position):
                return _indented_block_spans(text, block.end(), len(self._line_prefix))
            if (below := _VALUE_ON_NEXT_LINE.match(text, position)) and len(below[1]) > len(self._line_prefix):
                return [below.span(2)]
            return [match.span(1)] if (match := _REST_OF_LINE_VALUE.match(text, position)) else []
        # In code a bare word is a variable, unless it is inside a string or a comment.
        match = _BARE_WORD_VALUE.match(text, position)
        if not match or text.startswith("(", match.end()) or "(" in match[0]:
            return []
        is_parameter = operator[0] == "=" and self._is_parameter(match.end())
        is_in_text = quote or _COMMENT_START.match(self._line_prefix)
        if not (file.has_bare_values or is_in_text or (is_parameter and file.is_xml)):
            return []
        if not (is_parameter or self._line_prefix.startswith("ENV")):
            self._cap_suspicion_at_medium()
        return [match.span()]

    def _is_parameter(self, end: int) -> bool:
        """Return whether the name is a parameter of a connection string, a URL, a command or an environment."""
        is_delimited = self._line_prefix.rstrip().endswith((";", "?", "&")) or self._text.startswith((";", "&"), end)
        is_among_others = re.search(r"(?i)\b(?:host|user|dbname)=\S+ $", self._line_prefix[-100:])
        return bool(is_delimited or is_among_others or self._name.startswith("-") or self._name.isupper())

    def _literals_at(self, position: int) -> list[Span]:
        """Return the lines of the string at this position, of any strings joined to it, and of the rest of its list."""
        text, spans = self._text, list[Span]()
        wrapper = _CODE_BEFORE_LITERAL.match(text, position)
        assert wrapper is not None
        is_collection = wrapper[0].strip().startswith(("[", "{")) and "byte" not in wrapper[0]
        joiner = _ITEM_SEPARATOR if is_collection else _LITERAL_JOINER
        if is_collection:
            self._cap_suspicion_at_medium()  # Most lists and objects here are validation rules.
        is_open, position = wrapper[0].strip() == "(", wrapper.end()
        while literal := _STRING_LITERAL.match(text, position):
            start, end = next(literal.span(name) for name in _LITERAL_BODIES if literal[name] is not None)
            spans += [line.span() for line in _TRIMMED_LINE_TEXT.finditer(text, start, end)]
            joined = joiner.match(text, literal.end())
            if not joined or not (is_open or joined[0].strip()):
                break
            position = joined.end()
        return spans


def _indented_block_spans(text: str, line_end: int, indent: int) -> list[Span]:
    """Return the lines after this one that are indented further, without their indentation."""
    spans, next_line = [], re.compile(rf"(?:\n[ \t]*)*\n[ \t]{{{indent + 1},}}(\S(?:.*\S)?)[ \t]*")
    while line := next_line.match(text, line_end):
        spans.append(line.span(1))
        line_end = line.end()
    return spans


def _kubernetes_secrets(text: str) -> Iterator[Span]:
    """Yield every value of a Kubernetes Secret, except those whose keys name a host, a port, a user or the like."""
    start = 0
    for document in text.split("\n---"):
        is_secret = re.search(r"(?m)^[ \t-]*kind: Secret[ \t]*$", document)
        for data in _KUBERNETES_DATA_KEY.finditer(text, start, start + len(document)) if is_secret else ():
            for line in _indented_block_spans(text, data.end(), len(data[1])):
                entry = _KUBERNETES_ENTRY.fullmatch(text, *line)
                if entry and is_secret_value(entry[1], SecretSuspicion.HIGH, ()):
                    yield entry.span(1)
        start += len(document) + len("\n---")
