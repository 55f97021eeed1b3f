"""Nuxt's pages, server routes, middleware and plugins, and the pages of Vue Router's routing by files."""

import json
import re

from synapses_graph.frameworks.typescript._auto_imports import package_of
from synapses_graph.frameworks.typescript._file_routes import Exports, depends_on, emit_route
from synapses_graph.languages.paths import folder_and_ancestors
from synapses_graph.languages.terms import TermOp
from synapses_graph.languages.typescript.vue.settings import nuxt_defaults, settings_key
from synapses_graph.model import Json
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import Path, PathSyntax
from synapses_graph.wiring.rows import EntryPointRow, RouteRow, RouterRow, Step
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Lazy, Record

_SYNTAX = PathSyntax(parameter=r"(?P<optional>\[\[\w+\]\])|\[(?P<rest>\.\.\.)?[\w-]*\]|:\w+(?:\([^/]*\))?[?*+]?")
_MAY_BE_NUXTS = re.compile(
    r"(?:^|/)(?:pages/.*\.vue$|server/|layouts/.*\.vue$|(?:middleware|plugins)/|(?:app|error)\.vue$)"
)
_SERVER_ROUTE = re.compile(
    r"(?:routes/|(?=api/))(?P<path>.+?)(?:\.(?P<method>get|post|put|patch|delete|head|options))?"
    r"(?:\.(?:dev|prod))?(?<!\.d)\.[cm]?[jt]s"
)
_CALLED_FILE = re.compile(r"(?:layouts/.+|app|error)\.vue|(?:middleware|plugins)/[^/]+(?:/index\.\w+)?")
_GROUP = re.compile(r"(?:^|(?<=/))\([^/]*\)/")
_ROUTES_BY_FILES = ("unplugin-vue-router", "vite-plugin-pages")
_META_CALLS = ("definePageMeta", "definePage")


def _settings(file: SourceFile) -> Json | None:
    package = package_of(file.evaluator.resolver, file.path)
    for folder in (folder for folder in folder_and_ancestors(file.path) if len(folder) >= len(package)):
        for found in map(json.loads, file.project.lookup(settings_key(folder))):
            if "sources" in found:
                return dict(found)
    if depends_on(file.evaluator, package, "nuxt"):
        return nuxt_defaults(package)
    has_pages = any(depends_on(file.evaluator, package, name) for name in _ROUTES_BY_FILES)
    return {"sources": [f"{package}src/"]} if has_pages else None


def _read_routes(file: SourceFile) -> None:
    if not _MAY_BE_NUXTS.search(file.path) or (settings := _settings(file)) is None:
        return
    is_nuxt, is_test = "server" in settings, file.evaluator.file.language.is_test(file.path)
    if is_nuxt and file.path.startswith(settings["server"]):
        _read_server_file(file, file.path.removeprefix(settings["server"]))
    elif source := next(([source] for source in settings["sources"] if file.path.startswith(source)), None):
        name = file.path.removeprefix(source[0])
        if name.startswith("pages/") and name.endswith(".vue"):
            _read_page(file, source[0], name.removeprefix("pages/").removesuffix(".vue"), is_nuxt=is_nuxt)
        elif is_nuxt and not is_test and _CALLED_FILE.fullmatch(name):
            file.emit(file.module, EntryPointRow("Nuxt"))


def _read_server_file(file: SourceFile, name: str) -> None:
    exports = Exports(file.evaluator, file.path)
    if (found := _SERVER_ROUTE.fullmatch(name)) and exports.has("default"):
        handler, _ = exports.handler("default")
        path = re.sub(r"/index$", "", "/" + _GROUP.sub("", found["path"]))
        emit_route(file, _SYNTAX.parse(path).pattern, (found["method"] or "").upper(), handler or file.module)
    elif name.startswith(("middleware/", "plugins/", "tasks/")):
        file.emit(file.module, EntryPointRow("Nuxt"))


def _read_page(file: SourceFile, source: str, stem: str, *, is_nuxt: bool) -> None:
    """A page beside a folder of its own name is the layout of that folder's pages."""
    stem = re.sub(r"\.(?:client|server)$", "", stem)
    if file.project.exists(f"{source}pages/{stem}/index.vue"):
        return
    meta, segments = _page_meta(file), _GROUP.sub("", stem)
    path = _text(meta, "path") or re.sub(r"/index(?=/|$)", "", f"/{segments}") or "/"
    # Nuxt joins the segments with hyphens, and Vue Router keeps the file's own path.
    plain = re.sub(r"[\[\]]|\.\.\.", "", segments).removesuffix("/index").replace("/", "-")
    name = _text(meta, "name") or (plain if is_nuxt else "/" + stem.removesuffix("index"))
    parents = (f"{source}pages/{folder[:-1]}" for folder in folder_and_ancestors(stem)[-2::-1])
    layout = (
        [f"{source}layouts/{_text(meta, 'layout') or 'default'}"]
        if meta.get("layout") or not meta.lazy("layout")
        else []
    )
    around = (Exports.find(file.evaluator, above, (".vue",)) for above in (*layout, *parents))
    callbacks = tuple(found.file.key for found in around if found and found.file and found.file.key is not None)
    router, items = f"{file.path}#routes", file.evaluator.members.items
    steps = tuple(_middleware(file, source, item) for item in items(meta.get("middleware")) if isinstance(item, str))
    for number, url in enumerate([path, *(alias for alias in items(meta.get("alias")) if isinstance(alias, str))]):
        pattern, key = Path(_SYNTAX.parse(url).pattern), file.module.key
        route = RouteRow(
            router, f"{router}:{number}", pattern, ("GET",), "" if number else name, key, steps, callbacks, True
        )
        file.emit(file.module, RouterRow(router, is_application=True), route)


def _middleware(file: SourceFile, source: str, name: str) -> Step:
    module = Exports.find(file.evaluator, f"{source}middleware/{name}")
    return Step(name, module.file.key if module and module.file else None)


def _page_meta(file: SourceFile) -> Record:
    frame = file.evaluator.frame_of(file.evaluator.file)
    for row, (op, _, _, operands) in enumerate(frame.terms.rows):
        if op == TermOp.CALL and operands and frame.terms.rows[operands[0]][1] in _META_CALLS:
            meta = file.evaluator.call_at(Lazy(frame, row)).argument("0")
            return meta if isinstance(meta, Record) else Record(())
    return Record(())


def _text(meta: Record, key: str) -> str:
    value = meta.get(key)
    return value if isinstance(value, str) and not has_hole(value) else ""


FRAMEWORK = Framework(
    name="Nuxt",
    # The rule only keeps these calls among a page's terms.
    rules=[Custom(f"*.{{{','.join(_META_CALLS)}}}", lambda call: call.result())],
    read_file=_read_routes,
)
