"""Files that are searched but not parsed: prose by section, and anything else by chunk."""

import re
from collections.abc import Sequence

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.language import Language
from synapses_graph.languages.text import exclusions

_INTERPRETER = re.compile(r"#! ?\S*/(?:env +(?:-S +)?)?([a-z]+)")


class PlainText(Language):
    name = family = "text"

    def __init__(self, languages: Sequence[Language] = ()) -> None:
        """A text file may turn out to be a script in one of these languages, or a manifest for one."""
        self._languages = languages

    def headings(self, path: str, text: str) -> list[tuple[int, int, str]]:
        """Return the first line, last line and title of each. Some projects keep their reStructuredText in `.txt`."""
        from synapses_graph.languages.text.headings import underlined

        return underlined(text) if path.lower().endswith((".txt", *RestructuredText.extensions)) else []

    def is_manifest(self, file_name: str) -> bool:
        return any(language.is_manifest(file_name) for language in self._languages)

    def why_not_indexed(self, path: str, text: str) -> str | None:
        return None if self.is_manifest(path.rpartition("/")[2]) else exclusions.by_content(path, text)

    def language_of_script(self, text: str) -> Language | None:
        script = _INTERPRETER.match(text)
        return next((language for language in self._languages if script and script[1] in language.interpreters), None)

    def extract(self, path: str, text: str) -> FileFacts:
        from synapses_graph.languages.text.sections import sectioned

        if language := self.language_of_script(text):
            return language.extract(path, text)
        facts = sectioned(path, text, self.headings(path, text), is_test=self.is_test(path))
        for language in self._languages:
            if language.reads_as_manifest(path, text):
                try:
                    facts.provides += language.read_manifest(path, text)
                except (ValueError, RecursionError) as error:
                    facts.problem = f"imports cannot be resolved through it: {error}"
        return facts


class Markdown(PlainText):
    name = "markdown"
    extensions = (".md", ".markdown", ".mdx")

    def headings(self, path: str, text: str) -> list[tuple[int, int, str]]:
        from synapses_graph.languages.text.headings import in_markdown

        return in_markdown(text)


class RestructuredText(PlainText):
    name = "rst"
    extensions = (".rst", ".rest")
