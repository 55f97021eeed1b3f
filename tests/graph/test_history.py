"""Whatever happens to a checkout, an updated index equals a rebuilt one: with a watcher, and without."""

import json
import random
import shutil
from contextlib import closing

import pytest

from synapses.watched_project import SharedWatcher
from synapses_graph.sources import working_tree
from workspace import export_of

NAMES = ["Load", "Save"]  # Few, so that most calls have somewhere to go.
# By extension: where such files may be, and their text. `{f}` is defined, `{g}` is used, and `{m}` is a folder.
SOURCES = {
    "py": (["py/a/m", "py/b/m", "py/a/__init__", "py/app"], "from {m}.m import {g}\ndef {f}():\n    return {g}()\n"),
    "ts": (["web/a/m", "web/b/m", "web/app"], "import {{ {g} }} from '@/m';\nexport function {f}() {{ {g}(); }}\n"),
    "js": (["web/a/j", "web/b/j"], "const {{ {g} }} = require('../{m}/j');\nexports.{f} = function () {{ {g}(); }};\n"),
    "go": (["go/a/m", "go/a/n", "go/b/m"], 'package p\nimport q "one/{m}"\nfunc {f}() {{ q.{g}(); {g}() }}\n'),
    "java": (["j/a/A", "j/b/A"], "package {m};\npublic class A {{ static void {f}() {{ a.A.{g}(); b.A.{g}(); }} }}\n"),
    "rs": (["rs/src/lib", "rs/src/a", "rs/src/b"], "mod a; mod b;\npub fn {f}() {{ crate::{m}::{g}(); }}\n"),
    "c": (["c/a/m", "c/b/m"], "void {g}(void);\nvoid {f}(void) {{ {g}(); }}\n"),
    "md": (["docs/a/m"], "# {f}\nAbout {g}.\n"),
}
MANIFESTS = {
    "web/tsconfig.json": [json.dumps({"compilerOptions": {"paths": {"@/*": [f"{m}/*"]}}}) for m in "ab"] + ["{oops"],
    "go/go.mod": ["module one\n", "module two\n"],
    "rs/Cargo.toml": ['[package]\nname = "one"\n'],
}
IGNORE_FILES = [".gitignore", "web/.gitignore", "go/.gitignore", ".git/info/exclude"]
IGNORED = ["", "a/\n", "b/*\n!m.*\n", "*.go\n", "tsconfig.json\ngo.mod\n"]
PATHS = [f"{stem}.{extension}" for extension, (stems, _) in SOURCES.items() for stem in stems]


class History:
    def __init__(self, project, rng):
        self.project, self.rng = project, rng
        for path in PATHS:
            self.write(path)
        for path, texts in MANIFESTS.items():
            project.write(path, texts[0])
        project.commit()

    def write(self, path):
        f, g = self.rng.sample(NAMES, 2)
        self.project.write(path, SOURCES[path.rpartition(".")[2]][1].format(f=f, g=g, m=self.rng.choice("ab")))

    def existing(self):
        return self.project.root / self.rng.choice([path for path in PATHS if (self.project.root / path).exists()])

    def add_or_edit(self):
        for path in self.rng.sample(PATHS, 3):
            self.write(path)

    def edit(self):
        self.write(str(self.existing()))

    def delete(self):
        self.existing().unlink()

    def rename(self):
        file = self.existing()
        other = self.project.root / self.rng.choice([path for path in PATHS if path.endswith(file.suffix)])
        other.parent.mkdir(parents=True, exist_ok=True)
        file.replace(other)

    def swap_folders(self):
        top = self.project.root / self.rng.choice(["py", "web", "go", "j"])
        for old, new in ("ax", "ba", "xb"):
            if (top / old).exists():
                (top / old).rename(top / new)

    def delete_folder(self):
        shutil.rmtree(self.project.root / self.rng.choice(PATHS).rpartition("/")[0], ignore_errors=True)

    def change_manifest(self):
        path = self.rng.choice(sorted(MANIFESTS))
        self.project.write(path, self.rng.choice(MANIFESTS[path]))
        if self.rng.random() < 0.2:
            (self.project.root / path).unlink()

    def change_ignore_file(self):
        self.project.write(self.rng.choice(IGNORE_FILES), self.rng.choice(IGNORED))

    def untrack(self):
        tops = self.rng.sample(sorted({path.partition("/")[0] for path in PATHS}), 3)
        self.project.git("rm", "-r", "--quiet", "--cached", "--force", "--ignore-unmatch", *tops)

    def change_settings(self):
        self.project.configure(exclude=self.rng.choice([[], ["py/a/"], ["j.js", "go/b/"]]))

    def revert(self):
        self.project.git("reset", "--quiet", "--hard")

    def commit_and_check_out_another(self):
        self.project.commit().git("branch", f"b{self.rng.random()}")
        commits = self.project.git("rev-list", "--all", "--topo-order").split()
        self.project.git("checkout", "--quiet", self.rng.choice(commits))


STEPS = [getattr(History, name) for name in vars(History) if name not in ("write", "existing") and name[0] != "_"]


@pytest.mark.parametrize("is_watched", [False, True])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_update_equals_rebuild_after_each_step(project, seed, is_watched, monkeypatch, request):
    monkeypatch.setattr(working_tree, "MAX_EDITOR_SAVE_NS", 0)
    for date in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(date, "2020-01-01T00:00:00Z")
    if seed:  # Otherwise every file is fresh enough to be read again, and stamps and events go untested.
        request.getfixturevalue("settled")
    rng = random.Random(f"{seed} {is_watched}")
    history, graphs = History(project, rng), set()
    with closing(SharedWatcher(project.root)) as watch:
        asked = watch.open() if is_watched else project
        asked.index()
        steps = rng.sample(STEPS * 2, len(STEPS) * 2)
        # Ignore rules only bear on untracked files.
        for step in [*steps, History.untrack, *[History.change_ignore_file] * 5]:
            step(history)
            graphs.add(graph := export_of(asked))
            assert graph == project.rebuilt().exported(), step.__name__
    rows = [json.loads(line) for graph in graphs for line in graph.splitlines()]
    proven = [row for row in rows if row["kind"] == "calls" and row["confidence"] != "possible"]
    assert len(graphs) > 10
    assert len({row["source"].partition("/")[0] for row in proven}) >= 4
