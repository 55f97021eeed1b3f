"""Join the uses of names, such as a setting's key or an event's, with the symbols that provide them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from synapses_graph.languages.paths import path_proximity
from synapses_graph.model import Confidence, symbol_key
from synapses_graph.wiring.rows import DeclaresRow, FileRows, ProvidesRow, UsesRow
from synapses_graph.wiring.tables import COLUMNS, TABLES

Targets = list[tuple[int, Confidence]]
_Provider = tuple[str, int, bool]  # These are its path, its key, and whether it is in a test.
_MAX_POSSIBLE_PROVIDERS = 5
_MAX_RECEIVERS = 100


class NameTable:
    def __init__(self, files: Sequence[FileRows], add_symbol: Callable[[FileRows, DeclaresRow], int | None]) -> None:
        """`add_symbol` makes the symbol of a name that no code defines, and returns its key."""
        self._providers: dict[tuple[str, str], list[_Provider]] = defaultdict(list)
        self._declared: dict[tuple[str, str, str], int] = {}
        self._symbol_rows: set[int] = set()
        declarations: dict[tuple[str, str, str], list[tuple[FileRows, DeclaresRow]]] = defaultdict(list)
        guesses: dict[tuple[str, str], list[_Provider]] = defaultdict(list)
        for file in files:
            for row in file.rows:
                if type(row) is ProvidesRow:
                    key = symbol_key(file.file_id, row.owner) if row.symbol is None else row.symbol
                    providers = guesses if row.is_guess else self._providers
                    providers[row.namespace, row.key].append((file.path, key, file.is_test))
                elif type(row) is DeclaresRow:
                    declarations[row.namespace, row.key, row.scope].append((file, row))
        self._guessed = guesses.keys() - self._providers.keys()
        self._providers.update((name, guesses[name]) for name in self._guessed)
        best = [min(places, key=_preference) for places in declarations.values() if not self._is_in_code(*places[0])]
        for file, row in sorted(best, key=lambda place: (place[0].path, place[1].line, place[1].key)):
            if (added := add_symbol(file, row)) is not None:
                self._providers[row.namespace, row.key].append((file.path, added, file.is_test))
                self._declared[row.namespace, row.key, row.scope] = added
                self._symbol_rows.add(id(row))

    def _is_in_code(self, file: FileRows, row: DeclaresRow) -> bool:
        return any(self._visible((row.namespace, row.key), file))

    def _visible(self, name: tuple[str, str], user: FileRows) -> Iterator[_Provider]:
        """Product code does not use what only a test provides."""
        return (provider for provider in self._providers.get(name, ()) if user.is_test or not provider[2])

    def is_provided(self, namespace: str, key: str) -> bool:
        return (namespace, key) in self._providers

    def provided_key(self, file: FileRows, row: UsesRow) -> str:
        """Return the first of a row's keys that has a provider."""
        return next((key for key in row.preferred_keys if any(self._visible((row.namespace, key), file))), row.key)

    def providers(self, file: FileRows, row: UsesRow) -> list[tuple[str, int]]:
        """Return the path and the symbol's key of each provider."""
        name = (row.namespace, self.provided_key(file, row) if row.preferred_keys else row.key)
        return list(dict.fromkeys(provider[:2] for provider in self._visible(name, file)))

    def targets(self, file: FileRows, row: UsesRow) -> Targets:
        providers = self.providers(file, row)
        keys = list(dict.fromkeys(key for _, key in providers))  # Several files may say that one symbol provides it.
        if self._guessed and (row.namespace, self.provided_key(file, row)) in self._guessed:
            row = replace(row, confidence=max(row.confidence, Confidence.LIKELY))
        is_preferred = row.reaches_all_preferred and self.provided_key(file, row) in row.preferred_keys
        if row.reaches_all or is_preferred or len(keys) < 2:
            return [(key, row.confidence) for key in keys[:_MAX_RECEIVERS]]
        nearest = max(path_proximity(path, file.path) for path, _ in providers)
        best = list(dict.fromkeys(key for path, key in providers if path_proximity(path, file.path) == nearest))
        is_settled = len(best) == 1 or row.namespace in (TABLES, COLUMNS)  # Several models may share one table.
        confidence = max(row.confidence, Confidence.LIKELY if is_settled else Confidence.POSSIBLE)
        return [(key, confidence) for key in best] if len(best) <= _MAX_POSSIBLE_PROVIDERS else []

    def targets_of_declaration(self, file: FileRows, row: DeclaresRow) -> Targets:
        """Every declaration but the one that is the symbol is a use of it."""
        if id(row) in self._symbol_rows:
            return []
        key = self._declared.get((row.namespace, row.key, row.scope))
        return self.targets(file, UsesRow(row.namespace, row.key)) if key is None else [(key, Confidence.EXACT)]


def _preference(place: tuple[FileRows, DeclaresRow]) -> tuple[bool, int, int, str, int]:
    file, row = place
    return file.is_test, row.rank, file.path.count("/"), file.path, row.line
