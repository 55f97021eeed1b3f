"""The Python language: which files are manifests or tests, and which names are special."""

import builtins
import re
from typing import ClassVar

from synapses_graph.languages.facts import FileFacts, Outline
from synapses_graph.languages.language import ExternalModule, Language, Module, ProjectFiles
from synapses_graph.languages.python import import_resolution
from synapses_graph.languages.python.settings import settings_lookup_entries
from synapses_graph.languages.terms import CallFilter
from synapses_graph.sources.notebooks import UNREADABLE_PREFIX, NotebookLines

_BUILTINS = frozenset(
    {*dir(builtins), "frozendict", "sentinel"}
)  # These two are newer than the oldest Python we run on.
_MANIFEST_FILE_NAME = re.compile(
    r"pyproject\.toml|setup\.cfg|Pipfile|\.?pytest\.(?:ini|toml)|tox\.ini|environment\.ya?ml"
    r"|(?:[\w.-]*[._-])?requirements(?:[._-][\w.-]*)?\.(?:txt|in)"
)
_FILE_IN_REQUIREMENTS_FOLDER = re.compile(r"(?:^|/)requirements/[^/]+\.(?:txt|in)$")
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests|conftest)\.py$")
# A nested `test/` such as `django/test/` is a testing library. Only a top-level `test/` holds tests.
_NESTED_TEST_FOLDER = re.compile(r"(?<=\w)/test/")


class Python(Language):
    name = family = "python"
    file_extensions: ClassVar[tuple[str, ...]] = import_resolution.FILE_EXTENSIONS
    interpreters: ClassVar[tuple[str, ...]] = ("python",)
    grammar = "tree_sitter_python.language"
    adapter = "python.framework_names.PythonFrameworkNames"
    term_reader = "python.terms.PythonTerms"
    library_stub = "library.pyi"
    constructors = ("__init__", "__new__")
    call_operator = "__call__"
    index_operator = "__getitem__"
    tuple_type = "tuple"
    folder_module = "__init__"
    imports_wildcards = has_dotted_modules = True

    find_submodule = staticmethod(import_resolution.find_submodule)

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        facts = super().extract(path, text, calls)
        facts.lookup_entries += import_resolution.module_lookup_entries(path)
        facts.lookup_entries += settings_lookup_entries(path, text, facts.definitions)
        if path.rpartition("/")[2] == "setup.py":
            facts.lookup_entries += self.read_manifest(path, text)
        return facts

    def is_manifest(self, file_name: str) -> bool:
        return bool(_MANIFEST_FILE_NAME.fullmatch(file_name))

    def reads_as_manifest(self, path: str, text: str) -> bool:
        return super().reads_as_manifest(path, text) or bool(_FILE_IN_REQUIREMENTS_FOLDER.search(path))

    def read_manifest(self, path: str, text: str) -> list[tuple[str, str]]:
        from synapses_graph.languages.python import manifests

        return manifests.read_manifest(path, text)

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | ExternalModule | None:
        return import_resolution.find_module(specifier, importer, files, self.is_test)

    def is_builtin(self, name: str) -> bool:
        return name in _BUILTINS

    def is_wildcard_imported(self, name: str, outline: Outline) -> bool:
        return not name.startswith("_") if outline.exports is None else name in outline.exports

    def is_never_overridden(self, member: str) -> bool:
        return member.startswith("__") and not member.endswith("__")

    def is_called_implicitly(self, name: str) -> bool:
        return name.startswith("__") and name.endswith("__")

    def is_test(self, path: str) -> bool:
        return bool(_TEST_FILE.search(path)) or super().is_test(_NESTED_TEST_FOLDER.sub("/", path))


class Notebook(Python):
    """Its text is the script that `sources/notebooks.py` makes of its cells. Nothing can import it."""

    file_extensions = (".ipynb",)
    interpreters = ()
    adapter = "python.notebooks.NotebookExtractor"
    queries = ("query.scm", "notebook.scm")

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        facts, lines = Language.extract(self, path, text, calls), NotebookLines(text.split("\n"))
        if facts.problem:
            facts.problem = re.sub(r"line (\d+)", lambda line: str(lines.place_of(int(line[1]))), facts.problem)
        return facts

    def why_not_indexed(self, path: str, text: str) -> str | None:
        return text.removeprefix(UNREADABLE_PREFIX) if text.startswith(UNREADABLE_PREFIX) else None
