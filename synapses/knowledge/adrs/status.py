"""Find and change a record's status, wherever its format keeps that."""

import re
from typing import Final, Literal, NamedTuple

from synapses.knowledge.adrs.document import Document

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
_LINE = re.compile(r"(?i)( {0,3}(?:[-*+>|] |\||#+ )? *[*_]{0,2}status[*_]{0,2} *[:|](?:[*_]{1,2} )? *)(\S.*)")
_LINK_LINE = re.compile(r"(?i)[\W_]*(?:super[sc]edes\b|[a-z ]{1,40} \[.*\]\(.*\)$)")
_REPLACED = re.compile(r"(?i)[\W_]*super[sc]eded[ _-]by\b")
_UNFILLED = re.compile(r"[\[{].* \| ")  # A template's list of choices.
_TABLE_RULE = re.compile(r"[\s|:-]+")
_ASIDES = ("metadata", "meta", "summary", "details")


class Status(NamedTuple):
    place: Place
    written: str
    line: int = -1
    lead: str = ""  # What stands before it on its line.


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
        return Status("front", ", ".join(document.values("status")))
    if heading := document.heading(["status"]):
        lines = [(n, document.prose[n].strip()) for n in document.under(heading) if document.prose[n].strip()]
        own = [(n, line) for n, line in lines if _KNOWN.match(line) or not _LINK_LINE.match(line)]
        own = [(n, line) for n, line in own if "Earlier: " not in line[:12]]
        ended = [(n, line) for n, line in own if standard(line) in (SUPERSEDED, DEPRECATED)]
        history = own[::-1] if own and re.match(rf"[\W_]*{_DATE}", own[0][1]) else own
        if history and not _KNOWN.match(history[0][1]):  # A remark may stand above it.
            history = [(n, line) for n, line in own if _KNOWN.match(line) and len(line.split()) == 1] or history
        number, line = (ended or history or [(-1, "")])[0]
        written = re.sub(r"^[-*+>] +", "", line)
        return Status("section", written, number, line.removesuffix(written))
    for number in _header_lines(document):
        if match := _LINE.fullmatch(document.prose[number]):
            written = match[2].rstrip(" |\\")
            is_a_column = "|" in match[1] and _TABLE_RULE.fullmatch("".join(document.prose[number + 1 : number + 2]))
            if _KNOWN.match(written) or not is_a_column:
                return Status("line", written, number, match[1])
    return None


def _header_lines(document: Document) -> range:
    """A `status:` further down is about something else."""
    sections = (h for h in document.headings[1:] if h.name not in _ASIDES and not h.name.startswith("status"))
    return range(next((heading.first for heading in sections), len(document.lines)))


def with_status(document: Document, status: Status, written: str) -> Document:
    """What a person added to the old status, such as its date, stays beside the new one."""
    if standard(status.written) and not _SAYS_NO_MORE.fullmatch(status.written):
        written += f" (earlier: {status.written})"
    if status.place == "front":
        return document.with_value("status", written)
    if status.line < 0:
        heading = document.heading(["status"])
        assert heading is not None
        rest = document.under(heading)
        start = next((number for number in rest if document.lines[number].strip()), rest.stop)
        return document.with_block(range(rest.start, start), [written])
    line = document.lines[status.line]
    start = line.find(status.written, len(status.lead))
    changed = line[:start] + written + line[start + len(status.written) :] if start >= 0 else status.lead + written
    document = document.replaced(range(status.line, status.line + 1), [changed])
    # "Accepted" may stand above "Superseded by", and would now be read in place of the new status.
    first = find_status(document)
    if first and first.line < status.line and _KNOWN.match(first.written):
        document = document.replaced(range(first.line, first.line + 1), [f"{first.lead}Earlier: {first.written}"])
    return document
