"""Turn a Haml or Slim template into its Ruby code. Indentation ends their blocks, so each gets its `end` here."""

import re

from synapses_graph.languages.ruby.erb import without_last_comment

_HAML_TAG = re.compile(r"(?:%[\w:-]+|[.#][\w-]+)(?:[.#][\w-]+)*")
_SLIM_TAG = re.compile(r"(?:[A-Za-z][\w-]*(?::[\w-]+)*|[.#][\w-]+)(?:[.#][\w/-]+(?::[\w/-]+)*)*[<>']*")
_SLIM_ATTRIBUTE = re.compile(r"\s*(?:[\w:@.-]+==?(?=[^\s=])|\*(?=[\w{@]))")
_HAML_CODE = re.compile(r"[<>/]*(?:[!&]?=(?!=)|~)|^-")
_SLIM_CODE = re.compile(r"\s*==?[<>']*|^-")
_HAML_TEXT_BLOCK = re.compile(r":\w+$")
_SLIM_TEXT_BLOCK = re.compile(r"\w+:$|[|']")
_OPENS_BLOCK = re.compile(r"(?:if|unless|case|while|until|for|begin)\b|(?s:.*)\bdo\s*(?:\|[^|]*\|)?$")
_CONTINUES_BLOCK = re.compile(r"-\s*(?:else|elsif|when|in|rescue|ensure)\b")
_INTERPOLATION = re.compile(r"(?<!\\)#\{((?:[^{}\n]|\{[^{}\n]*\})*)\}")
_STRING = r""""(?:\#\{[^{}]*\}|\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_TOKEN = re.compile(rf"{_STRING}|(?P<opening>[(\[{{])|(?P<closing>[)\]}}])|(?P<space>\s)")
_REST_OF_STATEMENT = re.compile(r"(?:[^\n]*(?:[,\\(\[{]| \|(?=\n[^\n]* \|$))[ \t]*\n)*[^\n]*", re.MULTILINE)
_MAX_ATTRIBUTE_CHARS = 1500


class IndentedTemplate:
    def __init__(self, text: str, *, is_slim: bool) -> None:
        self._text = text
        self._is_slim = is_slim
        self._pieces: list[str] = []
        self._written_to = 0  # The pieces have as many line breaks as the text has before this offset.
        self._open_indents: list[int] = []

    def code(self) -> str:
        text, position = self._text, 0
        while position < len(text):
            end = self._end_of_line(position)
            line = text[position:end]
            if content := line.strip():
                indent = len(line) - len(line.lstrip())
                self._close_blocks(indent + bool(_CONTINUES_BLOCK.match(content)))
                end = self._read_line(position + indent, content, indent)
            position = end + 1
        self._close_blocks(0)
        return "".join(self._pieces) + "\n" * text.count("\n", self._written_to) + ("" if text.endswith("\n") else " ")

    def _end_of_line(self, position: int) -> int:
        return end if (end := self._text.find("\n", position)) >= 0 else len(self._text)

    def _write(self, start: int, code: str) -> None:
        self._pieces += ["\n" * self._text.count("\n", self._written_to, start), code, ";"]
        self._written_to = start
        for _ in range(code.count("\n")):
            self._written_to = self._end_of_line(self._written_to) + 1

    def _close_blocks(self, indent: int) -> None:
        while self._open_indents and self._open_indents[-1] >= indent:
            self._open_indents.pop()
            self._pieces.append("end;")

    def _read_line(self, start: int, content: str, indent: int) -> int:
        """Return where the line ends, with those that belong to it."""
        is_comment = content.startswith("/" if self._is_slim else "-#")
        if is_comment or (_SLIM_TEXT_BLOCK if self._is_slim else _HAML_TEXT_BLOCK).match(content):
            nested = re.compile(rf"[^\n]*(?:\n(?:[ \t]*(?=\n)|[ \t]{{{indent + 1}}}[^\n]*))*").match(self._text, start)
            end = nested.end() if nested else start
            if content in (":ruby", "ruby:"):
                self._write(start, without_last_comment(self._text[start + len(content) : end].rstrip()))
            elif not is_comment:
                self._read_text(start, end)
            return end
        position = self._read_slim_tags(start) if self._is_slim else self._read_haml_tag(start)
        sign = (_SLIM_CODE if self._is_slim else _HAML_CODE).match(self._text[position : self._end_of_line(position)])
        if sign is None or (sign[0] == "-" and position != start):
            self._read_text(position, end := self._end_of_line(position))
            return end
        statement = _REST_OF_STATEMENT.match(self._text, position + sign.end())
        code = without_last_comment(re.sub(r"(?m) \|$", "", statement[0]) if statement else "").rstrip()
        if code.strip() != "end":
            self._write(position, code)
        if _OPENS_BLOCK.match(code.lstrip()) and not code.endswith(" end"):
            self._open_indents.append(indent)
        return statement.end() if statement else position

    def _read_text(self, start: int, end: int) -> None:
        for found in _INTERPOLATION.finditer(self._text, start, end):
            self._write(found.start(), found[1])

    def _end_of_value(self, start: int, *, is_bracketed: bool) -> int:
        """Return the end of the brackets that open at `start`, or else of the code up to the next space."""
        depth = 0
        for token in _TOKEN.finditer(self._text, start, start + _MAX_ATTRIBUTE_CHARS):
            if not depth and token.lastgroup in ("space", "closing"):
                return token.start()
            depth += (token.lastgroup == "opening") - (token.lastgroup == "closing")
            if is_bracketed and not depth:
                return token.end()
        return self._end_of_line(start)

    def _read_haml_tag(self, position: int) -> int:
        if (tag := _HAML_TAG.match(self._text, position)) is None:
            return position
        position = tag.end()
        while self._text.startswith(("{", "(", "["), position):
            start, position = position, self._end_of_value(position, is_bracketed=True)
            if self._text[start] == "(":
                self._read_text(start, position)
            else:
                self._write(start, f"Hash({self._text[start + 1 : position - 1]})")
        return position

    def _read_slim_tags(self, position: int) -> int:
        """In `li: a href=url`, one line has two tags."""
        while tag := _SLIM_TAG.match(self._text, position):
            position = tag.end()
            if is_wrapped := self._text.startswith(("(", "[", "{"), position):
                position += 1
            end = self._end_of_value(position - 1, is_bracketed=True) if is_wrapped else None
            while name := _SLIM_ATTRIBUTE.match(self._text, position, end or self._end_of_line(position)):
                position = self._end_of_value(name.end(), is_bracketed=False)
                self._write(name.end(), f"({self._text[name.end() : position].removesuffix(':')})")
            position = end or position
            if not self._text.startswith(": ", position):
                break
            position += 2
        return position
