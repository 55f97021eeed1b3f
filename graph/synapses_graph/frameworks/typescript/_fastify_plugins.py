"""Register Fastify's plugins, one at a time or a folder at a time with `@fastify/autoload`."""

import posixpath
import re
from collections import defaultdict
from contextlib import closing, suppress
from functools import partial

from synapses_graph.frameworks.typescript._routers import FASTIFY_HOOKS, FASTIFY_IMPORT, PATH_TO_REGEXP, has_router_name
from synapses_graph.languages.language import Module
from synapses_graph.languages.paths import folder_and_ancestors, folder_of, join_path
from synapses_graph.languages.terms import TermOp
from synapses_graph.resolve.values import Namespace
from synapses_graph.wiring.calls import Call, router_identity
from synapses_graph.wiring.definitions import Definition, is_parameter_identity
from synapses_graph.wiring.evaluator import TermEvaluator, TooComplexError
from synapses_graph.wiring.rows import MiddlewareRow, MountRow, Row, Step
from synapses_graph.wiring.strings import HOLE, has_hole
from synapses_graph.wiring.values import Lazy, Object, Record, Value, as_text, is_unknown

# A file that autoload may find adds a route, a hook or another plugin.
PLUGIN_PATTERN = r"""\.(?:(?:get|post|put|patch|delete|all)(?:<|\(\s*["'`][/"'`])|(?:route|register|addHook)[<(])"""
REGISTER_PATTERN = r"\.register[<(]"
_SERVER = "server"  # Among routers' ids, this stands for any that is known to be Fastify's.
_HOOKS_FILE = re.compile(r"(?i)[_.]?auto_?hooks\.\w+")
_INDEX_FILES = ("index.ts", "index.js", "index.mjs", "index.cjs", "index.mts", "index.cts")
_OWN_FOLDER = re.compile(r"(?i)dirname|meta|^$")


def unscoped_plugin(call: Call) -> Value:
    """`fastify-plugin` gives a plugin its parent's scope, so a prefix is ignored and hooks apply to the parent."""
    return call.argument("0") if call.text("1.encapsulate") == "true" else call.result(plugin=call.argument("0"))


def adds_request_hook(call: Call) -> bool:
    return call.text("0") in FASTIFY_HOOKS


def is_registered_on_server(call: Call) -> bool:
    if has_router_name(call):
        return not isinstance(call.argument("0"), str | Record)
    is_parameter = is_unknown(call.receiver) and is_parameter_identity(router_identity(call.receiver))
    if is_parameter and (call.argument("0.plugin") is not None or call.argument("1.prefix") is not None):
        return True
    return is_on_plugin_parameter(call)


def is_on_plugin_parameter(call: Call) -> bool:
    """Return whether the receiver is the first parameter of a function that any file registers as a plugin."""
    evaluator, identity = call.evaluator, router_identity(call.receiver)
    if not is_unknown(call.receiver) or not identity.endswith("(0)") or not evaluator.files_matching(FASTIFY_IMPORT):
        return False
    return identity in evaluator.resolver.memo.cached("Fastify plugins", partial(_find_plugins, evaluator), set[str]())


def _find_plugins(asking: TermEvaluator) -> set[str]:
    """Return the ids of the plugins' parameters. Each file gets an evaluator that owes nothing to the one that asks."""
    children = defaultdict[str, list[str]](list)
    for file in filter(None, map(asking.resolver.loader.load_file, asking.files_matching(REGISTER_PATTERN))):
        with closing(TermEvaluator(asking.resolver, file, asking.models)) as evaluator, suppress(TooComplexError):
            frame = evaluator.frame_of(file)
            for row, (op, _, _, operands) in enumerate(frame.terms.rows):
                if op == TermOp.CALL and operands and frame.terms.rows[operands[0]][:2] == (TermOp.MEMBER, "register"):
                    for parent, plugins in evaluator.choices.every(partial(_registered_by, Lazy(frame, row))):
                        children[parent] += plugins
    found, pending = set[str](), [_SERVER]
    while pending:
        plugins = children.pop(pending.pop(), [])
        found.update(plugins)
        pending += plugins
    return found


