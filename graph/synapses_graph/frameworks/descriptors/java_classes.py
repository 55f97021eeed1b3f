"""The files that name Java classes for a framework to load: service lists, Spring's lists and XML descriptors."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.descriptors._xml import Element, parse_xml
from synapses_graph.frameworks.templates._markup import Attribute, Lines
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import QualifiedNameRow, Row

_CLASS_LIST = re.compile(r"(?:^|/)META-INF/(?:services/[^/]+|spring/[^/]+\.(?:imports|factories)|spring\.factories)$")
_CLASS_NAME = re.compile(r"(?:[a-z_]\w*+\.)++[A-Z][\w$.]*+")
_COMMENT_OR_CLASS = re.compile(rf"#.*|(?<![\w.])({_CLASS_NAME.pattern})")
_NAMES_CLASS = re.compile(r"(?i)(?:^|-)class(?:-?name)?$")  # As in `<bean class>`, `<class>` and `<filter-class>`.
_HAS_CLASS = re.compile(r"""class(?:-?[nN]ame)?(?:=["']|>\s*+)[a-z]\w*+\.""")
_BEAN_METHODS = ("init-method", "destroy-method", "factory-method")


def _named(class_name: str, *members: str) -> QualifiedNameRow:
    return QualifiedNameRow("java", "", (*re.split(r"[.$]", class_name), *members))


def _rows_of_list(path: str, text: str) -> Iterator[Row]:
    lines = Lines(text)
    if service := _CLASS_NAME.fullmatch(path.rpartition("/")[2].removesuffix(".imports")):
        yield lines.place(_named(service[0]), 0)
    yield from (lines.place(_named(found[1]), found.start()) for found in _COMMENT_OR_CLASS.finditer(text) if found[1])


def _members_of_bean(bean: Element) -> Iterator[tuple[str, Attribute]]:
    yield from ((f"{bean.value(name)}()", bean.attributes[name]) for name in _BEAN_METHODS if name in bean.attributes)
    properties = [p.attributes["name"] for p in bean.children("property") if p.value("name")]
    properties += [
        Attribute(name[2:].removesuffix("-ref"), written.offset)
        for name, written in bean.attributes.items()
        if name.startswith("p:")
    ]
    yield from ((f"set{name.value[:1].upper()}{name.value[1:]}()", name) for name in properties)


def _rows_of_xml(text: str) -> Iterator[Row]:
    lines = Lines(text)
    for element in parse_xml(text).descendants():
        written = [value for name, value in element.attributes.items() if _NAMES_CLASS.search(name)]
        for value in (*written, *(element.texts() if _NAMES_CLASS.search(element.name) else ())):
            if _CLASS_NAME.fullmatch(name := value.value.strip()):
                yield lines.place(_named(name), value.offset + value.value.index(name))
        if element.name == "bean" and (name := element.value("class")):
            yield from (lines.place(_named(name, member), at.offset) for member, at in _members_of_bean(element))


def _scan(path: str, text: str) -> Iterator[Row]:
    if "META-INF/" in path and _CLASS_LIST.search(path):
        yield from _rows_of_list(path, text)
    elif path.endswith(".xml") and _HAS_CLASS.search(text):
        yield from _rows_of_xml(text)


FRAMEWORK = Framework(name="Java's descriptors", scan_text=_scan)
