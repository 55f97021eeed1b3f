"""Detect how a repository names and lays out its ADRs, so that a new one looks like the rest."""

import re
from collections import Counter
from datetime import date
from unicodedata import category, combining, normalize

from msgspec import Struct
from msgspec.structs import replace

from synapses.knowledge.adrs.folders import LOG4BRAINS_FILE, is_adr_file_name
from synapses.knowledge.adrs.log import AdrLog
from synapses.knowledge.adrs.record import AdrRecord
from synapses.knowledge.adrs.status import PROPOSED, StatusPlace

_RECENT_ADR_COUNT = 5
_MAX_SLUG_BYTES = 80


class AdrNumberFormat(Struct, frozen=True):
    prefix: str
    digits: int
    suffix: str

    def format(self, number: int) -> str:
        return f"{self.prefix}{number:0{self.digits}}{self.suffix}"


class AdrStyle(Struct, frozen=True):
    status_place: StatusPlace
    status_prefix: str = ""
    is_madr: bool = True  # If true, the section headings are those of the MADR format.
    capitalises_status: bool = False
    name_numbering: AdrNumberFormat | None = AdrNumberFormat("", 4, "-")
    name_date_format: str = ""
    title_numbering: AdrNumberFormat | None = None

    def file_name(self, number: int, slug: str) -> str:
        numbering = self.name_numbering
        start = numbering.format(number) if numbering else date.today().strftime(self.name_date_format)
        return f"{start}{slug}.md" if is_adr_file_name(start + slug) else f"{start or '1-'}{slug}-record.md"

    def format_status(self, status: str) -> str:
        return status[:1].upper() + status[1:] if self.capitalises_status else status

    def section_heading(self, field: str, level: int) -> str:
        if not self.is_madr:
            return f"{'#' * level} {field.capitalize()}"
        names = {"context": " Context and Problem Statement", "decision": " Decision Outcome"}
        return "#" * level + names.get(field, "# Consequences")

    def new_record_text(self, number: int, title: str) -> str:
        today, status = date.today().isoformat(), self.format_status(PROPOSED)
        heading = f"# {self.title_numbering.format(number) if self.title_numbering else ''}{title}\n"
        date_line = re.sub("(?i)status", "Date", self.status_prefix) + today
        # Markdown would join two lines that are not list items.
        gap = "\n" if self.status_prefix[:2].strip() in ("-", "*", "+") else "\n\n"
        head = {
            "section": f"{heading}\nDate: {today}\n\n## Status\n\n{status}\n",
            "line": f"{heading}\n{self.status_prefix}{status}{gap}{date_line}\n",
            "front": f"---\nstatus: {status}\ndate: {today}\n---\n\n{heading}",
        }[self.status_place]
        fields = ("context", "decision") if self.is_madr else ("context", "decision", "consequences")
        return head + "".join(f"\n{self.section_heading(field, 2)}\n" for field in fields)


_STYLES_BY_FORMAT = {
    "nygard": AdrStyle("section", is_madr=False, capitalises_status=True, title_numbering=AdrNumberFormat("", 1, ". ")),
    "madr2": AdrStyle("line", "* Status: "),
    "madr": AdrStyle("front"),
    "log4brains": AdrStyle("line", "- Status: ", name_numbering=None, name_date_format="%Y%m%d-"),
}


def detect_style(record: AdrRecord) -> AdrStyle:
    status, name, title = record.status, record.number_prefix, record.title_number_match
    is_madr = record.document.find_heading(["decision outcome", "context and problem statement"]) is not None
    style = _STYLES_BY_FORMAT["madr" if is_madr or record.document.front_matter else "nygard"]
    if status:
        is_plain_line = status.place == "line" and not re.search(r"[|#]", status.line_prefix)
        prefix = status.line_prefix if is_plain_line else "- Status: "
        capitalises = status.text.strip("*_")[:1].isupper()
        style = replace(style, status_place=status.place, status_prefix=prefix, capitalises_status=capitalises)
    title_digits = len(title[2]) if title and title[2][0] == "0" else 1
    return replace(
        style,
        is_madr=is_madr,
        name_numbering=AdrNumberFormat(name[1], len(name[2]), name[3] or "-") if name else None,
        name_date_format="%Y{0}%m{0}%d-".format(record.date_prefix[2]) if record.date_prefix else "",
        title_numbering=AdrNumberFormat(title[1], title_digits, title[3]) if title else None,
    )


def choose_style(log: AdrLog, format_setting: str) -> AdrStyle:
    """Return the configured style, or the commonest among the latest ADRs, so that one odd file does not decide."""
    if format_setting in _STYLES_BY_FORMAT:
        return _STYLES_BY_FORMAT[format_setting]
    records = [record for record in log.records if record.folder == log.main_folder]
    latest = sorted(records, key=lambda r: (r.status is not None, bool(r.date_prefix), r.number or 0, r.stem))[::-1]
    if latest:
        return Counter(map(detect_style, latest[:_RECENT_ADR_COUNT])).most_common(1)[0][0]
    if (log.root / LOG4BRAINS_FILE).exists():
        return _STYLES_BY_FORMAT["log4brains"]
    return _STYLES_BY_FORMAT["madr" if log.main_folder == "docs/decisions" else "nygard"]


def slugify(title: str) -> str:
    """Drop the accents from Latin letters. Other scripts stay, since they are all that tells such files apart."""
    plain = "".join(map(_without_accent, normalize("NFKC", title).casefold().replace("'", "")))
    words = "".join(character if category(character)[0] in "LMN" else " " for character in plain).split()
    slug = "-".join(words)
    if len(slug.encode()) > _MAX_SLUG_BYTES:
        cut = slug.encode()[:_MAX_SLUG_BYTES].decode(errors="ignore")
        slug = cut.rpartition("-")[0] or cut
    return slug or "decision"


def _without_accent(character: str) -> str:
    base = "".join(part for part in normalize("NFD", character) if not combining(part))
    return base if base.isascii() else character
