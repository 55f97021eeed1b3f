"""SvelteKit. A page's route is declared by its component, or by its `load` function if it has no component."""

import re

from synapses_graph.frameworks.typescript._file_routes import Exports, application_folder, emit_route
from synapses_graph.frameworks.typescript._requests import Link
from synapses_graph.languages.paths import folder_and_ancestors, folder_of, join_path
from synapses_graph.wiring.calls import Call, handler_of
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import PathSyntax
from synapses_graph.wiring.rows import EntryPointRow, Step
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import has_hole, hole
from synapses_graph.wiring.values import Object, Record, Value

_PARAMETER = r"(?P<optional>\[\[[\w=]+\]\])|\[(?P<rest>\.\.\.)?[\w=]+\]"
_SYNTAX = PathSyntax(parameter=_PARAMETER)
_ROUTE_FILE = re.compile(r"/\+(?:(?P<component>page(?:@[^/]*)?\.svelte)|(?P<script>page|page\.server|server)\.[jt]s)$")
_CALLED_FILE = re.compile(
    r"src/(?:hooks(?:\.\w+)?|params/\w+)\.[jt]s$|/\+(?:error\.svelte|(?:page|layout|server)[\w.]*\.[jt]s)$"
)
_HOOKS = ("handle", "handleError", "handleFetch", "handleValidationError", "init", "reroute", "match", "entries")
_GROUP = re.compile(r"/\([^/]*\)(?=/|$)")
_ESCAPE = re.compile(r"\[[xu]\+([0-9a-f]{2,5})\]")
_SUFFIXES = (".ts", ".js")


def _setting(evaluator: TermEvaluator, folder: str | None, *names: str) -> str:
    """A setting that comes from the environment is unset by default."""
    config = Exports.find(evaluator, f"{folder}svelte.config") if folder is not None else None
    value: Value = config.configuration() if config else None
    for name in ("kit", *names):
        value = value.get(name) if isinstance(value, Record) else None
    return value if isinstance(value, str) and not has_hole(value) else ""


def _application(evaluator: TermEvaluator) -> str | None:
    return application_folder(evaluator, evaluator.file.path, "@sveltejs/kit", "svelte.config")


def _read_routes(file: SourceFile) -> None:
    _read_hooks(file)
    if (found := _ROUTE_FILE.search(file.path)) is None or (application := _application(file.evaluator)) is None:
        return
    evaluator, folder = file.evaluator, folder_of(file.path)
    root = join_path(application, _setting(evaluator, application, "files", "routes") or "src/routes")
    if not folder.startswith(f"{root}/"):
        return
    path = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), _GROUP.sub("", folder.removeprefix(root)))
    pattern = _SYNTAX.parse(_setting(evaluator, application, "paths", "base") + path).pattern
    hooks = Exports.find(evaluator, f"{application}src/hooks.server", _SUFFIXES)
    steps, exports = hooks.step("handle") if hooks else (), Exports(evaluator, file.path)
    if found["script"] == "server":
        for name in (*exports.methods(), *filter(exports.has, ["fallback"])):
            handler, wrappers = exports.handler(name)
            emit_route(file, pattern, name if name.isupper() else "", handler, steps + wrappers)
    elif found["component"]:
        emit_route(
            file,
            pattern,
            "GET",
            file.module,
            steps,
            _loaders(evaluator, folder, root) + _layouts(file, root),
            is_page=True,
        )
    elif _is_page_without_component(file, folder):
        loaders = _loaders(evaluator, folder, root)
        emit_route(file, pattern, "GET", exports.handler("load")[0], steps, loaders, is_page=True)
    if found["script"] == "page.server":
        _read_actions(file, exports.value("actions"), pattern, steps)


def _is_page_without_component(file: SourceFile, folder: str) -> bool:
    """A component such as `+page@(app).svelte` names a layout above it."""
    layouts = ("", "@", *(f"@{name}" for name in folder.split("/")))
    if any(file.project.exists(f"{folder}+page{layout}.svelte") for layout in layouts):
        return False
    scripts = (Exports.find(file.evaluator, folder + stem, _SUFFIXES) for stem in ("+page.server", "+page"))
    return next((script.path for script in scripts if script and script.has("load")), "") == file.path


def _loaders(evaluator: TermEvaluator, folder: str, root: str) -> tuple[int, ...]:
    stems = [f"{above}+layout" for above in folder_and_ancestors(folder) if len(above) > len(root)] + [f"{folder}+page"]
    scripts = (Exports.find(evaluator, stem + side, _SUFFIXES) for stem in stems for side in (".server", ""))
    return tuple(key for script in filter(None, scripts) for key in script.keys("load"))


def _layouts(file: SourceFile, root: str) -> tuple[int, ...]:
    """`+page@(app).svelte` leaves out the layouts below the folder `(app)`."""
    folders = [folder for folder in folder_and_ancestors(file.path) if len(folder) > len(root)]
    if reset := re.search(r"\+page@([^/]*)\.svelte$", file.path):
        first = next((n for n, folder in enumerate(folders) if folder.endswith(f"/{reset[1]}/")), len(folders) - 1)
        folders = folders[first:]
    layouts = (Exports.find(file.evaluator, f"{folder}+layout", (".svelte",)) for folder in folders)
    return tuple(layout.file.key for layout in layouts if layout and layout.file and layout.file.key is not None)


def _read_hooks(file: SourceFile) -> None:
    if _CALLED_FILE.search(file.path) and _application(file.evaluator) is not None:
        exports = Exports(file.evaluator, file.path)
        for handler in (exports.handler(name)[0] for name in _HOOKS) if file.path.endswith("s") else [file.module]:
            if handler is not None and handler.path == file.path and handler.key is not None:
                file.emit(handler, EntryPointRow("SvelteKit", handler.key))


def _read_actions(file: SourceFile, actions: Value, pattern: str, steps: tuple[Step, ...]) -> None:
    for name, action in actions.entries() if isinstance(actions, Record) else ():
        handler, wrappers = handler_of(action.value())
        query = "" if name == "default" else f"?/{name}"
        emit_route(file, pattern + query, "POST", handler, steps + wrappers)


def _base(evaluator: TermEvaluator, _: Object, name: str) -> Value:
    return _setting(evaluator, _application(evaluator), "paths", "base") if name == "base" else None


def _resolve(call: Call) -> Value:
    path = re.sub(_PARAMETER, lambda found: hole(found[0]), _GROUP.sub("", call.text("0"))) or "/"
    return _setting(call.evaluator, _application(call.evaluator), "paths", "base") + path


FRAMEWORK = Framework(
    name="SvelteKit",
    member_readers={"$app/paths": _base},
    rules=[
        Link("$app/navigation.{goto,preloadData}"),
        Link("@sveltejs/kit.redirect", url="1"),
        Custom("$app/paths.{resolve,resolveRoute}", _resolve, is_pure=True),
    ],
    read_file=_read_routes,
)
