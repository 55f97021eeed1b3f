"""Cargo.toml, go.mod, go.work and MSBuild's files say where imports lead.

Each test edits the manifests of one project, and compares the updated index with a rebuilt one after every edit.
"""

import pytest


def calls_after_edits(project, edits, caller):
    """Return the folder and confidence of each of the caller's calls."""
    for path, text in edits.items():
        if text is None:
            (project.root / path).unlink(missing_ok=True)
        else:
            project.write(path, text)
    assert project.exported() == project.rebuilt().exported()
    calls = [row for row in project.dump() if row["kind"] == "calls" and row["source"].startswith(caller)]
    return " ".join(sorted(f"{row['target'].partition('/')[0]}:{row['confidence']}" for row in calls))


CRATES = """
#- app/src/main.rs
fn main() { hex::encode(); }
#- hex/Cargo.toml
package.name = "hex"
#- hex/src/lib.rs
pub fn encode() {}
#- fork/Cargo.toml
package.name = "hex"
#- fork/src/lib.rs
pub fn encode() {}
#- acme/Cargo.toml
package.name = "acme-codec"
#- acme/src/lib.rs
pub fn encode() {}
#- named/Cargo.toml
package.name = "rust-hex"
lib = { name = "hex", path = "code.rs" }
#- named/code.rs
pub fn encode() {}
"""
GIT = "https://example.com/hex"


def test_cargo_dependencies(project):
    project.load(CRATES)
    for own, workspace, expected in [
        ('dependencies.hex = "0.4"', None, ""),
        ('dependencies.hex.path = "../hex"', None, "hex:exact"),
        ('dev-dependencies.hex = { version = "1", path = "../fork/" }', None, "fork:exact"),
        ('build-dependencies.hex.path = "../../elsewhere"', None, ""),
        ("""target.'cfg(unix)'.dependencies.hex = { package = "acme-codec", path = "../acme" }""", None, "acme:exact"),
        ('dependencies.rust-hex.path = "../named"', None, "named:exact"),
        ('dependencies.hex = { package = "faster-hex", version = "1" }\ndependencies.old.path = "../hex"', None, ""),
        ("dependencies.hex.workspace = true", 'workspace.dependencies.hex.path = "fork"', "fork:exact"),
        (
            "dependencies.hex.workspace = true",
            'workspace.dependencies.hex = { package = "acme-codec", path = "acme" }',
            "acme:exact",
        ),
        ('dependencies.hex = "1"', '[workspace]\n[patch.crates-io]\nhex.path = "fork"', "fork:exact"),
        ('dependencies.hex = "1"', '[workspace]\n[replace]\n"hex:1.0.0".path = "hex"', "hex:exact"),
        (f'dependencies.hex.git = "{GIT}.git"', f'[workspace]\n[patch."{GIT}"]\nhex.path = "hex"', "hex:exact"),
        ('dependencies.hex = "1"', 'workspace.exclude = ["app"]\npatch.crates-io.hex.path = "fork"', ""),
        # A released version of a member, or a commit of a repository, may be this very code.
        ('dependencies.hex = "1"', 'workspace.exclude = ["fork"]', "hex:possible"),
        (f'dependencies.hex.git = "{GIT}"', None, "fork:possible"),
        ("", None, "fork:possible"),
    ]:
        edits = {"app/Cargo.toml": f'package.name = "app"\n{own}\n', "Cargo.toml": workspace}
        assert calls_after_edits(project, edits, "app/") == expected, (own, workspace)


def test_a_package_reaches_its_own_library_and_crate_root(check):
    check("""
#- Cargo.toml
package.name = "my-kit"
lib = { name = "kit", path = "src/core.rs" }
#- src/core.rs
pub fn open() {}
pub fn again() { crate::open() }
// ^ calls open
#- src/main.rs
fn open() {}
fn main() { kit::open() }
// ^ calls src/core.rs::open
""")


def test_external_macro_does_not_resolve_to_a_project_macro_of_the_same_name(check):
    check("""
#- src/macros.rs
macro_rules! trace { () => {}; }
#- src/a.rs
fn f() { tracing::trace!(); }
// ^ nothing
fn g() { use log::trace; trace!(); }
// ^ nothing
fn h() { trace!(); }
// ^ likely calls src/macros.rs::trace
""")


MODULES = """
#- app/main.go
package main
import "example.com/lib/sub"
func main() { sub.Do() }
#- lib/go.mod
module "example.com/lib" // The original.
#- lib/sub/a.go
package sub
func Do() {}
#- fork/go.mod
module example.com/fork
#- fork/sub/a.go
package sub
func Do() {}
"""
REQUIRED = "require (\n\texample.com/lib v1.0.0 // (indirect)\n)\n"


