"""Extract facts from Java. A method is looked up as `name()`, because a field may have the same name."""

import re
from functools import partial, reduce
from typing import Any, ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks import values
from synapses_graph.languages.blocks.definitions import BlockExtractor, DeclaredParameter, TypeParameters
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import CONSTRUCTOR, PASSED_AS_VALUE, FileFacts, Op, package_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, subnodes, text_of
from synapses_graph.languages.java import ENTITIES, MAPPING_TARGET, SIMPLE_NAMES
from synapses_graph.languages.java.annotations import Annotations
from synapses_graph.languages.java.lombok import Field, LombokClass
from synapses_graph.languages.java.lombok_imports import LombokImports
from synapses_graph.languages.java.newer_syntax import LATE_SUPER, LATE_THIS, rewritten
from synapses_graph.languages.java.pattern_scope import pattern_variable_spans
from synapses_graph.languages.java.written_names import NameRecorder
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr, ScopeKind
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import CallFilter
from synapses_graph.model import EdgeKind, SymbolKind

_KIND_BY_KEYWORD = {"interface": SymbolKind.INTERFACE, "annotation": SymbolKind.INTERFACE, "enum": SymbolKind.ENUM}
_BOXED_TYPE_NAMES = {"int": "Integer", "char": "Character"}
_TYPE_ARGUMENTS = re.compile(r"<.*>")
_MODULE_IMPORT = re.compile(rb"import\s+module\s+\w")
_MAX_MODULE_EXPORTS = 32  # A module import reaches this many of the module's packages.


