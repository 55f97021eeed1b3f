"""Read the template of a Vue component. An element that declares variables becomes a block."""

import html
import re

from synapses_graph.languages.components.elements import NATIVE_ELEMENTS, VOID_ELEMENTS, OpenElement, OpenElements
from synapses_graph.languages.components.translation import Attribute, Mark, MarkKind, Translation, one_line

_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|\{\{(?P<text>(?:(?!\{\{|\}\}).)*+)\}\}|</(?P<end>[^\s<>]++)"
    r"""|<(?P<tag>[A-Za-z][^\s<>/]*+)(?P<attributes>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""(?P<name>[^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++)))?""")
_DIRECTIVE = re.compile(r"(?:v-(?P<name>[\w-]+):?|(?P<sign>[:@#.]))(?:\[(?P<computed>[^\]]*)\]|(?P<argument>[^.]*))")
_DIRECTIVE_BY_SIGN = {":": "bind", ".": "bind", "@": "on", "#": "slot"}
_BUILT_IN_DIRECTIVES = frozenset({"if", "else-if", "else", "show", "html", "text", "once", "memo", "cloak", "pre"})
_LOOP = re.compile(r"\s*+\(?(?P<pattern>.{0,500}?)\)?\s++(?:in|of)\s(?P<items>.*)", re.DOTALL)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#39);")
_STYLE_BINDING = re.compile(r"""v-bind\(\s*+(?:'([^'\n]*+)'|"([^"\n]*+)"|([\w$.]++))""")
_NOT_HTML = re.compile(r"""\blang=["']?+(?!html)|/$""")
_RESERVED_ATTRIBUTES = ("key", "ref", "slot")
_SCOPE_ATTRIBUTES = ("slot-scope", "scope")


def translate(text: str) -> Translation:
    _TemplateReader(code := Translation(text)).read()
    for style in code.styles:
        for found in _STYLE_BINDING.finditer(style.code):
            label, value = code.label(Mark(MarkKind.TEMPLATE)), found[found.lastindex or 0]
            code.add(style.start + found.start(), f"{label}{{({value});}}", "")
    return code


