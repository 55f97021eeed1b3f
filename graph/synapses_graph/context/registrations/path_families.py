"""Find the families that are known by their paths: the entries of a folder, the translations and the routes."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from synapses_graph.context.registrations.family import MIN_MEMBERS, Family, Member, Shape, without_shared_affixes
from synapses_graph.context.registrations.footprints import locale_in
from synapses_graph.context.registrations.names import Name, words_of
from synapses_graph.index.fulltext.words import count_terms, stem
from synapses_graph.index.graph import Graph
from synapses_graph.index.routes import all_routes
from synapses_graph.model import Symbol, SymbolKind
from synapses_graph.search.documents import SCORE_DIGITS

_SUPPORT_FILE = re.compile(
    r"(?i)_.*|index|mod|main|base.*|abstract.*|common|shared|utils?|helpers?|types?|interfaces?|constants|readme|tests?"
    r"|.*(?:_test|_spec|(?-i:Tests?))|test_.*|migrations|templates|static|impl|dto|api|lib|src"
)
# Nearly every translated project has some of these, and their codes are not English words.
_LANGUAGES = {
    "de": ("German", "Deutsch"),
    "fr": ("French", "Français"),
    "es": ("Spanish", "Español"),
    "ru": ("Russian",),
    "pl": ("Polish", "Polski"),
    "nl": ("Dutch", "Nederlands"),
    "ja": ("Japanese",),
    "zh": ("Chinese",),
    "pt": ("Portuguese",),
}
_LANGUAGE_CODE = r"""["'/.]xx["'/.]|(?<![A-Za-z])xx[-_][A-Z]{2}\b|^[-\s]*xx(?::|,?$)|\bxx,|(?<=, )xx\b"""
_STATIC_SEGMENT = re.compile(r"[A-Za-z][-\w.]*")
_ANY_SEGMENT = r"""[^/\s]*(?:["'`] ?\+[^/]*)?"""
_MAX_ROUTES, _MAX_ROUTE_FILES = 48, 4


def folder_family(folder: str, paths: Iterable[str]) -> Iterator[Family]:
    """The subfolders are one family, and the files another."""
    subfolders: dict[str, str] = {}
    files: dict[str, str] = {}
    for path in sorted(path for path in paths if path.startswith(folder)):
        entry, slash, _ = path[len(folder) :].partition("/")
        label = entry.partition(".")[0]
        if label and not _SUPPORT_FILE.fullmatch(label) and not folder.endswith(f"{label}/"):
            (subfolders if slash else files).setdefault(label, folder + entry + slash)
    for noun, entries in (("folders", subfolders), ("files", files)):
        entries = _of_one_role(entries)
        if len(entries) >= MIN_MEMBERS:
            names = without_shared_affixes(list(entries))
            members = [Member(label, its, entries[label]) for label, its in zip(entries, names, strict=True)]
            yield Family(Shape.FILES, f"{noun} in {folder}", folder.split("/")[-2], folder, members)


def _of_one_role(entries: dict[str, str]) -> dict[str, str]:
    """A class's name ends in its role. Beside `S3Storage` and `DiskStorage`, `S3Settings` is not a third storage."""
    roles = {label: words_of(label)[-1] for label in entries if label[0].isupper() and len(words_of(label)) > 1}
    for role, count in Counter(roles.values()).most_common(1):
        if count >= max(len(entries) / 3, MIN_MEMBERS):
            return {label: path for label, path in entries.items() if roles.get(label) == role}
    return entries


def language_family(paths: Collection[str], task_terms: Collection[str]) -> Iterator[Family]:
    """The catalogues themselves may be missing from `paths`, as `.po` files are never indexed."""
    catalogues = defaultdict[str, list[str]](list)
    for path in sorted(paths):
        if found := locale_in(path):
            catalogues[found[0][:2]].append(path)
    members = []
    for code, titles in _LANGUAGES.items():
        pattern = _LANGUAGE_CODE.replace("xx", code)
        aliases = [Name(title) for title in titles]
        members.append(Member(titles[0], [Name(code, pattern)], next(iter(catalogues[code]), ""), aliases=aliases))
    members = [member for member in members if stem(member.label.lower()) not in task_terms]
    if sum(bool(member.path) for member in members) >= MIN_MEMBERS:
        members = [member for member in members if member.path]
    if members:
        yield Family(Shape.LANGUAGES, "languages", "", "", members)


def route_family(graph: Graph, weights: dict[str, float]) -> Iterator[Family]:
    """Take the routes whose URL and handler are nearest to the task, as one family for each file that declares them."""
    entries = [(route.key, route.handler) for route in all_routes(graph) if not route.is_test and route.handler]
    routes, handlers = graph.symbols(key for key, _ in entries), graph.symbols(key for _, key in entries)

    def distance(pair: tuple[Symbol, Symbol]) -> tuple[float, int, str]:
        route, handler = pair
        terms = weights.keys() & count_terms(f"{route.name} {handler.qualified_name}").keys()
        return -round(sum(weights[term] for term in sorted(terms)), SCORE_DIGITS), len(route.name), route.id

    by_file = defaultdict[str, dict[int, Member]](dict)
    for route, handler in sorted(zip(routes, handlers, strict=True), key=distance)[:_MAX_ROUTES]:
        url = _url_name(route.name.partition(" ")[2])
        is_named = handler.kind is not SymbolKind.FILE and handler.name.isidentifier()
        if names := ([Name(handler.name)] if is_named else []) + url:
            by_file[route.path].setdefault(
                handler.key, Member(route.name, names, route.path, route.name_line, handler, url)
            )
    for path, members in list(by_file.items())[:_MAX_ROUTE_FILES]:
        yield Family(Shape.ROUTES, f"routes in {path}", "", path, list(members.values()))


def _url_name(pattern: str) -> list[Name]:
    """Name a route by the end of its URL, since clients often keep the start in a constant."""
    segments = [segment for segment in pattern.split("/") if segment]
    static = [index for index, segment in enumerate(segments) if _STATIC_SEGMENT.fullmatch(segment)]
    if not static:
        return []
    tail = [re.escape(s) if i in static else _ANY_SEGMENT for i, s in enumerate(segments) if i >= static[-2:][0]]
    return [Name(segments[static[-1]], rf"\b{'/'.join(tail)}(?![-\w]|/\S?[\w{{:$<])")]
