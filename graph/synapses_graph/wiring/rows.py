"""The rows in which a file states its own part of the wiring. `join/` composes the rows of all files.

Routers form a graph. A router has an id, a mount puts one router under another, and a route belongs to one router.
So no file needs to know the prefixes that other files put before its routes.
"""

from enum import IntEnum
from typing import Literal

from msgspec import Struct, msgpack

from synapses_graph.model import Confidence, EdgeKind, SymbolKind
from synapses_graph.wiring.patterns import Path
from synapses_graph.wiring.type_refs import TypeRef

ANY_METHOD = "*"
OWN_FILE = -1  # As a route's handler, this stands for the template that declares the route.
MACROS = "template macro"  # A template provides its macros in this namespace.
HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")


class Step(Struct, frozen=True, array_like=True, gc=False):
    """Middleware, a guard or a dependency: something that runs before a handler."""

    name: str
    symbol: int | None = None  # This is its key, if it is in the project.


class _Row(Struct, frozen=True, kw_only=True, omit_defaults=True, tag=True, gc=False):
    owner: int = 0  # This is the ordinal of the symbol that the row comes from.
    line: int = 0
    end_line: int = 0
    origin: str = ""  # A row in a wrapper has one, by which a caller that knows more can supersede it.
    is_in_test: bool = False  # A file of the product may have tests in it, as in Rust.
    through: str = ""  # A row that one call of a factory adds holds only under that call's router, which has this id.
    word: str = ""  # The row is moved to those of its lines that have this word, such as a keyword or a key.


class RouterRow(_Row, frozen=True):
    """Properties of a router. Several rows may each give some."""

    id: str
    prefix: Path = Path()
    namespace: str = ""  # It goes before the names of the routes, and ends with its separator.
    methods: tuple[str, ...] = ()  # Routes that name no method answer only these.
    is_application: bool = False  # It serves requests itself, unless it is mounted.
    needs_mount: bool = False  # It is always under some prefix, which is unknown if no mount is found.


class MountRow(_Row, frozen=True):
    parent: str  # It is empty for the root of all URLs.
    child: str  # It is empty if what is mounted could not be worked out.
    prefix: Path = Path()
    namespace: str = ""  # It replaces the child's own.
    steps: tuple[Step, ...] = ()
    replaces_prefix: bool = False  # The prefix is used instead of the child's own.
    is_same_router: bool = False  # The child is the parent under another id, so it adds no prefix or namespace.
    is_stored: bool = False  # The child is a variable that holds the parent, so to mount it is to mount the parent.
    # The parent is a parameter of an interface's method. This counts only if no caller gives the child a router itself.
    is_dispatched: bool = False
    mark: str = ""  # The rows with this as their `through` hold only under this mount.


class RouteRow(_Row, frozen=True):
    """A route. It is also a router with the id `id`, so that later calls can add a name, methods or middleware."""

    router: str
    id: str
    path: Path = Path()
    methods: tuple[str, ...] = ()
    name: str = ""
    handler: int | None = None  # This is a symbol's key.
    steps: tuple[Step, ...] = ()
    callbacks: tuple[int, ...] = ()  # The framework also calls these symbols, such as a view's `get_queryset`.
    is_page: bool = False  # Links lead to it rather than to an API route with the same pattern.
    confidence: Confidence = Confidence.EXACT
    aliases: tuple[str, ...] = ()  # Links can also reach it by these names, which users are not shown.
    query: str = ""  # It answers only the requests that have this `name=value` in their query string.
    is_unordered: bool = False  # Among routes with its pattern, headers or parameters decide, and not their order.
    is_fallback: bool = False  # It gets whatever no other route does, so any string that looks like a URL fits it.
    takes_format: bool = False  # A URL may add an extension, such as `.json`, to the pattern.


