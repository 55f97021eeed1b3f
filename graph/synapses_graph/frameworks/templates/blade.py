"""Blade: layouts, includes, components and the members of variables. Its other code is read as PHP is."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.templates import _blade_names as names
from synapses_graph.frameworks.templates import html
from synapses_graph.frameworks.templates._blade_variables import Variables, tokens_of
from synapses_graph.frameworks.templates._markup import Lines, blanked, enclosed, hole_for, split_tokens
from synapses_graph.languages.php.blade import BOUND, METHOD_OVERRIDE, TAG, Fragment, fragments
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ELEMENT, ContextRow, MemberPathRow, RenderRow, Row, UsesRow, Variable

_COMMENT = re.compile(enclosed(r"\{\{--", r"--\}\}"))
# For each directive, this is the position of the view among its arguments. The variables come next.
_VIEW_POSITION = dict.fromkeys(("extends", "extendsFirst", "include", "includeIf", "includeFirst", "each"), 0) | {
    "component": 0,
    "includeIsolated": 0,
    "includeWhen": 1,
    "includeUnless": 1,
}
_ISOLATED = ("component", "includeIsolated", "each")
_WIRE_ACTION = re.compile(r"""\bwire:(?:click|submit|change|key\w+|init|poll|blur)[\w.-]*+=["'](\w++)""")
_WIRE_MODEL = re.compile(r"""\bwire:model[\w.-]*+=["']([\w.]++)["']""")
_INTERPOLATION = re.compile(r"\{\$[^{}]*+\}|\$\w++(?:->\w++)?")
_Found = Iterator[tuple[int, Row]]  # Each row comes with its offset.


def _view_names(tokens: list[str]) -> list[str]:
    """Return the names in a list or in a condition's arms. A part that is not a string becomes a hole."""
    if tokens[:1] == ["["]:
        return [name for item in split_tokens(tokens[1:], ",") for name in _view_names(item)]
    if len(arms := split_tokens(tokens, "?", ":", "??")) > 1:
        return [name for arm in arms[1:] for name in _view_names(arm)]
    pieces = [piece for piece in split_tokens(tokens, ".") if piece]
    if not any(len(piece) == 1 and piece[0][0] in "'\"" for piece in pieces):
        return []
    texts = (p[0][1:-1] if len(p) == 1 and p[0][0] in "'\"" else hole_for(p[0]) for p in pieces)
    return [_INTERPOLATION.sub(lambda found: hole_for(found[0]), "".join(texts))]


def _included(directive: Fragment, variables: Variables) -> Iterator[Row]:
    view, data, name, empty, *_ = (
        split_tokens(tokens_of(directive.code), ",")[_VIEW_POSITION[directive.kind] :] + [[]] * 4
    )
    inherits, given = directive.kind not in _ISOLATED, list(variables.passed(data))
    if directive.kind == "each":
        path = variables.path_of(data)
        given = [Variable(item, path=(*path, ELEMENT)) for item in _view_names(name) if path]
        yield from (RenderRow(names.view_paths(other)) for other in _view_names(empty))
    if inherits:
        given += [local for local in variables.locals() if all(local.name != other.name for other in given)]
    found = _view_names(view)
    for group in [found] if found and view[0] == "[" else [[one] for one in found]:
        yield (render := RenderRow(names.view_paths(*group)))
        yield ContextRow(tuple(given), render, inherits=inherits)


def _component(tag: str) -> RenderRow | UsesRow | None:
    if tag.startswith("livewire:"):
        return UsesRow(names.LIVEWIRE_COMPONENTS, names.component_key(tag.removeprefix("livewire:")))
    return None if tag.startswith(("x-slot", "x:slot", "flux:")) else RenderRow(names.component_paths(tag[2:]))


def _code_rows(text: str) -> _Found:
    variables, component = Variables(), None
    for fragment in fragments(text):
        kind, start, code = fragment.kind, fragment.start, fragment.code
        yield from ((start + offset, row) for offset, row in variables.reads(code))
        if kind in ("foreach", "forelse"):
            variables.enter_loop(code)
        elif kind in ("endforeach", "endforelse"):
            variables.leave_loop()
        elif kind in _VIEW_POSITION:
            yield from ((start, row) for row in _included(fragment, variables))
        elif kind == "livewire":
            for name in _view_names(split_tokens(tokens_of(code), ",")[0]):
                yield start, UsesRow(names.LIVEWIRE_COMPONENTS, names.component_key(name))
        elif kind == TAG and (component := _component(fragment.name)):
            yield start, component
            if isinstance(component, RenderRow):
                yield start, UsesRow(names.COMPONENTS, names.component_key(fragment.name[2:]))
        elif kind == BOUND and isinstance(component, RenderRow) and (path := variables.path_of(tokens_of(code))):
            name = re.sub(r"-(\w)", lambda found: found[1].upper(), fragment.name)
            yield start, ContextRow((Variable(name, path=path),), component)


def _wire_rows(text: str) -> _Found:
    """A Livewire component gives its view itself, as `$this`."""
    for found in _WIRE_ACTION.finditer(text):
        yield found.start(), MemberPathRow(("this", f"{found[1]}()"))
    for found in _WIRE_MODEL.finditer(text):
        yield found.start(), MemberPathRow(("this", *(f"${name}" for name in found[1].split("."))))


def _scan(path: str, text: str) -> Iterator[Row]:
    if not path.endswith(".blade.php"):
        return
    text, lines = blanked(text, _COMMENT), Lines(text)
    yield from (lines.place(row, offset) for offset, row in (*_code_rows(text), *_wire_rows(text)))
    markup = METHOD_OVERRIDE.sub(
        lambda found: f'<input name="_method" value="{found[1]}">' if found[1] else found[0], text
    )
    yield from html.requests_in(path, markup)


FRAMEWORK = Framework(name="Blade", scan_text=_scan)
