"""Manifests and the settings of tools decide where imports lead, in Python, TypeScript and JavaScript."""

import json

import pytest

PAD = "export function pad() {}\n"
WEB = f"#- web/package.json\n{{}}\n#- web/src/kit/pad.js\n{PAD}#- other/src/kit/pad.js\n{PAD}"
SAME_NAMED_PACKAGES = "".join(
    f"#- {app}/core/__init__.py\n#- {app}/core/pay.py\ndef charge(): ...\n" for app in ("a", "b")
)
YAML = "#- tool/yaml.py\ndef load(): ...\n#- api/main.py\nimport yaml\nyaml.load()\n"


def calls_from_main(project):
    rows = [row for row in project.dump() if row["type"] == "edge" and row["kind"] == "calls"]
    return {(row["confidence"], row["target"]) for row in rows if "main." in row["source"]}


def pad_calls(project, specifier, importer="web/src/main.js"):
    project.write(importer, f"import {{ pad }} from '{specifier}';\npad();\n")
    return calls_from_main(project)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("vite.config.js", "export default { resolve: { alias: { '@kit': path.resolve(__dirname, 'src/kit') } } }"),
        ("vite.config.ts", "const alias = { '@kit/': '/src/kit/' }; export default () => ({ resolve: { alias } })"),
        (
            "vite.config.mts",
            "f({ alias: [{ find: '@kit', replacement: fileURLToPath(new URL('./src/kit', import.meta.url)) }] })",
        ),
        ("vite.config.js", "f({ alias: [{ find: /^@(\\w+)\\//, replacement: `${process.cwd()}/src/$1/` }] })"),
        (
            "vitest.config.ts",
            "const r = (p) => resolve(import.meta.dirname, p); f({ test: { alias: { '@kit': r('src/kit') } } })",
        ),
        (
            "webpack.config.js",
            "const more = { '@kit/pad$': ['/no', path.resolve('src/kit/pad.js')] }; f({ alias: { ...more } })",
        ),
        (
            "build/webpack.base.js",
            "function at(d) { return path.join(__dirname, '..', d) }; f({ alias: { '@kit': at('src/kit') } })",
        ),
        ("next.config.js", "config.resolve.alias['@kit'] = path.join(__dirname, 'src', 'kit')"),
        ("vue.config.js", "config.resolve.alias\n  .set('a', 'b')\n  .set('@kit', __dirname + '/src/kit')"),
        (
            "rollup.config.mjs",
            "const __dirname = dirname(x); alias({ entries: { '@kit': resolve(__dirname, 'src/kit') } })",
        ),
        ("svelte.config.js", "export default { kit: { alias: { '@kit/*': 'src/kit/*' } } }"),
        ("jest.config.js", "f({ moduleNameMapper: { '\\\\.css$': 'x', '^@(kit|ui)/(.*)$': '<rootDir>/src/$1/$2' } })"),
        ("package.json", '{"jest": {"rootDir": "src", "moduleNameMapper": {"@kit/(.*)": "<rootDir>/kit/$1"}}}'),
        ("package.json", '{"_moduleAliases": {"@kit": "./src/kit"}}'),
        (".babelrc", '{"plugins": [["module-resolver", {"alias": {"^@kit/(.+)": "./src/kit/\\\\1"}}]]}'),
        ("deno.json", '{"imports": {"@kit/": "./src/kit/"}}'),
    ],
)
def test_alias(project, path, text):
    project.load(WEB).write(f"web/{path}", text)
    assert pad_calls(project, "@kit/pad") == {("exact", "web/src/kit/pad.js::pad")}


def test_module_roots(project):
    project.load(WEB).write("web/webpack.config.js", "f({ resolve: { modules: ['node_modules', 'src'] } })")
    assert pad_calls(project, "kit/pad") == {("exact", "web/src/kit/pad.js::pad")}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("web/vite.config.js", "f({ alias: { '@kit': computed() } })"),
        ("web/vite.config.js", "f({ alias: { '@k': '/src/k' } })"),
        (
            "web/vite.config.js",
            "f({ alias: [{ find: /(/, replacement: 'x' }, 3] }); const a = b, b = a; f({ alias: a })",
        ),
        ("other/vite.config.js", "f({ alias: { '@kit': '/src/kit' } })"),
    ],
)
def test_alias_that_cannot_be_read_or_does_not_apply_leaves_the_call_possible(project, path, text):
    project.load(WEB).write(path, text)
    assert pad_calls(project, "@kit/pad") == {("possible", f"{app}/src/kit/pad.js::pad") for app in ("web", "other")}


