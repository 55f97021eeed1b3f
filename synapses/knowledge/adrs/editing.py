"""Change the parts of one record that are given. All else in it stays as it was written."""

import posixpath
import re
from collections.abc import Sequence
from urllib.parse import quote

from synapses.knowledge.adrs.document import Document, as_body
from synapses.knowledge.adrs.record import LINKED_FILES, LINKS, SECTIONS, Record
from synapses.knowledge.adrs.relations import says_only_names
from synapses.knowledge.adrs.statements import rewritten
from synapses.knowledge.adrs.status import SUPERSEDED, standard, with_status
from synapses.knowledge.adrs.style import style_of

# A comment on lines of its own, or the target of a link that other sections may use.
_NOT_THE_TEXT = re.compile(r"(?ms)^<!--.*?-->[ \t]*$|^\[[^]\n]+\]: [^\n]+$")
_WORDS = re.compile(r"^((?:[-*+] +)?)(.+)")


class Edit:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.replaced: dict[str, str] = {}  # The text that each section had before.
        self._style = style_of(record)

    @property
    def _document(self) -> Document:
        return self.record.document

    def _become(self, document: Document) -> None:
        self.record = Record(self.record.folder, self.record.path, document.text)

    def set_title(self, title: str) -> None:
        if self._document.key_lines("title"):
            numbering = " ".join(self._document.values("title")).rpartition(self.record.title)[0]
            self._become(self._document.with_value("title", numbering + title))
        if heading := self.record.title_heading:
            start, _, end = self._document.lines[heading.first].rpartition(self.record.title)
            line = start + title + end if start else f"# {title}"
            self._become(self._document.replaced(range(heading.first, heading.end), [line]))
        elif not self._document.key_lines("title"):
            top = self._document.top
            self._become(self._document.with_block(range(top, top), [f"# {title}"]))

    def set_status(self, status: str) -> None:
        if standard(status) == status == self.record.own_status:
            return
        written = self._style.status_word(status) if standard(status) == status.partition(" ")[0] else status
        if self.record.status:
            self._become(with_status(self._document, self.record.status, written))
        elif self._style.status_place == "front":
            self._become(self._document.with_value("status", written))
        else:
            sections = [heading for heading in self._document.headings if heading != self.record.title_heading]
            self._add(["#" * self._level + " Status", "", written], sections[0].first if sections else None)

    def set_section(self, field: str, text: str) -> None:
        """A section that has this text already stays, with whatever was added to it."""
        lines, heading = as_body(text) if text else [], self._document.heading(SECTIONS[field])
        labelled = None if heading else self.record.labelled(field)
        if not labelled and (heading is None or heading == self.record.title_heading):
            if lines:
                self._add([self._style.heading(field, self._level), "", *lines], self._place_for(field))
            return
        label, span = labelled or ("", self._document.under(heading or self._document.headings[0]))
        old = "\n".join(self._document.lines[span.start : span.stop]).removeprefix(label).strip()
        new = "\n".join(lines)
        if new == old or (new and f"\n{new}\n" in f"\n{old}\n"):
            return
        if old:
            self.replaced[field] = old
        kept = [part for part in _NOT_THE_TEXT.findall(old) if part not in new]
        # Only a plain line can stand beside its label.
        start = f"{label} {new}".strip() if new[:1].isalnum() else "\n\n".join(filter(None, [label, new]))
        self._become(self._document.with_block(span, ["\n\n".join(filter(None, [start, *kept]))]))

    def set_linked_files(self, paths: Sequence[str]) -> None:
        if not set(self.record.linked_files) <= set(paths):
            self.replaced["linked_files"] = ", ".join(self.record.linked_files)
        if self._document.key_lines("linked_files") and self.record.linked_files != list(paths):
            others = set(self.record.linked_lines.values())
            self._become(self._document.with_value("linked_files", [path for path in paths if path not in others]))
        self._drop_lines([number for number, path in self.record.linked_lines.items() if path not in paths])
        for path in paths:
            if path not in self.record.linked_files:
                self._add_item(LINKED_FILES, f"`{path}`")

    def set_superseded_by(self, newer: Record) -> None:
        link = f"{SUPERSEDED} by {self._link_to(newer)}"
        if self.record.own_status == SUPERSEDED and any(is_newer for is_newer, *_ in self.record.relations):
            self._add_relation(link.replace("s", "S", 1))
        else:
            self.set_status(link)

    def set_supersedes(self, older: Record) -> None:
        self._add_relation(f"Supersedes {self._link_to(older)}")

    def drop_relations(self, names: Sequence[str]) -> None:
        """Only statements that name nothing else. One that says more than the names is struck through."""
        others = {statement for _, name, statement in self.record.relations if name not in names}
        dropped = {statement for *_, statement in self.record.relations if statement and statement not in others}
        for statement in sorted(dropped, reverse=True):
            if not says_only_names(statement.text):
                self._become(rewritten(self._document, statement, _WORDS.sub(r"\1~~\2~~", statement.text)))
            elif statement.is_cell:
                self._become(rewritten(self._document, statement, ""))
            else:
                self._drop_lines([piece.line for piece in statement.pieces])

    def _link_to(self, other: Record) -> str:
        if other.dated or other.number is None:
            label = other.stem
        elif self._style.status_place == "section" and other.title_heading:
            label = other.title_heading.text
        else:
            label = f"ADR-{other.number:04}"
        path = posixpath.relpath(other.path, posixpath.dirname(self.record.path) or ".")
        target = re.sub(r"[\s()<>#%]", lambda match: quote(match[0], safe=""), path)
        return "[{}]({})".format(re.sub(r"([][\\])", r"\\\1", label).replace("](", "] ("), target)

    def _add_relation(self, line: str) -> None:
        if heading := self._document.heading(["status"]):
            self._add([line], self._document.under(heading).stop)
        else:
            self._add_item(LINKS, line)

    def _add_item(self, section: Sequence[str], item: str) -> None:
        bullet = "*" if self._style.status_lead.startswith("* ") else "-"
        heading = self._document.heading(section)
        if heading is None:
            self._add([f"{'#' * self._level} {section[0].capitalize()}", "", f"{bullet} {item}"], None)
            return
        span = self._document.under(heading)
        items = [number for number in span if re.match(r"[-*+] ", self._document.prose[number])]
        if items:
            after = next((n for n in range(items[-1] + 1, span.stop) if self._document.lines[n][:1] != " "), span.stop)
            self._become(self._document.replaced(range(after, after), [f"{self._document.lines[items[-1]][0]} {item}"]))
        else:
            self._add([f"{bullet} {item}"], span.stop)

    def _drop_lines(self, numbers: Sequence[int]) -> None:
        for number in numbers[::-1]:
            is_apart = self._document.lines[number - 1 : number + 2 : 2] == ["", ""]
            self._become(self._document.replaced(range(number, number + 1 + is_apart), []))

    def _add(self, lines: Sequence[str], before: int | None) -> None:
        at = len(self._document.lines) if before is None else before
        self._become(self._document.with_block(range(at, at), lines))

    @property
    def _level(self) -> int:
        known = self._document.heading([*SECTIONS["context"], *SECTIONS["decision"], "status"])
        return known.level if known and known != self.record.title_heading else 2

    def _place_for(self, field: str) -> int | None:
        """After the section that comes before it, or else before the one that follows."""
        fields = list(SECTIONS)
        for other in fields[: fields.index(field)][::-1]:
            if heading := self._document.heading(SECTIONS[other]):
                return self._document.under(heading, self._level).stop
        later = (self._document.heading(SECTIONS[other]) for other in fields[fields.index(field) + 1 :])
        return next((heading.first for heading in later if heading), None)
