"""Record the aliases and the strings of Doctrine's queries. Each text starts with the ordinal of its function.

place        rest of the text                        subject
query alias  the alias, then `repository`            the repository whose entity it stands for
query alias  the alias, then `class`                 the class, if it is one
query alias  the alias, then a path such as `p.tags`
query        a string that has such a path
"""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.grammar import Captures, child, text_of
from synapses_graph.languages.php.names import string_value
from synapses_graph.languages.php.symfony import SymfonyDeclarations
from synapses_graph.languages.scopes import LazyExpr

_has_queries = re.compile(rb"createQuery|QueryBuilder").search
_SOURCES = (b"from", b"update", b"delete", b"join", b"innerJoin", b"leftJoin")
_SOURCE_IN_TEXT = re.compile(
    rb"""(?i:\b(?<![:.$])(?:from|join|update))\s++(?:["']\s*+\.\s*+(?P<literal>[\w\\]++)::class\s*+\.\s*+["']|(?P<name>[\w\\.]++))"""
    rb"\s++(?i:as\s++)?(?P<alias>\w++)"
)
_PATH = re.compile(rb"\.(?<=\w\.)[A-Za-z_]")
# The strings that these are given have dots for another reason.
_NOT_QUERIES = (b"trans", b"addFlash", b"setParameter", b"getParameter", b"dispatch", b"get", b"render")


class DqlRecorder(SymfonyDeclarations):
    _has_queries: bool | None = None

    def _may_query(self) -> bool:
        if self._has_queries is None:
            self._has_queries = bool(_has_queries(self.source)) and not self.is_library_stub
        return self._has_queries

    def _declare_alias(self, node: Node, alias: str, source: str, *subjects: Node | LazyExpr) -> None:
        if alias.isidentifier() and " " not in source:
            self.add_written_name(node, f"{self.owner.ordinal} {alias} {source}", "query alias", *subjects)
            if subjects:  # An alias of an unknown source must still hide those of other functions.
                self.add_written_name(node, f"{self.owner.ordinal} {alias} class", "query alias")

    def on_call(self, call: Node, captures: Captures) -> None:
        super().on_call(call, captures)
        name = call.child_by_field_name("name") if self._may_query() else None
        if name is None or (name.text != b"createQueryBuilder" and name.text not in _SOURCES):
            return
        arguments = self.arguments(call)
        first, second = (*map(string_value, arguments), None, None)[:2]
        if name.text == b"createQueryBuilder":
            self._declare_alias(name, first or "", "repository", child(call, 0) or call)
        elif second and first and "." in first:
            self._declare_alias(name, second, first)
        elif second:
            source = partial(self.class_in_string, first, call) if first else arguments[0]
            self._declare_alias(name, second, "class", source)

    def on_function(self, node: Node, captures: Captures) -> None:
        super().on_function(node, captures)
        if not self._may_query():
            return
        for found in _SOURCE_IN_TEXT.finditer(self.source, *node.byte_range):
            inside = node.descendant_for_byte_range(found.start(), found.start() + 1)
            if inside is not None and inside.type in ("string_content", "nowdoc_string"):
                self._declare_in_text(inside, found)
        for string in self.strings_matching(node, _PATH):
            if not _is_passed_to(string, _NOT_QUERIES):
                text = text_of(string)[1:-1].replace("\\'", "'") if string.type.endswith("string") else text_of(string)
                self.add_written_name(string, f"{self.owner.ordinal} {text}", "query")

    def _declare_in_text(self, node: Node, found: re.Match[bytes]) -> None:
        alias, name = found["alias"].decode(), (found["name"] or b"").decode().replace("\\\\", "\\")
        if "." in name:
            self._declare_alias(node, alias, name)
        else:
            written = (found["literal"] or b"").decode() or "\\" + name.lstrip("\\")
            self._declare_alias(node, alias, "class", partial(self.class_named, written, found.start()))


def _is_passed_to(string: Node, methods: tuple[bytes, ...]) -> bool:
    argument = string.parent
    call = argument.parent.parent if argument and argument.type == "argument" and argument.parent else None
    return call is not None and (child(call, "name") or call).text in methods
