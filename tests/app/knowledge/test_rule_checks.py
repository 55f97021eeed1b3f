"""Each kind of rule reports its violations, and nothing else."""

import random

import pytest

APP = """
#- app/handlers/users.py
from app.db.session import query
from app.services.users import find

def show():
    return query("users")

def edit():
    return query("x"), find()
#- app/handlers/orders.py
from app.services.users import find

def show(store):
    return find(), store.flush()
#- app/handlers/health.py
def ping(): ...
#- app/services/users.py
from app.db.session import query

def find():
    return query("users")

def greet(): ...
#- app/db/session.py
from app.db.engine import Engine

def query(sql):
    return Engine().flush()
#- app/db/engine.py
class Engine:
    def flush(self): ...
"""
NO_DB = {"id": "no-db", "description": "Go through a service.", "from": "app/handlers/**", "to": "app/db/**"}


def chains(project, *rules):
    project.configure(rules=[{"id": f"r{number}"} | rule for number, rule in enumerate(rules)])
    found = project.rules.check().data["violations"]
    return [" ".join([*(f"{s['path']}:{s['line']}" for s in v["chain"]), v["target"]]) for v in found]


def test_direct_ban_gives_file_and_line_also_without_init_files_and_ignores_guesses(project):
    assert chains(project.load(APP), NO_DB) == ["app/handlers/users.py:1 app/db/session.py"]
    reply = project.rules.check()
    assert (reply.data["passed"], reply.data["warnings"], reply.data["violations"][0]["lines"]) == (
        False,
        [],
        [1, 5, 8],
    )
    assert "- app/handlers/users.py:1 imports app/db/session.py\n" in reply.markdown
    assert '  > "Go through a service."' in reply.markdown


def test_transitive_ban_gives_the_chain(project):
    assert chains(project.load(APP), NO_DB | {"transitive": True}) == [
        "app/handlers/orders.py:1 app/services/users.py:1 app/db/session.py",
        "app/handlers/users.py:1 app/db/session.py",
        "app/handlers/users.py:2 app/services/users.py:1 app/db/session.py",
    ]


@pytest.mark.parametrize("target", ["app/db/engine.py::Engine.flush", "Engine.flush", "app.db.engine.Engine.flush"])
def test_symbol_ban_follows_calls_and_not_files(project, target):
    project.load(APP).write("app/handlers/hello.py", "from app.services.users import greet\ngreet()\n")
    rule = {"from": ["app/handlers", "!app/handlers/users.py"], "to": target}
    assert chains(project, rule) == []
    assert chains(project, rule | {"transitive": True}) == [
        "app/handlers/orders.py:4 app/services/users.py:4 app/db/session.py:4 app/db/engine.py::Engine.flush"
    ]


def test_either_side_may_be_a_symbol_a_module_or_have_exceptions(project):
    project.load(APP)
    assert chains(project, {"from": "app/handlers/users.py::edit", "to": "app.db"}) == [
        "app/handlers/users.py:8 app/db/session.py::query"
    ]
    assert chains(project, {"from": "!app/services/**", "to": ".\\app\\db\\"}) == [
        "app/handlers/users.py:1 app/db/session.py"
    ]
    assert chains(project, NO_DB | {"to": ["app/db/**", "!**/session.py"]}) == []
    assert chains(project, {"from": "app/db/*.py", "to": "app/db/*.py"}) == ["app/db/session.py:1 app/db/engine.py"]


def test_method_of_a_value_that_was_handed_over_is_no_dependency_on_its_file(project):
    project.load(APP).load("""
#- app/services/engines.py
from app.db.engine import Engine
def current() -> Engine: ...
#- app/handlers/users.py
from app.services.engines import current, Engine as Smuggled
current().flush()
""")
    assert chains(project, NO_DB) == []
    project.write("app/handlers/users.py", "from app.services.engines import Engine\nEngine()\n")
    assert chains(project, NO_DB) == ["app/handlers/users.py:2 app/db/engine.py::Engine"]


