"""Compose each route's full pattern, name and middleware from the routers that it is mounted under."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.wiring.patterns import PARAMETER, Path, has_unknown_part, unknown_part
from synapses_graph.wiring.rows import ANY_METHOD, FileRows, MiddlewareRow, MountRow, RouteRow, RouterRow, Step

_MAX_MOUNTINGS_PER_ROUTER = 64
_MAX_MOUNT_DEPTH = 40


class ComposedRoute(Struct, frozen=True, gc=False):
    file: FileRows
    row: RouteRow
    method: str
    pattern: str
    name: str
    steps: tuple[Step, ...]
    ordered_in: str


class _Mounting(Struct, frozen=True):
    """One way in which a router is reached from the root."""

    prefix: str = ""
    namespace: str = ""
    methods: tuple[str, ...] = ()
    # Each step applies under the pattern beside it, or everywhere if that is empty.
    steps: tuple[tuple[Step, str], ...] = ()
    factory_calls: frozenset[str] = frozenset()  # It passes through the routers that these calls returned.


def compose_routes(files: Sequence[FileRows]) -> list[ComposedRoute]:
    composer = _Composer(files)
    routes = [
        route for file in files for row in file.rows if type(row) is RouteRow for route in composer.routes(file, row)
    ]
    known = {(route.file, route.row.line, route.method, route.pattern) for route in routes}
    return [route for route in routes if not _only_adds_unknown_base(route, known)]


def _only_adds_unknown_base(route: ComposedRoute, known: set[tuple[FileRows, int, str, str]]) -> bool:
    """An application that may run under a configured base path has each route once, as it is without one."""
    base = PARAMETER.match(route.pattern, 1)
    if base is None or not has_unknown_part(base[0]):
        return False
    return (route.file, route.row.line, route.method, route.pattern[base.end() :]) in known


class _Composer:
    def __init__(self, files: Sequence[FileRows]) -> None:
        self._routers: dict[str, RouterRow] = {}
        self._mounts: dict[str, list[tuple[FileRows, MountRow]]] = defaultdict(list)
        self._middleware: dict[str, list[tuple[FileRows, MiddlewareRow]]] = defaultdict(list)
        self._mountings: dict[str, list[_Mounting]] = {}
        self._in_progress: Counter[str] = Counter()
        for file in files:
            for row in file.rows:
                if type(row) is RouterRow:
                    self._routers[row.id] = _merged(self._routers.get(row.id, row), row)
                elif type(row) is MountRow:
                    self._mounts[row.child].append((file, row))
                elif type(row) is MiddlewareRow:
                    earlier = self._middleware[row.router]
                    earlier.insert(0 if row.is_outermost else len(earlier), (file, row))
        for holder in sorted(self._mounts):
            self._move_mounts_to_stored_routers(holder)
        # Any router that nothing mounts could be the one behind a mount whose child is unknown.
        self._has_lost_mount = any(row.prefix.pattern and not file.is_test for file, row in self._mounts.pop("", ()))

    def _move_mounts_to_stored_routers(self, holder: str) -> None:
        mounts = self._mounts[holder]
        if stores := [(file, row) for file, row in mounts if row.is_stored and not file.is_test]:
            self._mounts[holder] = stores
            for _, store in stores:
                self._mounts[store.parent] += [(file, row) for file, row in mounts if not row.is_stored]

    def routes(self, file: FileRows, row: RouteRow) -> Iterator[ComposedRoute]:
        own = self._routers.get(row.id) or RouterRow(row.id)
        everywhere = [s for f, m in self._middleware.get("", ()) if _applies_across(f, file) for s in m.steps]
        after = [step for _, middleware in self._middleware.get(row.id, ()) for step in middleware.steps]
        mountings = (
            self._inside(row.router, file, row.line) if row.router else self._mountings_of(row.id, is_route=True)
        )
        for mounting in _through(row.through, mountings):
            pattern = "/" + row.path.after(mounting.prefix).removeprefix("/")
            scoped = [step for step, prefix in mounting.steps if _is_under(pattern, prefix)]
            steps = tuple(dict.fromkeys((*everywhere, *scoped, *row.steps, *after)))
            name = mounting.namespace + name if (name := own.namespace or row.name) else ""
            pattern, placed = _with_query_in_path(pattern, row)
            ordered_in = f"{row.router} {mounting.prefix}" if row.path.takes_first_match else ""
            for method in row.methods or own.methods or mounting.methods or (ANY_METHOD,):
                yield ComposedRoute(file, placed, method, pattern, name, steps, ordered_in)

    def _inside(self, router: str, file: FileRows, line: int) -> list[_Mounting]:
        """Return a router's mountings, with the middleware that applies to what a line adds to it."""
        rows = [
            row
            for other, row in self._middleware.get(router, ())
            if (file.is_test or not other.is_test) and not (row.is_ordered and other is file and row.line > line)
        ]
        mountings = self._mountings_of(router)
        if not rows:
            return mountings
        return [replace(m, steps=m.steps + tuple(_scoped_steps(rows, m.prefix))) for m in mountings]

    def _mountings_of(self, router: str, *, is_route: bool = False) -> list[_Mounting]:
        if router not in self._mountings:
            if self._in_progress[router] or self._in_progress.total() > _MAX_MOUNT_DEPTH:
                return []
            self._in_progress[router] += 1
            own = RouterRow(router) if is_route else self._routers.get(router) or RouterRow(router)
            found = list(dict.fromkeys(self._find_mountings(own)))
            if len(found) > _MAX_MOUNTINGS_PER_ROUTER:  # One unknown prefix stands for all the others.
                found[_MAX_MOUNTINGS_PER_ROUTER:] = [_mounted(_Mounting(unknown_part()), MountRow("", router), own)]
            self._mountings[router] = found
            del self._in_progress[router]
        return self._mountings[router]

    def _without_needless_dispatch(self, mounts: list[tuple[FileRows, MountRow]]) -> list[tuple[FileRows, MountRow]]:
        """If an interface is given several routers, which of them one implementation gets is unknown."""
        kept = [(file, row) for file, row in mounts if not row.is_dispatched]
        for file, row in mounts if all(file.is_test for file, _ in kept) else ():
            if row.is_dispatched and row.parent in self._mounts:
                is_certain = len({mounting.prefix for mounting in self._mountings_of(row.parent)}) == 1
                kept.append((file, row if is_certain else MountRow("", row.child, Path(unknown_part()))))
        return kept

    def _find_mountings(self, router: RouterRow) -> list[_Mounting]:
        """A test that mounts a router in an application of its own does not change the product's routes."""
        mounts = self._without_needless_dispatch(self._mounts.get(router.id, []))
        in_product = [(file, row) for file, row in mounts if not file.is_test]
        is_tests_own = all(router.id.startswith(file.path) for file, _ in mounts)
        mountings = [
            _mounted(outer, row, router)
            for file, row in in_product or (mounts if is_tests_own or not router.is_application else [])
            for outer in _through(
                row.through, self._inside(row.parent, file, row.line) if row.parent else [_Mounting()]
            )
        ]
        prefix = unknown_part() if router.needs_mount or (self._has_lost_mount and not router.is_application) else ""
        return mountings or [_mounted(_Mounting(prefix), MountRow("", router.id), router)]


