"""Print the calls under src/ of the crate in the current folder, as rust-analyzer resolves them.

    rust_calls.py LIBRARY REGISTRY [FEATURE...]

LIBRARY is the standard library's source. REGISTRY holds the dependencies as NAME-VERSION folders, the layout of
Debian's librust-*-dev packages. The FEATURE `test` turns on cfg(test). Cargo and build scripts are not run.
"""

from __future__ import annotations

import json
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

import tree_sitter_rust
from lsp import Server, utf16_column
from tree_sitter import Language, Node, Parser

LINUX = ["unix", "debug_assertions", 'target_os="linux"', 'target_family="unix"', 'target_pointer_width="64"']
LINUX += [f'target_has_atomic{kind}="{size}"' for kind in ("", "_load_store") for size in (8, 16, 32, 64, "ptr")]
# For these the server skips the standard method that is called and answers with the `impl` behind it.
FORWARDED = {"into": "from", "try_into": "try_from", "parse": "from_str", "to_string": "fmt"}


def add_crate(folder: Path, wanted: list[str], registry: Path, crates: list[dict]) -> int:
    """Append a crate and its dependencies to `crates`, in rust-project.json's form, and return its index."""
    manifest = tomllib.loads((folder / "Cargo.toml").read_text())
    features = list(wanted)
    for feature in features:
        features += [f for f in manifest.get("features", {}).get(feature, []) if f not in features]
    named = {feature.removeprefix("dep:").split("/")[0] for feature in features}
    unix = manifest.get("target", {}).get("cfg(unix)", {})
    deps = []
    for name, spec in (manifest.get("dependencies", {}) | unix.get("dependencies", {})).items():
        versions = sorted(registry.glob(f"{spec.get('package', name)}-[0-9]*"))
        if versions and (name in named or not spec.get("optional")):
            theirs = ["default", *spec.get("features", [])]
            theirs += [feature.split("/")[1] for feature in features if feature.startswith(f"{name}/")]
            deps.append({"crate": add_crate(versions[-1], theirs, registry, crates), "name": name.replace("-", "_")})
    cfg = [f if f == "test" else f'feature="{f}"' for f in sorted(named)]
    root = folder / manifest.get("lib", {}).get("path", "src/lib.rs")
    edition = manifest["package"].get("edition", "2015")
    crates.append({"root_module": str(root), "edition": edition, "deps": deps, "cfg": LINUX + cfg})
    return len(crates) - 1


def standard_crates(library: str) -> list[dict]:
    """Describe the standard library, which the server would otherwise ask Cargo and the network about."""
    names = ["core", "alloc", "std"]
    return [
        {
            "display_name": name,
            "root_module": f"{library}/{name}/src/lib.rs",
            "edition": "2024",
            "deps": [{"crate": index, "name": names[index]} for index in range(number)],
            "cfg": LINUX,
        }
        for number, name in enumerate(names)
    ]


def callees(node: Node) -> Iterator[Node]:
    """Yield the name token of each call. A macro's arguments are bare tokens: there a call is `name(`."""
    if node.type == "call_expression":
        name = node.child_by_field_name("function")
        if name.type == "parenthesized_expression":
            name = name.named_children[0]
        for field in ("function", "field", "name"):  # f::<T>, x.f and a::f
            name = name if name.type == "call_expression" else name.child_by_field_name(field) or name
        if name.type in ("identifier", "field_identifier"):
            yield name
    elif node.type == "token_tree":
        for before, name, after in zip(node.children, node.children[1:], node.children[2:], strict=False):
            is_call = after.type == "token_tree" and after.text.startswith(b"(") and before.text != b"fn"
            if is_call and name.type in ("identifier", "default") and not name.text[:1].isupper():
                yield name
    if node.type not in ("macro_definition", "attribute_item", "inner_attribute_item"):
        for child in node.children:
            is_attribute = node.type == "token_tree" and child.prev_sibling and child.prev_sibling.text == b"#"
            if not is_attribute:
                yield from callees(child)


def classify(name: str, path: str, token: Node) -> dict:
    def place(node: Node) -> dict:
        return {"path": path, "line": node.start_point.row + 1}

    text, owner = token.text.decode(), token.parent
    keyword = token.prev_sibling.text if token.prev_sibling else b""
    if FORWARDED.get(name) == text:
        return {"target": "external"}
    if keyword in (b"fn", b"struct") and name != "Self":
        return {"target": [place(token)]}
    if owner.type == "enum_variant":
        return {"target": [place(owner.parent.parent.child_by_field_name("name")), place(token)]}
    if text != name or owner.type == "token_tree":  # A derive, or something that a macro wrote.
        return {"target": "unknown"}
    return {"target": "local", "declared": [place(token)]}


def main() -> None:
    library, registry, *features = sys.argv[1:]
    crates: list[dict] = []
    add_crate(Path.cwd(), ["default", *features], Path(registry), crates)
    project = {"sysroot_src": library, "sysroot_project": {"crates": standard_crates(library)}, "crates": crates}
    Path("rust-project.json").write_text(json.dumps(project))
    options = {"linkedProjects": ["rust-project.json"], "checkOnSave": False, "cachePriming": {"enable": False}}
    options |= {"cfg": {"setTest": False}, "cargo": {"extraEnv": {"CARGO_NET_OFFLINE": "true"}}}
    server = Server(["rust-analyzer"], options)
    while not server.receive().get("params", {}).get("quiescent"):
        pass

    parser = Parser(Language(tree_sitter_rust.language()))
    sources = {str(file): file.read_bytes() for file in sorted(Path("src").rglob("*.rs"))}
    trees = {path: parser.parse(source) for path, source in sources.items()}
    print(json.dumps({"oracle": f"rust-analyzer {server.version}", "files": list(sources)}))
    for path, tree in trees.items():
        lines = sources[path].split(b"\n")
        for token in callees(tree.root_node):
            name, (row, offset) = token.text.decode(), token.start_point
            places = server.definitions(path, row + 1, utf16_column(lines[row], offset))
            found = {"target": "external" if places and not any(place[0] for place in places) else "unknown"}
            if len(places) == 1 and places[0][0] in trees:
                there, line, column = places[0]
                point = (line - 1, column), (line - 1, column + 1)
                found = classify(name, there, trees[there].root_node.descendant_for_point_range(*point))
            site = {"path": path, "line": row + 1, "name": name, "in_macro": token.parent.type == "token_tree"}
            print(json.dumps(site | found))
    server.close()


if __name__ == "__main__":
    main()
