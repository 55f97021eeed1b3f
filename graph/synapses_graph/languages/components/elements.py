"""Say which tags are not components, and keep the elements that are open."""

from collections import Counter
from typing import Final

from msgspec import Struct

from synapses_graph.languages.components.translation import Mark, Translation

_VOID = "area base br col embed hr img input link meta param source track wbr"
_HTML = """
    a abbr address article aside audio b bdi bdo blockquote body button canvas caption cite code colgroup data datalist
    dd del details dfn dialog div dl dt em fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup
    html i iframe ins kbd label legend li main map mark math menu meter nav noscript object ol optgroup option output p
    picture pre progress q rp rt ruby s samp script section select slot small span strong style sub summary sup table
    tbody td template textarea tfoot th thead time title tr u ul var video
"""
_SVG = """
    animate circle clipPath defs desc ellipse filter foreignObject g image line linearGradient marker mask path pattern
    polygon polyline radialGradient rect set stop svg switch symbol text textPath tspan use view
"""
_BUILT_INTO_VUE = """
    component keep-alive suspense teleport transition transition-group
    Component KeepAlive Suspense Teleport Transition TransitionGroup
"""

VOID_ELEMENTS: Final = frozenset(_VOID.split())
NATIVE_ELEMENTS: Final = VOID_ELEMENTS.union(_HTML.split(), _SVG.split(), _BUILT_INTO_VUE.split())


class OpenElement(Struct, frozen=True):
    name: str  # It is a tag, or the keyword of one of Svelte's blocks.
    blocks: int = 0  # It has opened this many blocks of code.
    tag: Mark | None = None
    is_verbatim: bool = False


class OpenElements:
    """The elements and blocks that a template has opened. Markup is often left unclosed, but the code must not be."""

    def __init__(self, code: Translation) -> None:
        self._code = code
        self._counts: Counter[str] = Counter()
        self._script_starts = [script.start for script in reversed(code.scripts)]
        self.stack: list[OpenElement] = []

    def push(self, element: OpenElement) -> None:
        self.stack.append(element)
        self._counts[element.name] += 1

    def close(self, name: str, offset: int) -> None:
        while self._counts[name]:
            element = self.stack.pop()
            self._counts[element.name] -= 1
            self._code.add(offset, "}" * element.blocks)
            if element.name == name:
                break

    def advance_to(self, offset: int) -> None:
        """No element holds a script."""
        while self._script_starts and self._script_starts[-1] <= offset:
            self._close_all(self._script_starts.pop() - 1)

    def finish(self) -> None:
        self.advance_to(len(self._code.markup))
        self._close_all(len(self._code.markup))

    def _close_all(self, offset: int) -> None:
        while self.stack:
            self.close(self.stack[-1].name, offset)
