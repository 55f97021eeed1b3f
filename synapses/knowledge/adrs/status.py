"""Find and change an ADR's status, wherever its format keeps it."""

import re
from typing import Final, Literal, NamedTuple

from synapses.knowledge.adrs.markdown import MarkdownDocument
from synapses.knowledge.adrs.statements import AdrStatement, MarkdownTable, parse_blocks, replace_adr_statement
from synapses.knowledge.adrs.tables import adr_table_fields, is_history_table

PROPOSED: Final = "proposed"
ACCEPTED: Final = "accepted"
REJECTED: Final = "rejected"
DEPRECATED: Final = "deprecated"
SUPERSEDED: Final = "superseded"
DRAFT: Final = "draft"

StatusPlace = Literal["section", "line", "front"]

_DATE = r"\d+[-./]\d+[-./]\d+"
_KNOWN_STATUS = re.compile(
    rf"(?i)(?:~~[^~]*~~|[^\w~]|_|{_DATE})*+"
    rf"({PROPOSED}|{ACCEPTED}|{REJECTED}|{DEPRECATED}|super[sc]eded(?!\W+(?:in )?part)|{DRAFT})(?![^\W_])"
)
_BARE_STATUS = re.compile(r"(?i)[*_` ]*(?:[a-z]+|super[sc]eded by\W*(?:.*\]\([^)]*\)|(?:adr\W*)?\d[\w-]*))[\W_]*")
_STATUS_LABEL = re.compile(r"(?i)(?:[-*+] |#+ )? *[*_]{0,2}status[*_]{0,2} *[:|](?:[*_]{1,2} )? *+(?![*_]*$)")
_LINK_LINE = re.compile(r"(?i)[\W_]*(?:super[sc]edes\b|[a-z ]{1,40} \[.*\]\(.*\)$)")
SUPERSEDED_BY = re.compile(r"(?i)[\W_]*super[sc]eded[ _-]by\b")
_UNFILLED_STATUS_TEMPLATE = re.compile(r"[\[{].* \| ")  # A template's list of statuses may never have been filled in.
_LIST_MARKER = re.compile(r"(?i)[-*+] +(?:\[x\] +)?")
# A former status, an unticked box, and a field that is blank or says no are not the current status.
_FORMER_OR_UNSET_STATUS = re.compile(
    r"(?i)[\W_]*Earlier: |[-*+] +\[ \]"
    r"|[\W_]*(?:super[sc]eded by|(?:super[sc]eded|deprecated)[*_]*[:?])[\W_]*(?:$|(?:n/?a|no|none|not|nothing|false)\b)"
)
_AFTER_STATUS_WORD = re.compile(
    r"(?i)[*_`]*(?:$|\s*[^\w\s*_`-]|\s+(?:[-\d]|(?:after|and|as|at|because|by|due|following|for|from|in|on|since|with)\b))"
)
_PARTLY_SUPERSEDED_WORDING = re.compile(r"(?i)\)\W{0,3}(?:but )?(?:only )?(?:in part|partly|partially)\b")
_MAX_STATUS_LINE_REWRITES = 10
_METADATA_HEADING = re.compile(r"metadata|meta|summary|details|status.*")


class AdrStatus(NamedTuple):
    place: StatusPlace
    text: str
    statement: AdrStatement | None = None
    line_prefix: str = ""  # A label such as "- Status: " may precede the status on its line.
    is_in_history_table: bool = False


def normalize_status(text: str) -> str:
    """Return the standard word for a status, or the text itself if there is none."""
    if _UNFILLED_STATUS_TEMPLATE.match(text):
        return ""
    known = _KNOWN_STATUS.match(text)
    return known[1].lower().replace("superce", "superse") if known else text


def find_status(document: MarkdownDocument) -> AdrStatus | None:
    if document.yaml_key_lines("status"):
        return AdrStatus("front", " ".join(", ".join(document.yaml_values("status")).split()))
    if heading := document.find_heading(["status"]):
        return _status_in_section(document, document.lines_under(heading))
    for block in parse_blocks(document, _adr_preamble_range(document)):
        if isinstance(block, list):
            if status := _status_in_table(block, "line"):
                return status
        elif label := _STATUS_LABEL.match(block.text):
            indent = document.prose[block.line][: block.fragments[0].column]
            return _adr_status_from("line", block.without_prefix(label.end()), indent + label[0])
    return None


