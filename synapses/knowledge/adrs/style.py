"""How a repository names and lays out its records, so that a new one looks like the rest."""

import re
from collections import Counter
from datetime import date
from unicodedata import category, combining, normalize

from msgspec import Struct
from msgspec.structs import replace

from synapses.knowledge.adrs.folders import LOG4BRAINS_FILE, is_record_name
from synapses.knowledge.adrs.log import Log
from synapses.knowledge.adrs.record import Record
from synapses.knowledge.adrs.status import Place

_RECENT = 5
_MAX_SLUG_BYTES = 80


class Numbering(Struct, frozen=True):
    before: str
    digits: int
    after: str

    def of(self, number: int) -> str:
        return f"{self.before}{number:0{self.digits}}{self.after}"


class Style(Struct, frozen=True):
    status_place: Place
    status_lead: str = ""
    is_madr: bool = True  # In its headings.
    capitalises: bool = False  # The status.
    in_name: Numbering | None = Numbering("", 4, "-")
    date_in_name: str = ""
    in_title: Numbering | None = None

    def file_name(self, number: int, slug: str) -> str:
        start = self.in_name.of(number) if self.in_name else date.today().strftime(self.date_in_name)
        return f"{start}{slug}.md" if is_record_name(start + slug) else f"{start or '1-'}{slug}-record.md"

    def status_word(self, status: str) -> str:
        return status[:1].upper() + status[1:] if self.capitalises else status

    def heading(self, field: str, level: int) -> str:
        if not self.is_madr:
            return f"{'#' * level} {field.capitalize()}"
        names = {"context": " Context and Problem Statement", "decision": " Decision Outcome"}
        return "#" * level + names.get(field, "# Consequences")

    def blank(self, number: int, title: str, status: str) -> str:
        today = date.today().isoformat()
        heading = f"# {self.in_title.of(number) if self.in_title else ''}{title}\n"
        dating = re.sub("(?i)status", "Date", self.status_lead) + today
        # Lines that are not a list would run together.
        gap = "\n" if self.status_lead[:2].strip() in ("-", "*", "+") else "\n\n"
        head = {
            "section": f"{heading}\nDate: {today}\n\n## Status\n\n{status}\n",
            "line": f"{heading}\n{self.status_lead}{status}{gap}{dating}\n",
            "front": f"---\nstatus: {status}\ndate: {today}\n---\n\n{heading}",
        }[self.status_place]
        fields = ("context", "decision") if self.is_madr else ("context", "decision", "consequences")
        return head + "".join(f"\n{self.heading(field, 2)}\n" for field in fields)


_FORMATS = {
    "nygard": Style("section", is_madr=False, capitalises=True, in_title=Numbering("", 1, ". ")),
    "madr2": Style("line", "* Status: "),
    "madr": Style("front"),
    "log4brains": Style("line", "- Status: ", in_name=None, date_in_name="%Y%m%d-"),
}


def style_of(record: Record) -> Style:
    status, name, title = record.status, record.numbered, record.numbered_title
    is_madr = record.document.heading(["decision outcome", "context and problem statement"]) is not None
    style = _FORMATS["madr" if is_madr or record.document.front else "nygard"]
    if status:
        lead = status.lead if status.place == "line" and not re.search(r"[|#]", status.lead) else "- Status: "
        capitalises = status.written.strip("*_")[:1].isupper()
        style = replace(style, status_place=status.place, status_lead=lead, capitalises=capitalises)
    return replace(
        style,
        is_madr=is_madr,
        in_name=Numbering(name[1], len(name[2]), name[3] or "-") if name else None,
        date_in_name="%Y{0}%m{0}%d-".format(record.dated[2]) if record.dated else "",
        in_title=Numbering(title[1], len(title[2]) if title[2][0] == "0" else 1, title[3]) if title else None,
    )


def style_for(log: Log, format_setting: str) -> Style:
    """The commonest among the latest records, so that one odd file does not set the fashion."""
    if format_setting in _FORMATS:
        return _FORMATS[format_setting]
    records = [record for record in log.records if record.folder == log.folder]
    latest = sorted(records, key=lambda r: (r.status is not None, bool(r.dated), r.number or 0, r.stem))[::-1]
    if latest:
        return Counter(map(style_of, latest[:_RECENT])).most_common(1)[0][0]
    if (log.root / LOG4BRAINS_FILE).exists():
        return _FORMATS["log4brains"]
    return _FORMATS["madr" if log.folder == "docs/decisions" else "nygard"]


def slug_of(title: str) -> str:
    """Latin letters lose their accents. Other scripts stay, as they are all that would tell the files apart."""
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