def test_go_modules(project):
    project.load(MODULES)
    for own, workspace, expected in [
        (REQUIRED, None, "lib:possible"),
        (REQUIRED + "replace example.com/lib => ../lib", None, "lib:exact"),
        (REQUIRED + "replace (\n\texample.com/lib v1.0.0 => ../fork/\n)", None, "fork:exact"),
        (REQUIRED + "replace example.com/lib v0.9.0 => ../fork", None, "lib:possible"),
        (REQUIRED + "replace example.com/lib => example.org/other v1.0.0", None, "lib:possible"),
        (REQUIRED + "// replace example.com/lib => ../fork", None, "lib:possible"),
        (REQUIRED, "use .\\app\nuse .\\lib", "lib:exact"),
        (REQUIRED, "use (\n\t./app\n\t./lib\n)", "lib:exact"),
        (REQUIRED + "replace example.com/lib => ../lib", "use ./app\nreplace example.com/lib => ./fork", "fork:exact"),
        ("", None, "lib:likely"),
    ]:
        edits = {"app/go.mod": f"module example.com/app\n{own}\n", "go.work": workspace}
        assert calls_after_edits(project, edits, "app/") == expected, (own, workspace)


def test_go_module_named_like_a_standard_package(check):
    check("""
#- log/go.mod
module log
#- log/a.go
package log
func Print() {}
#- app/go.mod
module app
#- app/a.go
package main
import "log"
func main() { log.Print() }
// ^ possibly calls log/a.go::Print
""")


SOLUTION = """
#- text/Slug.cs
namespace App.Text;
public static class Slug { public static void Of() {} }
#- url/Slug.cs
namespace Acme.Url;
public static class Slug { public static void Of() {} }
public static class Links { public static void Make() {} }
#- app/Web/Page.cs
namespace Web;
class Page { void Show() { Slug.Of(); Make(); } }
"""


def msbuild(items):
    return f'<Project xmlns="urn:msbuild"><ItemGroup>{items}</ItemGroup></Project>' if items is not None else None


def test_usings_of_project_files(project):
    project.load(SOLUTION).write("build/common.props", msbuild('<Using Include="Acme.Url" />'))
    text = '<Using Include="App.Text" />'
    above = "$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)../'))"
    for own, near, far, expected in [
        ("", None, None, ""),
        ('<Using Include="System;App.Text" />', None, None, "text:exact"),
        ('<Using Include="$(RootNamespace).Text" />', None, None, "text:exact"),
        ('<Using Include="Acme.Url.Links" Static="true" />', None, None, "url:exact"),
        (text + '<Using Include="Acme.Url.Slug"><Alias>Slug</Alias></Using>', None, None, "url:exact"),
        (text + '<Using Include="Outside.Slug" Alias="Slug" />', None, None, ""),
        (text + "<Feed><Password>hunter2-Xq81zLp0</Password></Feed>", None, None, "text:exact"),
        (f"<!-- {text} -->", None, None, ""),
        ("", None, text, "text:exact"),
        ('<Using Remove="App.Text" />', None, text, ""),
        ("", "", text, ""),
        ("", f'<Import Project="{above}" />', text, "text:exact"),
        (r'<Import Project="..\build\common.props" />', None, None, "url:exact"),
        ("", None, '<Import Project="$(MSBuildThisFileDirectory)build/common.props" />', "url:exact"),
        (None, None, text, ""),
    ]:
        paths = ("app/App.csproj", "app/Directory.Build.props", "Directory.Build.props")
        edits = dict(zip(paths, map(msbuild, (own, near, far)), strict=True))
        assert calls_after_edits(project, edits, "app/") == expected, (own, near, far)


def test_global_usings_hold_in_their_project(check):
    check("""
#- app/App.csproj
<Project />
#- app/Setup/Usings.cs
global using Acme;
global using Short = Acme.Deep.Slug;
#- app/Acme.cs
namespace Acme { class Cfg { public static void Load() {} } }
namespace Acme.Deep { class Slug { public static void Of() {} } }
#- app/Web/Page.cs
class Page { void Show() { Cfg.Load(); Short.Of(); } }
// ^ calls app/Acme.cs::Cfg.Load, app/Acme.cs::Slug.Of
#- app/Setup/tool/Tool.csproj
<Project />
#- app/Setup/tool/Tool.cs
class Tool { void Run() { Cfg.Load(); } }
// ^ nothing
""")


def test_project_references_choose_between_types_of_the_same_name(project):
    for name in ("one", "two"):
        project.write(f"{name}/{name}.csproj", msbuild(""))
        project.write(f"{name}/Cfg.cs", "namespace Acme; public class Cfg { public static void Load() {} }")
    project.write("mid/mid.csproj", msbuild('<ProjectReference Include="../one/one.csproj" />'))
    project.write("app/Main.cs", "class Main { void Run() { Acme.Cfg.Load(); } }")
    for name, expected in [("two", "two:exact"), ("mid", "one:exact")]:
        edits = {"app/app.csproj": msbuild(rf'<ProjectReference Include="..\{name}\{name}.csproj" />')}
        assert calls_after_edits(project, edits, "app/") == expected


@pytest.mark.parametrize(("path", "text"), [("A.csproj", "<Project><Using"), ("Cargo.toml", "[a"), ("go.mod", "go 1")])
def test_malformed_manifest_is_reported(project, path, text):
    project.write(path, text)
    [problem] = project.index().data["partly_parsed"]
    assert problem["reason"].startswith("imports cannot be resolved through it")
