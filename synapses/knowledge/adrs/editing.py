"""Change the given parts of one ADR, and leave everything else in it as it was written."""

import posixpath
import re
from collections.abc import Sequence
from urllib.parse import quote

from synapses.knowledge.adrs.markdown import MarkdownDocument, escape_section_body
from synapses.knowledge.adrs.record import ADR_HEADINGS, LINKED_FILES_HEADINGS, LINKS_HEADINGS, AdrRecord
from synapses.knowledge.adrs.relations import is_only_supersedes_clause
from synapses.knowledge.adrs.statements import replace_adr_statement
from synapses.knowledge.adrs.status import SUPERSEDED, normalize_status, with_status
from synapses.knowledge.adrs.style import detect_style

# Comments on their own lines, and link definitions that other sections may use, survive a section's replacement.
_PRESERVED_MARKUP = re.compile(r"(?ms)^<!--.*?-->[ \t]*$|^\[[^]\n]+\]: [^\n]+$")
_BULLET_AND_TEXT = re.compile(r"^((?:[-*+] +)?)(.+)")


class AdrEditor:
    def __init__(self, record: AdrRecord) -> None:
        self.record, self._document = record, record.document
        self.replaced_text: dict[str, str] = {}  # Each replaced field maps to its previous text.
        self._style = detect_style(record)

    def _update(self, document: MarkdownDocument) -> None:
        self.record = AdrRecord(self.record.folder, self.record.path, document.text)
        self._document = self.record.document

    def set_title(self, title: str) -> None:
        if self._document.yaml_key_lines("title"):
            numbering = " ".join(self._document.yaml_values("title")).rpartition(self.record.title)[0]
            self._update(self._document.with_yaml_value("title", numbering + title))
        if heading := self.record.title_heading:
            start, _, end = self._document.lines[heading.start].rpartition(self.record.title)
            line = start + title + end if start else f"# {title}"
            self._update(self._document.with_lines(range(heading.start, heading.end), [line]))
        elif not self._document.yaml_key_lines("title"):
            top = self._document.body_start
            self._update(self._document.with_block(range(top, top), [f"# {title}"]))

    def set_status(self, status: str) -> None:
        if normalize_status(status) == status == self.record.stated_status:
            return
        text = self._style.format_status(status) if normalize_status(status) == status.partition(" ")[0] else status
        if self.record.status:
            self._update(with_status(self._document, self.record.status, text))
        elif self._style.status_place == "front":
            self._update(self._document.with_yaml_value("status", text))
        else:
            sections = [heading for heading in self._document.headings if heading != self.record.title_heading]
            self._add_block(["#" * self._heading_level + " Status", "", text], sections[0].start if sections else None)

    def set_section(self, field: str, text: str) -> None:
        """Replace a section's text. A section that already contains the text is left alone, with any additions."""
        lines, heading = escape_section_body(text) if text else [], self._document.find_heading(ADR_HEADINGS[field])
        labelled = None if heading else self.record.find_labelled_section(field)
        if not labelled and (heading is None or heading == self.record.title_heading):
            if lines:
                title = self._style.section_heading(field, self._heading_level)
                self._add_block([title, "", *lines], self._new_section_line(field))
            return
        label, span = labelled or ("", self._document.lines_under(heading or self._document.headings[0]))
        old = "\n".join(self._document.lines[span.start : span.stop]).removeprefix(label).strip()
        new = "\n".join(lines)
        if new == old or (new and f"\n{new}\n" in f"\n{old}\n"):
            return
        if old:
            self.replaced_text[field] = old
        preserved = [part for part in _PRESERVED_MARKUP.findall(old) if part not in new]
        # Only plain text can follow the label on the same line.
        start = f"{label} {new}".strip() if new[:1].isalnum() else "\n\n".join(filter(None, [label, new]))
        self._update(self._document.with_block(span, ["\n\n".join(filter(None, [start, *preserved]))]))

    def set_linked_files(self, paths: Sequence[str]) -> None:
        if not set(self.record.linked_files) <= set(paths):
            self.replaced_text["linked_files"] = ", ".join(self.record.linked_files)
        if self._document.yaml_key_lines("linked_files") and self.record.linked_files != list(paths):
            others = set(self.record.linked_files_by_line.values())
            self._update(self._document.with_yaml_value("linked_files", [path for path in paths if path not in others]))
        self._drop_lines([number for number, path in self.record.linked_files_by_line.items() if path not in paths])
        for path in paths:
            if path not in self.record.linked_files:
                self._add_list_item(LINKED_FILES_HEADINGS, f"`{path}`")

    def set_superseded_by(self, newer: AdrRecord) -> None:
        link = f"{SUPERSEDED} by {self._markdown_link(newer)}"
        if self.record.stated_status == SUPERSEDED and any(is_newer for is_newer, *_ in self.record.relations):
            self._add_relation(link.replace("s", "S", 1))
        else:
            self.set_status(link)

    def add_supersedes(self, older: AdrRecord) -> None:
        self._add_relation(f"Supersedes {self._markdown_link(older)}")

    def drop_relations(self, names: Sequence[str]) -> None:
        """Remove the statements that name only these ADRs. One that has other words too is struck through instead."""
        others = {statement for _, name, statement in self.record.relations if name not in names}
        dropped = {statement for *_, statement in self.record.relations if statement and statement not in others}
        for statement in sorted(dropped, reverse=True):
            if not is_only_supersedes_clause(statement.text):
                struck = _BULLET_AND_TEXT.sub(r"\1~~\2~~", statement.text)
                self._update(replace_adr_statement(self._document, statement, struck))
            elif statement.is_cell:
                self._update(replace_adr_statement(self._document, statement, ""))
            else:
                self._drop_lines([fragment.line for fragment in statement.fragments])

    def _markdown_link(self, other: AdrRecord) -> str:
        if other.date_prefix or other.number is None:
            label = other.stem
        elif self._style.status_place == "section" and other.title_heading:
            label = other.title_heading.text
        else:
            label = f"ADR-{other.number:04}"
        path = posixpath.relpath(other.path, posixpath.dirname(self.record.path) or ".")
        target = re.sub(r"[\s()<>#%]", lambda match: quote(match[0], safe=""), path)
        return "[{}]({})".format(re.sub(r"([][\\])", r"\\\1", label).replace("](", "] ("), target)

    def _add_relation(self, line: str) -> None:
        if heading := self._document.find_heading(["status"]):
            self._add_block([line], self._document.lines_under(heading).stop)
        else:
            self._add_list_item(LINKS_HEADINGS, line)

    def _add_list_item(self, section: Sequence[str], item: str) -> None:
        bullet = "*" if self._style.status_prefix.startswith("* ") else "-"
        heading = self._document.find_heading(section)
        if heading is None:
            self._add_block([f"{'#' * self._heading_level} {section[0].capitalize()}", "", f"{bullet} {item}"], None)
            return
        span = self._document.lines_under(heading)
        items = [number for number in span if re.match(r"[-*+] ", self._document.prose[number])]
        if items:
            after = next((n for n in range(items[-1] + 1, span.stop) if self._document.lines[n][:1] != " "), span.stop)
            bullet = self._document.lines[items[-1]][0]
            self._update(self._document.with_lines(range(after, after), [f"{bullet} {item}"]))
        else:
            self._add_block([f"{bullet} {item}"], span.stop)

    def _drop_lines(self, numbers: Sequence[int]) -> None:
        for number in numbers[::-1]:
            is_between_blanks = self._document.lines[number - 1 : number + 2 : 2] == ["", ""]
            self._update(self._document.with_lines(range(number, number + (2 if is_between_blanks else 1)), []))

    def _add_block(self, lines: Sequence[str], before: int | None) -> None:
        at = len(self._document.lines) if before is None else before
        self._update(self._document.with_block(range(at, at), lines))

    @property
    def _heading_level(self) -> int:
        known = self._document.find_heading([*ADR_HEADINGS["context"], *ADR_HEADINGS["decision"], "status"])
        return known.level if known and known != self.record.title_heading else 2

    def _new_section_line(self, field: str) -> int | None:
        """Return the line for a new section: after the section that precedes it, or else before the next one."""
        fields = list(ADR_HEADINGS)
        for other in fields[: fields.index(field)][::-1]:
            if heading := self._document.find_heading(ADR_HEADINGS[other]):
                return self._document.lines_under(heading, self._heading_level).stop
        later = (self._document.find_heading(ADR_HEADINGS[other]) for other in fields[fields.index(field) + 1 :])
        return next((heading.start for heading in later if heading), None)