def test_test_runner_does_not_redirect_an_installed_package(project):
    settings = {"dependencies": {"left": "1"}, "jest": {"moduleNameMapper": {"^left$": "<rootDir>/src/kit/pad.js"}}}
    project.load(WEB).write("web/package.json", json.dumps(settings))
    assert pad_calls(project, "left") == set()


@pytest.mark.parametrize(
    ("version", "workspaces", "confidence"),
    [
        ("^2.0.0", ["libs/*", "web"], "exact"),
        ("workspace:^", [], "exact"),
        ("file:../libs/left", [], "exact"),
        ("^2.0.0", ["web"], "possible"),
        ("^2.0.0", ["libs/*", "!libs/left"], "possible"),
        ("^1.0.0", ["libs/*", "web"], "possible"),
        ("npm:right@2", ["libs/*", "web"], "possible"),
    ],
)
def test_package_of_the_repository_is_not_the_registry_package_of_the_same_name(
    project, version, workspaces, confidence
):
    project.load(f'#- libs/left/package.json\n{{"name": "left", "version": "2.1.0"}}\n#- libs/left/index.js\n{PAD}')
    project.write("pnpm-workspace.yaml", json.dumps({"packages": workspaces}))
    project.write("web/package.json", json.dumps({"dependencies": {"left": version}}))
    assert pad_calls(project, "left") == {(confidence, "libs/left/index.js::pad")}


PATHS = {"compilerOptions": {"paths": {"@kit/*": ["../web/src/kit/*"]}}}
WRONG_PATHS = {"compilerOptions": {"paths": {"@kit/*": ["../other/src/kit/*"]}}}


@pytest.mark.parametrize(
    "files",
    [
        {"web/tsconfig.json": {"extends": "@acme/conf/base.json"}},
        {"web/tsconfig.json": {"extends": "./node_modules/@acme/conf/base"}},
        {"web/tsconfig.json": {"extends": ["../conf/wrong.json", "../conf/base.json"]}},
        {"web/tsconfig.json": {"extends": "@acme/conf/next"}, "conf/next.json": {"extends": "./base.json"}},
        {
            "web/tsconfig.json": {"extends": "@acme/conf"},
            "conf/package.json": {"name": "@acme/conf", "tsconfig": "base.json"},
        },
        {
            "web/tsconfig.json": {"extends": "@acme/conf/a"},
            "conf/package.json": {"name": "@acme/conf", "exports": {"./a": "./base.json"}},
        },
        {
            "web/tsconfig.json": {"files": [], "references": [{"path": "./tsconfig.node.json"}, {"path": "../conf"}]},
            "web/tsconfig.node.json": WRONG_PATHS | {"include": ["scripts/*.ts"]},
            "conf/tsconfig.json": PATHS | {"include": ["../web/src/**/*"]},
        },
        {"web/tsconfig.json": {"compilerOptions": {"outDir": "made", "paths": {"@kit/*": ["made/kit/*"]}}}},
    ],
)
def test_tsconfig(project, files):
    project.load(WEB)
    shared = {"conf/package.json": {"name": "@acme/conf"}, "conf/base.json": PATHS, "conf/wrong.json": WRONG_PATHS}
    for path, settings in (shared | files).items():
        project.write(path, json.dumps(settings))
    assert pad_calls(project, "@kit/pad") == {("exact", "web/src/kit/pad.js::pad")}


def test_root_dirs_merge_folders(project):
    project.load(WEB).write("web/tsconfig.json", '{"compilerOptions": {"rootDirs": ["src", "generated"]}}')
    assert pad_calls(project, "./kit/pad", "web/generated/main.ts") == {("exact", "web/src/kit/pad.js::pad")}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("api/pyproject.toml", '[project]\nname = "api"\ndependencies = ["PyYAML>=6; python_version > \'3\'"]'),
        ("api/pyproject.toml", '[dependency-groups]\ndev = ["pyyaml", { include-group = "x" }]'),
        ("api/pyproject.toml", '[tool.poetry.group.dev.dependencies]\nPyYAML = "^6"'),
        ("api/Pipfile", '[packages]\npyyaml = "*"'),
        ("api/setup.cfg", "[options]\ninstall_requires =\n    flask\n    PyYAML"),
        ("api/setup.py", "NEEDS = ['PyYAML']\nsetup(name='api', install_requires=NEEDS)"),
        ("api/requirements/base.txt", "-r other.txt\nPyYAML==6.0  # Settings."),
        ("api/environment.yml", "dependencies:\n  - pyyaml=6"),
        ("requirements-dev.txt", "pyyaml"),
    ],
)
def test_declared_dependency_is_not_a_same_named_module_in_another_app(project, path, text):
    assert calls_from_main(project.load(YAML)) == {("likely", "tool/yaml.py::load")}
    project.write(path, text)
    assert calls_from_main(project) == set()


