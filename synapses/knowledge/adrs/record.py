"""Read one record as it is, in any of the usual formats."""

import posixpath
import re
from functools import cached_property
from unicodedata import normalize
from urllib.parse import unquote

from synapses.knowledge.adrs.document import Document, Heading
from synapses.knowledge.adrs.relations import Relation, find_relations
from synapses.knowledge.adrs.status import find_status, standard
from synapses.services import split_list

SECTIONS = {
    "context": ("context", "context and problem statement", "problem statement", "problem", "background"),
    "decision": ("decision", "decision outcome", "decisions", "the decision"),
    "consequences": ("consequences",),
}
LINKED_FILES = ("linked files",)
LINKS = ("links",)

DATED_NAME = re.compile(r"((?:19|20)\d\d(-?)[01]\d\2[0-3]\d)(?:[-_]|$)")
NUMBERED_NAME = re.compile(r"((?:[A-Za-z]{2,4}[-_ ]?)??)(\d{1,6})([-_. ]+|$)")
_NUMBERED_TITLE = re.compile(r"(?i)(\[?(?:[a-z]?adr[-_ #]*)?)(\d{1,6})(\]?(?: *[.:)\u2013\u2014-])? +)(.+)")
_LABEL = re.compile(r"((?:[-*] )?(?:\*\*|__)([\w ]+?)(?::(?:\*\*|__)|(?:\*\*|__):?(?=:|$)):?) *")
_ITEM = re.compile(r"\s*[-*+] +(?:\[.*\]\((.+?)\)|`(.+?)`|(\S+(?:(?<=,) \S+)*))")
_NOT_A_TITLE = {"status", *LINKS, *LINKED_FILES, *(name for names in SECTIONS.values() for name in names)}


def same_title(title: str) -> str:
    return " ".join(normalize("NFKC", title).casefold().split()).rstrip(".!?")


class Record:
    def __init__(self, folder: str, path: str, text: str) -> None:
        self.folder = folder
        self.path = path
        self.id = path.removeprefix(f"{folder}/").rpartition(".")[0]
        self.stem = self.id.rpartition("/")[2]
        self.document = Document(text)
        self.status = find_status(self.document)
        self.dated = DATED_NAME.match(self.stem)
        self.numbered = None if self.dated else NUMBERED_NAME.match(self.stem)
        self.number = int(self.numbered[2]) if self.numbered else None

    @property
    def slug(self) -> str:
        start = self.dated or self.numbered
        return self.stem[start.end() if start else 0 :]

    @property
    def own_status(self) -> str | None:
        return standard(self.status.written) or None if self.status else None

    @cached_property
    def title_heading(self) -> Heading | None:
        """A record with its title in the front matter may begin with a section."""
        headings = self.document.headings
        if headings and headings[0].level > 1 and self.document.key_lines("title"):
            return None
        is_above_the_rest = len(headings) > 1 and all(other.level > headings[0].level for other in headings[1:])
        return headings[0] if headings and (is_above_the_rest or headings[0].name not in _NOT_A_TITLE) else None

    @cached_property
    def numbered_title(self) -> re.Match[str] | None:
        """A number that is not its own, as in "3 retries at most", is part of the title."""
        match = _NUMBERED_TITLE.fullmatch(self.full_title)
        if match is None or match[1].strip("["):
            return match
        if int(match[2]) == self.number:
            return match if match[3].strip() else None
        # A record that was given a new number often keeps the old one in its title.
        return match if match[3].strip() == "." and not self.slug.startswith(f"{match[2]}-") else None

    @cached_property
    def full_title(self) -> str:
        return self.title_heading.text if self.title_heading else " ".join(self.document.values("title"))

    @cached_property
    def title(self) -> str:
        from_the_name = re.sub(r"[-_]", " ", self.slug or self.stem).capitalize()
        return self.numbered_title[4] if self.numbered_title else self.full_title or from_the_name

    def labelled(self, field: str) -> tuple[str, range] | None:
        """Some records have `**Decision:**` in place of a heading. Return that label, and the lines from it on."""
        labels = {n: match for n, line in enumerate(self.document.prose) if (match := _LABEL.match(line))}
        for number, label in labels.items():
            if label[2].lower() in SECTIONS[field]:
                ends = [n for n in (*labels, *(heading.first for heading in self.document.headings)) if n > number]
                return label[1], range(number, min(ends, default=len(self.document.lines)))
        return None

    def section(self, field: str) -> str:
        """Return its prose, with that of the parts below it unless it says enough itself."""
        heading, prose = self.document.heading(SECTIONS[field]), self.document.prose
        if heading is None:
            label, span = self.labelled(field) or ("", range(0))
            return "\n".join(prose[span.start : span.stop]).removeprefix(label).strip()
        spans = (self.document.under(heading, level) for level in (6, heading.level))
        own, whole = ("\n".join(prose[span.start : span.stop]).strip() for span in spans)
        return own if own and not own.endswith(":") else whole

    @cached_property
    def linked_lines(self) -> dict[int, str]:
        heading = self.document.heading(LINKED_FILES)
        items = ((n, _ITEM.match(self.document.prose[n])) for n in (self.document.under(heading) if heading else ()))
        return {n: self._from_root(item[1]) if item[1] else item[2] or item[3] for n, item in items if item}

    def _from_root(self, link: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.path), unquote(link.partition("#")[0])))

    @cached_property
    def linked_files(self) -> list[str]:
        return list(dict.fromkeys(split_list([*self.document.values("linked_files"), *self.linked_lines.values()])))

    @cached_property
    def relations(self) -> list[Relation]:
        if "super" not in self.document.text.lower():
            return []
        headings = filter(None, map(self.document.heading, SECTIONS.values()))
        reasoning = {n for heading in headings if heading != self.title_heading for n in self.document.under(heading)}
        return find_relations(self.document, self.status, reasoning)