@pytest.mark.parametrize(
    ("path", "text", "banned", "lines"),
    [
        ("a.py", "import sys\nfrom os import path\n", "os.path", [2]),
        ("a.py", "import os.path as p\np.join('a')\n", "os", [1]),
        ("a.py", "import os as o\ndef f(): o.getcwd()\ndef g(): o.path.join('a')\n", "os.path", [3]),
        ("a.py", "import os\nfrom os import pathconf\n# os.path\n'os.path'\n", "os.path", []),
        ("a.py", "def f(x): eval(x)\ndef g(eval): eval(1)\ndef h(x): x.eval()\ndef i(): eval('')\n", "eval", [1, 4]),
        ("a.py", "from .json import x\ndef f(r): r.json()\n", "json", []),
        ("a.ts", "import {x} from './axios'\nimport http from 'axios/lib'\n", "axios", [2]),
        ("a.ts", "import {Input} from '@angular/core'\n", "@angular/*", [1]),
        ("a.js", "const fs = require('node:fs')\nfunction f() { fs.readFileSync('a') }\n", "fs.readFileSync", [2]),
        ("a.js", "function f() { console.log(1); console.error(2) }\n", "console.log", [1]),
        ("a.ts", "import 'lodash.merge'\nimport 'lodash/fp'\n", "lodash", [2]),
        ("a.ts", "import '@aws-sdk/util'\nimport '@aws-sdk/client-s3'\n", "@aws-sdk/client-*", [2]),
        ("a.rs", "// log::info!(1)\nfn f() {\n    log::info!(1);\n}\n", "log", [3]),
        ("a.rs", "\n#[derive(Debug, serde::Serialize)]\nstruct A;\n", "serde", [2]),
        ("a.lua", "local http = require('socket.http')\n", "socket", [1]),
        ("a.go", 'package a\nimport (\n"net/url"\n"net/http"\n)\nvar _ = http.Get\n', "net/http", [4]),
        ("A.java", "import java.util.List;\nimport java.sql.*;\nclass A {}\n", "java.sql", [2]),
        ("A.java", "class A {\n  Object f() { return new java.util.Date(); }\n}\n", "java.util.Date", [2]),
        ("a.rs", "use std::io;\nuse std::{fmt, fs::File};\n", "std::fs", [2]),
        ("a.rs", 'fn f() {\n    std::fs::read("a");\n}\n', "std::fs", [2]),
        ("a.c", "#include <string.h>\n#include <stdio.h>\n", "stdio.h", [2]),
        ("a.c", "void f(char *a) {\n  gets(a);\n}\n", "gets", [2]),
        ("A.cs", "using System.Text;\nusing System.Data.SqlClient;\n", "System.Data", [2]),
        ("a.kt", "package a\nimport android.util.Log\n", "android", [2]),
        ("a.php", "<?php\nuse Doctrine\\ORM\\EntityManager;\n", "Doctrine\\ORM", [2]),
        ("a.rb", "require 'net/http'\n", "net/http", [1]),
    ],
)
def test_external_names_are_banned_however_they_are_spelt(project, path, text, banned, lines):
    project.write(path, text)
    project.write("axios/README.md", "Not code, so the name still means the package.")
    for target in (banned, f"package:{banned}"):
        assert chains(project, {"to": target}) == [f"{path}:{line} {banned}" for line in lines]


def test_external_package_is_reached_through_other_files(project):
    project.load(APP).write("app/db/engine.py", "import sqlite3\nclass Engine: ...\n")
    assert chains(project, {"from": "app/services", "to": "sqlite3", "transitive": True}) == [
        "app/services/users.py:1 app/db/session.py:1 app/db/engine.py:1 sqlite3"
    ]


def test_projects_own_function_is_not_taken_for_an_external_one(project):
    project.load("#- a.go\npackage a\nfunc F() { print(1) }\n#- b.go\npackage a\nfunc print(n int) {}\n")
    assert chains(project, {"to": "package:print"}) == []


def test_layers_forbid_upward_and_sideways_uses_also_through_unlayered_files(project):
    layers = {"layers": ["app/handlers/**", "app/services/** | app/jobs/**", "app/db/** + app/cache/**"]}
    project.load(APP).write("app/cache/store.py", "from app.db import engine\n")
    project.write("app/jobs/night.py", "from app.db import engine\n")
    assert chains(project, layers) == []
    project.write("app/jobs/night.py", "from app.services import users\n")
    project.write("app/db/engine.py", "import app.util\n")
    project.write("app/util.py", "\nfrom app.handlers import health\n")
    assert chains(project, layers) == [
        "app/db/engine.py:1 app/util.py:2 app/handlers/health.py",
        "app/jobs/night.py:1 app/services/users.py",
    ]


