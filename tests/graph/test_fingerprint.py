"""The index is rebuilt when the code that made it changes, so the fingerprint has to cover all of that code."""

import ast
import shutil
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path

import pytest

import synapses_graph
from synapses_graph.index import database
from synapses_graph.index.database import _FINGERPRINTED_SOURCES

PACKAGE = Path(synapses_graph.__file__).parent
# Fingerprinted code imports these modules, but a change to one cannot leave stale rows in the index.
HARMLESS = {
    "errors.py": "an error ends the update, and is not stored",
    "index/difference.py": "every query compares the stored digests and reasons with new ones",
    "index/folder.py": "it decides where the index is, and not what it holds",
    "index/notebook_symbols.py": "it only cites the symbols that a query has read",
    "setting.py": "it only describes a setting, and the index stores the value of `wrappers` itself",
    "sources/git.py": "it only finds a sibling worktree, whose index has a fingerprint of its own",
    "sources/snapshot.py": "every query compares the stored stamps and reasons with a new listing",
}


def file_of_module(name):
    path = PACKAGE.parent / name.replace(".", "/")
    return next((file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()), None)


def imported_files(file):
    """Yield the files of our package that a file imports, inside its functions too."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (file_of_module(alias.name) for alias in node.names if alias.name.startswith(PACKAGE.name))
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"this test cannot follow the relative import in {file}"
            for alias in node.names if node.module.startswith(PACKAGE.name) else ():
                yield file_of_module(f"{node.module}.{alias.name}") or file_of_module(node.module)


def test_each_import_of_fingerprinted_code_is_fingerprinted_or_harmless():
    sources = [PACKAGE / name for name in _FINGERPRINTED_SOURCES]
    covered = {file for source in sources for file in (source.rglob("*.py") if source.is_dir() else [source])}
    imported = {other for file in covered for other in imported_files(file)}
    uncovered = {file.relative_to(PACKAGE).as_posix() for file in imported - covered}
    assert uncovered == HARMLESS.keys(), "list it in _FINGERPRINTED_SOURCES if its output can reach the index"


@pytest.mark.parametrize("library", ["chardet", "Stemmer"])
def test_upgrading_a_library_that_shapes_the_index_changes_the_fingerprint(library, tmp_path, monkeypatch):
    origin, fingerprint = Path(find_spec(library).origin), database.indexer_fingerprint.__wrapped__
    copy = Path(shutil.copy(origin.with_name("_version.py") if library == "chardet" else origin, tmp_path))
    moved = spec_from_file_location(library, tmp_path / origin.name)
    monkeypatch.setattr(database, "find_spec", lambda name: moved if name == library else find_spec(name))
    assert fingerprint() == database.indexer_fingerprint()
    copy.write_bytes(copy.read_bytes() + b"another version")
    assert fingerprint() != database.indexer_fingerprint()
