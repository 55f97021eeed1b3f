"""Join the places that define, read, set and describe each setting, and choose the place that is its symbol."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.paths import folder_and_ancestors, folder_of, path_proximity
from synapses_graph.model import Confidence, SymbolKind, symbol_key
from synapses_graph.wiring.rows import BindingRow, FileRows, Role, SettingRow
from synapses_graph.wiring.settings import DOTNET, ENVIRONMENT, OVERRIDDEN_BY_ENVIRONMENT, PYTHON, SPRING, TRANSLATION

# A project with such files of its own does not load another project's.
_NAMESPACES_BY_PROJECT = (SPRING, DOTNET)
_MAX_BINDING_DEPTH = 6  # A class of options may contain itself.
_MAX_BINDINGS_PER_NAME = 16
_MAX_EQUALLY_NEAR = 8
# So many of a group's strings must be keys before any counts as one.
_MIN_GROUP_SHARE, _MIN_GROUP_KEYS = 0.7, 2

_SymbolMaker = Callable[[FileRows, SettingRow, SymbolKind, tuple[str, str], str, str], int | None]


class Place(Struct, frozen=True, eq=False):
    file: FileRows
    row: SettingRow


class Setting(Struct, frozen=True, eq=False):
    """A symbol, with the place where it is."""

    key: int
    place: Place
    scope: str

    @property
    def name(self) -> str:
        return self.place.row.name or self.place.row.key


class SettingTable:
    def __init__(self, files: Sequence[FileRows], add_symbol: _SymbolMaker) -> None:
        self._add_symbol = add_symbol
        self._bindings = _composed(row for file in files for row in file.rows if type(row) is BindingRow)
        rows = ((file, row) for file in files for row in file.rows if type(row) is SettingRow)
        self.places = [Place(file, bound) for file, row in rows for bound in self._bound(row)]
        self.settings: list[Setting] = []
        self._by_key: dict[tuple[str, str], list[Setting]] = defaultdict(list)
        defining = (p.row for p in self.places if p.row.role is Role.DEFINES and not p.file.is_test)
        self._projects = {(row.namespace, row.scope) for row in defining if row.namespace in _NAMESPACES_BY_PROJECT}
        roots = (p.row for p in self.places if p.row.is_variable and p.row.key == "ROOT_URLCONF" and not p.file.is_test)
        self._django_projects = {row.scope for row in roots}
        for place in sorted((place for place in self.places if place.row.rank), key=_preference):
            self._declare(place)
        self._drop_doubtful_groups()
        keys = (s for s in self.settings if s.place.row.role is Role.DEFINES and _has_only_keys(s.place))
        self._keys_by_line = {(s.place.file.file_id, s.place.row.line): s.key for s in keys}

    def _bound(self, row: SettingRow) -> Iterator[SettingRow]:
        if not row.via:
            yield row
        for namespace, prefix in self._bindings.get(row.via, ()):
            yield replace(row, namespace=row.namespace or namespace, key=(prefix + row.key).strip(".:"))

    def _declare(self, place: Place) -> None:
        file, row = place.file, place.row
        if row.is_variable:
            self._add(Setting(symbol_key(file.file_id, row.owner), place, row.scope))
            return
        if row.role is Role.DEFINES and not file.is_test:
            scope, is_new = row.scope, all(s.scope != row.scope for s in self._by_key[row.namespace, row.key])
        else:  # A key that no file defines has its symbol where it is used.
            scope, is_new = self._project_of(place) or "", not self._candidates(place, row.namespace, row.key)
        if is_new:
            name = row.name or row.key
            signature = f"{name} ({row.namespace})"
            if key := self._add_symbol(file, row, SymbolKind.SETTING, (name, name), signature, row.text):
                self._add(Setting(key, place, scope))

    def _add(self, setting: Setting) -> None:
        self.settings.append(setting)
        for key in dict.fromkeys((setting.place.row.key, *setting.place.row.aliases)):
            self._by_key[setting.place.row.namespace, key].append(setting)

    def _project_of(self, place: Place) -> str | None:
        folders = folder_and_ancestors(place.file.path) if place.row.namespace in _NAMESPACES_BY_PROJECT else ()
        return next((folder for folder in folders if (place.row.namespace, folder) in self._projects), None)

    def _django_project_of(self, place: Place) -> str | None:
        return next((f for f in folder_and_ancestors(place.file.path) if f in self._django_projects), None)

    def _drop_doubtful_groups(self) -> None:
        known: dict[str, set[str]] = defaultdict(set)
        totals = Counter(group for group, _ in {(p.row.group, p.row.key) for p in self.places if p.row.group})
        for row in (place.row for place in self.places if place.row.group):
            if self._by_key.get((row.namespace, row.key)):
                known[row.group].add(row.key)
        kept = {g for g, keys in known.items() if len(keys) >= max(_MIN_GROUP_SHARE * totals[g], _MIN_GROUP_KEYS)}
        self.places = [place for place in self.places if not place.row.group or place.row.group in kept]

    def _candidates(self, place: Place, namespace: str, key: str) -> list[Setting]:
        """Return the settings of the innermost scope around a place, or else the nearest ones."""
        if not (found := self._by_key.get((namespace, key))):
            return []
        file = place.file
        visible = [s for s in found if file.is_test or not s.place.file.is_test]
        if own := [s for s in visible if s.scope == place.row.scope and place.row.role is Role.DEFINES]:
            return own
        # A test's settings apply beside the product's.
        in_tests = [s for s in visible if s.place.file.is_test and file.path.startswith(s.scope)]
        others = [s for s in visible if not s.place.file.is_test] or ([] if in_tests else visible)
        if around := [s for s in others if file.path.startswith(s.scope)]:
            innermost = max(len(s.scope) for s in around)
            return [s for s in around if len(s.scope) == innermost] + in_tests
        if namespace == place.row.namespace and self._project_of(place) is not None:
            return in_tests
        if namespace == PYTHON and (project := self._django_project_of(place)):
            others = [s for s in others if self._django_project_of(s.place) in (project, None)]
        distances = [path_proximity(folder_of(s.place.file.path), file.path) for s in others]
        best = max(distances, default=0)
        nearest = [s for s, distance in zip(others, distances, strict=True) if distance == best]
        return (nearest if len(nearest) <= _MAX_EQUALLY_NEAR else []) + in_tests

    def settings_at(self, place: Place) -> list[tuple[Setting, Confidence]]:
        """Return the settings that a place means."""
        row = place.row
        by_key = (self._candidates(place, row.namespace, key) for key in (*row.preferred_keys, row.key))
        found = next(filter(None, by_key), [])
        if len(found) < 2:
            confidence = row.confidence
        else:  # Any of several settings files may be loaded, but only a text's plural forms are all meant.
            is_ambiguous = row.namespace == TRANSLATION and len({setting.scope for setting in found}) > 1
            confidence = Confidence.POSSIBLE if is_ambiguous else Confidence.LIKELY
        settings = [(setting, confidence) for setting in found]
        if row.namespace == ENVIRONMENT and row.role is not Role.READS:
            settings += [(setting, Confidence.LIKELY) for setting in self._also_named_by(place)]
        return settings

    def _also_named_by(self, place: Place) -> Iterator[Setting]:
        """Yield the keys that a variable of the environment overrides, and the settings that prose may mean by it."""
        name = place.row.key.upper()
        for namespace, prefix in self._bindings.get(OVERRIDDEN_BY_ENVIRONMENT, ()):
            if name.startswith(prefix):
                yield from self._candidates(place, namespace, f"${name[len(prefix) :]}")
        if place.row.role is Role.NAMES:
            yield from self._candidates(place, PYTHON, place.row.key)

    def source_of(self, place: Place) -> int:
        """Return the symbol that a place is in. A key owns the uses in its own value."""
        file, row = place.file, place.row
        return self._keys_by_line.get((file.file_id, row.line)) or symbol_key(file.file_id, row.owner)

    def edges(self) -> Iterator[tuple[int, int, int, Confidence]]:
        """Yield the source, target, line and confidence of each use."""
        for place in self.places:
            for setting, confidence in () if place.row.is_variable else self.settings_at(place):
                is_itself = setting.place is place and place.row.role is Role.DEFINES
                if not is_itself and setting.key != (source := self.source_of(place)):
                    yield source, setting.key, place.row.line, confidence


def _composed(rows: Iterable[BindingRow]) -> dict[str, list[tuple[str, str]]]:
    """Return the namespaces and full prefixes of each bound name."""
    bindings: dict[str, list[tuple[str, str]]] = defaultdict(list)
    dependents: dict[str, list[BindingRow]] = defaultdict(list)
    for row in dict.fromkeys(rows):
        dependents[row.via].append(row)
    frontier = [("", "", "")]
    for _ in range(_MAX_BINDING_DEPTH):
        reached = [
            (row.name, row.namespace or namespace, prefix + row.prefix)
            for name, namespace, prefix in frontier
            for row in dependents.get(name, ())
        ]
        frontier = []
        for name, namespace, prefix in reached:
            if (namespace, prefix) not in bindings[name] and len(bindings[name]) < _MAX_BINDINGS_PER_NAME:
                bindings[name].append((namespace, prefix))
                frontier.append((name, namespace, prefix))
    return bindings


def _has_only_keys(place: Place) -> bool:
    """PHP's settings files are arrays, which have no symbols of their own."""
    return place.file.family in ("text", "php")


def _preference(place: Place) -> tuple[bool, int, int, str, int, str]:
    file, row = place.file, place.row
    return file.is_test, row.rank, file.path.count("/"), file.path, row.line, row.key
