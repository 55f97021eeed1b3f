"""Print the calls in the C or C++ sources under the current folder, as libclang resolves them.

    clang_calls.py c|c++ [OPTION...]

With a CMakeLists.txt the options are CMake's, and it chooses the files and their flags. Without one they are the
compiler's, for every source file.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from ctypes import byref, c_uint
from functools import cache
from importlib.metadata import version
from pathlib import Path

from clang.cindex import Cursor, File, Index, c_object_p, conf
from clang.cindex import CursorKind as Kind

FUNCTIONS = (Kind.FUNCTION_DECL, Kind.CXX_METHOD, Kind.CONSTRUCTOR, Kind.DESTRUCTOR, Kind.FUNCTION_TEMPLATE)
VARIABLES = (Kind.VAR_DECL, Kind.PARM_DECL, Kind.FIELD_DECL)
TYPE_NAMES = (Kind.TYPE_REF, Kind.TEMPLATE_REF)
read = cache(lambda path: Path(path).read_bytes())
relative = cache(os.path.relpath)
definitions: dict[str, set[tuple[str, int]]] = defaultdict(set)  # By clang's cross-file name, the USR.


def commands(language: str, options: list[str], build: str) -> list[tuple[str, list[str]]]:
    if not Path("CMakeLists.txt").exists():
        suffixes = (".c",) if language == "c" else (".cc", ".cpp", ".cxx")
        return [(str(file), options) for file in sorted(Path().rglob("*")) if file.suffix in suffixes]
    subprocess.run(["cmake", "-B", build, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options], check=True, stdout=2)
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    flags = {e["file"]: re.findall(r"(?<= )-(?:[DIU]|std=|isystem )\S+", e["command"]) for e in entries}
    return [(file, shlex.split(" ".join(found))) for file, found in sorted(flags.items())]


def locate(cursor: Cursor) -> tuple[str, int, int] | None:
    """Return (path, line, offset) in the corpus. Unlike `cursor.location`, this sees into a macro's arguments."""
    file, line, offset = c_object_p(), c_uint(), c_uint()
    conf.lib.clang_getFileLocation(cursor.location, byref(file), byref(line), None, byref(offset))
    path = relative(File(file).name) if file else ".."
    return None if path.startswith("..") else (path, line.value, offset.value)


def function_target(function: Cursor) -> dict:
    """Return a target, or the USR under which another file may define it."""
    pattern = function
    while template := conf.lib.clang_getSpecializedCursorTemplate(pattern):
        pattern = template
    defined = function.get_definition() or pattern.get_definition()
    if not locate(defined or function) or function.spelling.startswith(("__builtin", "__sync", "__atomic")):
        return {"target": "external"}
    places = [locate(function.semantic_parent)] if function.kind == Kind.CONSTRUCTOR else []
    if defined or function.is_pure_virtual_method() or function.is_default_method():
        return {"target": [place[:2] for place in [*places, locate(defined or function)] if place]}
    return {"target": [place[:2] for place in places if place], "usr": pattern.get_usr()}


def describe(call: Cursor, parent: Cursor, type_names: list[Cursor]) -> tuple[Cursor, str, dict] | None:
    """Return a call's name token, its spelling and its target. `type_names` come just before it in `parent`."""
    chosen, children = call.referenced, list(call.get_children())
    if chosen and chosen.kind == Kind.CONSTRUCTOR:
        names = [child for child in children if child.kind in TYPE_NAMES and child.referenced]
        end = call.extent.end
        written = end.file and read(end.file.name)[end.offset - 1] in b")}"
        explicit = parent.kind in (Kind.VAR_DECL, Kind.CXX_NEW_EXPR, Kind.CXX_FUNCTIONAL_CAST_EXPR, Kind.CONSTRUCTOR)
        if parent.kind == Kind.VAR_DECL:  # `T x(a)` is a call; `T x` and `T x = a` are implicit.
            explicit = written and call.location == parent.location and not is_assigned(parent)
        token = class_name(names or (type_names if explicit else []), chosen)
        declares = {"declaration": parent.kind == Kind.VAR_DECL and not names}
        return token and (token, token.referenced.spelling, function_target(chosen) | declares)
    if not children or re.match(r"operator\b(?!\(\))", call.spelling):
        return None
    token = children[0]
    while token.kind in (Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR, Kind.UNARY_OPERATOR) and list(token.get_children()):
        token = next(token.get_children())
    if token.kind not in (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR):
        return None
    used = token.referenced
    if used and used.kind in FUNCTIONS:
        return token, used.spelling, function_target(used)
    if used and used.kind in VARIABLES:
        declared = locate(used)
        found = {"target": "local", "declared": [declared[:2]]} if declared else {"target": "external"}
        return token, used.spelling, found
    return token, token.spelling or (used.spelling if used else ""), {"target": "unknown"}


def is_assigned(variable: Cursor) -> bool:
    at = variable.location
    return bool(re.compile(rb"\w+\s*[=:]").match(read(at.file.name), at.offset))


def class_name(names: list[Cursor], constructor: Cursor) -> Cursor | None:
    """Pick `B` from the names in `A::B<C>`, or else a lone alias."""
    own = [name for name in names if name.referenced.spelling == constructor.semantic_parent.spelling]
    return own[0] if own else names[0] if len(names) == 1 else None


def visit(parent: Cursor, sites: dict, files: set[str]) -> None:
    names = []
    for cursor in parent.get_children():
        if not (at := locate(cursor)):
            continue
        files.add(at[0])
        if cursor.kind in FUNCTIONS and cursor.is_definition():
            definitions[cursor.get_usr()].add(at[:2])
        elif cursor.kind == Kind.CALL_EXPR and (found := describe(cursor, parent, names)):
            token, name, target = found
            at = locate(token)
            # In a template, an unresolved operator looks like a call of its left operand.
            pattern = rb"\w+(?=[\s)]*\()" if target["target"] in ("local", "unknown") else rb"~?\w+"
            word = at and re.compile(pattern).match(read(at[0]), at[2])
            if word and name in ("", word[0].decode()):  # Otherwise the call is implicit, or in a macro's body.
                sites.setdefault(at, {"path": at[0], "line": at[1], "name": word[0].decode(), **target})
        if cursor.kind != Kind.NAMESPACE_REF:
            names = [*names, cursor] if cursor.kind in TYPE_NAMES and cursor.referenced else []
        visit(cursor, sites, files)


def main() -> None:
    language, *options = sys.argv[1:]
    sys.setrecursionlimit(10_000)
    builtin = subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()
    sites: dict[tuple, dict] = {}
    files: set[str] = set()
    with tempfile.TemporaryDirectory() as build:
        for file, flags in commands(language, options, build):
            unit = Index.create().parse(file, [*flags, "-isystem", builtin, "-w"])
            for error in unit.diagnostics:
                print(error, file=sys.stderr)
            visit(unit.cursor, sites, files)
    print(json.dumps({"oracle": f"libclang {version('libclang')}", "files": sorted(files)}))
    for site in sites.values():
        if usr := site.pop("usr", None):
            site["target"] = site["target"] + sorted(definitions[usr]) if definitions[usr] else "unknown"
        for key in ("target", "declared"):
            if isinstance(site.get(key), list):
                site[key] = [{"path": path, "line": line} for path, line in dict.fromkeys(site[key])]
        print(json.dumps(site))


if __name__ == "__main__":
    main()