def _through(factory_call: str, mountings: list[_Mounting]) -> list[_Mounting]:
    return ([m for m in mountings if factory_call in m.factory_calls] or mountings) if factory_call else mountings


def _mounted(outer: _Mounting, mount: MountRow, router: RouterRow) -> _Mounting:
    if mount.is_same_router:
        return replace(outer, factory_calls=outer.factory_calls | {mount.parent})
    prefix = mount.prefix.after(outer.prefix)
    return _Mounting(
        prefix if mount.replaces_prefix else router.prefix.after(prefix),
        outer.namespace + (mount.namespace or router.namespace),
        router.methods or outer.methods,
        outer.steps + tuple((step, "") for step in mount.steps),
        outer.factory_calls | {mount.mark} if mount.mark else outer.factory_calls,
    )


def _with_query_in_path(pattern: str, row: RouteRow) -> tuple[str, RouteRow]:
    """A value that the route requires goes in the path instead, if the pattern has a parameter of its name."""
    name, _, value = row.query.partition("=")
    for found in PARAMETER.finditer(pattern) if name else ():
        if found[1].strip("{}?") == name:
            return pattern.replace(found[0], value), replace(row, query="")
    return pattern, row


def _merged(first: RouterRow, second: RouterRow) -> RouterRow:
    prefix = second.prefix if second.prefix.pattern and not first.prefix.pattern else first.prefix
    methods = tuple(dict.fromkeys(first.methods + second.methods))
    is_application = first.is_application or second.is_application
    return RouterRow(
        first.id,
        prefix,
        first.namespace or second.namespace,
        methods,
        is_application,
        first.needs_mount or second.needs_mount,
    )


def _scoped_steps(rows: list[MiddlewareRow], prefix: str) -> Iterator[tuple[Step, str]]:
    return ((step, row.prefix.after(prefix) if row.prefix.pattern else "") for row in rows for step in row.steps)


def _applies_across(source: FileRows, target: FileRows) -> bool:
    return source.family == target.family and not source.is_test


def _is_under(pattern: str, prefix: str) -> bool:
    """A parameter in the prefix stands for any segment, and a last one such as `*` for all the rest."""
    if not prefix:
        return True
    segments, wanted = pattern.strip("/").split("/"), prefix.strip("/").split("/")
    wanted = wanted[:-1] if PARAMETER.fullmatch(wanted[-1]) else wanted
    pairs = zip(segments, wanted, strict=False)
    return len(segments) >= len(wanted) and all(a == b or PARAMETER.search(b) for a, b in pairs)