def test_uses_without_an_import_count_and_mere_declarations_do_not(project):
    project.load("""
#- j/Low.java
package j;
class Low implements High { }
#- j/High.java
package j;
interface High { }
#- go.mod
module m
#- low/a.go
package low
type A struct{}
func (A) Run() {}
#- high/r.go
package high
type Runner interface{ Run() }
#- c/a.h
int one(void);
#- c/a.c
#include "a.h"
int one(void) { return 1; }
#- r/src/lib.rs
pub mod user;
pub struct Config;
#- r/src/user.rs
use crate::Config;
pub fn f(_: Config) {}
""")
    rules = [{"layers": ["j/High.java", "j/Low.java"]}, {"layers": ["high", "low"]}, {"no_cycles": ["c", "r"]}]
    assert chains(project, *rules) == ["j/Low.java:2 j/High.java::High"]


def test_each_cycle_is_reported_once_among_files_or_folders(project):
    project.load(APP)
    assert chains(project, {"no_cycles": True}, {"no_cycles": "app/*/"}) == []
    project.write("app/db/audit.py", "from app.handlers import health\n")
    assert chains(project, {"no_cycles": "app/"}) == []
    assert chains(project, {"no_cycles": ["app/*/", "!app/services"]}) == [
        "app/db/audit.py:1 app/handlers/users.py:1 app/db/session.py"
    ]
    project.write("app/db/engine.py", "def late():\n    import app.services.users\n")
    assert chains(project, {"no_cycles": "app/**"}) == [
        "app/db/engine.py:2 app/services/users.py:1 app/db/session.py:1 app/db/engine.py"
    ]


def test_one_import_in_a_hub_is_reported_briefly_and_within_the_budget(project):
    project.load("#- hub.py\nimport db\n#- db.py\n")
    for number in range(40):
        project.write(f"web/p{number:02}.py", "import hub\n")
    assert len(chains(project, {"from": "web", "to": "db.py", "transitive": True})) == 40
    assert project.rules.check().markdown.splitlines()[-2:] == [
        "- web/p02.py:1 imports hub.py -> hub.py:1 imports db.py",
        "- and 37 more through hub.py:1",
    ]
    cut = project.rules.check(budget=100)
    assert (len(cut.markdown) <= 350, len(cut.data["violations"]) + cut.data["omitted"]) == (True, 40)


def test_brackets_in_a_folders_name_are_its_own(project):
    project.load("#- app/[id]/page.ts\nimport '../../db'\n#- db.ts\nexport {}\n")
    assert chains(project, {"from": "app/[id]/**", "to": "db.ts"}) == ["app/[id]/page.ts:1 db.ts"]


def paths(reply):
    return [violation["path"] for violation in reply.data["violations"]]


@pytest.fixture
def repo(project):
    project.load(APP).configure(rules=[NO_DB])
    return project.commit()


def test_diff_reports_only_what_the_change_adds_on_each_side_of_the_stage(repo):
    repo.write("app/handlers/users.py", "\n\n" + (repo.root / "app/handlers/users.py").read_text())
    repo.write("app/handlers/staged.py", "import app.db.engine\n")
    repo.git("add", "--all")
    repo.write("app/handlers/staged.py", "")
    repo.write("app/handlers/unstaged.py", "import app.db.engine\n")
    assert paths(repo.rules.check(diff="working")) == ["app/handlers/unstaged.py"]
    staged = repo.rules.check(diff="staged")
    assert (paths(staged), staged.data["older"]) == (["app/handlers/staged.py"], 1)
    repo.git("commit", "--quiet", "--message=staged")
    assert paths(repo.rules.check(diff="HEAD~1..HEAD")) == ["app/handlers/staged.py"]
    assert paths(repo.rules.check(diff="HEAD~1")) == ["app/handlers/unstaged.py"]
    assert paths(repo.rules.check()) == ["app/handlers/unstaged.py", "app/handlers/users.py"]


def test_diff_sees_a_violation_that_an_edit_elsewhere_makes(repo):
    repo.configure(rules=[NO_DB | {"transitive": True}, {"id": "cycles", "no_cycles": True}])
    repo.load("#- app/handlers/health.py\nimport app.util\n#- app/util.py\n").commit()
    repo.write("app/util.py", "import app.db.engine\n")
    repo.write("app/db/engine.py", "import app.handlers.health\n")
    repo.git("add", "app/util.py")
    assert paths(repo.rules.check(diff="staged")) == ["app/handlers/health.py"]
    assert paths(repo.rules.check(diff="working")) == ["app/db/engine.py", "app/handlers/health.py"]


