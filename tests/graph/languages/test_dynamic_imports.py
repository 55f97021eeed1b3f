"""Imports that are written as calls, comments or directives are ordinary imports."""

import pytest

PYTHON = "#- db/__init__.py\n#- db/engine.py\ndef start(): ...\n#- ui/__init__.py\n#- ui/peer.py\n"
SCRIPTS = "#- db/row.js\nexport function read() {}\n"


def imported_paths(project, path, text):
    project.write(path, text + "\n")
    return {target for source, target in project.edges("imports") if source == path}


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("import importlib\ndef f(): return importlib.import_module('db.engine')", "db/engine.py"),
        ("import importlib as il\nil.import_module(name='db' '.engine')", "db/engine.py"),
        ("def f(): load('db.engine')\nfrom importlib import import_module as load", "db/engine.py"),
        ("from importlib import *\nimport_module(f'db.engine')", "db/engine.py"),
        ("import importlib.util\nload = importlib.import_module\nload('db.engine')", "db/engine.py"),
        ("from importlib import import_module\nimport_module('.engine', package='db')", "db/engine.py"),
        ("from importlib import import_module\nimport_module('..engine', 'db.other')", "db/engine.py"),
        ("from importlib import import_module\nimport_module('.peer', __package__)", "ui/peer.py"),
        ("from importlib import import_module\nimport_module('..peer', __name__)", "ui/peer.py"),
        ("from importlib import import_module\nimport_module('..db.engine', __package__)", "db/engine.py"),
        ("from importlib import import_module\nimport_module(f'{__package__}.peer')", "ui/peer.py"),
        ("from importlib import import_module\nDB = 'db'\ndef f(): import_module(DB + '.engine')", "db/engine.py"),
        ("from importlib import import_module\nimport_module('db' if x else 'ui.peer')", "db/__init__.py ui/peer.py"),
        ("__import__('db.engine')", "db/engine.py"),
        ("__import__('db', fromlist=['engine'])", "db/engine.py"),
        ("__import__('peer', globals(), locals(), [], 1)", "ui/peer.py"),
        ("__import__('importlib').import_module('db.engine')", "db/engine.py"),
        ("import pytest\npytest.importorskip('db.engine')", "db/engine.py"),
        ("import runpy\nrunpy.run_module('db.engine')", "db/engine.py"),
        ("import pkgutil\npkgutil.resolve_name('db.engine:start')", "db/engine.py"),
        ("from django.utils.module_loading import import_string\nimport_string('db.engine.start')", "db/engine.py"),
        ("def import_module(name): ...\nimport_module('db.engine')", ""),
        ("from importlib import import_module\ndef f(import_module): import_module('db.engine')", ""),
        ("from importlib import import_module\ndef f(name): import_module(f'db.{name}')", "db/__init__.py"),
        ("from importlib import import_module\ndef f(where): import_module('.peer', where)", ""),
        ("from importlib import import_module\nname = 'db'\nname += 'x'\nimport_module(name)", ""),
        ("from importlib import import_module\nname = 'db'\ndef f(name): import_module(name)", ""),
    ],
)
def test_python(project, text, targets):
    assert imported_paths(project.load(PYTHON), "ui/a.py", text) == set(targets.split())


@pytest.mark.parametrize(
    "text",
    [
        "/** @import { Row } from '../db/row.js' */",
        "/**\n * @import * as rows\n *   from '../db/row.js'\n */",
        "/** @param {{ a: { b: { c: { d: import('../db/row').Row } } } }} r */\nfunction f(r) {}",
        "const a = /** @satisfies {typeof import('../db/row')} */ (b);",
        "// Licence.\n/// <reference path='../db/row.js' />",
        '/// <reference types="../db/row" resolution-mode="import" />',
        "window.require('../db/row')",
        "globalThis['require']?.('../db/row')",
        "(window as any).require('../db/row')",
        "module.require(`../db/row`)",
        "require.main.require('../db/' + 'row')",
        "const { require: load } = window;\nload('../db/row')",
        "eval('require')('../db/row')",
        "remote.require('../db/row')",
        "require.resolve('../db/row')",
        "import.meta.resolve('../db/row.js')",
        "createRequire(import.meta.url)('../db/row')",
        "function f() { load('../db/row') }\nconst load = module.createRequire(import.meta.url);",
        "const load = createRequire(import.meta.url);\nload.resolve('../db/row')",
        "import { createRequire as make } from 'module';\nconst load = make(import.meta.url);\nload('../db/row')",
        "const require = createRequire(import.meta.url);\nrequire('../db/row')",
        "const load = window.require || require;\nload('../db/row')",
        "const ROW = '../db/row';\nasync function f() { await import(ROW) }",
        "require(path.join(__dirname, '..', 'db', 'row'))",
        "require(test ? 'fs' : `${__dirname}/../db/row`)",
        "import(/* a chunk */ '../db/row')",
        "import row = require('../db/row');",
        "type Row = import('../db/row').Row;",
        "let rows: typeof import('../db/row');",
        "declare module 'rows' { export * from '../db/row'; }",
        "jest.requireActual('../db/row')",
        "define(['require', '../db/row'], function (require, row) {})",
        "new Worker(new URL('../db/row.js', import.meta.url))",
        "importScripts('../db/row.js')",
    ],
)
def test_scripts(project, text):
    assert imported_paths(project.load(SCRIPTS), "ui/a.js", text) == {"db/row.js"}


@pytest.mark.parametrize(
    "text",
    [
        "// @import { Row } from '../db/row.js'",
        "/** @example\n * await import('../db/row.js') */",
        "let a;\n/// <reference path='../db/row.js' />",
        "const { require: need } = schema;\nneed('../db/row')",
        "schema.require('../db/row')",
        "function f() { const self = this; self.require('../db/row') }",
        "function require(name) {}\nrequire('../db/row')",
        "require(`../db/row${suffix}`)",
        "let name = '../db/row';\nname = other;\nrequire(name)",
        "const name = '../db/row';\nfunction f(name) { require(name) }",
        "let name = '../db/row';\nname += other;\nrequire(name)",
        "path.resolve('../db/row')",
        "new URL('../db/row.js', location.href)",
    ],
)
def test_what_only_looks_like_an_import(project, text):
    assert imported_paths(project.load(SCRIPTS), "ui/a.js", text) == set()


def test_reference_path_is_relative_without_a_dot_and_a_script_tag_imports_its_source(project):
    project.load(SCRIPTS)
    assert imported_paths(project, "a.ts", '/// <reference path="db/row.js" />') == {"db/row.js"}
    assert imported_paths(project, "a.vue", '<template />\n<script src="./db/row.js" />') == {"db/row.js"}


def test_calls_follow_what_was_loaded(check):
    check(f"""{PYTHON}{SCRIPTS}
#- a.py
import importlib
def f():
    importlib.import_module("db.engine").start()
    # ^ calls db/engine.py::start
    __import__("db.engine").engine.start()
    # ^ calls db/engine.py::start
#- a.js
/**
 * Text.
 * @import {{ read }} from './db/row.js'
// ^ imports db/row.js
 */
const {{ read: first }} = window.require('./db/row');
first();
// ^ calls db/row.js::read
""")