class JavaExtractor(BlockExtractor):
    has_implicit_receiver = True
    hoists_local_definitions = False
    member_nodes: ClassVar = {
        "field_access": ("object", "field"),
        "scoped_type_identifier": (0, -1),
        "scoped_identifier": ("scope", "name"),
    }
    generic_nodes = frozenset({"generic_type"})
    lambda_nodes = frozenset({"lambda_expression"})
    wrapper_nodes = frozenset({"parenthesized_expression", "ternary_expression"})

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.is_library_stub = self.is_library_stub or path.endswith(".stub.java")
        self._names = NameRecorder(self, frozenset())
        self._uses_lombok = b"lombok." in self.source
        self.lombok = LombokImports()
        # Lombok's members are added once the written ones are known. The key is a class's ordinal.
        self._lombok_classes: dict[int, tuple[Node, list[Field]]] = {}

    def extract(self, reader: type[TermReader[Any]] | None = None, calls: CallFilter | None = None) -> FileFacts:
        self._names = NameRecorder(self, calls.name_places if calls else frozenset())
        return super().extract(reader, calls)

    def without_new_syntax(self, source: bytes) -> bytes:
        return rewritten(source)

    def qualified(self, name: str) -> int:
        return reduce(self.table.member, name.split("."), self.table.add(Op.PACKAGE, ""))

    def define_generated_variable(self, name: str, value: LazyExpr, stands_for: int) -> None:
        variable = self.define_hidden(SymbolKind.VARIABLE, name)
        variable.declaration.stands_for = stands_for
        variable.values.append(self.lazy_value(value, is_declared=True))
        self.declare(variable)

    def on_module(self, node: Node, _: Captures) -> None:
        """Publish each exported package under a numbered name, which a module import looks for."""
        self.claim_all(name := self.name_node(node))
        for number, export in enumerate(children_of_type(self.body(node), "exports_module_directive")):
            self.claim_all(export)
            package = partial(self.table.add, Op.PACKAGE, text_of(child(export, "package") or export))
            variable = self.define_hidden(SymbolKind.VARIABLE, f"module {text_of(name)} {number}")
            variable.values.append(self.lazy_value(package, is_declared=True))
            self.published[package_key("", variable.declaration.name)].append(self.table.symbol(variable.ordinal))

    def on_package(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        self.enter_package(package := "".join(text_of(child(node, -1) or node).split()))
        self.publish_package_path(package)

    def after_first_pass(self) -> None:
        self.add_to_search_path(lambda: self.table.add(Op.PACKAGE, ""))  # Full names start at the root.
        for ordinal, (node, fields) in self._lombok_classes.items():
            self.scope = self.drafts[ordinal].scope or self.file_scope
            LombokClass(self, node, self.drafts[ordinal], fields).generate()
        self.scope = self.file_scope

    def on_import(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        *path, name = "".join(text_of(child(node, 0) or node).split()).split(".")
        if _MODULE_IMPORT.match(self.source, node.start_byte):
            for number in range(_MAX_MODULE_EXPORTS):
                key = f"module {'.'.join([*path[1:], name])} {number}"
                self.add_to_search_path(partial(self.table.member, self.table.add(Op.PACKAGE, ""), key))
            return
        container = reduce(self.table.member, path, self.table.add(Op.PACKAGE, ""))
        imported = self.table.member(container, name)
        is_static = bool(children_of_type(node, "static"))
        if children_of_type(node, "asterisk"):
            self.add_to_search_path(lambda: imported)
            self.add_import(node, imported)
            self.lombok.wildcard_packages.add(".".join([*path, name]))
            return
        self.lombok.package_by_type[name] = ".".join(path)
        self.add_import(node, container if is_static else imported)
        for key in (name, f"{name}()") if is_static else (name,):
            self.bind_name(key, partial(self.table.member, container, key))
            if is_static:
                self.use(EdgeKind.REFERENCES, node, partial(self.table.member, self.table.value_of(container), key))

    def on_class(self, node: Node, _: Captures) -> None:
        if self.scope.kind is ScopeKind.FILE and not self.packages and not _is_compact_file(node.parent):
            self.enter_package("")
        clauses = children_of_type(node, "superclass", "super_interfaces", "extends_interfaces")
        types = [type_node for clause in clauses for type_node in subnodes(clause)]
        bases = [base for item in types for base in (subnodes(item) if item.type == "type_list" else [item])]
        kind = _KIND_BY_KEYWORD.get(node.type.partition("_")[0], SymbolKind.CLASS)
        draft = self.define_type(kind, node, self.name_node(node), bases)
        self._publish_for_strings(draft, node)
        if self._uses_lombok:
            self._lombok_classes[draft.ordinal] = node, []
            if node.type == "annotation_type_declaration":
                self.lombok.package_by_type[draft.definition.name] = ""
        if node.type == "enum_declaration":
            draft.bases.append(self.lazy_value(lambda: self.table.add(Op.BUILTIN, "Enum")))
        elif node.type == "record_declaration":
            self._define_record_components(node)
        abstract = [m for m in children_of_type(self.body(node), "method_declaration") if not self.body(m)]
        if node.type == "interface_declaration" and len(abstract) == 1:  # A lambda can implement this interface.
            key, scope = f"{text_of(self.name_node(abstract[0]))}()", self.scope
            self.bind_name("()", lambda: self.bound_value(scope, key, 0) or UNKNOWN)

    def _publish_for_strings(self, draft: DefinitionDraft, node: Node) -> None:
        annotations, name, symbol = Annotations(node), draft.definition.name, self.table.symbol(draft.ordinal)
        if "Entity" in annotations:
            self.published[package_key(ENTITIES, annotations.text("Entity", "name") or name)].append(symbol)
        if not draft.declaration.parent and draft.definition.kind is SymbolKind.CLASS:
            for known_as in {name, *map(annotations.text, ("Alias", "Component", "Service"))} - {""}:
                self.published[package_key(SIMPLE_NAMES, known_as.lower())].append(symbol)

    def _define_record_components(self, record: Node) -> None:
        for position, (name, value) in enumerate(self.define_header_constructor(self.parameters(record))):
            component = name.parent or name
            accessor = self.define_field(component, name, value, f"{text_of(name)}()")
            accessor.declaration.is_callable = True
            for key in (text_of(name), f".{position}"):  # A record pattern takes a component by its position.
                self.define_generated_variable(key, value, accessor.ordinal)
            self._add_lombok_field(accessor, component, value)

    def _add_lombok_field(self, draft: DefinitionDraft, node: Node, value: LazyExpr, *, is_set: bool = False) -> None:
        if owner := self._lombok_classes.get(self.scope.owner):
            name, declared = draft.definition.name, child(node, "type")
            owner[1].append(Field(name, draft.ordinal, declared, value, self.lombok.annotations(node), is_set))

    def on_anonymous_class(self, body: Node, _: Captures) -> None:
        if base := child(body.parent, "type"):
            self.open_type(self.define_hidden(SymbolKind.CLASS, text_of(self.claim(base))), body, [base])

    def on_enum_constant(self, node: Node, _: Captures) -> None:
        name, enum = self.name_node(node), self.this_type()
        self.define_field(node, name, lambda: self.table.instance(enum))
        if child(node, "arguments"):
            self.use(EdgeKind.CALLS, name, lambda: self.call_site(enum, self.arguments(node)))
        if self.body(node):
            self.open_type(subclass := self.define_hidden(SymbolKind.CLASS, text_of(name)), node)
            subclass.bases.append(self.lazy_value(lambda: enum))

    def on_method(self, node: Node, _: Captures) -> None:
        draft = self.define_function(node, self.name_node(node), f"{text_of(self.name_node(node))}()")
        self._names.method(node, is_abstract=(is_abstract := self.body(node) is None))
        # A framework goes by these names if it implements the method, or evaluates `#name` in an annotation.
        has_expression = self.source.find(b"#", node.start_byte, self.name_start_bytes[draft.ordinal]) >= 0
        if draft.parameters and (is_abstract or has_expression):
            draft.arguments = dict(zip(map(_parameter_name, self.parameters(node)), draft.parameters, strict=True))

    def on_constructor(self, node: Node, _: Captures) -> None:
        self.define_function(node, self.name_node(node), CONSTRUCTOR)
        self._names.method(node)

    def on_annotation(self, node: Node, _: Captures) -> None:
        self._names.annotation(node)

    def on_query(self, string: Node, _: Captures) -> None:
        self._names.query(string)

    def on_call(self, call: Node, captures: Captures) -> None:
        super().on_call(call, captures)
        self._names.call(call)

    def on_metamodel(self, access: Node, _: Captures) -> None:
        self._names.metamodel(access)

    def on_variables(self, node: Node, _: Captures) -> None:
        for declarator in node.children_by_field_name("declarator"):
            make = self.typed_or(child(node, "type"), child(declarator, "value"))
            if child(declarator, "dimensions"):
                make = partial(self._array_expr, child(node, "type"))
            is_field = self.scope is self.file_scope and not self.packages and _is_compact_file(node.parent)
            if node.type == "local_variable_declaration" and not is_field:
                self.bind_local(self.name_node(declarator), make, declarator.end_byte)
            else:
                field = self.define_field(node, self.name_node(declarator), make)
                is_set = child(declarator, "value") is not None
                self._add_lombok_field(field, node, make, is_set=is_set)
                self._names.field(node, self.name_node(declarator), is_initialized=is_set)

    def on_loop(self, node: Node, _: Captures) -> None:
        def element() -> int:
            iterator = self.table.call_method(self.lower(child(node, "value")), "iterator()")
            return self.instance(child(node, "type")) or self.table.call_method(iterator, "next()")

        if iterable := child(node, "value"):
            self._call_implicitly(iterable, partial(self.lower, iterable), "iterator()")
        self.enter(ScopeKind.BLOCK, node)
        self.bind_local(self.name_node(node), element, (self.body(node) or node).start_byte)

    def _call_implicitly(self, node: Node, receiver: LazyExpr, key: str) -> None:
        def call() -> int:
            method = self.table.member(self.table.value_of(receiver()), key)
            return self.table.add_if_known(Op.CALL_SITE, method)

        self.use(EdgeKind.REFERENCES, node, call)

    def on_local(self, node: Node, _: Captures) -> None:
        name = child(node, "name") or child(node, -1)
        if name is None or node.named_child_count < 2:
            if name is not None and node.type == "resource":
                self._call_implicitly(name, partial(self.lower, name), "close()")
            return
        self.claimed.add(name.id)
        self.enter_initializer(node)
        make = self.typed_or(child(node, "type") or child(node, -2), child(node, "value"))
        if node.type == "record_pattern_component":
            make = partial(self._component_value, node)
        if node.type == "catch_formal_parameter":
            self.bind_local(name, make)
        elif node.type == "resource":  # A resource is not in scope in the `catch` and `finally` clauses.
            body = child(nth_parent(node, 2), "body") or node
            self.bind_local(name, make, name.end_byte, until=body.end_byte - 1)
            self._call_implicitly(name, make, "close()")
        else:
            for start, end in pattern_variable_spans(node):
                self.bind_local(name, make, start, until=end - 1)

    def on_record_pattern(self, node: Node, _: Captures) -> None:
        for component in subnodes(child(node, -1)):
            self.use(EdgeKind.REFERENCES, component, partial(self._component, component))

    def _component(self, pattern: Node) -> int:
        position = subnodes(pattern.parent).index(pattern)
        record = self.instance(child(nth_parent(pattern, 2), 0))
        return self.table.member(record, f".{position}")

    def _component_value(self, pattern: Node) -> int:
        return self.instance(child(pattern, -2)) or self._component(pattern)

    def on_case_constant(self, name: Node, _: Captures) -> None:
        """An enum's constant is written without its type. Any other constant is in scope."""
        subject = child(nth_parent(name, 4), "condition")
        if not self.is_local(text_of(name), name.start_byte):
            self.use(EdgeKind.REFERENCES, name, partial(self._enum_constant, subject, name))

    def _enum_constant(self, subject: Node | None, name: Node) -> int:
        return self.table.member(self.table.value_of(self.lower(subject)), text_of(name))

    def on_annotation_elements(self, arguments: Node, _: Captures) -> None:
        annotation = child(arguments.parent, "name")
        for argument in subnodes(arguments):
            key = child(argument, "key")
            name = text_of(self.claim(key)) if key else "value"
            self.use(EdgeKind.REFERENCES, key or arguments.children[0], partial(self._element, annotation, name))

    def _element(self, annotation: Node | None, name: str) -> int:
        return self.table.member(self.instance(annotation), f"{name}()")

    def on_reference_method(self, node: Node, _: Captures) -> None:
        def reference() -> int:
            target = self.lower(node)
            target = self.table.member(target, CONSTRUCTOR) if node.children[-1].type == "new" else target
            return self.table.add_if_known(Op.CALL_SITE, target, self.expected_value(node), number=PASSED_AS_VALUE)

        self.use(EdgeKind.REFERENCES, self.claim(node.children[-1]), reference)

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        if function.type == "compact_constructor_declaration" and function.parent and function.parent.parent:
            function = function.parent.parent
        header, result = child(function, "parameters"), []
        for node in [header] if header and header.type == "identifier" else subnodes(header):
            if node.type == "spread_parameter":
                result.append(self.make_parameter(child(node, -1, "name"), child(node, -2), is_variadic=True))
            elif node.type != "receiver_parameter":
                result.append(self.make_parameter(child(node, "name") or node, child(node, "type")))
                if child(node, "dimensions"):
                    result[-1].typed_value = partial(self._array_expr, child(node, "type"))
                    result[-1].type_text += "[]"
        return result

    def spell_type(self, declared: Node) -> str:
        return _TYPE_ARGUMENTS.sub("", super().spell_type(declared))  # Java erases type arguments.

    def type_parameters(self, definition: Node) -> TypeParameters:
        return [
            (text_of(name), [bound for bounds in children_of_type(node, "type_bound") for bound in subnodes(bounds)])
            for node in subnodes(child(definition, "type_parameters"))
            for name in children_of_type(node, "type_identifier")
        ]

    def callee_node(self, call: Node) -> Node | None:
        return call.child_by_field_name("name") or child(call, "type") or child(call, "constructor")

    def callee(self, call: Node) -> int:
        node = self.callee_node(call)
        if node is None or call.type == "object_creation_expression":
            return self.lower(node)
        if (name := text_of(node)) in ("this", LATE_THIS):
            return self.this_type()
        if name in ("super", LATE_SUPER):
            return self.super_type()
        key, receiver = f"{name}()", call.child_by_field_name("object")
        return self.table.member(self.lower(receiver), key) if receiver else self.lookup(key)

    def lower_method_reference(self, node: Node) -> int:
        receiver, name = self.lower(child(node, 0)), text_of(node.children[-1])
        return receiver if name == "new" else self.table.member(receiver, f"{name}()")

    def lower_field_access(self, node: Node) -> int:
        field = child(node, "field")
        return self.instance(child(node, "object")) if field and field.type == "this" else self.member_access(node)

    def lower_identifier(self, node: Node) -> int:
        name = text_of(node)
        return self._rewritten_name(node) if "$" in name else self.lookup(name, node.start_byte)

    def lower_type_identifier(self, node: Node) -> int:
        name = text_of(node)
        if name == "var" or (name == "val" and self._uses_lombok):
            return UNKNOWN
        return self._rewritten_name(node) if "$" in name else self.lookup(name, node.start_byte, types_only=True)

    def _rewritten_name(self, node: Node) -> int:
        """In a record pattern, the parser was given `$` for each dot."""
        first, *rest = self.source_text(node).split(".")
        return reduce(self.table.member, rest, self.lookup(first, node.start_byte))

    def lower_integral_type(self, node: Node) -> int:
        return self.table.add(Op.BUILTIN, _BOXED_TYPE_NAMES.get(text_of(node), text_of(node).capitalize()))

    def lower_decimal_integer_literal(self, node: Node) -> int:
        return self.table.builtin_instance("Long" if text_of(node)[-1] in "lL" else "Integer")

    def lower_decimal_floating_point_literal(self, node: Node) -> int:
        return self.table.builtin_instance("Float" if text_of(node)[-1] in "fF" else "Double")

    def lower_binary_expression(self, node: Node) -> int:
        operator, operands = text_of(child(node, "operator") or node), subnodes(node)
        if operator in values.COMPARISONS:
            return self.table.builtin_instance("Boolean")
        if operator == "+" and any(operand.type == "string_literal" for operand in operands):
            return self.table.builtin_instance("String")
        return self.table.first(*(self.table.member(self.lower(operand), "_promoted") for operand in operands))

    def lower_array_type(self, node: Node) -> int:
        row = self.instance(child(node, "element"))
        for _ in range(text_of(child(node, "dimensions") or node).count("[")):
            row = self.table.builtin_instance("Array", row)
        return self.table.type_of(row)

    def _array_expr(self, element: Node | None) -> int:
        return self.table.builtin_instance("Array", self.instance(element))

    def lower_array_creation_expression(self, node: Node) -> int:
        return self._array_expr(child(node, "type"))

    def lower_class_literal(self, node: Node) -> int:
        return self.table.builtin_instance("Class", self.instance(child(node, 0)))

    lower_this = BlockExtractor.this
    lower_super = BlockExtractor.super_value
    lower_generic_type = BlockExtractor.generic
    lower_scoped_type_identifier = lower_scoped_identifier = BlockExtractor.member_access
    lower_method_invocation = BlockExtractor.call
    lower_object_creation_expression = BlockExtractor.construction
    lower_lambda_expression = BlockExtractor.function_value
    lower_floating_point_type = lower_boolean_type = lower_integral_type
    lower_hex_integer_literal = lower_decimal_integer_literal
    lower_parenthesized_expression = lower_unary_expression = lower_update_expression = values.same_as_child(0)
    lower_assignment_expression = values.same_as_child("left")
    lower_annotated_type = lower_wildcard = values.same_as_child(-1)
    lower_catch_type = values.any_child()
    lower_ternary_expression = values.any_child("consequence", "alternative")
    lower_cast_expression = values.instance_of("type")
    lower_array_access = values.element_of_child("array")
    lower_string_literal = values.literal_of_type("String")
    lower_character_literal = values.literal_of_type("Character")
    lower_true = lower_false = lower_instanceof_expression = values.literal_of_type("Boolean")


def _parameter_name(parameter: DeclaredParameter) -> str:
    if parameter.name is None:
        return ""
    annotations = Annotations(parameter.name.parent or parameter.name)
    if given := annotations.text("Param"):
        return f"@{given}"
    return MAPPING_TARGET if "MappingTarget" in annotations else text_of(parameter.name)


def _is_compact_file(root: Node | None) -> bool:
    """Its methods and fields belong to a class that has no name, which no other file can use."""
    return bool(children_of_type(root, "method_declaration"))
