"""Files that are searched but not parsed. Prose is split at its headings, and other text into chunks."""

import re
from collections.abc import Sequence

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.language import Language
from synapses_graph.languages.terms import CallFilter
from synapses_graph.languages.text import exclusions
from synapses_graph.languages.text.headings import markdown_headings, underlined_headings

_SHEBANG = re.compile(r"#! ?\S*/(?:env +(?:-S +)?)?([a-z]+)")


class PlainText(Language):
    name = family = "text"
    may_hold_markup = True

    def __init__(self, languages: Sequence[Language] = ()) -> None:
        """A text file may turn out to be a script or a manifest of one of `languages`."""
        self._languages = languages

    def headings(self, path: str, text: str) -> list[tuple[int, int, str]]:
        """Return each heading's first line, last line and title. Some projects keep reStructuredText in `.txt`."""
        return underlined_headings(text) if path.lower().endswith((".txt", *RestructuredText.file_extensions)) else []

    def is_manifest(self, file_name: str) -> bool:
        return any(language.is_manifest(file_name) for language in self._languages)

    def why_not_indexed(self, path: str, text: str) -> str | None:
        return None if self.is_manifest(path.rpartition("/")[2]) else exclusions.why_content_is_excluded(path, text)

    def language_of_script(self, text: str) -> Language | None:
        script = _SHEBANG.match(text)
        return next((lang for lang in self._languages if script and script[1] in lang.interpreters), None)

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        from synapses_graph.languages.text.sections import split_into_sections

        readers = (language for language in self._languages if language.reads_as_source(path))
        if language := self.language_of_script(text) or next(readers, None):
            return language.extract(path, text, calls)
        facts = split_into_sections(path, text, self.headings(path, text), is_test=self.is_test(path))
        for language in self._languages:
            if language.reads_as_manifest(path, text):
                try:
                    facts.lookup_entries += language.read_manifest(path, text)
                except (ValueError, RecursionError) as error:
                    facts.problem = f"imports cannot be resolved through it: {error}"
        return facts


class Markdown(PlainText):
    name = "markdown"
    file_extensions = (".md", ".markdown", ".mdx")

    def headings(self, path: str, text: str) -> list[tuple[int, int, str]]:
        return markdown_headings(text)


class RestructuredText(PlainText):
    name = "rst"
    file_extensions = (".rst", ".rest")