class MiddlewareRow(_Row, frozen=True):
    router: str  # It is empty for middleware that runs before every route of the file's language.
    steps: tuple[Step, ...]
    prefix: Path = Path()
    is_ordered: bool = False  # It applies only to what the same file adds to the router further down.
    is_outermost: bool = False  # It runs before the middleware that was added to the router earlier.


class RequestRow(_Row, frozen=True):
    url: str  # It may have holes, or stand for a route's name.
    method: str = ""  # It is empty if unknown.
    is_link: bool = False  # The code only names the URL, as a link or a redirect does, and does not send a request.
    confidence: Confidence = Confidence.EXACT


class RenderRow(_Row, frozen=True):
    names: tuple[str, ...]  # These are ends of the template's path. The first that exists is rendered.
    confidence: Confidence = Confidence.EXACT


class TemplateRootRow(_Row, frozen=True):
    """The templates whose names start with a prefix, such as `@admin/`, are in a folder."""

    prefix: str
    folder: str
    rank: int = 0  # The folders of one prefix are searched from the lowest rank up.


class ProvidesRow(_Row, frozen=True):
    """A symbol that others use by a name which is not its own, such as a template filter."""

    namespace: str
    key: str
    symbol: int | None = None  # This is a symbol's key. With None, it is the row's owner.
    is_guess: bool = False  # It counts only if nothing else provides the name, and its edges are at best likely.


class UsesRow(_Row, frozen=True):
    namespace: str
    key: str
    kind: EdgeKind = EdgeKind.CALLS
    preferred_keys: tuple[str, ...] = ()  # The first of these that has a provider is used instead of `key`.
    template: str = ""  # Only the template with this name can provide it.
    confidence: Confidence = Confidence.EXACT
    reaches_all: bool = False  # It leads to every provider, as an event does, and not to the nearest.
    reaches_all_preferred: bool = False  # The same holds, but only for the providers of a preferred key.
    may_be_unindexed: bool = False  # A file that is not indexed, such as an image, can provide it too.


class DeclaresRow(_Row, frozen=True):
    """A name that no code need define, such as a setting or a table. One declaration becomes its symbol.

    The other declarations are uses of that symbol. If code provides the name, as a model does its table, they all are.
    """

    namespace: str
    key: str
    kind: SymbolKind
    name: str  # This is the symbol's name.
    container: str = ""  # It qualifies the name, as a table does its column.
    signature: str = ""
    doc: str = ""
    rank: int = 0  # The declaration of lowest rank becomes the symbol.
    scope: str = ""  # Each scope, such as a project's folder, has a symbol of its own.


class DropsRow(_Row, frozen=True):
    """A migration removes or renames a table or a column. Its declaration stays, in an earlier migration."""

    namespace: str
    key: str


class Role(IntEnum):
    """What a place does with a setting."""

    DEFINES = 0  # It is in a settings file.
    READS = 1
    SETS = 2  # It overrides the value, as a test does.
    NAMES = 3  # It is prose.


class SettingRow(_Row, frozen=True):
    """A place that has the key of a setting."""

    namespace: str  # If it is empty, it is that of the binding.
    key: str  # It is in the form in which the framework compares keys.
    role: Role
    name: str = ""  # This is the key as it is written, if that differs.
    text: str = ""  # This is a translation's text.
    rank: int = 0  # The place of lowest rank becomes the symbol, and with 0 it never does.
    scope: str = ""  # A definition is for the files whose paths start with this, or else for those nearest to it.
    aliases: tuple[str, ...] = ()  # The symbol is also found by these keys.
    preferred_keys: tuple[str, ...] = ()  # The first of these that is a setting is used instead of `key`.
    is_variable: bool = False  # The row's owner is the symbol.
    via: str = ""  # The row counts once for each binding of this name, whose prefix goes before the key.
    group: str = ""  # The row counts only if most rows of this group have known keys.
    confidence: Confidence = Confidence.EXACT


class BindingRow(_Row, frozen=True):
    """Says that the names which pass through a function, a constant or a class are the keys of settings."""

    name: str
    namespace: str
    prefix: str = ""
    via: str = ""  # It holds once for each binding of this other name, after that one's prefix.