def test_dependency_that_may_have_another_import_name_leaves_the_call_possible(project):
    project.load(YAML).write("api/requirements.txt", "django-yaml")
    assert calls_from_main(project) == {("possible", "tool/yaml.py::load")}


def test_project_that_requires_its_own_release_still_means_its_source(project):
    project.load(YAML.replace("tool/", "src/")).write("requirements.txt", "PyYAML")
    assert calls_from_main(project) == {("exact", "src/yaml.py::load")}


def test_declared_dependency_is_not_a_same_named_module_above_the_app(project):
    project.load(YAML.replace("tool/", "")).write("api/requirements.txt", "PyYAML")
    assert calls_from_main(project) == set()


@pytest.mark.parametrize(
    ("files", "confidence"),
    [
        ("#- pytest.ini\n[pytest]\npythonpath = b a", "exact"),
        ("#- setup.cfg\n[tool:pytest]\npythonpath =\n  b", "exact"),
        ('#- pyproject.toml\n[tool.pytest.ini_options]\npythonpath = ["b"]', "exact"),
        ('#- pyproject.toml\n[tool.setuptools.packages.find]\nwhere = ["b"]', "exact"),
        ('#- pyproject.toml\n[tool.setuptools.package-dir]\ncore = "b/core"', "exact"),
        ('#- pyproject.toml\n[tool.poetry]\npackages = [{ include = "core", from = "b" }]', "exact"),
        ('#- pyproject.toml\n[tool.hatch.build.targets.wheel]\npackages = ["b/core"]', "exact"),
        ("#- setup.py\nsetuptools.setup(package_dir={'': 'b'})", "exact"),
        ("#- e2e/requirements.txt\n-e ../b", "exact"),
        ('#- e2e/pyproject.toml\n[tool.uv.sources]\nbilling = { path = "../b" }', "exact"),
        ('#- e2e/requirements.txt\ncore\n#- b/pyproject.toml\n[project]\nname = "core"', "likely"),
        ('#- e2e/requirements.txt\nacme-b\n#- b/pyproject.toml\n[project]\nname = "acme_b"', "likely"),
    ],
)
def test_manifest_chooses_between_packages_of_one_name(project, files, confidence):
    project.load(f"{SAME_NAMED_PACKAGES}#- e2e/main.py\nfrom core.pay import charge\ncharge()\n")
    assert calls_from_main(project) == {("possible", f"{app}/core/pay.py::charge") for app in "ab"}
    assert calls_from_main(project.load(files)) == {(confidence, "b/core/pay.py::charge")}


def test_of_two_packages_of_one_name_the_one_with_the_module_is_likely(project):
    project.load(
        f"{SAME_NAMED_PACKAGES}#- a/core/ship.py\ndef send(): ...\n#- e2e/main.py\nfrom core.ship import send\nsend()\n"
    )
    assert calls_from_main(project) == {("likely", "a/core/ship.py::send")}


def test_script_in_a_package_possibly_calls_its_neighbour(project):
    project.load("#- app/__init__.py\n#- app/jobs.py\ndef run(): ...\n#- app/main.py\nimport jobs\njobs.run()\n")
    assert calls_from_main(project) == {("possible", "app/jobs.py::run")}


def test_broken_manifests_are_reported(project):
    project.load('#- pyproject.toml\n[nope\n#- setup.cfg\nnope\n#- pnpm-workspace.yaml\n[\n#- a.json\n{"extends": \n')
    reported = {problem["path"] for problem in project.index().data["partly_parsed"]}
    assert reported == {"pyproject.toml", "setup.cfg", "pnpm-workspace.yaml"}


def test_update_equals_rebuild_as_each_manifest_is_added_and_deleted(project):
    project.load(f"{WEB}{SAME_NAMED_PACKAGES}{YAML}#- e2e/main.py\nfrom core.pay import charge\ncharge()\n")
    pad_calls(project, "@kit/pad")
    project.write("web/tsconfig.json", '{"extends": "../conf/base.json"}')
    manifests = {
        "api/requirements.txt": "PyYAML",
        "pytest.ini": "[pytest]\npythonpath = a",
        "web/vite.config.js": "f({ alias: { '@kit': '/src/kit' } })",
        "conf/base.json": json.dumps(WRONG_PATHS),
        "web/package.json": '{"dependencies": {"@kit/pad": "1"}}',
    }
    for path, text in manifests.items():
        before = calls_from_main(project)
        project.write(path, text)
        assert calls_from_main(project) != before
        assert project.exported() == project.rebuilt().exported()
        (project.root / path).unlink()
        assert project.exported() == project.rebuilt().exported()
