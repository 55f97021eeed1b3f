"""The imports that lead to a file of routes, and what each of them adds to its routes."""

import re
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache, partial
from typing import Final

from msgspec import json
from msgspec.structs import replace

from synapses_graph.frameworks.descriptors._symfony_routing import IMPORTS_KEY, RouteImport, Routing
from synapses_graph.frameworks.php._symfony_configurator import CONFIGURATOR, declared_imports
from synapses_graph.languages.paths import folder_of, join_path
from synapses_graph.languages.terms import pattern_key
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import ModelSet
from synapses_graph.wiring.strings import has_hole

BUNDLE: Final = r"extends (?:\\?[A-Z]\w*\\)*\w*Bundle\b"
_ALL_CONTROLLERS = "routing.controllers"
_TYPES_OF_CLASSES = ("attribute", "annotation")
_TYPES_OF_FILES = ("", "yaml", "xml", "php", "directory", "glob")  # Any other is that of a custom loader.
_GLOB_PARTS = {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]", "{": "(?:", ",": "|", "}": ")"}
_MAX_DEPTH, _MAX_COPIES = 8, 16


def bundle_folders(class_path: str) -> list[str]:
    """A bundle's files are beside its class, or in the newer layout beside the folder `src`."""
    folder = folder_of(class_path)
    return list(dict.fromkeys([folder, folder.removesuffix("src/")]))


def imported(resolver: Resolver, path: str, route: Routing, *, is_attribute: bool, depth: int = 0) -> list[Routing]:
    """Return a route as each import of its file makes it. If none is found, the kernel is taken to load the file."""
    by_name: dict[str, Routing] = {}
    for outer in _imports_of(resolver, path, is_attribute) if depth < _MAX_DEPTH else ():
        copies = imported(resolver, outer.importer, _under(outer, route), is_attribute=False, depth=depth + 1)
        by_name |= {copy.name: copy for copy in copies}
    return list(by_name.values())[:_MAX_COPIES] or [route]


def _under(outer: RouteImport, route: Routing) -> Routing:
    def joined(prefix: str, path: str) -> str:
        rest = "/" + path.strip().lstrip("/")
        return f"/{prefix.strip().strip('/')}".rstrip("/") + (rest if rest != "/" or outer.keeps_root_slash else "")

    return replace(
        route,
        name=outer.name + route.name,
        paths={locale: joined(prefix, path) for locale, prefix, path in by_locale(outer, route)},
        methods=outer.methods or route.methods,
        requirements=route.requirements | outer.requirements,
        defaults=route.defaults + outer.defaults,
    )


def by_locale(outer: Routing, route: Routing) -> Iterator[tuple[str, str, str]]:
    """Yield each locale with its prefix and its path."""
    prefixes, paths = outer.paths or {"": ""}, route.paths or {"": ""}
    for locale in prefixes if "" in paths else paths:
        yield locale, prefixes.get(locale, prefixes.get("", "")), paths.get(locale, paths.get("", ""))


def _imports_of(resolver: Resolver, path: str, is_attribute: bool) -> list[RouteImport]:
    def find() -> list[RouteImport]:
        imports = resolver.memo.cached(IMPORTS_KEY, partial(_all_imports, resolver), list[RouteImport]())
        types = _TYPES_OF_CLASSES if is_attribute else _TYPES_OF_FILES
        of_kind = (i for i in imports if (is_attribute if i.resource == _ALL_CONTROLLERS else i.type in types))
        return [i for i in of_kind if i.importer != path and _loads(resolver, i, path)][:_MAX_COPIES]

    return resolver.memo.cached((IMPORTS_KEY, path, is_attribute), find, [])


def _all_imports(resolver: Resolver) -> list[RouteImport]:
    """The kernel loads the folder `routes` first, and then the file of that name."""
    imports = [json.decode(text, type=RouteImport) for text in resolver.loader.lookup(IMPORTS_KEY)]
    for file in filter(None, map(resolver.loader.load_file, resolver.loader.lookup(pattern_key("php", CONFIGURATOR)))):
        with closing(TermEvaluator(resolver, file, ModelSet(()))) as evaluator:
            imports += [] if file.language.is_test(file.path) else declared_imports(evaluator)
    return sorted(imports, key=lambda found: (-found.importer.count("/"), found.importer, found.position))


def _loads(resolver: Resolver, outer: RouteImport, path: str) -> bool:
    if outer.resource == _ALL_CONTROLLERS:
        return path.startswith(re.split(r"(?<![^/])config/", outer.importer)[0])
    if "\\" in outer.resource:
        return path.endswith("/" + outer.resource.partition("\\")[2].replace("\\", "/") + ".php")
    return _matches(resolver, outer, outer.resource, path) and not any(
        _matches(resolver, outer, excluded, path) for excluded in outer.excluded
    )


def _matches(resolver: Resolver, outer: RouteImport, resource: str, path: str) -> bool:
    if resource.startswith("@"):
        name, _, resource = resource[1:].partition("/")
        classes = resolver.loader.lookup(pattern_key("php", BUNDLE))
        folders = [f for found in classes if f"/{found}".endswith(f"/{name}.php") for f in bundle_folders(found)]
    elif resource.startswith("%kernel.project_dir%"):
        folders, resource = [re.split(r"(?<![^/])(?:app/)?config/", outer.importer)[0]], resource.partition("/")[2]
    else:
        folders = ["" if resource.startswith("/") else folder_of(outer.importer)]
    globs = (join_path(folder, resource.lstrip("/")) for folder in folders if not has_hole(resource))
    return any(glob and _compiled(glob).fullmatch(path) for glob in globs)


@lru_cache(1000)
def _compiled(glob: str) -> re.Pattern[str]:
    """A folder stands for every file below it."""
    glob = re.sub(r"\*{2,}(?!/)", "*", re.sub(r"(?:\*\*/)+", "**/", glob))
    pattern = re.sub(r"\*\*/|.", lambda part: _GLOB_PARTS.get(part[0]) or re.escape(part[0]), glob)
    try:
        return re.compile(f"(?:{pattern})(?:/.*)?")
    except re.error:
        return re.compile("(?!)")
