"""Single-file components, whose scripts are TypeScript and whose templates are translated to it."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.terms import CallFilter
from synapses_graph.languages.typescript import Tsx, TypeScript

if TYPE_CHECKING:
    from synapses_graph.languages.components.translation import Translation

# Any script but one in plain TypeScript may have JSX.
_JSX_SCRIPT = re.compile(r"""<script\b(?!(?:"[^"]*"|[^">]){0,400}?\blang=["']?ts\b)""")


class SingleFileComponent(TypeScript):
    queries: ClassVar[tuple[str, ...]] = ("../typescript/query.scm", "query.scm")
    term_reader = "components.terms.ComponentTerms"
    may_hold_markup = True

    def translate(self, text: str) -> "Translation":
        translation: Translation = import_module(f"{__name__}.{self.name}_markup").translate(text)
        return translation

    def as_code(self, text: str) -> bytes:
        """Return a component as TypeScript that has each call on its own line."""
        code = self.translate(text).sources().whole
        return code + b"\n" * (text.count("\n") - code.count(b"\n") + 1)


class Vue(SingleFileComponent):
    name = "vue"
    file_extensions = (".vue",)
    adapter = "components.vue.VueExtractor"

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        return TypeScript.extract(_VUE_WITH_JSX if _JSX_SCRIPT.search(text) else self, path, text, calls)


class _VueWithJsx(Vue):
    grammar = Tsx.grammar
    queries = (*Vue.queries, "../typescript/jsx.scm")


class Svelte(SingleFileComponent):
    name = "svelte"
    file_extensions = (".svelte",)
    adapter = "components.svelte.SvelteExtractor"


_VUE_WITH_JSX = _VueWithJsx()
