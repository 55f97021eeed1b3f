"""An updated index equals a rebuilt one as models, templates, settings, signals and SQL change at random."""

import random
from collections import Counter

import pytest

from synapses_graph.sources import working_tree
from workspace import seeds

MODELS = """from django.db import models
from django.dispatch import Signal
changed = Signal()
class {Model}(models.Model):
    {field} = models.TextField()
    owner = models.ForeignKey("{app}.{Other}", related_name="{field}s", on_delete=models.CASCADE)
"""
CODE = """import os
from django.conf import settings
from django.dispatch import receiver
from django.shortcuts import render
from {app}.models import *
"""
LINES_BY_PATHS = {
    ("shop/models.py", "blog/models.py"): (
        MODELS,
        ["class {Other}(models.Model):\n    {field} = models.TextField(db_column='{column}')"],
    ),
    ("shop/views.py", "blog/views.py", "tests/conftest.py", "tests/test_shop.py"): (
        CODE,
        [
            "def find(): return {Model}.objects.filter(owner__{field}=1).first().{column}s.get().{field}",
            "def page(request): return render(request, 'page.html', {{'item': {Model}.objects.get()}})",
            "@receiver(changed)\ndef on_{field}(**_): return settings.{NAME}, os.environ['{NAME}']",
            "def tell(): changed.send(None), run('SELECT {column} FROM {app}_{model}')",
            "import pytest\n@pytest.fixture\ndef item(): return {Model}({field}=1)",
            "def test_{field}(item): assert item.{field}",
        ],
    ),
    ("site/settings.py", "site/settings_test.py"): (
        "import os\n",
        ["{NAME} = os.getenv('{NAME}')", "HOOK = '{app}.views.find'"],
    ),
    ("templates/page.html", "templates/row.html"): (
        "",
        [
            "{{{{ item.{field} }}}} {{{{ item.owner.{column} }}}}",
            "{{% include 'row.html' %}}",
            "{{{{ {model}.{field} }}}}",
        ],
    ),
    ("db/schema.sql", "db/later.sql"): (
        "",
        ["CREATE TABLE {app}_{model} ({column} text);", "ALTER TABLE {app}_{model} ADD COLUMN {field} text;"],
    ),
    (".env.example", "README.md"): ("", ["{NAME}=1", "# Set `{NAME}`."]),
}


def random_text(rng, header, lines):
    def fill(line):
        (model, other), (field, column) = rng.sample(["Order", "Post"], 2), rng.choices(["title", "total"], k=2)
        names = {"Model": model, "model": model.lower(), "Other": other, "field": field, "column": column}
        return line.format(app=rng.choice(["shop", "blog"]), NAME=rng.choice(["SHOP_URL", "PAGE_SIZE"]), **names) + "\n"

    return "".join(map(fill, [header, *rng.choices(lines, k=rng.randint(1, len(lines)))]))


@pytest.mark.parametrize("seed", seeds(12, quick=2))
def test_random_changes_leave_what_a_rebuild_would(project, seed, monkeypatch):
    monkeypatch.setattr(working_tree, "MAX_EDITOR_SAVE_NS", 0)
    rng, used = random.Random(seed), Counter()
    parts = {path: part for paths, part in LINES_BY_PATHS.items() for path in paths}
    for path, part in parts.items():  # Long files at the start make sure that every kind of file has edges.
        project.write(path, "".join(random_text(rng, *part) for _ in range(8)))
    for _ in range(20):
        path = rng.choice(sorted(parts))
        if rng.random() < 0.2:
            (project.root / path).unlink(missing_ok=True)
        else:
            project.write(path, random_text(rng, *parts[path]))
        dump = project.dump()
        assert dump == project.rebuilt().dump()
        uses = (row for row in dump if row["type"] == "edge" and row["kind"] in ("references", "calls"))
        used.update(row["source"].partition("::")[0].rpartition(".")[2] for row in uses)
    assert min(used[extension] for extension in ("py", "html", "sql", "md")) > 0
