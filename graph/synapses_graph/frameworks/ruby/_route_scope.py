"""The state that the blocks of a Rails routes file nest: prefixes of paths and names, and the enclosing resource."""

import re
from collections.abc import Mapping
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.inflections import pluralize, singularize


class Regex(str):
    """A regular expression, which constrains the parameter that it is given for."""


# An option is text, a list or a hash. It is None for `nil` and `false`, and `...` for any other value.
Option: TypeAlias = "str | list[Option] | dict[str, Option] | object | None"
Options: TypeAlias = Mapping[str, Option]

RESOURCE_OPTIONS = ("as", "controller", "path", "only", "except", "param", "concerns")
_INHERITED_OPTIONS = ("controller", "action", "to", "via", "only", "except", "format")
_CANONICAL_ACTIONS = ("index", "create", "new", "show", "update", "destroy")


def text_of(option: Option) -> str:
    return option if isinstance(option, str) else ""


def words_of(option: Option) -> list[str]:
    if isinstance(option, list):
        return [word for item in option for word in words_of(item)]
    return [option] if isinstance(option, str) else []


def joined(separator: str, *parts: str) -> str:
    return separator.join(filter(None, parts))


class Resource(Struct, frozen=True):
    path: str
    member_name: str
    collection_name: str
    param: str
    is_singular: bool
    is_shallow: bool

    @property
    def member_path(self) -> str:
        return self.path if self.is_singular else f"{self.path}/:{self.param}"

    @property
    def nested_param(self) -> str:
        return f"{self.member_name}_{self.param}"


class RouteScope(Struct, frozen=True):
    router: str = ""
    path: str = ""
    name: str = ""
    module: str = ""
    shallow_path: str = ""
    shallow_name: str = ""
    is_shallow: bool = False
    level: str = ""  # It is `resources`, `resource`, `collection`, `member`, `new`, `nested` or `root`.
    resource: Resource | None = None
    options: Options = {}  # The routes inside inherit these.
    path_names: Options = {}
    constraints: Options = {}
    is_conditional: bool = False  # Something other than the path decides whether a request fits.

    @property
    def is_in_resource(self) -> bool:
        return self.level in ("resources", "resource")

    def with_options(self, options: Options) -> "RouteScope":
        """Return the scope inside `scope(options)`."""
        path, name, names = text_of(options.get("path")), text_of(options.get("as")), options.get("path_names")
        is_nested = self.level == "nested"
        inherited = {key: options[key] for key in _INHERITED_OPTIONS if key in options}
        if "only" in options or "except" in options:
            inherited = {"only": None, "except": None} | inherited
        return replace(
            self.constrained(options),
            path=joined("/", self.path, path),
            name=joined("_", self.name, name),
            module=joined("/", self.module, text_of(options.get("module"))),
            shallow_path=joined(
                "/", self.shallow_path, text_of(options.get("shallow_path", "" if is_nested else path))
            ),
            shallow_name=joined(
                "_", self.shallow_name, text_of(options.get("shallow_prefix", "" if is_nested else name))
            ),
            is_shallow=bool(options.get("shallow", self.is_shallow)),
            options={**self.options, **inherited},
            path_names={**self.path_names, **names} if isinstance(names, dict) else self.path_names,
        )

    def constrained(self, options: Options) -> "RouteScope":
        given = options.get("constraints")
        patterns = {key: value for key, value in options.items() if isinstance(value, Regex)}
        if isinstance(given, dict):
            patterns |= given
        is_conditional = given is not None and not (
            isinstance(given, dict) and all(isinstance(value, Regex) for value in given.values())
        )
        return replace(
            self, constraints={**self.constraints, **patterns}, is_conditional=self.is_conditional or is_conditional
        )

    def namespace(self, word: str, options: Options) -> "RouteScope":
        outer = self.at("nested") if self.is_in_resource else self
        path, name = options.get("path", word), options.get("as", word)
        defaults = {"module": word, "as": name, "path": path, "shallow_path": path, "shallow_prefix": name}
        return outer.with_options({**defaults, **options})

    def with_resource(self, word: str, options: Options, *, is_singular: bool) -> "RouteScope":
        name = text_of(options.get("as")) or word
        singular = name if is_singular else singularize(name)
        plural = name if is_singular or name != singular else f"{name}_index"
        path = word if options.get("path") is None else text_of(options["path"])
        param = text_of(options.get("param")) or "id"
        resource = Resource(path, singular, plural, param, is_singular, self.is_shallow and not is_singular)
        controller = text_of(options.get("controller")) or (pluralize(word) if is_singular else word)
        level = "resource" if is_singular else "resources"
        return replace(self, level=level, resource=resource, options={**self.options, "controller": controller})

    def at(self, level: str) -> "RouteScope":
        """Return the scope inside a resource's `collection`, `member`, `new` or `nested` block."""
        if (resource := self.resource) is None:
            return self
        scope = replace(self, level=level)
        if resource.is_shallow and level in ("member", "nested"):
            scope = replace(scope, path=self.shallow_path, name=self.shallow_name)
        if level == "nested":
            path = resource.path if resource.is_singular else f"{resource.path}/:{resource.nested_param}"
            pattern = self.constraints.get(resource.param)
            constraints = {resource.nested_param: pattern} if isinstance(pattern, Regex) else {}
            return scope.with_options({"path": path, "as": resource.member_name, **constraints})
        own = resource.member_path if level == "member" else resource.path
        return replace(scope, path=joined("/", scope.path, own, self._word_in_path("new") if level == "new" else ""))

    def _word_in_path(self, action: str) -> str:
        return text_of(self.path_names.get(action)) or action

    def _is_canonical(self, action: str) -> bool:
        return self.level in ("collection", "member", "new") and action in _CANONICAL_ACTIONS

    def path_of(self, action: str, path: str | None) -> str:
        own = path if path is not None else "" if self._is_canonical(action) else self._word_in_path(action)
        full = re.sub("/+", "/", f"/{self.path}/{own}").rstrip("/")
        return re.sub(r"/(\(+)/?", r"\1/", full) or "/"

    def name_of(self, given: str | None, action: str) -> str:
        """Return the name that a route gets from its `as` option, or else from its action."""
        if self.resource and given is None and not action:
            return ""
        word = given if given is not None else ("" if self._is_canonical(action) else action)
        word = re.sub("[-/]", "_", re.sub("/+", "/", word).strip("/"))
        member, collection = (self.resource.member_name, self.resource.collection_name) if self.resource else ("", "")
        parts = {
            "nested": (self.name, word),
            "collection": (word, self.name, collection),
            "new": (word, "new", self.name, member),
            "member": (word, self.name, member),
            "root": (self.name, collection, word),
        }
        return joined("_", *parts.get(self.level, (self.name, member, word)))
