"""What the frameworks share whose routes are files: finding the application, and reading a module's exports."""

from collections.abc import Iterable, Iterator

from synapses_graph.languages.language import Module
from synapses_graph.languages.paths import folder_and_ancestors
from synapses_graph.resolve import values as resolved
from synapses_graph.wiring.calls import handler_of
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.patterns import Path
from synapses_graph.wiring.rows import HTTP_METHODS, RouteRow, RouterRow, Step
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.values import Object, Record, Value

SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts")
_MAX_CONFIG_WRAPPERS = 6


class Exports:
    """The exports of one module of the project."""

    def __init__(self, evaluator: TermEvaluator, path: str) -> None:
        self._evaluator = evaluator
        self._module = resolved.Namespace(Module((path,)))
        self.path = path

    @classmethod
    def find(cls, evaluator: TermEvaluator, stem: str, suffixes: Iterable[str] = SCRIPT_SUFFIXES) -> "Exports | None":
        paths = (stem + suffix for suffix in suffixes)
        return next((cls(evaluator, path) for path in paths if evaluator.resolver.loader.exists(path)), None)

    @property
    def file(self) -> Definition | None:
        loaded = self._evaluator.resolver.loader.load_file(self.path)
        return self._evaluator.definition_of(loaded.entity(0)) if loaded else None

    def has(self, name: str) -> bool:
        return bool(self._declared(name))

    def value(self, name: str) -> Value:
        return self._evaluator.members.of(self._module, name) if self.has(name) else None

    def handler(self, name: str) -> tuple[Definition | None, tuple[Step, ...]]:
        """Return an exported function and its wrappers. If a library made the function, its variable stands for it."""
        value = self.value(name)
        handler, wrappers = handler_of(value)
        if handler is None or not handler.is_function:
            entities = (v.entity for v in self._declared(name) if isinstance(v, resolved.Member))
            handler = next((self._evaluator.definition_of(e) for e in entities if e.symbol_key is not None), handler)
        return handler, wrappers

    def keys(self, *names: str) -> tuple[int, ...]:
        handlers = (self.handler(name)[0] for name in names)
        return tuple(handler.key for handler in handlers if handler is not None and handler.key is not None)

    def step(self, name: str, label: str = "") -> tuple[Step, ...]:
        return (Step(label or name, next(iter(self.keys(name)), None)),) if self.has(name) else ()

    def methods(self) -> Iterator[str]:
        return (method for method in HTTP_METHODS if self.has(method))

    def configuration(self) -> Record:
        """Return the record that a configuration file exports, also from inside plugins such as `withMDX(config)`."""
        frame = self._evaluator.frame_of(file.entity.file) if (file := self.file) else None
        members = frame.terms.members.get(0, {}) if frame else {}
        row = members.get("default") or members.get("=")
        exported = frame.evaluate(row) if frame and row else self.value("default")
        return _configuration(exported, _MAX_CONFIG_WRAPPERS) or Record(())

    def _declared(self, name: str) -> resolved.ValueSet:
        return self._evaluator.resolver.members.lookup(self._module, name, self._evaluator.file)


def _configuration(value: Value, depth: int) -> Record | None:
    if isinstance(value, Record) or not depth:
        return value if isinstance(value, Record) else None
    if isinstance(value, Object) and value.call is not None:
        return _configuration(value.call.argument("0"), depth - 1)
    results = value.results() if isinstance(value, Definition) and value.is_function else []
    return next(filter(None, (_configuration(result, depth - 1) for result in results)), None)


def depends_on(evaluator: TermEvaluator, folder: str, package: str) -> bool:
    return bool(evaluator.resolver.loader.lookup(f"npm dependency {folder} {package}"))


def application_folder(evaluator: TermEvaluator, path: str, package: str, config_stem: str) -> str | None:
    """Return the nearest folder above a file that depends on a framework, or that has its configuration file."""
    for folder in folder_and_ancestors(path):
        if depends_on(evaluator, folder, package) or Exports.find(evaluator, folder + config_stem):
            return folder
        if evaluator.resolver.loader.lookup(f"manifest {folder}package.json"):
            break
    return None


def emit_route(
    file: SourceFile,
    pattern: str,
    method: str,
    handler: Definition | None,
    steps: tuple[Step, ...] = (),
    callbacks: tuple[int, ...] = (),
    *,
    is_page: bool = False,
) -> None:
    """Emit a route that nothing mounts. With no method, it answers all of them."""
    router, key = f"{file.path}#routes", handler.key if handler else None
    methods, path = (method,) if method else (), Path(pattern)
    route = RouteRow(router, f"{router}:{method}", path, methods, "", key, steps, callbacks, is_page)
    file.emit(handler or file.module, RouterRow(router, is_application=True), route)
