"""Read the markup of a Svelte component. A block that declares variables becomes a block, and a snippet a function."""

import re

from synapses_graph.languages.components.elements import VOID_ELEMENTS, OpenElement, OpenElements
from synapses_graph.languages.components.translation import Attribute, Mark, MarkKind, Translation, one_line

_TOKEN = re.compile(r"<!--.*?(?:-->|\Z)|\{|</(?P<end>[^\s<>]++)|<(?P<tag>[A-Za-z][\w:.$-]*+)", re.DOTALL)
_RAW_TEXT = re.compile(r">.*?(?=</(?:script|style)|\Z)", re.DOTALL)
_ATTRIBUTE = re.compile(
    r"""(?:\s|//[^\n]*+|/\*.*?(?:\*/|\Z))*+(?P<name>[^\s=/"'<>{]*+)(?P<equals>\s*+=\s*+)?""", re.DOTALL
)
_IN_VALUE = {'"': re.compile('[{"]'), "'": re.compile("[{']"), "": re.compile(r"[{\s>]|/>")}
_IN_CODE = re.compile(
    r"""[{}`]|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|//[^\n]*+|/\*.*?(?:\*/|\Z)"""
    r"|(?<=[(,=:!&|?])\s*+/(?![/*])(?:[^/\\\n\[]|\\.|\[[^\]\n]*+\])++/",
    re.DOTALL,
)
_IN_TEMPLATE_STRING = re.compile(r"\\.|`|\$\{", re.DOTALL)
_KEYWORD = re.compile(r"\s*+(?:(?P<keyword>[#:@]\w++(?:\s++if\b)?|/\w++(?=\s*+$))|(?=(?:let|const)\s))")
_BRACKET_OR_WORD = re.compile(r"""[()\[\]{}]|"[^"\n]*"|'[^'\n]*'|(?<=\s)(?:as|then|catch)\b|,""")
_NAME = re.compile(r"\s*+([\w$]++)")
_CALLING_DIRECTIVES = ("use", "transition", "in", "out", "animate")
_MAX_UNCLOSED_ELEMENTS = 50  # A branch's block is at most this far below the top of the stack.
_MAX_UNCLOSED_BRACES = 20  # Each is searched to the end of the file.


def translate(text: str) -> Translation:
    _TemplateReader(code := Translation(text)).read()
    return code


