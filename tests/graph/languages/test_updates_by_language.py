"""An updated index equals a rebuilt one, while the fixtures of each language are cut up and put back at random."""

import ast
import random
from pathlib import Path

import pytest

from synapses_graph.languages import language_of
from workspace import split_files

pytestmark = pytest.mark.slow


def fixture_files(language):
    """Give each fixture a folder. They still interact through packages and namespaces of the same name."""
    tree = ast.parse(Path(__file__).with_name(f"test_{language}.py").read_text(encoding="utf-8"))
    strings = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    return {f"p{n}/{path}": text for n, string in enumerate(strings) for path, text in split_files(string).items()}


@pytest.mark.parametrize(
    "language", ["typescript", "go", "java", "rust", "c", "csharp", "ruby", "php", "kotlin", "outlined"]
)
def test_update_equals_rebuild(project, language):
    rng, files = random.Random(language), fixture_files(language)
    for path, text in files.items():
        project.write(path, text)
    graphs = {project.exported()}
    for _ in range(6):
        for path in rng.sample(sorted(files), min(len(files), 4)):
            text, action = files[path], rng.choice(["delete", "cut", "cut", "restore"])
            start = rng.randrange(len(text) + 1)
            project.write(path, text[:start] + text[start + rng.randrange(60) :] if action == "cut" else text)
            if action == "delete":
                (project.root / path).unlink()
        assert [s for s in project.index().data["skipped"] if "could not be parsed" in s["reason"]] == []
        graphs.add(exported := project.exported())
        assert exported == project.rebuilt().exported()
    assert len(graphs) > 4


@pytest.mark.parametrize("language", ["ruby", "php", "kotlin"])
def test_half_typed_code_gives_what_parsed(language):
    files = fixture_files(language)
    cuts = [(path, cut) for path, text in files.items() if language_of(path) for cut in range(len(text))]
    for path, cut in random.Random(language).sample(cuts, 400):
        for broken in (files[path][:cut], files[path][:cut] + files[path][cut + 5 :]):
            file, *symbols = language_of(path).extract(path, broken).definitions
            assert all(1 <= symbol.start_line <= symbol.end_line <= file.end_line for symbol in symbols)
