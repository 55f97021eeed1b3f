"""Parse one ADR as it is written, in any of the common formats."""

import posixpath
import re
from functools import cached_property
from unicodedata import normalize
from urllib.parse import unquote

from synapses.knowledge.adrs.markdown import Heading, MarkdownDocument
from synapses.knowledge.adrs.relations import AdrRelation, find_relations
from synapses.knowledge.adrs.status import find_status, normalize_status
from synapses_graph.context.reply import split_list

ADR_HEADINGS = {
    "context": ("context", "context and problem statement", "problem statement", "problem", "background"),
    "decision": ("decision", "decision outcome", "decisions", "the decision"),
    "consequences": ("consequences",),
}
LINKED_FILES_HEADINGS = ("linked files",)
LINKS_HEADINGS = ("links",)

_DATED_FILE_NAME = re.compile(r"((?:19|20)\d\d(-?)[01]\d\2[0-3]\d)(?:[-_]|$)")
_NUMBERED_FILE_NAME = re.compile(r"((?:[A-Za-z]{2,4}[-_ ]?)??)(\d{1,6})([-_. ]+|$)")
_NUMBERED_TITLE = re.compile(r"(?i)(\[?(?:[a-z]?adr[-_ #]*)?)(\d{1,6})(\]?(?: *[.:)\u2013\u2014-])? +)(.+)")
_BOLD_LABEL = re.compile(r"((?:[-*] )?(?:\*\*|__)([\w ]+?)(?::(?:\*\*|__)|(?:\*\*|__):?(?=:|$)):?) *")
_LINKED_FILE_ITEM = re.compile(r"\s*[-*+] +(?:\[.*\]\((.+?)\)|`(.+?)`|(\S+(?:(?<=,) \S+)*))")
_ADR_SECTION_NAMES = {"status"}.union(LINKS_HEADINGS, LINKED_FILES_HEADINGS, *ADR_HEADINGS.values())


def normalize_title(title: str) -> str:
    return " ".join(normalize("NFKC", title).casefold().split()).rstrip(".!?")


class AdrRecord:
    def __init__(self, folder: str, path: str, text: str) -> None:
        self.folder = folder
        self.path = path
        self.id = path.removeprefix(f"{folder}/").rpartition(".")[0]
        self.stem = self.id.rpartition("/")[2]
        self.document = MarkdownDocument(text)
        self.status = find_status(self.document)
        self.date_prefix = _DATED_FILE_NAME.match(self.stem)
        self.number_prefix = None if self.date_prefix else _NUMBERED_FILE_NAME.match(self.stem)
        self.number = int(self.number_prefix[2]) if self.number_prefix else None

    @property
    def slug(self) -> str:
        start = self.date_prefix or self.number_prefix
        return self.stem[start.end() if start else 0 :]

    @property
    def stated_status(self) -> str | None:
        return (normalize_status(self.status.text) or None) if self.status else None

    @cached_property
    def title_heading(self) -> Heading | None:
        """The heading that holds the title. There may be none if the title is in the front matter."""
        headings = self.document.headings
        if headings and headings[0].level > 1 and self.document.yaml_key_lines("title"):
            return None
        is_highest = len(headings) > 1 and all(other.level > headings[0].level for other in headings[1:])
        return headings[0] if headings and (is_highest or headings[0].normalized not in _ADR_SECTION_NAMES) else None

    @cached_property
    def title_number_match(self) -> re.Match[str] | None:
        """The title split at its ADR number. Another number, as in "3 retries at most", is part of the title."""
        match = _NUMBERED_TITLE.fullmatch(self.full_title)
        if match is None or match[1].strip("["):
            return match
        if int(match[2]) == self.number:
            return match if match[3].strip() else None
        # A renumbered ADR often keeps its old number in its title.
        return match if match[3].strip() == "." and not self.slug.startswith(f"{match[2]}-") else None

    @cached_property
    def full_title(self) -> str:
        return self.title_heading.text if self.title_heading else " ".join(self.document.yaml_values("title"))

    @cached_property
    def title(self) -> str:
        from_file_name = re.sub(r"[-_]", " ", self.slug or self.stem).capitalize()
        return self.title_number_match[4] if self.title_number_match else self.full_title or from_file_name

    def find_labelled_section(self, field: str) -> tuple[str, range] | None:
        """Return the label and the lines of a section that starts with `**Decision:**` or the like, not a heading."""
        labels = {n: match for n, line in enumerate(self.document.prose) if (match := _BOLD_LABEL.match(line))}
        for number, label in labels.items():
            if label[2].lower() in ADR_HEADINGS[field]:
                ends = [n for n in (*labels, *(heading.start for heading in self.document.headings)) if n > number]
                return label[1], range(number, min(ends, default=len(self.document.lines)))
        return None

    def section_text(self, field: str) -> str:
        """Return a section's prose. Subsections are included only if its own text is empty or ends in a colon."""
        heading, prose = self.document.find_heading(ADR_HEADINGS[field]), self.document.prose
        if heading is None:
            label, span = self.find_labelled_section(field) or ("", range(0))
            return "\n".join(prose[span.start : span.stop]).removeprefix(label).strip()
        spans = (self.document.lines_under(heading, level) for level in (6, heading.level))
        own, whole = ("\n".join(prose[span.start : span.stop]).strip() for span in spans)
        return own if own and not own.endswith(":") else whole

    def summary(self) -> str:
        """Return the decision, or the prose after the title if the ADR has no such section."""
        lines = self.document.prose[self.title_heading.end if self.title_heading else 0 :]
        return self.section_text("decision") or " ".join(x for x in lines if not re.match(r"#|\W*(?:Status|Date)", x))

    @cached_property
    def linked_files_by_line(self) -> dict[int, str]:
        heading = self.document.find_heading(LINKED_FILES_HEADINGS)
        numbers = self.document.lines_under(heading) if heading else range(0)
        items = ((n, _LINKED_FILE_ITEM.match(self.document.prose[n])) for n in numbers)
        return {n: self._resolve_link(item[1]) if item[1] else item[2] or item[3] for n, item in items if item}

    def _resolve_link(self, link: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.path), unquote(link.partition("#")[0])))

    @cached_property
    def linked_files(self) -> list[str]:
        links = [*self.document.yaml_values("linked_files"), *self.linked_files_by_line.values()]
        return list(dict.fromkeys(split_list(links)))

    @cached_property
    def relations(self) -> list[AdrRelation]:
        if "super" not in self.document.text.lower():
            return []
        headings = filter(None, map(self.document.find_heading, ADR_HEADINGS.values()))
        reasoning = {n for h in headings if h != self.title_heading for n in self.document.lines_under(h)}
        return find_relations(self.document, self.status, reasoning)
