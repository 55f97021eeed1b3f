"""Find the templates that Rails means by a name."""

import posixpath
from collections.abc import Iterable, Iterator

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.languages.paths import path_proximity
from synapses_graph.languages.ruby.conventions import view_key, view_name
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.rows import RenderRow
from synapses_graph.wiring.strings import has_hole

_MAX_NAMESAKES = 8


def folders_of(resolver: Resolver, renderer: DeclarationRef) -> list[str]:
    """Return the folders in which a controller or a mailer looks for templates: its own, and then its bases'."""
    ancestors = [a for a in classes.ancestors(resolver, renderer) if a.declaration.kind is SymbolKind.CLASS]
    return [name.removesuffix("_controller") for name in map(classes.full_name, ancestors) if name]


def templates_named(resolver: Resolver, names: Iterable[str], user: str) -> list[str]:
    """Return the files of the first name that has any. A template prefers the partials of its own format."""
    for name in names:
        if paths := resolver.loader.lookup(view_key(name)):
            proximity = {path: path_proximity(path.rpartition("app/views/")[0], user) // 3 for path in paths}
            nearest = [path for path in paths if proximity[path] == max(proximity.values())]
            own = _format_of(user) if view_name(user) else ""
            wanted = (own, "html") if own else ()
            return next(filter(None, ([p for p in nearest if _format_of(p) == f] for f in wanted)), nearest)
    return []


def templates_of_action(resolver: Resolver, renderer: DeclarationRef, action: str) -> list[str]:
    names = (f"{folder}/{action}" for folder in folders_of(resolver, renderer))
    return templates_named(resolver, names, renderer.file.path)


def render_rows(resolver: Resolver, names: list[str], user: str, confidence: Confidence) -> Iterator[RenderRow]:
    """A name with no file keeps its row, by which a diff that removes the template finds this place."""
    if names and has_hole(names[0]):
        yield RenderRow((f"app/views/{names[0]}.html.erb",))
    elif paths := templates_named(resolver, names, user):
        at_best = Confidence.EXACT if len(paths) == 1 else Confidence.LIKELY
        yield from (RenderRow((path,), max(confidence, at_best)) for path in paths)
    elif names:
        yield RenderRow(tuple(f"app/views/{name}.html.erb" for name in names), confidence)


def rows_in_heirs(resolver: Resolver, renderer: DeclarationRef, name: str, method: DeclarationRef) -> list[RenderRow]:
    """A controller that inherits a method renders its own template of that name."""
    rows = []
    for heir in classes.heirs(resolver, renderer) if resolver.loader.lookup(view_key(f"*/{name}")) else ():
        if classes.method_named(resolver, heir, method.declaration.name) is method:
            rows += [RenderRow((path,), Confidence.LIKELY) for path in templates_of_action(resolver, heir, name)]
    return rows


def rows_in_any_folder(resolver: Resolver, name: str, user: str) -> list[RenderRow]:
    """A shared template's bare name for a partial is looked up in the folder of whichever controller renders it."""
    paths = templates_named(resolver, [f"*/{name}"], user)
    confidence = Confidence.LIKELY if len(paths) == 1 else Confidence.POSSIBLE
    return [RenderRow((path,), confidence) for path in paths] if len(paths) <= _MAX_NAMESAKES else []


def as_partial(name: str) -> str:
    folder, last = posixpath.split(name)
    return posixpath.join(folder, f"_{last}")


def _format_of(path: str) -> str:
    parts = posixpath.basename(path).split(".")
    return parts[-2].partition("+")[0] if len(parts) > 2 else ""
