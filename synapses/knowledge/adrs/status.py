"""Find and change a record's status, wherever its format keeps that."""

import re
from typing import Final, Literal, NamedTuple

from synapses.knowledge.adrs.document import Document
from synapses.knowledge.adrs.statements import Statement, Table, blocks, rewritten
from synapses.knowledge.adrs.tables import fields_of, is_history

PROPOSED: Final = "proposed"
ACCEPTED: Final = "accepted"
REJECTED: Final = "rejected"
DEPRECATED: Final = "deprecated"
SUPERSEDED: Final = "superseded"
DRAFT: Final = "draft"

Place = Literal["section", "line", "front"]

_DATE = r"\d+[-./]\d+[-./]\d+"
_KNOWN = re.compile(
    rf"(?i)(?:~~[^~]*~~|[^\w~]|_|{_DATE})*+"
    rf"({PROPOSED}|{ACCEPTED}|{REJECTED}|{DEPRECATED}|super[sc]eded(?!\W+(?:in )?part)|{DRAFT})(?![^\W_])"
)
_SAYS_NO_MORE = re.compile(r"(?i)[*_` ]*(?:[a-z]+|super[sc]eded by\W*(?:.*\]\([^)]*\)|(?:adr\W*)?\d[\w-]*))[\W_]*")
_LINE = re.compile(r"(?i)(?:[-*+] |#+ )? *[*_]{0,2}status[*_]{0,2} *[:|](?:[*_]{1,2} )? *+(?![*_]*$)")
_LINK_LINE = re.compile(r"(?i)[\W_]*(?:super[sc]edes\b|[a-z ]{1,40} \[.*\]\(.*\)$)")
_REPLACED = re.compile(r"(?i)[\W_]*super[sc]eded[ _-]by\b")
_UNFILLED = re.compile(r"[\[{].* \| ")  # A template's list of choices.
_MARKER = re.compile(r"(?i)[-*+] +(?:\[x\] +)?")
# A former status, a box that is not ticked, or a field that was left blank or answered with no.
_NOT_THE_STATUS = re.compile(
    r"(?i)[\W_]*Earlier: |[-*+] +\[ \]"
    r"|[\W_]*(?:super[sc]eded by|(?:super[sc]eded|deprecated)[*_]*[:?])[\W_]*(?:$|(?:n/?a|no|none|not|nothing|false)\b)"
)
_AFTER_A_STATUS = re.compile(
    r"(?i)[*_`]*(?:$|\s*[^\w\s*_`-]|\s+(?:[-\d]|(?:after|and|as|at|because|by|due|following|for|from|in|on|since|with)\b))"
)
_IN_PART = re.compile(r"(?i)\)\W{0,3}(?:but )?(?:only )?(?:in part|partly|partially)\b")
_MAX_OUTDATED_LINES = 10
_ASIDES = ("metadata", "meta", "summary", "details")


class Status(NamedTuple):
    place: Place
    written: str
    statement: Statement | None = None
    lead: str = ""  # What stands before it on its line.
    is_in_a_history: bool = False


def standard(written: str) -> str:
    """Return the usual word for a status, or else the status as it is written."""
    if _UNFILLED.match(written):
        return ""
    known = _KNOWN.match(written)
    return known[1].lower().replace("superce", "superse") if known else written


def successors_in(written: str) -> str:
    return written[match.end() :] if (match := _REPLACED.match(written)) else ""


def find_status(document: Document) -> Status | None:
    if document.key_lines("status"):
        return Status("front", " ".join(", ".join(document.values("status")).split()))
    if heading := document.heading(["status"]):
        return _in_section(document, document.under(heading))
    for block in blocks(document, _header_lines(document)):
        if isinstance(block, list):
            if status := _in_table(block, "line"):
                return status
        elif label := _LINE.match(block.text):
            indent = document.prose[block.line][: block.pieces[0].column]
            return _status("line", block.after(label.end()), indent + label[0])
    return None


def _status(place: Place, statement: Statement, lead: str = "", *, is_in_a_history: bool = False) -> Status:
    *before, last = statement.pieces
    trimmed = statement._replace(pieces=(*before, last._replace(text=last.text.rstrip(" |\\"))))
    return Status(place, trimmed.text, trimmed, lead, is_in_a_history)


def _in_table(table: Table, place: Place) -> Status | None:
    cell = next((value for name, value in fields_of(table) if name == "status"), None)
    return cell and _status(place, cell, "|", is_in_a_history=is_history(table))


def _in_section(document: Document, span: range) -> Status:
    own: list[Status] = []
    for block in blocks(document, span):
        if isinstance(block, list):
            known = [cell for row in block for cell in row if _KNOWN.match(cell.text)]
            own += filter(None, [_in_table(block, "section") or (_status("section", known[0]) if known else None)])
        elif not _NOT_THE_STATUS.match(block.text) and (_KNOWN.match(block.text) or not _LINK_LINE.match(block.text)):
            marker = _MARKER.match(block.text)
            own.append(_status("section", block.after(marker.end() if marker else 0)))
    ended = [status for status in own if _says_it_ended(status.written)]
    history = own[::-1] if own and re.match(rf"[\W_]*{_DATE}", own[0].written) else own
    if history and not _is_plain_status(history[0].written):  # A remark may stand above it.
        history = [s for s in own if _KNOWN.match(s.written) and len(s.written.split()) == 1] or history
    return (ended or history or [Status("section", "")])[0]


def _is_plain_status(written: str) -> bool:
    """Not so a sentence that begins with the word, such as "Deprecated APIs stay"."""
    known = _KNOWN.match(written)
    return known is not None and bool(_AFTER_A_STATUS.match(written, known.end()))


def _says_it_ended(written: str) -> bool:
    return standard(written) in (SUPERSEDED, DEPRECATED) and _is_plain_status(written) and not _IN_PART.search(written)


def _header_lines(document: Document) -> range:
    """A `status:` further down is about something else."""
    sections = (h for h in document.headings[1:] if h.name not in _ASIDES and not h.name.startswith("status"))
    return range(next((heading.first for heading in sections), len(document.lines)))


def with_status(document: Document, status: Status, written: str) -> Document:
    """What a person added to the old status, such as its date, stays beside the new one."""
    if standard(status.written) and (status.is_in_a_history or not _SAYS_NO_MORE.fullmatch(status.written)):
        written += f" (earlier: {status.written})"
    if status.place == "front":
        return document.with_value("status", written)
    if status.statement is None:
        heading = document.heading(["status"])
        assert heading is not None
        rest = document.under(heading)
        start = next((number for number in rest if document.lines[number].strip()), rest.stop)
        return document.with_block(range(rest.start, start), [written])
    document = rewritten(document, status.statement, written)
    # Another line, such as an "Accepted" above "Superseded by", could now be read in place of the new status.
    for _ in range(_MAX_OUTDATED_LINES):
        other = find_status(document)
        if not other or not other.statement or other.written.startswith(written) or not _KNOWN.match(other.written):
            break
        document = rewritten(document, other.statement, f"Earlier: {other.written}")
    return document
