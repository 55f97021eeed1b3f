"""Declare the names by which Java sees Kotlin's definitions: accessors, static members and the classes of files."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.facts import FOREIGN_SPECIFIER, package_key
from synapses_graph.languages.grammar import Captures, text_of
from synapses_graph.languages.kotlin.values import KotlinValues
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import SymbolKind

_QUOTED = re.compile(r'"([^"]*)"')
_FILE_NAME = re.compile(r'JvmName\(\s*(?:name\s*=\s*)?"(\w+)"')
_FIELD_MODIFIERS = ("const", "@JvmField", "lateinit")


class JavaView(KotlinValues):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        stem = re.sub(r"\W", "_", path.rpartition("/")[2].rpartition(".")[0])
        self._file_class = f"{stem[:1].upper()}{stem[1:]}Kt"
        self._has_file_class = False
        self.companions: set[int] = set()
        self.expected_classes: set[int] = set()

    def on_file_annotation(self, node: Node, _: Captures) -> None:
        if named := _FILE_NAME.search(text_of(node)):
            self._file_class = named[1]

    def expose_function(self, draft: DefinitionDraft, modifiers: dict[str, Node]) -> None:
        if self._is_exposed(modifiers):
            name = _jvm_name(modifiers, "@JvmName")
            draft.declaration.is_conditionally_compiled |= bool(name)  # Java means another member by its own name.
            self._expose(self._stand_in(draft, name) if name else draft, is_static="@JvmStatic" in modifiers)

    def expose_property(
        self, draft: DefinitionDraft, modifiers: dict[str, Node], type_text: str, is_mutable: bool
    ) -> None:
        if not self._is_exposed(modifiers):
            return
        if any(modifier in modifiers for modifier in _FIELD_MODIFIERS):
            self._expose(draft, is_static=True)
            if "lateinit" not in modifiers:
                return
        name, is_static = draft.definition.name, "@JvmStatic" in modifiers or "@get:JvmStatic" in modifiers
        is_flag = name.startswith("is") and not name[2:3].islower()
        capitalized = name[2:] if is_flag else name[:1].upper() + name[1:]
        getter = _jvm_name(modifiers, "@get:JvmName") or (name if is_flag else f"get{capitalized}")
        self._expose(self._stand_in(draft, getter), is_static=is_static)
        if is_mutable:
            setter = self._stand_in(draft, _jvm_name(modifiers, "@set:JvmName") or f"set{capitalized}")
            setter.values, setter.parameters = [], [*draft.parameters, *draft.values]
            setter.declaration.parameter_types += (type_text,)
            setter.declaration.required_count += 1
            self._expose(setter, is_static=is_static)

    def _is_exposed(self, modifiers: dict[str, Node]) -> bool:
        return (
            self.scope.kind in (ScopeKind.FILE, ScopeKind.CLASS)
            and "private" not in modifiers
            and not self.is_library_stub
        )

    def _stand_in(self, draft: DefinitionDraft, name: str) -> DefinitionDraft:
        method = self.define_hidden(SymbolKind.METHOD, f"{name}()")
        method.values, method.parameters = draft.values, draft.parameters
        original, declaration = draft.declaration, method.declaration
        declaration.stands_for, declaration.specifiers = draft.ordinal, (FOREIGN_SPECIFIER,)
        declaration.parameter_types, declaration.required_count = original.parameter_types, original.required_count
        declaration.type_parameters, declaration.is_variadic = original.type_parameters, original.is_variadic
        if self.scope.kind is ScopeKind.CLASS:
            self.declare(method)
        return method

    def _expose(self, draft: DefinitionDraft, *, is_static: bool) -> None:
        key, row = draft.declaration.name, self.table.symbol(draft.ordinal)
        if self.scope.kind is ScopeKind.FILE:
            self.published[package_key(self._file_class_package(), key)].append(row)
        elif is_static and self.scope.owner in self.companions:
            outer = self.draft_at(self.draft_at(self.scope.owner).declaration.parent).scope
            self.bind_name(key, partial(self.table.symbol, draft.ordinal), is_type=False, scope=outer)

    def _file_class_package(self) -> str:
        """The class that holds a file's functions is published as a package, because several files may share it."""
        package = self.packages[self.file_scope]
        name = f"{package}.{self._file_class}" if package else self._file_class
        if not self._has_file_class:
            self._has_file_class = True
            self.lookup_entries.append((f"{self.language.family}:{package_key(package, self._file_class)}", ""))
            self.published[package_key(name)] = [self.table.symbol(0)]
        return name


def _jvm_name(modifiers: dict[str, Node], annotation: str) -> str:
    quoted = _QUOTED.search(text_of(modifiers[annotation])) if annotation in modifiers else None
    return quoted[1] if quoted else ""
