"""The settings of the NestJS application that a controller belongs to. They are in files that it does not import."""

import re
from collections.abc import Iterator

from synapses_graph.languages.paths import folder_of, path_proximity
from synapses_graph.languages.terms import TermOp
from synapses_graph.wiring.calls import Call, method_in_name, step_of
from synapses_graph.wiring.controllers import annotations
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.patterns import as_written
from synapses_graph.wiring.rows import Step
from synapses_graph.wiring.values import Frame, Lazy, Object, Record, Value, as_text

CALLEES = r"\.(?:setGlobalPrefix|enableVersioning|useGlobal(?:Guards|Interceptors|Pipes))$|applyDecorators$"
SETTING_PATTERN = (
    r"setGlobalPrefix|enableVersioning|useGlobal[GIP]|RouterModule\.register|APP_(?:GUARD|INTERCEPTOR|PIPE)"
)
APPLICATION_PATTERN = r"NestFactory\s*\.create[<(]"
FASTIFY_PATTERN = r"new FastifyAdapter\b"
_GLOBAL_STEPS = {
    "useGlobalGuards": "APP_GUARD",
    "useGlobalInterceptors": "APP_INTERCEPTOR",
    "useGlobalPipes": "APP_PIPE",
}
_OPTIONAL_REST = re.compile(r"\{/\*\w*\}$")
_WILDCARD = re.compile(r"\(\.\*\)|\{?\*\w*\}?")
_MAX_MODULE_DEPTH = 8


class ApplicationSettings:
    def __init__(self, evaluator: TermEvaluator, controller: Definition) -> None:
        """In a repository with several applications, each file belongs to the nearest one."""
        self._evaluator = evaluator
        self._controller = controller
        self._mains = self._in_product(APPLICATION_PATTERN)
        own = self._nearest_mains(controller.path)
        paths = [path for path in self._in_product(SETTING_PATTERN) if not own or own & self._nearest_mains(path)]
        paths.sort(key=lambda path: -path_proximity(path, controller.path))
        files = filter(None, map(evaluator.resolver.loader.load_file, paths))
        self._frames: list[Frame] = [evaluator.frame_of(file) for file in files]

    def _in_product(self, pattern: str) -> list[str]:
        return [
            path for path in self._evaluator.files_matching(pattern) if not self._evaluator.file.language.is_test(path)
        ]

    def _nearest_mains(self, path: str) -> set[str]:
        """A subfolder's script, such as one that seeds the database, does not claim the files beside the real main."""
        around = [folder_of(main) for main in self._mains if path.startswith(folder_of(main))]
        return {max(around, key=len)} if around else set(map(folder_of, self._mains))

    def runs_on_fastify(self) -> bool:
        own = self._nearest_mains(self._controller.path)
        return any(not own or own & self._nearest_mains(path) for path in self._in_product(FASTIFY_PATTERN))

    def _terms(self, op: int) -> Iterator[Lazy]:
        return (
            Lazy(frame, row) for frame in self._frames for row, term in enumerate(frame.terms.rows) if term[0] == op
        )

    def _calls(self, method: str) -> Iterator[Call]:
        named = (lazy for lazy in self._terms(TermOp.CALL) if lazy.operands[0].term[:2] == (TermOp.MEMBER, method))
        return map(self._evaluator.call_at, named)

    def global_prefix(self, path: str, methods: tuple[str, ...]) -> str:
        call = next(self._calls("setGlobalPrefix"), None)
        if call is None or any(_excludes(item, as_written(path), methods) for item in call.items("1.exclude")):
            return ""
        return call.text("0")

    def version_segments(self, versions: list[Value]) -> list[str]:
        """Only versioning by URI, which is the default kind, changes a path."""
        call = next(self._calls("enableVersioning"), None)
        if call is None or not getattr(call.argument("0.type"), "path", ".URI").endswith(".URI"):
            return [""]
        options = call.argument("0")
        prefix = call.text("0.prefix") if isinstance(options, Record) and options.lazy("prefix") else "v"
        versions = versions or call.items("0.defaultVersion")
        return ["" if _is_named(v, "VERSION_NEUTRAL") else prefix + as_text(v) for v in versions] or [""]

    def module_path(self) -> str:
        calls = (call for call in self._calls("register") if call.path == "@nestjs/core.RouterModule.register")
        return next((path for call in calls for path in self._module_paths(call.argument("0"), "", 0)), "")

    def _module_paths(self, routes: Value, prefix: str, depth: int) -> Iterator[str]:
        for route in self._evaluator.members.items(routes) if depth < _MAX_MODULE_DEPTH else ():
            module, path = route, prefix
            if isinstance(route, Record):
                module, path = route.get("module"), f"{prefix}/{as_text(route.get('path')).strip('/')}".rstrip("/")
                yield from self._module_paths(route.get("children"), path, depth + 1)
            if isinstance(module, Definition) and self._declares_controller(module):
                yield path

    def _declares_controller(self, module: Definition) -> bool:
        listed = (item for call in annotations(module, "@nestjs/common.Module") for item in call.items("0.controllers"))
        return any(isinstance(item, Definition) and item.id == self._controller.id for item in listed)

    def global_steps(self) -> Iterator[Step]:
        records = (lazy.value() for lazy in self._terms(TermOp.RECORD))
        providers = [record for record in records if isinstance(record, Record) and record.lazy("provide")]
        for method, token in _GLOBAL_STEPS.items():
            provided = (
                p.get("useClass") or p.get("useExisting") or p.get("useValue")
                for p in providers
                if _is_named(p.get("provide"), token)
            )
            yield from filter(None, map(step_of, provided))
            yield from (step for call in self._calls(method) for step in call.steps("0:"))


def _is_named(value: Value, name: str) -> bool:
    return isinstance(value, Object) and value.path.endswith(f".{name}")


def _excludes(exclusion: Value, path: str, methods: tuple[str, ...]) -> bool:
    if isinstance(exclusion, Record):
        method = method_in_name(getattr(exclusion.get("method"), "path", ""))
        return (not method or method in methods) and _excludes(exclusion.get("path"), path, methods)
    text, has_optional_rest = _OPTIONAL_REST.subn("", as_text(exclusion).strip("/"))
    pieces = _WILDCARD.split(text)
    regex = ".*".join(re.sub(r":\w+", "[^/]+", re.escape(piece)) for piece in pieces)
    return bool(re.fullmatch(regex + ("(?:/.*)?" if has_optional_rest else ""), path.strip("/")))
