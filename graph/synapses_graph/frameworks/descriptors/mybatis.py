"""MyBatis's XML mappers. Each statement, result map and fragment is a symbol, which uses Java's and SQL's names.

Only the Java framework of the same name knows the classes, so most rows here are written names for it.
"""

import re
from collections.abc import Iterator, Mapping

from synapses_graph.frameworks.descriptors._mybatis_sql import DynamicSql
from synapses_graph.frameworks.descriptors._xml import Element, parse_xml
from synapses_graph.frameworks.templates._markup import Attribute, Lines
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import MacroRow, ProvidesRow, Row, UsesRow, WrittenNameRow
from synapses_graph.wiring.tables import TABLES, uses_column

_IS_MAPPER = re.compile(r"<mapper\s+namespace\s*=")
_STATEMENTS = ("select", "insert", "update", "delete")
_IDS = "MyBatis id"
_CLASS_ATTRIBUTES = ("type", "resultType", "parameterType", "ofType", "javaType", "typeHandler")
_ID_ATTRIBUTES = ("resultMap", "extends", "refid", "select")
_EXPRESSION_ATTRIBUTES = ("test", "collection", "keyProperty", "value")
_PATH = r"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+|\[\w*+\])*+"
_PARAMETER = re.compile(rf"[#$]\{{\s*+({_PATH})")
_OGNL_TOKEN = re.compile(rf"""'[^']*+'|"[^"]*+"|&quot;.*?&quot;|&\w++;|@[\w.]*+@\w*+|\d\w*+|\.\w++|({_PATH})""")
_OGNL_WORDS = frozenset({"null", "and", "or", "not", "true", "false", "eq", "neq", "lt", "lte", "gt", "gte", "in"})
_COLUMN_ALIAS = re.compile(r"\b(?i:as)\s++[`\"']?(\w++)")
_MAX_ELEMENTS = 20_000


