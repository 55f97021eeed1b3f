"""Add what Scala and Swift have in common: overloads, an implicit receiver and packages.

@parameter              @name and an optional @type, of the enclosing function or primary constructor
@primary_constructor    a constructor that is declared in its class's header
"""

import re
from functools import partial, reduce
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import DeclaredParameter, plain_type
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.languages.grammar import Captures, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.outlined.adapter import OutlinedExtractor
from synapses_graph.languages.outlined.uses import optional_capture, without_type_arguments
from synapses_graph.languages.scopes import LazyExpr, ScopeKind
from synapses_graph.model import EdgeKind, SymbolKind

_PRIVATE_MODIFIER = re.compile(r"(?:\w+ )*(?:file)?private ")
_VARARGS_ENDING = re.compile(r"(?:\.\.\.|\*)$")


class OverloadingLanguageExtractor(OutlinedExtractor):
    has_implicit_receiver = binds_through_packages = True
    private_means_file_only: ClassVar[bool] = True

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.packages[self.scope] = ""
        self.primary_constructors: dict[int, DefinitionDraft] = {}  # The key is the ordinal of the class.

    def after_first_pass(self) -> None:
        self.add_to_search_path(partial(self.package_expr, ""))

    def declare(self, draft: DefinitionDraft, key: str = "") -> None:
        is_private = self.private_means_file_only and _PRIVATE_MODIFIER.match(draft.definition.signature)
        if is_private and self.scope in self.packages:
            key = draft.declaration.name = key or draft.declaration.name
            is_value = draft.definition.kind in (SymbolKind.FUNCTION, SymbolKind.VARIABLE)
            self.bind_name(key, partial(self.table.symbol, draft.ordinal), is_type=not is_value)
        else:
            super().declare(draft, key)

    def on_primary_constructor(self, node: Node, _: Captures) -> None:
        """A primary constructor is not a symbol, but its calls must not resolve to a secondary constructor."""
        owner = self.enclosing_type_draft(node)
        self.scope = owner.scope or self.scope
        self.primary_constructors[owner.ordinal] = self.define_hidden(SymbolKind.METHOD, CONSTRUCTOR)
        self.declare(self.primary_constructors[owner.ordinal])

    def on_parameter(self, node: Node, captures: Captures) -> None:
        self.add_local(captures["name"][0], self.declared_or_initial_value(captures))
        parameter = self.describe_parameter(node, captures)
        is_primary = self.scope.kind is not ScopeKind.FUNCTION
        function = self.primary_constructors.get(self.owner.ordinal) if is_primary else self.owner
        if parameter is None or function is None:
            return
        declaration = function.declaration
        function.parameters.append(self.lazy_value(parameter.typed_value or (lambda: UNKNOWN), is_declared=True))
        declaration.parameter_types += (parameter.type_text,)
        declaration.required_count += not (parameter.is_optional or parameter.is_variadic)
        declaration.is_variadic |= parameter.is_variadic
        function.written_parameters = f"({','.join(declaration.parameter_types)})"

    def describe_parameter(self, node: Node, captures: Captures) -> DeclaredParameter | None:
        """Return None for a parameter that does not affect the choice of an overload."""
        type_node, after = optional_capture(captures, "type"), node.next_sibling
        is_variadic = bool(_VARARGS_ENDING.search(text_of(node)))
        is_optional = any(part is not None and part.text == b"=" for part in (*node.children, after))
        type_text = plain_type(without_type_arguments(text_of(type_node))).rstrip("?") if type_node else ""
        return DeclaredParameter(None, partial(self.instance, type_node), type_text, is_optional, is_variadic)

    def bind_import(self, node: Node, root: LazyExpr, path: list[str], alias: str = "") -> None:
        """Bind the name that `path` leads to from `root`. A path that ends in `*` imports every name."""
        *qualifiers, name = path

        def container(count: int = len(qualifiers)) -> int:
            return reduce(self.import_path_member, qualifiers[:count], root())

        if name == "*":
            self.scope.search_path.insert(0 if self.scope.kind is ScopeKind.BLOCK else 1, self.lazy_value(container))
        else:
            self.bind_name(alias or name, lambda: self.table.member(container(), name))
            key = f"{name}()"
            self.bind_name(f"{alias or name}()", lambda: self.member_by_keys(container(), key, name), is_type=False)
        # The edge goes to the file of the outermost type. For a Java file or a wildcard, it goes to the package.
        depth = next((index for index, part in enumerate(path) if part[:1].isupper()), len(qualifiers))
        package = partial(container, depth)
        self.use(EdgeKind.IMPORTS, node, lambda: self.declaring_file_expr(package(), path[depth], package()))

    def import_path_member(self, container: int, name: str) -> int:
        return self.table.member(container, name)