def test_moving_or_merging_an_old_violation_adds_none(repo):
    repo.git("mv", "app/handlers/users.py", "app/handlers/people.py")
    assert paths(repo.rules.check(diff="staged")) == []
    repo.commit().git("switch", "--quiet", "--create", "other", "HEAD~1")
    repo.load("#- app/handlers/theirs.py\nimport app.db.engine\n").commit().git("switch", "--quiet", "main")
    repo.git("merge", "--quiet", "--no-commit", "other")
    assert paths(repo.rules.check(diff="staged")) == []
    assert paths(repo.rules.check(diff="main...other")) == ["app/handlers/theirs.py"]


def test_baseline_hides_old_violations_as_lines_move_and_no_new_ones(repo):
    repo.configure(rules=[NO_DB, {"id": "no-eval", "to": "package:eval"}])
    repo.write("app/tool.py", "def old(x): eval(x)\n")
    assert repo.rules.update_baseline().data["baselined"] == 2
    repo.write("app/tool.py", "\ndef old(x): eval(x)\n")
    assert repo.rules.check().markdown == "Checked 2 rules: no violation; 2 in the baseline.\n"
    repo.write("app/tool.py", "def new(x): eval(x)\ndef old(x): eval(x)\n")
    repo.write("app/handlers/users.py", "")
    reply = repo.rules.check()
    assert [(v["path"], v["line"]) for v in reply.data["violations"]] == [("app/tool.py", 1)]
    assert "has 1 violation that the code no longer has" in reply.data["warnings"][0]
    assert len(paths(repo.rules.check(baseline=False))) == 2


def test_staged_change_is_held_to_the_staged_rules_and_baseline(repo):
    repo.write("app/handlers/new.py", "import app.db.engine\n")
    repo.git("add", "--all")
    repo.rules.update_baseline()
    repo.configure(rules=[NO_DB | {"to": "nothing"}])
    assert paths(repo.rules.check(diff="staged")) == ["app/handlers/new.py"]
    repo.git("add", "synapses.baseline.json")
    repo.git("mv", "app/handlers/users.py", "app/handlers/people.py")
    reply = repo.rules.check(diff="staged")
    assert (paths(reply), "names a file that has moved" in reply.data["warnings"][0]) == ([], True)


def test_go_package_is_one_dependency_however_its_files_are_cut_and_its_tests_make_no_cycle(project):
    project.load("""
#- go.mod
module m
#- h/a.go
package h
import "m/db"
func F() { db.One(); db.Two() }
#- db/a.go
package db
func One() {}
func Two() {}
#- db/a_test.go
package db_test
import "m/h"
func TestF() { h.F() }
""").configure(rules=[{"id": "a", "from": "h", "to": "db"}, {"id": "b", "no_cycles": "*/"}])
    project.commit().load("#- db/a.go\npackage db\nfunc One() {}\n#- db/z.go\npackage db\nfunc Two() {}\n")
    assert (paths(project.rules.check()), paths(project.rules.check(diff="working"))) == (["h/a.go"], [])


def test_adding_a_pattern_never_hides_a_violation(project):
    patterns = ["**", "app", "app/db", "app/handlers", "app/services", "query", "Engine", "find", "package:os"]
    project.load(APP).write("app/db/engine.py", "import os\nclass Engine:\n    def flush(self): ...\n")
    chance = random.Random(0)

    def lines(sources, targets):
        project.configure(rules=[{"id": "r", "from": sources, "to": targets}])
        return {(v["path"], line) for v in project.rules.check().data["violations"] for line in v["lines"]}

    for _ in range(40):
        sources, targets = chance.sample(patterns[:-1], 2), chance.sample(patterns, 2)
        assert lines(sources[:1], targets[:1]) <= lines(sources, targets), (sources, targets)


def test_exit_code_is_one_for_an_error_and_warnings_go_to_stderr(repo):
    repo.configure(rules=[NO_DB, {"id": "typo", "severity": "warning", "from": "nowhere/**", "to": "app/**"}])
    done = repo.run("rules", "check")
    assert (done.returncode, "matches no file" in done.stderr, "matches no file" in done.stdout) == (1, True, False)
    assert repo.run("rules", "check", "--diff", "--json").returncode == 0