def _adr_status_from(place: StatusPlace, statement: AdrStatement, prefix: str = "") -> AdrStatus:
    *before, last = statement.fragments
    trimmed = statement._replace(fragments=(*before, last._replace(text=last.text.rstrip(" |\\"))))
    return AdrStatus(place, trimmed.text, trimmed, prefix)


def _status_in_table(table: MarkdownTable, place: StatusPlace) -> AdrStatus | None:
    cell = next((value for name, value in adr_table_fields(table) if name == "status"), None)
    return _adr_status_from(place, cell, "|")._replace(is_in_history_table=is_history_table(table)) if cell else None


def _status_in_section(document: MarkdownDocument, span: range) -> AdrStatus:
    statuses: list[AdrStatus] = []
    for block in parse_blocks(document, span):
        if isinstance(block, list):
            known = [cell for row in block for cell in row if _KNOWN_STATUS.match(cell.text)]
            fallback = _adr_status_from("section", known[0]) if known else None
            statuses += filter(None, [_status_in_table(block, "section") or fallback])
        elif not _FORMER_OR_UNSET_STATUS.match(block.text) and (
            _KNOWN_STATUS.match(block.text) or not _LINK_LINE.match(block.text)
        ):
            marker = _LIST_MARKER.match(block.text)
            statuses.append(_adr_status_from("section", block.without_prefix(marker.end() if marker else 0)))
    retired = [status for status in statuses if _is_retired(status.text)]
    history = statuses[::-1] if statuses and re.match(rf"[\W_]*{_DATE}", statuses[0].text) else statuses
    if history and not _is_status_not_sentence(history[0].text):  # A remark may come before the status.
        history = [s for s in statuses if _KNOWN_STATUS.match(s.text) and len(s.text.split()) == 1] or history
    return (retired or history or [AdrStatus("section", "")])[0]


def _is_status_not_sentence(text: str) -> bool:
    """Return whether the text is a status, and not a sentence such as "Deprecated APIs stay"."""
    known = _KNOWN_STATUS.match(text)
    return known is not None and bool(_AFTER_STATUS_WORD.match(text, known.end()))


def _is_retired(text: str) -> bool:
    is_retired = normalize_status(text) in (SUPERSEDED, DEPRECATED)
    return is_retired and _is_status_not_sentence(text) and not _PARTLY_SUPERSEDED_WORDING.search(text)


def _adr_preamble_range(document: MarkdownDocument) -> range:
    """Return the lines before the first real section. A `status:` further down is about something else."""
    sections = (h for h in document.headings[1:] if not _METADATA_HEADING.fullmatch(h.normalized))
    return range(next((heading.start for heading in sections), len(document.lines)))


def with_status(document: MarkdownDocument, status: AdrStatus, text: str) -> MarkdownDocument:
    """Replace the status. Whatever an author added to the old one, such as a date, stays beside the new one."""
    if normalize_status(status.text) and (status.is_in_history_table or not _BARE_STATUS.fullmatch(status.text)):
        text += f" (earlier: {status.text})"
    if status.place == "front":
        return document.with_yaml_value("status", text)
    if status.statement is None:
        heading = document.find_heading(["status"])
        assert heading is not None
        rest = document.lines_under(heading)
        start = next((number for number in rest if document.lines[number].strip()), rest.stop)
        return document.with_block(range(rest.start, start), [text])
    document = replace_adr_statement(document, status.statement, text)
    # Another line, such as an "Accepted" above "Superseded by", could now be read in place of the new status.
    for _ in range(_MAX_STATUS_LINE_REWRITES):
        other = find_status(document)
        if not other or not other.statement or other.text.startswith(text) or not _KNOWN_STATUS.match(other.text):
            break
        document = replace_adr_statement(document, other.statement, f"Earlier: {other.text}")
    return document
