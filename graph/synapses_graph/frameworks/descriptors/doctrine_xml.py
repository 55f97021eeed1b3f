"""Doctrine's mappings in XML. `php/doctrine_mapping.py` finds the classes and fields that they name."""

from collections.abc import Iterator

from synapses_graph.frameworks.descriptors._xml import Element, parse_xml
from synapses_graph.frameworks.templates._markup import Lines
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Row, WrittenNameRow

_RELATIONS = ("one-to-one", "many-to-one", "one-to-many", "many-to-many")


def _name(*words: str) -> WrittenNameRow:
    return WrittenNameRow("php", "Doctrine mapping", " ".join(word.strip("`").replace(" ", "") for word in words))


def _column_of(field: Element) -> str:
    if field.name in ("id", "field"):
        return field.value("column") or field.value("name")
    if not field.name.endswith("to-one") or field.value("mapped-by"):
        return ""
    named = (element.value("name") for element in field.descendants() if element.name == "join-column")
    return next(named, "") or f"{field.value('field')}_id"


def _scan(path: str, text: str) -> Iterator[Row]:
    if not path.endswith(".orm.xml"):
        return
    lines = Lines(text)
    for entity in (e for e in parse_xml(text).descendants() if e.name in ("entity", "mapped-superclass", "embeddable")):
        name = entity.value("name")
        table = entity.value("table") or (name.rpartition("\\")[2] if entity.name == "entity" else "")
        yield lines.place(_name(name, table, "", ""), entity.offset)
        for field in entity.children("id", "field", "embedded", *_RELATIONS):
            if written := field.value("name") or field.value("field"):
                yield lines.place(_name(name, table, written, _column_of(field)), field.offset)
            if other_side := field.value("mapped-by") or field.value("inversed-by"):
                yield lines.place(_name(field.value("target-entity"), "", other_side, ""), field.offset)


FRAMEWORK = Framework(name="Doctrine's XML", scan_text=_scan)
