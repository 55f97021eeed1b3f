"""Split a Prisma schema into its blocks and their lines. Each field and each attribute of a block has one line."""

import re

from msgspec import Struct

_HEADER = re.compile(r"\s*(model|view|type|enum|generator|datasource)\s+(\w+)\s*\{(.*)")
_CODE = re.compile(r'(?:[^"/]|"(?:[^"\\]|\\.)*"?|/(?![/*]))*')
_BLOCK_COMMENT = re.compile(r"^[ \t]*/\*.*?\*/", re.DOTALL | re.MULTILINE)
_MEMBER = re.compile(r"\s*(\w+)(?:\s+(\w+)(\[\])?)?")
_MAPPED_NAME = r'%s\(\s*(?:name:\s*)?"([^"]+)"'


class Member(Struct):
    """A field or a value of an enum."""

    name: str
    type_name: str
    is_list: bool
    line: int
    code: str
    doc: str
    doc_line: int

    @property
    def column(self) -> str:
        return found[1] if (found := re.search(_MAPPED_NAME % "@map", self.code)) else self.name


class Block(Struct):
    keyword: str
    name: str
    line: int
    end_line: int
    doc: str
    doc_line: int
    members: list[Member] = []
    attributes: list[tuple[int, str]] = []  # Each is a line's number and its code, such as `@@index([email])`.
    is_closed: bool = False

    @property
    def table(self) -> str:
        names = (re.search(_MAPPED_NAME % "@@map", code) for _, code in self.attributes)
        return next((found[1] for found in names if found), self.name)


def parse_blocks(text: str) -> list[Block]:
    blocks: list[Block] = []
    doc: list[str] = []
    text = _BLOCK_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for number, line in enumerate(text.split("\n"), 1):
        code = found[0].strip() if (found := _CODE.match(line)) else ""
        if not code:
            doc = [*doc, line.strip().lstrip("/ ")] if line.strip() else []
            continue
        comment, comment_line, doc = " ".join(doc), number - len(doc) if doc else 0, []
        if header := _HEADER.match(code):
            blocks.append(Block(header[1], header[2], number, number, comment, comment_line))
            code = header[3].strip()
        if blocks and not (block := blocks[-1]).is_closed:
            block.end_line, block.is_closed = number, code.endswith("}")
            if code.startswith("@@"):
                block.attributes.append((number, code))
            elif member := _MEMBER.match(code):
                name, type_name = member[1], member[2] or ""
                block.members.append(Member(name, type_name, bool(member[3]), number, code, comment, comment_line))
    return blocks