class _TemplateReader:
    def __init__(self, code: Translation) -> None:
        self._code = code
        self._open = OpenElements(code)

    def read(self) -> None:
        code, stack, has_template = self._code, self._open.stack, False
        for token in _TOKEN.finditer(code.markup):
            self._open.advance_to(token.start())
            if not stack:
                if token["tag"] == "template" and not has_template:  # A later one is an example in a block of docs.
                    has_template = True
                    code.add(token.start(), code.label(Mark(MarkKind.TEMPLATE)) + "{")
                    self._open.push(OpenElement("template", 1, is_verbatim=bool(_NOT_HTML.search(token[0]))))
            elif token["tag"]:
                self._read_element(token)
            elif token["text"] and not stack[-1].is_verbatim:
                text = _decoded(token["text"])
                code.add_value(token.start(), text, Mark(MarkKind.TEXT) if _has_filter(text) else None)
            elif token["end"]:
                self._open.close(token["end"], token.start())
        self._open.finish()

    def _read_element(self, token: re.Match[str]) -> None:
        tag, attributes = token["tag"], list(_ATTRIBUTE.finditer(self._code.markup, *token.span("attributes")))
        is_verbatim = self._open.stack[-1].is_verbatim or any(found["name"] == "v-pre" for found in attributes)
        mark = Mark(MarkKind.TAG, tag, [])
        blocks = 0 if is_verbatim else self._read_attributes(token, attributes, mark)
        self._open.push(OpenElement(tag, blocks, mark, is_verbatim))
        if tag in VOID_ELEMENTS or token["attributes"].endswith("/"):
            self._open.close(tag, token.end())

    def _read_attributes(self, token: re.Match[str], attributes: list[re.Match[str]], mark: Mark) -> int:
        """Return how many blocks the element opens. A loop's holds the element, and a slot's only its children."""
        code, tag, slot = self._code, token["tag"], ("", "")
        values = {found["name"]: found for found in attributes if (found.lastindex or 0) > 1}
        scope = next((values[name] for name in _SCOPE_ATTRIBUTES[: 1 + (tag == "template")] if name in values), None)
        blocks = int("v-for" in values or scope is not None)
        code.add(token.start(), "{" * blocks)
        if scope is not None and "v-for" not in values:  # In Vue 2, the element itself sees its slot's variables.
            code.add_pattern(token.start(), one_line(_value_of(scope)))
        if tag == "slot":
            outlet = "" if ":name" in values else _value_of(values.get("name")) or "default"
            code.add(token.start(), f"{code.label(Mark(MarkKind.OUTLET, outlet))};")
        elif tag not in NATIVE_ELEMENTS:
            code.add(token.start(), f"{code.label(mark)};")
        for attribute in attributes:
            name, line = attribute["name"], code.line_of(attribute.start())
            if name == "ref":
                code.add(attribute.start(), f"{code.label(Mark(MarkKind.REF, _value_of(attribute), tag=mark))};")
            if (directive := _DIRECTIVE.match(name)) is None:
                mark.attributes.extend([] if name in _RESERVED_ATTRIBUTES else [Attribute(name, line)])
                continue
            kind = directive["name"] or _DIRECTIVE_BY_SIGN[directive["sign"]]
            code.add_value(attribute.start(), directive["computed"] or "")
            if kind == "slot":
                slot = (directive["argument"] or "default", _value_of(attribute))
            elif kind in ("if", "else-if") and not blocks and "===" in _value_of(attribute):  # It may narrow a type.
                code.add(attribute.start(attribute.lastindex or 0), f"if({_value_of(attribute)}){{", "{")
                blocks = 1
            else:
                self._read_directive(kind, directive["argument"] or "", attribute, mark)
        if slot[1]:
            component = self._open.stack[-1].tag if tag == "template" else mark
            code.add(token.end(), f"{{{code.label(Mark(MarkKind.SLOT, slot[0], tag=component))};")
            code.add_pattern(token.end(), one_line(slot[1]))
        return blocks + bool(slot[1])

    def _read_directive(self, kind: str, argument: str, attribute: re.Match[str], tag: Mark) -> None:
        code, value, line = self._code, _value_of(attribute), self._code.line_of(attribute.start())
        start = attribute.start(attribute.lastindex or 0)
        if kind == "for":
            if loop := _LOOP.fullmatch(value):
                code.add_pattern(start + loop.start("pattern"), loop["pattern"])
                code.add_value(start + loop.start("items"), loop["items"], Mark(MarkKind.EACH))
        elif kind == "on":
            tag.attributes.extend([Attribute(argument, line, is_event=True)] if argument else [])
            if value.lstrip().startswith(("{", "function")):
                code.add_value(start, value)
            elif value:
                code.add(start, f"{{{value};}}", "")
        elif kind in ("bind", "model"):
            prop = argument or ("modelValue" if kind == "model" else "")
            tag.attributes.extend([Attribute(prop, line)] if prop and prop not in _RESERVED_ATTRIBUTES else [])
            if attribute.lastindex == 1:  # `:user-name` is short for `:user-name="userName"`.
                code.add_value(start, re.sub(r"-(\w)", lambda found: found[1].upper(), argument))
            elif _has_filter(value):
                code.add_value(start, value, Mark(MarkKind.TEXT))
            elif tag.name == "slot":
                code.add_value(start, value, Mark(MarkKind.SLOT_PROP, prop))
            elif tag.name in NATIVE_ELEMENTS:
                code.add_value(start, value)
            else:
                code.add_prop(start, value, prop)
        else:
            if kind not in _BUILT_IN_DIRECTIVES:
                code.add(attribute.start(), f"{code.label(Mark(MarkKind.DIRECTIVE, kind))};")
            code.add_value(start, value)


def _value_of(attribute: re.Match[str] | None) -> str:
    return _decoded(attribute[2] or attribute[3] or attribute[4] or "") if attribute else ""


def _decoded(code: str) -> str:
    return _ENTITY.sub(lambda found: html.unescape(found[0]), code) if "&" in code else code


def _has_filter(code: str) -> bool:
    return "|" in code.replace("||", "")
