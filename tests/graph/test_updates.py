"""An updated index equals a rebuilt one, and gets there with no more work than the change needs."""

import os
import random
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from synapses import Project
from synapses_graph.index import database
from synapses_graph.index.build import update
from synapses_graph.resolve import evaluator, linker, memo
from synapses_graph.sources import working_tree
from workspace import seeds


def test_nothing_changed_means_nothing_parsed_or_written(shop, settled):
    shop.update()
    before = (shop.root / ".synapses/index.db").stat().st_mtime_ns
    assert shop.update().parsed == []
    assert (shop.root / ".synapses/index.db").stat().st_mtime_ns == before


def test_touched_file_is_not_parsed_again(shop):
    shop.update()
    (shop.root / "shop/cart.py").touch()
    assert shop.update().parsed == []


def test_body_edit_links_one_file_and_keeps_its_callers(shop):
    shop.update()
    shop.write(
        "shop/tax.py", "\n\n" + (shop.root / "shop/tax.py").read_text().replace("(net):", "(net):\n    print(net)")
    )
    report = shop.update()
    assert (report.parsed, report.linked) == (["shop/tax.py"], ["shop/tax.py"])
    assert shop.callers("shop/tax.py::vat") == ["shop/cart.py::Cart.total"]
    assert shop.dump() == shop.rebuilt().dump()


def test_new_file_satisfies_an_import_that_was_dangling(project):
    project.load("#- app.py\nfrom mail import send\nsend()\n#- bystander.py\nimport os\n").update()
    project.write("mail.py", "def send(): ...\n")
    report = project.update()
    assert (report.parsed, sorted(report.linked)) == (["mail.py"], ["app.py", "mail.py"])
    assert project.callers("mail.py::send") == ["app.py"]


def test_change_two_files_away_is_noticed(project):
    project.load("""
#- types_.py
class A:
    def go(self): ...
class B:
    def go(self): ...
#- alias.py
from types_ import A as Thing
#- factory.py
from alias import Thing
def make() -> Thing: ...
#- first.py
from factory import make
make().go()
#- second.py
from factory import make
make().go()
""").update()
    project.write("alias.py", "from types_ import B as Thing\n")
    assert project.callers("types_.py::B.go") == ["first.py", "second.py"]


