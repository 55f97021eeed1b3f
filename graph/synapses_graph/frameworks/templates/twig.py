"""Twig's templates, with Symfony's functions and components. What Twig shares with Jinja is read in `jinja.py`."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.templates._jinja_expressions import is_name, is_string, possible_strings
from synapses_graph.frameworks.templates._markup import split_tokens
from synapses_graph.frameworks.templates._twig_syntax import COMPONENTS, hash_entries, in_plain_syntax, string_value
from synapses_graph.frameworks.templates._twig_variables import TwigVariables
from synapses_graph.frameworks.templates.jinja import TemplateReader
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RenderRow, RequestRow, Row, TemplateRootRow, UsesRow, WrittenNameRow
from synapses_graph.wiring.strings import has_hole, url_of_route

_BUNDLE_OVERRIDE = re.compile(r"(?:.*/)?templates/bundles/(\w+)Bundle/")
_TEMPLATE_POSITIONS = {"include": 0, "source": 0, "block": 1}
_NAMING_FUNCTIONS = ("constant", "enum", "enum_cases", "controller")
_is_template_name = re.compile(r"""["'][\w@][\w/.-]*\w\.twig["']""").fullmatch
_MAX_CONDITIONS = 20
_MAX_CALL_TOKENS = 300


class _TwigReader(TemplateReader):
    variables_reader = TwigVariables

    def _tag_rows(self, tokens: list[str]) -> Iterator[Row]:
        tag, *rest = tokens
        if tag == "form_theme":
            yield from (RenderRow((token[1:-1],)) for token in rest if is_string(token) and ".twig" in token)
        elif tag == "apply" and rest:
            yield self._use_of_filter(rest[0])
        elif tag == "component" and rest:
            yield from _component(string_value(rest[:1]) or rest[0], rest[2:])
        elif tag == "set" and rest[1:2] == ["="]:
            yield from super()._tag_rows([*tokens[:3], *_as_alternatives(rest[2:])])
        else:
            yield from super()._tag_rows(tokens)

    def _loaded_templates(self, tag: str, tokens: list[str]) -> Iterator[Row]:
        written = split_tokens(tokens, "ignore", "with", "only", "import", "as")[0]
        return super()._loaded_templates(tag, [*_as_alternatives(written), *tokens[len(written) :]])

    def _used_names(self, tokens: list[str], *, is_tag: bool) -> Iterator[tuple[int, Row]]:
        yield from super()._used_names(tokens, is_tag=is_tag)
        # A function of the project may be given a template. A surer edge on the same line replaces this one.
        for index in range(2, len(tokens)):
            if tokens[index - 1] in (":", "=", "(", ",") and _is_template_name(tokens[index]):
                yield index, RenderRow((tokens[index][1:-1],), Confidence.LIKELY)
        for index in range(is_tag, len(tokens) - 2):
            is_call = tokens[index + 1] == "(" and is_name(tokens[index]) and tokens[index] not in self._macros
            if is_call and (not index or tokens[index - 1] not in (".", "|", "macro")):
                yield from ((index, row) for row in self._built_in_function(tokens, index))

    def _built_in_function(self, tokens: list[str], index: int) -> Iterator[Row]:
        name = tokens[index]
        if name not in (*_TEMPLATE_POSITIONS, *_NAMING_FUNCTIONS, "path", "url", "component"):
            return
        written = split_tokens(tokens[index + 2 : index + _MAX_CALL_TOKENS], ",")
        arguments = [argument[2:] if argument[1:2] in (["="], [":"]) else argument for argument in written]
        first = string_value(arguments[0])
        if name in ("path", "url"):
            routes = possible_strings(_as_alternatives(arguments[0]), self._variables)
            yield from (RequestRow(url_of_route(route), is_link=True) for route in routes if not has_hole(route))
        elif name in _TEMPLATE_POSITIONS:
            for argument in arguments[_TEMPLATE_POSITIONS[name] :][:1]:
                yield from self._loaded_templates("include", argument)
        elif name == "component" and first:
            yield from _component(first, arguments[1] if len(arguments) > 1 else [])
        elif first:
            yield WrittenNameRow("php", "Symfony name", first)


def _component(name: str, props: list[str]) -> Iterator[Row]:
    """A component has a class, a template that is named after it, or both."""
    yield UsesRow(COMPONENTS, name)
    yield from (UsesRow(COMPONENTS, f"{name} {key}", EdgeKind.REFERENCES) for key, _ in hash_entries(props))
    path = f"components/{name.replace(':', '/')}"
    yield RenderRow((f"{path}.html.twig", f"{path}/index.html.twig"))


def _as_alternatives(tokens: list[str], depth: int = 0) -> list[str]:
    """Write `c ? a : b`, `a ?: b` and `a ?? b` as `a or b`."""
    if depth > _MAX_CONDITIONS or "?" not in tokens:
        return tokens
    first, *later = split_tokens(tokens, "?")
    if not later:
        start = tokens.index("(") + 1 if "(" in tokens else len(tokens)
        inside = split_tokens(tokens[start:])[0]
        return [*tokens[:start], *_as_alternatives(inside, depth + 1), *tokens[start + len(inside) :]]
    rest = tokens[len(first) + 1 :]
    if rest[:1] in (["?"], [":"]):
        return [*first, "or", *_as_alternatives(rest[1:], depth + 1)]
    then = split_tokens(rest, ":")[0]
    return [*_as_alternatives(then, depth + 1), "or", *_as_alternatives(rest[len(then) + 1 :], depth + 1)]


def _scan(path: str, text: str) -> Iterator[Row]:
    if path.endswith(".twig"):
        if override := _BUNDLE_OVERRIDE.match(path):
            yield TemplateRootRow(f"@{override[1]}/", override[0], rank=1)
        yield from _TwigReader(path, in_plain_syntax(text)).rows()


FRAMEWORK = Framework(name="Twig", scan_text=_scan)
