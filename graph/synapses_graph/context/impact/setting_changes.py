"""Find the settings that a diff stops defining or reading, and the places that it leaves with the old name."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from synapses_graph.context.impact.breakages import Breakage
from synapses_graph.context.impact.diff import ChangedSymbol, ChangeKind, SymbolDiff, removal_of
from synapses_graph.context.impact.setting_fallbacks import (
    has_django_default,
    lines_of_other_containers,
    reads_with_default,
)
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.wiring.join.settings import Place, Setting, SettingTable
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import CONFIGURATION, ENVIRONMENT, PYTHON, TRANSLATION

_Key = tuple[str, str]  # These are the namespace and the key.
_Loss = tuple[str, bool]  # These are the words for the setting and what became of it, and whether that breaks a use.
_VERBS = {Role.DEFINES: "sets", Role.READS: "reads", Role.SETS: "sets", Role.NAMES: "describes"}


def edited_settings(graph: Graph, diff: SymbolDiff, added: Collection[int]) -> Iterator[ChangedSymbol]:
    """Yield the keys on the changed lines of settings files. `added` has the keys of the new ones."""
    for path, change in diff.files.items():
        file = graph.file(path) if change.old_text and not is_code(path) else None
        for symbol in graph.symbols_of_file(file.file_id, with_joined=True) if file else ():
            if symbol.kind is SymbolKind.SETTING and symbol.name_line in change.added_lines:
                yield ChangedSymbol(
                    path, ChangeKind.ADDED if symbol.key in added else ChangeKind.EDITED, None, 0, symbol
                )


class SettingComparison:
    def __init__(self, graph: Graph, old: SettingTable, new: SettingTable) -> None:
        self._graph, self._old, self._new = graph, old, new
        self._before, self._after = _product_places(old), _product_places(new)
        self._other_containers = cache(lambda file_id: lines_of_other_containers(graph.text(file_id)))

    def added(self) -> set[int]:
        known = {_key_of(setting.place) for setting in self._old.settings}
        return {setting.key for setting in self._new.settings if _key_of(setting.place) not in known}

    def removed(self) -> list[ChangedSymbol]:
        """A variable of Python's settings is left out, as the diff of its file has it."""
        kept = {_identity(setting) for setting in self._new.settings}
        gone = (s for s in self._old.settings if _identity(s) not in kept and not s.place.row.is_variable)
        return [_removal(setting) for setting in gone]

    def breakages(self) -> list[Breakage]:
        undefined = {s.key: loss for s in self._old.settings if (loss := self._lost_definition(s))}
        losses = {s.key: loss for s in self._old.settings if (loss := undefined.get(s.key) or self._lost_reader(s))}
        breakages: dict[tuple[int, str, bool], Breakage] = {}
        for place in self._new.places if losses else ():
            for setting, confidence in self._old.settings_at(place):
                if setting.key in losses and confidence is not Confidence.POSSIBLE:
                    (what, is_broken), role = losses[setting.key], place.row.role
                    user, why = self._graph.symbol(self._new.source_of(place)), f"{_VERBS[role]} {what}"
                    # Prose may mean a variable of the environment that has the setting's name.
                    is_shared = role is Role.NAMES and setting.place.row.is_variable and self._new.settings_at(place)
                    still_works = self._works_undefined if setting.key in undefined else self._is_still_needed
                    is_uncertain = bool(is_shared) or not is_broken or still_works(setting, place)
                    breakage = Breakage(user, _removal(setting), why, confidence, set(), is_uncertain=is_uncertain)
                    breakages.setdefault((user.key, why, is_uncertain), breakage).lines.add(place.row.line)
        broken = {(item.user.key, line) for item in breakages.values() if not item.is_uncertain for line in item.lines}
        kept = [b for b in breakages.values() if not b.is_uncertain or (b.user.key, min(b.lines)) not in broken]
        return sorted(kept, key=lambda item: (not is_code(item.user.path), item.user.path, min(item.lines), item.why))

    def _works_undefined(self, setting: Setting, place: Place) -> bool:
        """A default makes up for a removed definition. After a rename it would only hide that the value is lost."""
        graph, file, row, places = self._graph, place.file, place.row, self._after[_key_of(setting.place)]
        if self._is_in_other_container(place):
            return "$" not in graph.lines(file.file_id)[row.line - 1]
        texts = (graph.text(p.file.file_id) for p in (place, *places) if p.file.family == "python")
        if setting.place.row.is_variable and has_django_default(setting.name) and any("django" in t for t in texts):
            return True
        if row.namespace == TRANSLATION or self._has_a_new_key(setting.place.file.path, row.namespace, Role.DEFINES):
            return False
        if row.namespace == CONFIGURATION and any(p.row.role is Role.SETS and is_code(p.file.path) for p in places):
            return True  # This is viper's `SetDefault`.
        return row.role is Role.READS and reads_with_default(row.name or row.key, graph.lines(file.file_id), row.line)

    def _is_still_needed(self, setting: Setting, place: Place) -> bool:
        """Another container still reads its variable, so the examples and the documents may mean that one."""
        if not any(map(self._is_in_other_container, (place, *self._after[_key_of(setting.place)]))):
            return False
        return not place.file.path.endswith((".yml", ".yaml")) or self._is_in_other_container(place)

    def _is_in_other_container(self, place: Place) -> bool:
        is_yaml = place.row.namespace == ENVIRONMENT and place.file.path.endswith((".yml", ".yaml"))
        return is_yaml and place.row.line in self._other_containers(place.file.file_id)

    def _places(self, setting: Setting, role: Role) -> tuple[list[Place], list[Place]]:
        """Return the places with one role that mean a setting, before the change and after it."""
        key = _key_of(setting.place)
        before, after = (
            [p for p in places[key] if p.row.role is role and (role is Role.READS or p.row.scope == setting.scope)]
            for places in (self._before, self._after)
        )
        return before, after

    def _lost_definition(self, setting: Setting) -> _Loss | None:
        """To lose the main definition breaks its uses, unless it has moved. A profile's copy is optional."""
        before, after = self._places(setting, Role.DEFINES)
        paths = {place.file.path for place in after}
        if not (lost := [place for place in before if place.file.path not in paths]):
            return None
        defining = {p.file.path for p in self._after[_key_of(setting.place)] if p.row.role is Role.DEFINES}
        if defining - {place.file.path for place in self._before[_key_of(setting.place)]}:
            return None
        main = min(lost, key=lambda place: place.row.rank)
        if not after and main.row.namespace != ENVIRONMENT:
            return f"the removed {main.row.namespace} {setting.name}", True
        is_main = all(place.row.rank > main.row.rank for place in after)
        return f"{setting.name}, which {main.file.path} no longer defines", is_main

    def _lost_reader(self, setting: Setting) -> _Loss | None:
        namespace = setting.place.row.namespace
        before, after = (
            [p for p in ps if is_code(p.file.path) or p.row.rank] for ps in self._places(setting, Role.READS)
        )
        old_paths, paths = ({place.file.path for place in places} for places in (before, after))
        lost = [place for place in before if place.file.path not in paths]
        if not lost or paths - old_paths or namespace == PYTHON:
            return None
        path = lost[0].file.path
        is_renamed = namespace != TRANSLATION and self._has_a_new_key(path, namespace, Role.READS)
        # Once the schema has lost a variable, the readers of its checked copy get nothing either.
        is_unread = not after or (namespace == ENVIRONMENT and _any_is_sure(lost) and not _any_is_sure(after))
        if is_unread:
            return f"{setting.name}, which {path} no longer reads", is_renamed
        return (f"{setting.name}, which {path} no longer reads", False) if is_renamed else None

    def _has_a_new_key(self, path: str, namespace: str, role: Role) -> bool:
        now = (p for p in self._new.places if p.file.path == path and p.row.role is role)
        earlier = (self._before[_key_of(place)] for place in now if place.row.namespace == namespace)
        return any(all(place.row.role is not role for place in places) for places in earlier)


def _product_places(table: SettingTable) -> dict[_Key, list[Place]]:
    places = defaultdict[_Key, list[Place]](list)
    for place in table.places:
        if not place.file.is_test:
            places[_key_of(place)].append(place)
    return places


def _any_is_sure(places: list[Place]) -> bool:
    return any(place.row.rank for place in places)


def _key_of(place: Place) -> _Key:
    return place.row.namespace, place.row.key


def _identity(setting: Setting) -> tuple[str, str, str]:
    return *_key_of(setting.place), setting.scope


def _removal(setting: Setting) -> ChangedSymbol:
    return removal_of(setting.place.file.path, setting.name, SymbolKind.SETTING)
