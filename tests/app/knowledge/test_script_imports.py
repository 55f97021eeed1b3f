"""A rule sees the imports that a bundler or a test runner makes."""

import pytest

FILES = """
#- site/package.json
{}
#- site/tsconfig.json
{"compilerOptions": {"paths": {"@db/*": ["./db/*"]}}}
#- site/db/a.js
#- site/db/b.ts
#- site/db/deep/c.js
#- site/web/pages/home.js
"""
A, B, C = "site/db/a.js", "site/db/b.ts", "site/db/deep/c.js"


@pytest.mark.parametrize(
    ("code", "used"),
    [
        ('jest.mock("../db/a")', [A]),
        ('jest.doMock("../db/a", () => ({}))', [A]),
        ('vi.mock("@db/b")', [B]),
        ('server.mock("../db/a")', []),
        ('import.meta.glob("../db/*")', [A, B]),
        ('import.meta.glob<Page>("../db/**/*.js", { eager: true })', [A, C]),
        ('import.meta.glob("../{db,other}/*.{js,ts}")', [A, B]),
        ('import.meta.glob(["../db/**", "!**/a.js"])', [B, C]),
        ('import.meta.glob("/db/*.ts")', [B]),
        ('import.meta.glob("@db/deep/*.js")', [C]),
        ('import.meta.glob("./pages/*.js")', []),
        ('require.context("../db")', [A, B, C]),
        (r'require.context("../db", false, /\.JS$/i)', [A]),
        (r'require.context("..", true, /^\.\/db\/deep/)', [C]),
        (r'import.meta.webpackContext("../db", { recursive: false, regExp: /\.ts$/ })', [B]),
        ('import.meta.glob("../db/\\\\")', []),
        ("import(`../db/${name}.js`)", [A]),
        ('require("../db/deep/" + name)', [C]),
        ('require("../" + name)', []),
        ('canvas.context("../db")', []),
    ],
)
def test_import_by_a_call_is_a_dependency(project, code, used):
    project.load(FILES).configure(rules=[{"id": "no-db", "from": "site/web", "to": "site/db"}])
    project.write("site/web/main.ts", f"const found = {code};\n")
    report = project.rules.check().data
    assert (sorted(each["target"] for each in report["violations"]), report["passed"]) == (used, not used)


def test_file_that_comes_to_match_a_glob_is_a_new_violation(project):
    project.load(FILES).configure(rules=[{"id": "no-db", "from": "site/web", "to": "site/db"}])
    project.write("site/web/main.js", 'import.meta.glob("../*/*.page.js");\n')
    project.commit().write("site/db/admin.page.js", "")
    project.git("add", "--all")
    assert [each["target"] for each in project.rules.check(diff="staged").data["violations"]] == [
        "site/db/admin.page.js"
    ]