@pytest.mark.parametrize(
    ("path", "text", "banned", "lines"),
    [
        ("a.py", "from os import *\ndef f():\n    system('ls')\n    getcwd()\n", "os.system", [3]),
        ("a.py", "from os import *\npath.join('a')\n", "os.path.join", [2]),
        ("a.py", "from os import *\nexecv('a')\n", "os.exec*", [2]),
        ("a.py", "from os import *\ndef system(): ...\nsystem()\ndef f(r): r.system()\n", "os.system", []),
        ("a.py", "from sys import *\nsystem('os')\n", "os.system", []),
        ("A.java", "import java.util.*;\nclass A {\n  Object f() { return new Date(); }\n}\n", "java.util.Date", [3]),
        ("A.java", "import java.util.*;\nimport java.sql.Date;\nclass A { Date d; }\n", "java.util.Date", []),
        ("A.java", "import static a.B.*;\nclass A {\n  void f() { exit(1); }\n}\n", "a.B.exit", [3]),
        ("A.java", "class A {\n  void f() { System.exit(1); }\n}\n", "java.lang.System.exit", [2]),
        ("a.kt", "import java.util.*\nfun f() { Date() }\n", "java.util.Date", [2]),
        ("a.scala", "import java.util._\nobject A { def f() = new Date() }\n", "java.util.Date", [2]),
        ("A.cs", "using Acme.IO;\nclass A { void F() { File.Delete(1); } }\n", "Acme.IO.File.Delete", [2]),
        ("A.cs", "using static Acme.Log;\nclass A { void F() { Write(1); } }\n", "Acme.Log.Write", [2]),
        ("A.cs", "class A { void F() { Console.WriteLine(1); } }\n", "System.Console", [1]),
        ("a.cpp", 'using namespace std;\nvoid f() { system("x"); }\n', "std::system", [2]),
        ("a.rs", "use std::process::*;\nfn f() { exit(1); }\n", "std::process::exit", [2]),
        ("a.rs", "use std::io::*;\nuse std::process;\nfn f() { process::exit(1); }\n", "std::process::exit", [3]),
        ("a.go", 'package a\nimport . "os"\nfunc F() { Exit(1) }\n', "os.Exit", [3]),
        ("a.rb", "include FileUtils\ndef f\n  rm_rf('x')\nend\n", "FileUtils.rm_rf", [3]),
        ("a.swift", "import Foundation\nfunc f() { Process() }\n", "Foundation.Process", [2]),
        ("a.swift", "\nimport UIKit\n", "UIKit", [2]),
        ("tool", "#!/usr/bin/env python\nimport pdb\n", "pdb", [2]),
    ],
)
def test_external_name_is_banned_through_wildcard_and_implicit_imports(project, path, text, banned, lines):
    project.write(path, text)
    assert chains(project, {"to": f"package:{banned}"}) == [f"{path}:{line} {banned}" for line in lines]


def test_global_using_reaches_the_projects_other_files(project):
    project.load("#- U.cs\nglobal using Acme;\n#- A.cs\nclass A { void F() { Shell.Run(); } }\n")
    assert chains(project, {"to": "package:Acme.Shell"}) == ["A.cs:1 Acme.Shell"]


LONG = "// " + "x" * 30_000


@pytest.mark.parametrize(
    ("user", "text", "used", "content"),
    [
        ("web/a.py", "import db.engine", "db/engine.py", f"X = '{LONG}'"),
        ("web/a.py", "from db import engine", "db/engine.py", f"X = '{LONG}'"),
        ("web/a.py", "from ..db.engine import X", "db/engine.py", f"X = '{LONG}'"),
        ("web/a.py", "import db.fast", "db/fast.pyx", "cdef int x"),
        ("web/a.py", "import db.left_out", "db/left_out.py", ""),
        ("web/a.ts", "import x from '../db/rows.json'", "db/rows.json", "{}"),
        ("web/a.js", "const x = require('../db/rows')", "db/rows.json", "{}"),
        ("web/a.ts", "import x from '@db/logo.png'", "db/logo.png", "PNG"),
        ("web/a.ts", "import '../db/theme.css'", "db/theme.css", "a {}"),
        ("web/a.ts", "import {x} from '../db'", "db/index.js", LONG),
        ("web/a.c", '#include "../db/table.inc"', "db/table.inc", "1, 2"),
        ("web/a.go", 'package web; import "m/db"', "db/a.go", LONG),
        ("web/A.java", "import db.Engine;", "db/Engine.java", LONG),
        ("web/A.java", "import db.Engine;", "db/Engine.groovy", "class Engine {}"),
        ("web/a.rb", "require_relative '../db/engine'", "db/engine.rb", LONG),
        ("web/main.rs", "fn f() { crate::db::run(); }", "web/db.rs", LONG),
    ],
    ids=lambda value: value[:30],
)
def test_import_of_a_file_that_is_skipped_excluded_or_not_code_counts(project, user, text, used, content):
    project.load('#- go.mod\nmodule m\n#- tsconfig.json\n{"compilerOptions": {"paths": {"@db/*": ["db/*"]}}}')
    project.write(user, text + "\n")
    project.write(used, content)
    project.configure(exclude=["left_out.py"], rules=[{"id": "r", "from": user, "to": used}])
    data = project.rules.check().data
    assert ([(v["path"], v["target"]) for v in data["violations"]], data["problems"]) == ([(user, used)], [])
    project.write(user, "\n")
    assert project.rules.check().data["passed"]