class _Mapper:
    def __init__(self, text: str, root: Element) -> None:
        self._lines = Lines(text)
        self._root = root
        self._namespace = root.value("namespace")
        named = [(fragment.value("id"), fragment) for fragment in root.children("sql")]
        self._fragments = {key: fragment for name, fragment in named for key in (name, self._full_id(name))}
        self._tables_by_result_map: dict[str, set[str]] = {}  # These are the first tables of its statements.
        self._elements_left = _MAX_ELEMENTS  # Fragments that include each other can multiply.

    def _full_id(self, name: str) -> str:
        return name if "." in name else f"{self._namespace}.{name}"

    def _name(self, place: str, offset: int, *words: str) -> Row:
        return self._lines.place(WrittenNameRow("java", f"MyBatis {place}", " ".join(words)), offset)

    def rows(self) -> Iterator[Row]:
        yield self._name("class", self._root.attributes["namespace"].offset, self._namespace)
        last_line = 0
        for element in self._root.children("resultMap", "sql", *_STATEMENTS):
            if (name := element.value("id")) and re.fullmatch(r"[\w.$-]+", name):
                first, last = self._lines.number(element.offset), self._lines.number(element.end - 1)
                if first > last_line:
                    yield MacroRow(name, f'<{element.name} id="{name}">', line=first, end_line=(last_line := last))
                yield self._lines.place(ProvidesRow(_IDS, self._full_id(name)), element.offset)
                yield from self._statement_rows(element) if element.name in _STATEMENTS else ()
        for element in self._root.descendants():
            yield from self._attribute_rows(element)
        for result_map in self._root.children("resultMap"):
            tables = self._tables_by_result_map.get(self._full_id(result_map.value("id")), set())
            yield from self._result_rows(
                result_map, [result_map.value("type")], min(tables) if len(tables) == 1 else ""
            )

    def _attribute_rows(self, element: Element) -> Iterator[Row]:
        for name, written in element.attributes.items():
            if name in _CLASS_ATTRIBUTES:
                yield self._name("class", written.offset, element.value(name))
            elif name in _ID_ATTRIBUTES:
                use = UsesRow(_IDS, self._full_id(element.value(name)), EdgeKind.REFERENCES)
                yield self._lines.place(use, written.offset)

    def _result_rows(self, mapping: Element, owner: list[str], table: str) -> Iterator[Row]:
        """`owner` is a class, followed by the properties that lead from it to the object that is being mapped."""
        for element in mapping.children():
            inner = owner
            if written := element.attributes.get("property") or element.attributes.get("name"):
                yield self._name("property", written.offset, *owner, written.value)
                inner = [*owner, written.value]
            if table and (column := element.attributes.get("column")) and column.value.isidentifier():
                yield self._lines.place(uses_column(table, column.value, Confidence.LIKELY), column.offset)
            declared = element.value("ofType") or element.value("resultType")
            declared = declared or (element.value("javaType") if element.name == "association" else "")
            yield from self._result_rows(element, [declared] if declared else inner, "")

    def _statement_rows(self, statement: Element) -> Iterator[Row]:
        name = statement.value("id")
        yield self._name("statement", statement.attributes["id"].offset, self._namespace, name)
        for offset, outer, path in self._paths(statement, {}, ()):
            context = (self._namespace, name, statement.value("parameterType"), outer)
            yield self._name("parameter", offset, *context, path)
        sql = list(DynamicSql(self._lines, self._fragments).rows(statement))
        yield from sql
        if result_map := statement.value("resultMap"):
            tables = self._tables_by_result_map.setdefault(self._full_id(result_map), set())
            tables.update([row.key for row in sql if type(row) is UsesRow and row.namespace == TABLES][:1])
        for text in statement.texts() if statement.value("resultType") else ():
            for alias in _COLUMN_ALIAS.finditer(text.value):
                yield self._name("column", text.offset + alias.start(1), statement.value("resultType"), alias[1])

    def _paths(
        self, element: Element, items: Mapping[str, str], including: tuple[Element, ...]
    ) -> Iterator[tuple[int, str, str]]:
        """Yield each path's offset, the path of the collection whose item it starts from, and the rest of it."""
        self._elements_left -= 1
        written = [element.attributes[name] for name in _EXPRESSION_ATTRIBUTES if name in element.attributes]
        for offset, path in (found for a in written if element.name != "property" for found in _ognl_paths(a)):
            yield offset, *_from_item(path, items)
        if element.name == "foreach":
            collection = ".".join(filter(None, _from_item(element.value("collection"), items)))
            items = {**items, element.value("item"): collection, element.value("index"): "?"}
        for text in element.texts():
            for found in _PARAMETER.finditer(text.value):
                yield text.offset + found.start(1), *_from_item(found[1], items)
        fragment = self._fragments.get(element.value("refid"))
        included = [fragment] if fragment and fragment not in including and len(including) < 8 else []
        for inner in (*element.children(), *included) if self._elements_left > 0 else ():
            yield from self._paths(inner, items, (*including, *included))


def _ognl_paths(expression: Attribute) -> Iterator[tuple[int, str]]:
    for token in _OGNL_TOKEN.finditer(expression.value):
        is_call = expression.value.startswith("(", token.end())
        if token[1] and token[1].lower() not in _OGNL_WORDS:
            yield expression.offset + token.start(), token[1].rpartition(".")[0] if is_call else token[1]


def _from_item(path: str, items: Mapping[str, str]) -> tuple[str, str]:
    first, _, rest = path.partition(".")
    return (items[first], rest) if first and first in items else ("", path)


def _scan(path: str, text: str) -> Iterator[Row]:
    if path.endswith(".xml") and _IS_MAPPER.search(text):
        for root in parse_xml(text).children("mapper")[:1]:
            yield from dict.fromkeys(_Mapper(text, root).rows()) if root.value("namespace") else ()


FRAMEWORK = Framework(name="MyBatis", scan_text=_scan)