class _TemplateReader:
    def __init__(self, code: Translation) -> None:
        self._code, self._text = code, code.markup
        self._open = OpenElements(code)
        self._unclosed_braces = 0

    def read(self) -> None:
        position = 0
        while token := _TOKEN.search(self._text, position):
            position = token.end()
            self._open.advance_to(token.start())
            if token[0] == "{" and (end := self._closing_brace(position)) is not None:
                self._read_tag(position, self._text[position:end])
                position = end + 1
            elif token["tag"]:
                position = self._read_element(token)
                raw = _RAW_TEXT.match(self._text, position) if token["tag"] in ("script", "style") else None
                position = raw.end() if raw else position
            elif token["end"]:
                self._open.close(token["end"], token.start())
        self._open.finish()

    def _closing_brace(self, position: int) -> int | None:
        nesting = ["{"]
        while self._unclosed_braces < _MAX_UNCLOSED_BRACES:
            found = (_IN_TEMPLATE_STRING if nesting[-1] == "`" else _IN_CODE).search(self._text, position)
            if found is None:
                self._unclosed_braces += 1
                break
            position = found.end()
            if found[0] == "}" or found[0] == nesting[-1] == "`":
                nesting.pop()
                if not nesting:
                    return found.start()
            elif found[0] in ("{", "${", "`"):
                nesting.append(found[0])
        return None

    def _read_tag(self, start: int, content: str) -> None:
        code = self._code
        if (found := _KEYWORD.match(content)) is None:
            code.add_value(start, content)
            return
        keyword, start, rest = found["keyword"] or "", start + found.end(), content[found.end() :]
        if keyword.startswith("/"):
            self._open.close(f"#{keyword[1:]}", start)
        elif keyword == "#snippet":
            self._read_snippet(start, rest)
        elif keyword.startswith(("#", ":")):
            self._read_branch(keyword, start, rest)
        elif keyword in ("", "@const"):
            code.add(start, f"{keyword[1:]}{rest};", "")
        else:
            code.add_value(start, rest)

    def _read_branch(self, keyword: str, start: int, rest: str) -> None:
        code, name = self._code, keyword
        if keyword.startswith(":"):
            name = next(
                (b.name for b in self._open.stack[:-_MAX_UNCLOSED_ELEMENTS:-1] if b.name.startswith("#")), "#if"
            )
            self._open.close(name, start)
        self._open.push(OpenElement(name, 1))
        if keyword.endswith("if"):  # The condition may narrow a variable's type.
            code.add(start, f"if({rest}){{", "{")
            return
        code.add(start, "{")
        if keyword == "#each":
            items, pattern = _split(rest, "as") or _split(rest, ",") or (len(rest), len(rest))
            key = _split(rest[pattern:], "(")
            key_start = pattern + key[0] if key else len(rest)
            code.add_value(start, rest[:items], Mark(MarkKind.EACH))
            code.add_pattern(start + pattern, ("_," if rest[items:pattern] == "," else "") + rest[pattern:key_start])
            code.add_value(start + key_start, rest[key_start:])
        elif keyword == "#await":
            promise, pattern = _split(rest, "then") or _split(rest, "catch") or (len(rest), len(rest))
            is_caught = rest[promise:pattern] == "catch"
            code.add_value(start, rest[:promise], None if is_caught else Mark(MarkKind.AWAIT))
            code.add_pattern(start + pattern, rest[pattern:])
        elif keyword in (":then", ":catch"):
            code.add(start, f"{code.label(Mark(MarkKind.AWAIT))};" if keyword == ":then" else "")
            code.add_pattern(start, rest)
        else:
            code.add_value(start, rest)

    def _read_snippet(self, start: int, header: str) -> None:
        """A snippet directly inside a component is passed to it as a prop."""
        name, parent = _NAME.match(header), self._open.stack[-1].tag if self._open.stack else None
        if name and parent:
            parent.attributes.append(Attribute(name[1], self._code.line_of(start)))
        self._code.add(start, f"function {header}{{", "{")
        self._open.push(OpenElement("#snippet", 1))

    def _read_element(self, token: re.Match[str]) -> int:
        """Return where the start tag ends."""
        code, tag, position = self._code, token["tag"], token.end()
        is_component = tag[0].isupper() or "." in tag or tag == "svelte:self"
        mark, variables = Mark(MarkKind.TAG, tag, []) if is_component else None, list[str]()
        if mark is not None:
            code.add(token.start(), code.label(mark) + (";" if tag == "svelte:self" else f"({tag});"), "")
        while (found := _ATTRIBUTE.match(self._text, position)) is not None:
            name, start = found["name"], found.start("name")
            if not name and not self._text.startswith("{", start):
                position = start
                break
            position, values = self._read_value(found.end()) if found["equals"] or not name else (found.end(), [])
            if tag == "svelte:component" and name == "this" and values:
                code.add_value(*values[0], mark := Mark(MarkKind.TAG, "", []))
            elif name.startswith("let:"):
                variables.append(one_line(values[0][1]) if values else name.removeprefix("let:"))
            else:
                self._read_attribute(name, start, values, mark, has_value=bool(found["equals"]))
        if tag not in VOID_ELEMENTS and not self._text.startswith("/>", position):
            code.add(position, "{" if variables or mark else "")
            code.add_pattern(position, ",".join(variables))
            self._open.push(OpenElement(tag, int(bool(variables or mark)), mark))
        return position

    def _read_value(self, position: int) -> tuple[int, list[tuple[int, str]]]:
        """Return where an attribute's value ends, and the offset and code of each expression in it."""
        quote, values = self._text[position : position + 1], list[tuple[int, str]]()
        quote = quote if quote in ("'", '"') else ""
        position += len(quote)
        while (found := _IN_VALUE[quote].search(self._text, position)) and found[0] == "{":
            if (end := self._closing_brace(found.end())) is None:
                return found.end(), values
            values.append((found.end(), self._text[found.end() : end]))
            position = end + 1
            if not quote:
                return position, values
        return found.start() + len(quote) if found else len(self._text), values

    def _read_attribute(
        self, name: str, start: int, values: list[tuple[int, str]], tag: Mark | None, *, has_value: bool
    ) -> None:
        code, line = self._code, self._code.line_of(start)
        if not name and values:  # It is `{name}`, `{...spread}` or `{@attach f}`.
            name = values[0][1].strip() if _NAME.fullmatch(values[0][1].rstrip()) else ""
            values = [(offset, re.sub(r"^(\s*)(?:\.\.\.|@attach\b)", r"\1", value)) for offset, value in values]
        directive, _, argument = name.partition("|")[0].rpartition(":")
        if directive in _CALLING_DIRECTIVES:
            code.add_value(start, f"{argument}(...[])")  # The element is an argument that is not written.
        elif directive in ("bind", "class", "style") and not has_value and _NAME.fullmatch(argument):
            code.add_value(start, argument)
        is_prop = tag is not None and directive in ("", "bind") and argument not in ("this", "slot")
        if tag is not None and argument and (is_prop or directive == "on"):
            tag.attributes.append(Attribute(argument, line, is_event=not is_prop))
        for offset, value in values:
            if is_prop:
                code.add_prop(offset, value, argument)
            else:
                code.add_value(offset, value)


def _split(code: str, word: str) -> tuple[int, int] | None:
    """Find a word outside brackets. Of `as`, the last counts, since the others are casts."""
    depth, span = 0, None
    for found in _BRACKET_OR_WORD.finditer(code):
        if found[0] == word and not depth and (span is None or word == "as"):
            span = found.span()
        depth += (found[0] in ("(", "[", "{")) - (found[0] in (")", "]", "}"))
    return span