@pytest.mark.parametrize("target", ["proj.db", "proj/db", "proj/db/**", "proj/d*/**"])
@pytest.mark.parametrize("text", ["import proj.db", "from proj import db", "from .. import db"])
def test_package_without_an_init_file_can_be_forbidden(project, target, text):
    project.load(f"#- proj/web/view.py\n{text}\n#- proj/db/engine.py\n#- proj/db/types.py\n")
    assert chains(project, {"from": "proj/web", "to": target}) == ["proj/web/view.py:1 proj/db/"]
    assert chains(project, {"layers": [target, "proj/web"]}) == ["proj/web/view.py:1 proj/db/"]
    assert chains(project, {"from": "proj/web", "to": "proj/db/engine.py"}) == []
    project.write("proj/web/view.py", "from proj.db import types\n")
    assert chains(project, {"from": "proj/web", "to": [target, "!**/types.py"]}) == []


def test_import_of_a_whole_package_counts_though_nothing_of_it_is_used(project):
    project.load("""
#- web/A.java
package web; import db.*; class A {}
#- db/B.java
package db; class B {}
#- web/C.cs
using App.Db; class C {}
#- db/D.cs
namespace App.Db; class D {}
""")
    assert chains(project, {"from": "web", "to": "db"}) == ["web/A.java:1 db/", "web/C.cs:1 db/"]


def test_php_namespace_or_class_names_its_files(project):
    project.load(r"""
#- src/Web/Page.php
<?php
namespace App\Web;
class Page { function show(\App\Db\Table $table) {} }
#- src/Db/Table.php
<?php namespace App\Db; class Table {}
#- src/Dbal/Other.php
<?php namespace App\Dbal; class Other extends \App\Web\Page {}
""")
    for target in (r"App\Db", r"\App\Db\*", r"App\Db\Table"):
        assert chains(project, {"from": r"App\Web", "to": target}) == ["src/Web/Page.php:3 src/Db/Table.php::Table"]
    assert chains(project, {"layers": [r"App\Web", r"App\Db"]}) == []


PACKAGES = """
#- src/proj/__init__.py
#- src/proj/billing/__init__.py
#- src/proj/billing/pay.py
from . import tax
from ..admin import tools
#- src/proj/billing/tax.py
#- src/proj/admin/__init__.py
#- src/proj/admin/tools.py
#- tests/proj_like/__init__.py
#- tests/proj_like/proj/x.py
"""


@pytest.mark.parametrize(
    ("source", "target", "lines"),
    [
        ("src/proj/*/**", "src/proj/**", [2]),
        ("src/proj/*/**", "src/proj/*/**", [2]),
        ("src/proj/*", "src/proj", [2]),
        ("src/proj/*/", "proj", [2]),
        ("proj.*", "proj.*", [2]),
        ("proj.billing", "proj.*", [2]),
        ("proj.billing", "proj.*.tools", [2]),
        ("proj.billing", "proj", [2]),
        ("src/proj/billing/*.py", "src/proj/billing", [1]),
        ("src/proj/billing/**/*.py", "src/proj", [2]),
        ("src/proj", "src/proj/billing", []),
        ("**/*.py", "src", []),
        ("**", "src", []),
    ],
)
def test_overlapping_patterns_keep_apart_what_the_wildcard_stands_for(project, source, target, lines):
    project.load(PACKAGES).configure(rules=[{"id": "r", "from": source, "to": target}])
    data = project.rules.check().data
    assert ([violation["line"] for violation in data["violations"]], data["problems"]) == (lines, [])