def _registered_by(lazy: Lazy) -> tuple[str, list[str]]:
    """Return the id of the router that a call of `register` adds to, and those of the plugins that it adds."""
    call = first = lazy.frame.evaluator.call_at(lazy)
    while isinstance(link := first.receiver, Object) and link.is_unknown and link.call and link.call.receiver:
        first = link.call  # In a chain, each call returns the router.
    is_server = first.path.startswith("fastify().") or is_registered_on_server(first)
    parent = _SERVER if is_server else router_identity(first.receiver)
    call.rows = rows = list[Row]()
    if is_server or is_parameter_identity(parent):
        register(call)
    return parent, [row.child for row in rows if isinstance(row, MountRow) and is_parameter_identity(row.child)]


def register(call: Call) -> Value:
    if call.rows is not None:
        plugin = call.argument("0")
        if isinstance(plugin, Object) and plugin.path == "@fastify/autoload":
            _autoload(call)
        else:
            _mount(call, plugin, call.text("1.prefix"))
    return call.receiver


def _mount(call: Call, plugin: Value, prefix: str, steps: tuple[Step, ...] = ()) -> None:
    plugin = _exported(call, plugin) if isinstance(plugin, Namespace) else plugin
    if isinstance(plugin, Object) and "plugin" in plugin.options:
        plugin, prefix = plugin.options["plugin"], ""
        if hooks := _hooks(plugin):
            call.emit(MiddlewareRow(call.router(call.receiver), hooks))
    child = plugin.parameter_identity(0) if isinstance(plugin, Definition) else ""
    if child or is_unknown(plugin):
        call.emit(MountRow(call.router(call.receiver), child, PATH_TO_REGEXP.parse(prefix), steps=steps))


def _exported(call: Call, module: Namespace) -> Value:
    exported = call.evaluator.members.of(module, "default")
    return call.evaluator.members.of(module, "=") if is_unknown(exported) else exported


def _hooks(plugin: Value) -> tuple[Step, ...]:
    if not isinstance(plugin, Definition) or (found := plugin.function()) is None:
        return ()
    calls = (plugin.evaluator.call_at(Lazy(found[0], row)) for row in found[2].dependent_calls)
    own = [call for call in calls if call.name == "addHook" and adds_request_hook(call)]
    on_parameter = [c for c in own if router_identity(c.receiver) == plugin.parameter_identity(0)]
    return tuple(step for call in on_parameter for step in call.steps("1"))


def _autoload(call: Call) -> None:
    """Each file is a plugin, whose folders are its prefix. An index file hides the other files beside it."""
    base, written = HOLE.match(text := call.text("1.dir")), HOLE.sub("", text, count=1)
    if base is None or has_hole(written):
        call.emit(MountRow(call.router(call.receiver), "", PATH_TO_REGEXP.parse(text)))
        return
    root = join_path(folder_of(call.frame.file.path) if _OWN_FOLDER.search(base[1]) else "", written.lstrip("/")) + "/"
    paths = [path for path in call.evaluator.files_matching(PLUGIN_PATTERN) if path.startswith(root)]
    hooks = {folder_of(path): path for path in paths if _HOOKS_FILE.fullmatch(posixpath.basename(path))}
    for path in paths:
        folder, name = folder_of(path), posixpath.basename(path)
        has_index = any(call.evaluator.resolver.loader.exists(folder + index) for index in _INDEX_FILES)
        if (name in _INDEX_FILES or not has_index) and not _HOOKS_FILE.fullmatch(name):
            module = Namespace(Module((path,)))
            folders = folder_and_ancestors(folder)[::-1] if call.argument("1.cascadeHooks") else [folder]
            files = [hooks[folder] for folder in folders if folder in hooks and call.argument("1.autoHooks")]
            steps = tuple(step for file in files for step in _hooks(_exported(call, Namespace(Module((file,))))))
            _mount(call, module, _autoload_prefix(call, module, folder.removeprefix(root)), steps)


def _autoload_prefix(call: Call, module: Namespace, folders: str) -> str:
    members, options = call.evaluator.members, call.argument("1")
    if isinstance(override := members.of(module, "prefixOverride"), str):
        return override
    is_set = isinstance(options, Record) and options.lazy("dirNameRoutePrefix") is not None
    if is_set and (setting := call.argument("1.dirNameRoutePrefix")) != "true":
        folders = "" if setting is None or not folders else as_text(setting)
    if call.argument("1.routeParams"):
        folders = folders.replace("__", ":") if "__" in folders else re.sub(r"(?<![^/])_", ":", folders)
    own = members.of(module, "autoPrefix")
    parts = (call.text("1.options.prefix"), own if isinstance(own, str) else folders)
    return "/".join(filter(None, (part.strip("/") for part in parts)))