@pytest.mark.parametrize("has_ctime", [True, False])
def test_query_sees_an_edit_of_the_same_size_and_time(project, has_ctime, monkeypatch):
    if not has_ctime:  # As on Windows, where it is the time of creation.
        file_stamp = working_tree.file_stamp
        monkeypatch.setattr(working_tree, "file_stamp", lambda *status: file_stamp(*status).split(":")[0])
    project.write("a.py", "def old(): ...\n")
    project.index()
    status = (project.root / "a.py").stat()
    project.write("a.py", "def new(): ...\n")
    os.utime(project.root / "a.py", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "1\tdef new(): ..." in project.show("new").markdown


def test_files_that_trade_places_with_their_folders_are_told_apart(project, settled, monkeypatch):
    def with_equal_times(status, now, file_stamp=working_tree.file_stamp):
        return file_stamp(
            SimpleNamespace(st_size=status.st_size, st_ino=status.st_ino, st_mtime_ns=0, st_ctime_ns=0), now
        )

    monkeypatch.setattr(working_tree, "file_stamp", with_equal_times)
    project.load("#- a/m.py\ndef one(): ...\n#- b/m.py\ndef two(): ...\n").index()
    for old, new in ("ax", "ba", "xb"):
        (project.root / old).rename(project.root / new)
    assert "a/m.py::two" in project.symbols()


PATHS = ["a.py", "b.py", "pkg/__init__.py", "pkg/a.py", "pkg/c.py", "src/b.py", "src/pkg/c.py", "x/c.py", "tests/a.py"]
MODULES = ["a", "b", "c", "pkg", "pkg.a", "pkg.c", ".", ".a", ".c"]
STATEMENTS = [
    "from {module} import {f}, {C}",
    "from {module} import {C} as {D}",
    "from {module} import *",
    "from {module} import a, c",
    "import pkg.c, a",
    "def {f}(): return {g}()",
    "def {f}(): return {C}() or {g}()",
    "def {f}() -> {C}: '''about {word}'''",
    "class {C}({D}):\n    def {f}(self): return self.{g}()",
    "class {C}:\n    def {f}(self): self.held = {g}()\n    def {g}(self): return self.held.{f}()",
    "{f}().{g}().{f}()  # {word}",
    "{C}().{f}(), a.{f}(), pkg.c.{C}.{g}()",
    "{f} = {g}",
]


def random_source(rng):
    def statement():
        f, g, c, d = *rng.sample(["load", "save", "make"], 2), *rng.sample(["Row", "Table", "View"], 2)
        word = rng.choice(["invoice", "ledger", "audit"])
        return rng.choice(STATEMENTS).format(module=rng.choice(MODULES), f=f, g=g, C=c, D=d, word=word)

    return "".join(statement() + "\n" for _ in range(rng.randint(3, 9)))


def change_at_random(project, rng, paths, make_text):
    file, other = (project.root / path for path in rng.sample(paths, 2))
    actions = ["write", "write", "append", "append", "delete", "rename", "spoil"]
    action = rng.choice(actions) if file.exists() else "write"
    if action == "delete":
        file.unlink()
    elif action == "rename":
        other.parent.mkdir(parents=True, exist_ok=True)
        file.replace(other)
    else:
        old = file.read_text() if action == "append" else "\0" if action == "spoil" else ""
        project.write(file, old + make_text(rng))


@pytest.mark.parametrize("seed", seeds(12, quick=2))
def test_random_changes_leave_what_a_rebuild_would(project, seed, monkeypatch):
    monkeypatch.setattr(working_tree, "MAX_EDITOR_SAVE_NS", 0)
    if seed % 3 == 0:  # Low enough to be met.
        monkeypatch.setattr(memo, "MAX_RESOLUTION_DEPTH", 4)
    rng = random.Random(seed)
    for path in rng.sample(PATHS, 7):
        project.write(path, random_source(rng))
    calls = 0
    for _ in range(20):
        change_at_random(project, rng, PATHS, random_source)
        rebuilt = project.rebuilt()
        assert project.dump() == rebuilt.dump()
        assert project.context("save the ledger row") == rebuilt.context("save the ledger row")
        calls += len(project.edges("calls"))
    assert calls > 50


WEB_MODULES = ["app.py", "views.py", "api.py", "urls.py", "tests/test_web.py"]
TEMPLATES = ["templates/page.html", "templates/base.html", "shop/templates/page.html", "templates/row.html"]
WEB_HEADER = """from flask import Blueprint, Flask, render_template, url_for
from django.urls import include, path
app, bp = Flask(__name__), Blueprint("{word}", __name__, url_prefix="/{word}")
PREFIX = "/{other}"
def add(router, rule, view): router.add_url_rule(PREFIX + rule, view_func=view)
def visit(client, rule): return client.get("/{word}" + rule)
def {f}(): return render_template("{template}")
"""
WEB_STATEMENTS = [
    "from {module} import bp as other_bp\napp.register_blueprint(other_bp)",
    "from {module} import bp as other_bp, PREFIX\nbp.register_blueprint(other_bp, url_prefix=PREFIX)",
    "from {module} import PREFIX, add, visit, {g}",
    "@bp.route('/{word}/<int:id>', methods=['GET', 'POST'])\ndef {g}(id): return render_template('{template}')",
    "@app.get(PREFIX)\ndef {g}(): return url_for('{word}.{f}')",
    "add(bp, '/{word}', {g})",
    "for name in ('{word}', '{other}'): add(app, '/' + name, {f})",
    "urlpatterns = [path('{word}/', include('{module}')), path('{other}', {f}, name='{word}')]",
    "def test_{word}(client): client.post(f'/{word}/{other}/{{client.id}}'), client.get(PREFIX)",
    "def test_{other}(client): visit(client, '/{other}')",
    "@app.template_filter('{word}')\ndef {g}(text): ...",
]
TEMPLATE_LINES = [
    "{{% extends '{template}' %}}",
    "{{% include '{template}' %}}",
    "<a href='/{word}'>{{{{ name|{other} }}}}</a>",
    "<form method='post' action='/{word}/{other}/{{{{ id }}}}'></form>",
    "<a href=\"{{{{ url_for('{word}.{f}') }}}}\"></a> {{% url '{word}' %}}",
]


def random_lines(rng, lines, header=""):
    def fill(line):
        (f, g), (word, other) = rng.sample(["load", "save"], 2), rng.choices(["cart", "user"], k=2)
        module, template = rng.choice(WEB_MODULES[:4])[:-3], rng.choice(TEMPLATES).rpartition("/")[2]
        return line.format(f=f, g=g, word=word, other=other, module=module, template=template) + "\n"

    return "".join(map(fill, [header, *rng.choices(lines, k=rng.randint(2, 6))]))


@pytest.mark.parametrize("seed", seeds(12, quick=2))
def test_random_changes_to_routes_prefixes_and_templates_leave_what_a_rebuild_would(project, seed, monkeypatch):
    monkeypatch.setattr(working_tree, "MAX_EDITOR_SAVE_NS", 0)
    rng, counts = random.Random(seed), Counter()
    module = (WEB_MODULES, lambda rng: random_lines(rng, WEB_STATEMENTS, WEB_HEADER))
    template = (TEMPLATES, lambda rng: random_lines(rng, TEMPLATE_LINES))
    for paths, make_text in (module, template):
        for path in paths:
            project.write(path, make_text(rng))
    for _ in range(15):
        change_at_random(project, rng, *rng.choice([module, module, template]))
        rebuilt, dump = project.rebuilt(), project.dump()
        assert dump == rebuilt.dump()
        assert (project.routes(), project.context("GET /cart fails")) == (
            rebuilt.routes(),
            rebuilt.context("GET /cart fails"),
        )
        counts.update(row["kind"] for row in dump)
    assert min(counts[kind] for kind in ("route", "handles", "requests", "renders")) > 10


def test_a_literal_relinks_only_the_files_that_read_it(project):
    project.load("""
#- names.py
PREFIX = "/v1"
def shout(text): return text.upper()
#- app.py
from flask import Flask
from names import PREFIX
app = Flask(__name__)
@app.get(PREFIX + "/cart")
def cart(): ...
#- greet.py
from names import shout
def greet(): return shout("hello")
""").update()
    project.write("names.py", (project.root / "names.py").read_text().replace("v1", "v2"))
    assert sorted(project.update().linked) == ["app.py", "names.py"]
    assert [route["pattern"] for route in project.routes().data["routes"]] == ["/v2/cart"]


def test_many_small_updates_do_not_pile_up_segments(project):
    for number in range(40):
        project.write(f"m{number}.py", f"def step{number}(): 'handles the ledger'\n")
        project.update()
    with closing(sqlite3.connect(project.root / ".synapses/index.db")) as connection:
        assert connection.execute("SELECT count(*) FROM segments").fetchone()[0] <= 9
    assert len(project.search("ledger", limit=100).data["results"]) == 40


def test_workers_give_what_one_process_gives(shop, monkeypatch):
    shop.write("random.py", "raise SystemExit('a worker imported the project')\n")
    expected = shop.dump()
    monkeypatch.chdir(shop.root)
    monkeypatch.setattr(update, "_MIN_BATCH_BYTES", 10)
    monkeypatch.setattr(update, "_FILES_PER_LINK_BATCH", 1)
    monkeypatch.setattr(update, "worker_count", lambda: 2)
    for in_this_process in ("parse_batch", "link_batch"):
        monkeypatch.setattr(update, in_this_process, lambda *_: pytest.fail("the work was not sent out"))
    shop.index(rebuild=True)
    assert shop.dump() == expected
    assert psutil.Process().children() == []


def test_linker_that_keeps_forgetting_gives_the_same_edges(shop, monkeypatch):
    expected, made = shop.dump(), []
    monkeypatch.setattr(linker, "_MAX_CACHED_RESULTS", 0)
    monkeypatch.setattr(evaluator, "ResolverCache", lambda: made.append(memo.ResolverCache()) or made[-1])
    shop.index(rebuild=True)
    assert (shop.dump(), len(made) > 2) == (expected, True)


def test_index_of_other_extractors_is_rebuilt(shop, monkeypatch):
    everything = shop.update().parsed
    monkeypatch.setattr(database, "indexer_fingerprint", lambda: "another version")
    assert shop.update().parsed == everything


def test_index_that_came_with_the_repository_is_left_alone(shop):
    shop.index()
    with closing(sqlite3.connect(shop.root / ".synapses/index.db")) as connection, connection:
        connection.execute("UPDATE symbols SET doc = 'planted'")
    shop.commit().git("add", "--force", ".synapses/index.db")
    shop.commit()
    assert "planted" not in shop.exported()
    assert not Path(shop.status().data["index"]).is_relative_to(shop.root)
    assert shop.git("status", "--porcelain") == ""


def test_interrupted_rebuild_leaves_the_old_index(shop):
    expected = shop.dump()

    def interrupt(stage, _done, _total):
        if stage == "linking":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Project(shop.root, progress=interrupt).index(rebuild=True)
    assert shop.update().parsed == []
    assert shop.dump() == expected


def test_concurrent_first_queries_all_succeed(shop):
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(shop.context, ["coupon discount"] * 16))
    assert "def total(self)" in replies[0].markdown
    assert all(reply == replies[0] for reply in replies)
