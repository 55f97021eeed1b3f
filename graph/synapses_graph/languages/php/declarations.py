"""Define PHP's classes, functions, properties and constants."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import DeclaredParameter
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.extractor import MAX_SIGNATURE_CHARS, one_line
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.php.doc_types import TEMPLATE_TAGS
from synapses_graph.languages.php.global_variables import PhpGlobals
from synapses_graph.languages.php.names import NAME_NODES
from synapses_graph.languages.php.phpdoc import Docblock, parse_type
from synapses_graph.languages.scopes import LazyExpr, NameBinding, ScopeKind
from synapses_graph.model import SymbolKind

_KIND_BY_KEYWORD = {"interface": SymbolKind.INTERFACE, "trait": SymbolKind.INTERFACE, "enum": SymbolKind.ENUM}
_BASE_TAGS = ("extends", "implements", "use", "template-extends", "template-implements", "template-use")
# These types say nothing of a value's members, so more may be inherited or inferred.
_VAGUE_TYPE = re.compile(r"\??(?:array|iterable|mixed|object|callable|\\?(?:Closure|Generator|Traversable|Iterator))\b")


class PhpDeclarations(PhpGlobals):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._anonymous_classes: dict[int, int] = {}  # It maps a node's id to an ordinal.
        self._trait_counts: dict[int, int] = {}

    def define_symbol(self, kind: SymbolKind, node: Node, name: Node, text: str = "") -> DefinitionDraft:
        draft = super().define_symbol(kind, node, name, text)
        if attributes := node.child_by_field_name("attributes"):
            body = self.body(node) or next(iter(children_of_type(node, "property_hook_list")), None)
            start = next((part for part in node.children[1:] if not part.is_extra), attributes).start_byte
            header = self.source[start : body.start_byte if body else node.end_byte]
            draft.definition.signature = one_line(header.decode(errors="ignore"), MAX_SIGNATURE_CHARS).rstrip(";")
        return draft

    def on_class(self, node: Node, _: Captures) -> None:
        name, keyword = self.name_node(node), node.type.partition("_")[0]
        draft = self.define_symbol(_KIND_BY_KEYWORD.get(keyword, SymbolKind.CLASS), node, name)
        self.declare_in_namespace(draft, text_of(name))
        if keyword == "trait":
            self.traits.add(draft.ordinal)
        self.open_class(draft, node)
        if keyword == "enum":
            draft.bases.append(self.lazy_value(lambda: self.table.add(Op.BUILTIN, "BackedEnum")))

    def on_anonymous_class(self, node: Node, _: Captures) -> None:
        names = _base_names(node)
        draft = self.define_hidden(SymbolKind.CLASS, text_of(names[0]).rpartition("\\")[2] if names else "class")
        self._anonymous_classes[node.id] = draft.ordinal
        self.open_class(draft, node)

    def lower_anonymous_class(self, node: Node) -> int:
        return self.table.symbol(self._anonymous_classes[node.id]) if node.id in self._anonymous_classes else UNKNOWN

    def open_class(self, draft: DefinitionDraft, node: Node) -> None:
        docblock = self.docblock(node)
        self.open_type(draft, node)
        for name in _base_names(node):
            draft.bases.append(self._base(name, docblock))
        if draft.bases and node.type != "interface_declaration" and children_of_type(node, "base_clause"):
            self.superclasses[draft.ordinal] = draft.bases[0]
        self.use_documented_types(docblock, node.start_byte)

    def open_generic_scope(self, draft: DefinitionDraft, node: Node) -> None:
        docblock = self.docblock(node)
        if docblock.named(*TEMPLATE_TAGS, "type", "import-type"):
            self.enter(ScopeKind.BLOCK, node)
            draft.declaration.type_parameters = self.bind_templates(docblock, node.start_byte)

    def _base(self, name: Node, docblock: Docblock) -> NameBinding:
        """A tag such as `@extends Repository<Cart>` gives a base its type arguments."""
        self.use_class(name)
        short_name = text_of(name).rpartition("\\")[2]
        for tag in docblock.named(*_BASE_TAGS):
            documented = parse_type(tag.text)[0]
            if documented.name.rpartition("\\")[2] == short_name:
                generic = type(documented)(text_of(name), documented.arguments)
                return self.lazy_value(partial(self.doc_type, generic, name.start_byte))
        return self.lazy_value(partial(self.class_or_value, name))

    def on_trait_use(self, node: Node, _: Captures) -> None:
        """A trait's members come before the inherited ones, so traits are the first bases."""
        if self.scope.kind is not ScopeKind.CLASS:
            return
        draft, names = self.draft_at(self.scope.owner), children_of_type(node, *NAME_NODES)
        count = self._trait_counts.get(draft.ordinal, 0)
        draft.bases[count:count] = [self._base(name, self.docblock(node)) for name in names]
        self._trait_counts[draft.ordinal] = count + len(names)
        for clause in [clause for rules in children_of_type(node, "use_list") for clause in subnodes(rules)]:
            source, last = child(clause, 0), child(clause, -1)
            if source is None or last is None:
                continue
            self.claimed.add(source.id)
            is_qualified = source.type == "class_constant_access_expression"
            method, traits = (child(source, -1) or source, subnodes(source)[:1]) if is_qualified else (source, names)
            make = partial(self._trait_method, traits, f"{text_of(method)}()")
            self.use_member(method, make)
            if last.type != "visibility_modifier":
                self.bind_name(f"{text_of(last if clause.type == 'use_as_clause' else method)}()", make, is_type=False)

    def _trait_method(self, traits: list[Node], key: str) -> int:
        types = tuple(map(self.class_or_value, traits))
        return self.table.add(Op.LOOKUP, key, 0, (self.table.add(Op.SEARCH_PATH, "", 0, types), UNKNOWN))

    def on_function(self, node: Node, _: Captures) -> None:
        name, is_method = self.name_node(node), self.scope.kind is ScopeKind.CLASS
        draft = self.define_symbol(SymbolKind.METHOD if is_method else SymbolKind.FUNCTION, node, name)
        (self.declare if is_method else self.declare_in_namespace)(draft, f"{text_of(name)}()")
        draft.definition.is_constructor = is_method and draft.declaration.name in self.language.constructors
        draft.written_parameters = "()"  # This tells a method's id from that of a property of its name.
        self.enter_function(draft, node)
        docblock = self.docblock(node)
        if docblock.tags:
            draft.declaration.type_parameters = self.bind_templates(docblock, node.start_byte)
            self.use_documented_types(docblock, node.start_byte)
        if not (draft.values and draft.values[0].is_declared):
            draft.wrap = partial(self._refined_result, self.lazy_value(partial(self._inherited_result, node)), node)

    def _refined_result(self, inherited: NameBinding, function: Node, inferred: int) -> int:
        declared = self.within(inherited.scope, partial(self.instance, child(function, "return_type")))
        return self.table.first(inferred, self.bound_expr(inherited), declared)

    def _overridden(self, function: Node) -> int:
        owner = self.enclosing_type() if function.type == "method_declaration" else 0
        if not owner or not self.draft_at(owner).bases:
            return UNKNOWN
        return self.table.member(self.super_value(), f"{text_of(self.name_node(function))}()")

    def _inherited_result(self, function: Node) -> int:
        return self.table.add_if_known(Op.CALL, self._overridden(function))

    def declared_result(self, function: Node) -> LazyExpr | None:
        declared, documented = child(function, "return_type"), self.docblock(function).type_of("return")
        is_vague = declared is None or _VAGUE_TYPE.match(text_of(declared))
        if is_vague and (documented is None or (not documented.arguments and _VAGUE_TYPE.match(documented.name))):
            return None
        return partial(self.documented_or_declared, documented, declared, function.start_byte)

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        docblock, result = self.docblock(function), []
        for position, node in enumerate(subnodes(function.child_by_field_name("parameters"))):
            name, declared = parameter_name(node), node.child_by_field_name("type")
            is_variadic, is_optional = node.type == "variadic_parameter", child(node, "default_value") is not None
            is_vague = declared is None or _VAGUE_TYPE.match(text_of(declared))
            # A closure's parameter without a type gets the one that its callee would pass.
            is_expected = is_vague and function.type in self.lambda_nodes and not docblock.tags
            make = None if is_expected else partial(self._parameter_value, function, docblock, node, position)
            result.append(DeclaredParameter(name, make, "", is_optional, is_variadic))
        return result

    def arity(self, function: Node) -> int:
        return len(subnodes(function.child_by_field_name("parameters")))

    def _parameter_value(self, function: Node, docblock: Docblock, node: Node, position: int) -> int:
        declared, name = node.child_by_field_name("type"), parameter_name(node)
        documented = docblock.type_of("param", text_of(name)) if name and docblock.tags else None
        row = self.documented_or_declared(documented or self.docblock(node).type_of("var"), declared, node.start_byte)
        if node.type == "variadic_parameter":
            return self.array_of(row)
        if row or (declared is not None and not _VAGUE_TYPE.match(text_of(declared))):
            return row
        is_constructor = text_of(self.name_node(function)) == "__construct"
        return (
            UNKNOWN
            if is_constructor
            else self.table.add_if_known(Op.PARAMETER, self._overridden(function), number=position)
        )

    def on_lambda(self, node: Node, captures: Captures) -> None:
        super().on_lambda(node, captures)
        self.capture_variables(node)

    def on_yield(self, node: Node, _: Captures) -> None:
        results = self.scope.return_values
        if results is not None and not (results and results[0].is_declared) and (value := child(node, 0)):
            is_item = value.type == "array_element_initializer"
            results.append(self.lazy_value(lambda: self._generator(child(value, -1) if is_item else value, is_item)))

    def _generator(self, value: Node | None, is_item: bool) -> int:
        element = self.lower(value) if is_item else self.element_of(self.lower(value))
        return UNKNOWN if self.table.is_unknown(element) else self.table.builtin_instance("Generator", UNKNOWN, element)


def parameter_name(parameter: Node) -> Node | None:
    name = parameter.child_by_field_name("name")
    return child(name, 0) if name is not None and name.type == "by_ref" else name


def _base_names(node: Node) -> list[Node]:
    clauses = children_of_type(node, "base_clause", "class_interface_clause")
    return [name for clause in clauses for name in subnodes(clause)]
