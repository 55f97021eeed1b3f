"""The routes of a resource controller."""

from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.frameworks.php._laravel_terms import chained_calls, entries
from synapses_graph.languages.inflections import singularize
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.values import Value, as_text

# For each action: its methods, whether its path has the item's parameter, and the path's last segment.
_ACTIONS = {
    "index": (("GET",), False, ""),
    "create": (("GET",), False, "create"),
    "store": (("POST",), False, ""),
    "show": (("GET",), True, ""),
    "edit": (("GET",), True, "edit"),
    "update": (("PUT", "PATCH"), True, ""),
    "destroy": (("DELETE",), True, ""),
}


class ResourceRoute(Struct, frozen=True):
    action: str
    methods: tuple[str, ...]
    uri: str
    name: str
    middleware: tuple[Value, ...]


class Resource:
    def __init__(self, call: Call, options: Value) -> None:
        self._call = call
        self._is_singleton = "singleton" in call.name.lower()
        self._options = {key: value for key, value in entries(options) if isinstance(key, str)}
        self._names = self._texts_by_key(self._options.get("names"))
        self._parameters = self._texts_by_key(self._options.get("parameters"))
        self._middleware: dict[str, list[Value]] = {action: [] for action in _ACTIONS}
        for name, later in chained_calls(call):
            self._apply(name, later)

    @staticmethod
    def _texts_by_key(array: Value) -> dict[str, str]:
        return {key: as_text(value) for key, value in entries(array) if isinstance(key, str)}

    def _apply(self, name: str, call: Call) -> None:
        if name in ("only", "except"):
            self._options[name] = call.argument("0:")
        elif name in ("shallow", "creatable", "destroyable"):
            self._options[name] = call.argument("0") if call.positional else "true"
        elif name in ("names", "parameters"):
            self._options[name] = call.argument("0")
            (self._names if name == "names" else self._parameters).update(self._texts_by_key(call.argument("0")))
        elif name in ("name", "parameter"):
            (self._names if name == "name" else self._parameters)[call.text("0")] = call.text("1")
        elif name == "middlewareFor":
            for action in map(as_text, call.items("0")):
                self._middleware.get(action, []).extend(call.items("1"))

    def _actions(self) -> list[str]:
        options, items = self._options, self._call.evaluator.members.items
        left_out = items(options.get("except"))
        if self._call.name.startswith("api") and "only" not in options:
            left_out += ["create", "edit"]
        if self._is_singleton:
            left_out += ["index"] if options.get("creatable") else ["index", "create", "store"]
            left_out += [] if options.get("creatable") or options.get("destroyable") else ["destroy"]
        kept = items(options["only"]) if "only" in options else list(_ACTIONS)
        return [action for action in _ACTIONS if action in kept and action not in left_out]

    def _parameter(self, segment: str) -> str:
        return "{" + (self._parameters.get(segment) or singularize(segment)).replace("-", "_") + "}"

    def routes(self, written: str) -> Iterator[ResourceRoute]:
        """What comes before a slash is only a prefix. What comes before a dot is a parent, and part of the name."""
        prefix, _, full_name = written.rpartition("/")
        *parents, own = full_name.split(".")
        renamed, namespace = self._options.get("names"), self._options.get("as")
        for action in self._actions():
            methods, is_member, last = _ACTIONS[action]
            is_shallow = is_member and bool(self._options.get("shallow"))
            above = [] if is_shallow else [part for parent in parents for part in (parent, self._parameter(parent))]
            item = self._parameter(own) if is_member and not self._is_singleton else ""
            base = renamed if isinstance(renamed, str) else own if is_shallow else full_name
            name = self._names.get(action) or f"{as_text(namespace or '')}.{base}.{action}".strip(".")
            uri = "/".join(filter(None, (prefix, *above, own, item, last)))
            yield ResourceRoute(action, methods, uri, name, tuple(self._middleware[action]))