class EdgeRow(_Row, frozen=True):
    """A use of a known symbol. It needs no join, so linking stores it as an edge."""

    target: int
    kind: EdgeKind = EdgeKind.REFERENCES
    confidence: Confidence = Confidence.EXACT


class QualifiedNameRow(_Row, frozen=True):
    """A file that is not code names a symbol: the `names` within a module, or else within the root package."""

    language: str
    module: str
    names: tuple[str, ...]
    kind: EdgeKind = EdgeKind.REFERENCES
    confidence: Confidence = Confidence.EXACT


class WrittenNameRow(_Row, frozen=True):
    """A file that is not code has a name that only the frameworks of `language` can resolve, as a written name."""

    language: str
    place: str
    text: str
    key: str = ""  # With this, the name is the file's whole text, and is read only if a file adds this lookup key.


class LookupRow(_Row, frozen=True):
    """A scanner adds a value to `ProjectFiles.lookup`, so that linking another file can read this one's settings."""

    key: str
    value: str


class EntryPointRow(_Row, frozen=True):
    """A framework or the language calls a symbol of this file."""

    caller: str  # It completes "It is called by ...".
    symbol: int | None = None  # This is a symbol's key. With None, it is the row's owner.


# A member path is a variable's name and then the names of members. These are its other steps and roots.
ELEMENT = "*"  # This step takes an item of a collection. A number takes that item of a tuple.
ALIAS = "="  # This starts a step that only says which local variable holds the value so far.
RESULT_OF = "("  # This starts a root `namespace:key`, which is the result of the function with that provided name.
DECLARED = "<"  # This starts a root `family:Name`, which is an instance of that class, or `Name[]` for a list.
DOT = "."  # This variable is Go's one value. If that is a map, its keys are variables too.


class Variable(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A variable that a template is given. A positional argument's name is its position."""

    name: str
    types: tuple[TypeRef, ...] = ()
    path: tuple[str, ...] = ()  # Its value is at this member path in the scope of the row's owner.


class ContextRow(_Row, frozen=True):
    """The variables that the row's owner gives to a template, a macro or a tag's function."""

    variables: tuple[Variable, ...]
    target: RenderRow | UsesRow | None = None
    # They go to the target, to all that the owner renders, to the row's own file, or to every template.
    scope: Literal["target", "rendered", "own", "global"] = "target"
    inherits: bool = False  # The receiver also sees the owner's other variables.


class MemberPathRow(_Row, frozen=True):
    """A template reads members, as in `check.owner.email`. A root such as `book|0` has either variable's value."""

    path: tuple[str, ...]
    first_written: int = 1  # The steps before this one are written elsewhere, where a local variable got its value.


class MacroRow(_Row, frozen=True):
    """A macro that a template defines. It becomes a symbol, which owns the rows on its lines. Macros do not nest."""

    name: str
    signature: str = ""


class SupersedesRow(_Row, frozen=True):
    """Says that a wrapper's own row is incomplete, and that this file states it with the arguments filled in."""

    superseded: str


_RoutingRow = RouterRow | MountRow | RouteRow | MiddlewareRow
_TemplateRow = ContextRow | MemberPathRow | TemplateRootRow
_NameRow = ProvidesRow | UsesRow | DeclaresRow | DropsRow | EdgeRow | QualifiedNameRow | WrittenNameRow | EntryPointRow
_SettingRow = SettingRow | BindingRow | LookupRow
Row = _RoutingRow | _NameRow | _TemplateRow | _SettingRow | RequestRow | RenderRow | MacroRow | SupersedesRow
decode_rows = msgpack.Decoder(list[Row]).decode


class FileRows(Struct, frozen=True, eq=False):
    file_id: int
    path: str
    family: str
    is_test: bool
    symbol_count: int  # The symbols that the join adds to the file get the ordinals from here on.
    rows: list[Row]
