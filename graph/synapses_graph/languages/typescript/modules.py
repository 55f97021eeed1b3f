"""Read a file's ES module and CommonJS imports and exports, and the definitions made by assignments and test calls."""

import re
from functools import cached_property, partial

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import BoundParameters
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import MAX_TUPLE_ITEMS, UNKNOWN
from synapses_graph.languages.facts import STATIC_PREFIX, Op, package_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, subnodes, text_of, unwrap
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr, NameBinding, ScopeKind
from synapses_graph.languages.typescript import jsdoc
from synapses_graph.languages.typescript.definitions import strip_casts, wraps_a_function
from synapses_graph.languages.typescript.dynamic_imports import TypeScriptDynamicImports
from synapses_graph.languages.typescript.values import FUNCTION_NODE_TYPES, unquote
from synapses_graph.model import TYPE_KINDS, SymbolKind

AMBIENT_TYPES = "ambient types"  # The types that need no import are published in this package.
_WHOLE_MODULE_EXPORT = "="  # This is the name of the export that `module.exports = ...` makes.
_EXPORTS_OBJECTS = ("exports", "module.exports")
_TEST_CALL = re.compile(
    rb"[xf]?(?:(describe|context|suite|test\.describe)|it|test|specify)(?:\.\w+)*(?:[(`].*)?", re.DOTALL
)
_TEST_CALL_START = re.compile(rb"[xf]?(?:describe|context|suite|test|it|specify)\b")
# These functions return the component that they wrap, or an instance of the class that they are given.
_PASS_THROUGH_CALLEE = re.compile(rb"(?:React\.)?(?:memo|forwardRef)|observer|styled|inject|with[A-Z]\w*", re.DOTALL)
_CURRIED_WRAPPER = re.compile(rb"(?:connect|(?:with|trace|instrument)\w*)\(.*\)", re.DOTALL)
_TRIPLE_SLASH = re.compile(r"///\s*<(?:reference|amd-dependency)\s(?:[^>]*\s)?(path|types)\s*=\s*['\"]([^'\"]+)['\"]")
_MODULE_STATEMENT = re.compile(rb"^(?:import|export)\b", re.MULTILINE)
_THEN = re.compile(rb"\.then\(\s*$")
_CURRIED_STORE = re.compile(rb"create<[^()]*>\(\)")  # Zustand's `create<T>()(f)` is the same as `create<T>(f)`.
_TEST_TITLE_SEPARATORS = re.compile(r"[,#\s]+|::")
_COMPONENT_NODE_TYPES = FUNCTION_NODE_TYPES | {"identifier", "call_expression"}
_CONDITION_NODE_TYPES = ("parenthesized_expression", "unary_expression", "binary_expression", "ternary_expression")


class TypeScriptExtractor(TypeScriptDynamicImports):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.drafts_by_node, self.drafts_by_name, self.assigned_names = {}, {}, {}
        self.this_owners, self.pending_overloads = {}, []
        self.doc_types_by_node, self.objects_with_fields = {}, set()
        self._typedef_exports: dict[str, NameBinding] = {}
        self._export_bindings: dict[str, NameBinding] = {}

    def members_of(self, draft: DefinitionDraft) -> dict[str, int] | None:
        if draft.ordinal or not self._export_bindings:
            return super().members_of(draft)
        exports = self._typedef_exports | self._export_bindings
        return {name: self.bound_expr(binding) for name, binding in exports.items()}

    def declare(self, draft: DefinitionDraft, key: str = "") -> None:
        super().declare(draft, key)
        if draft.definition.kind in TYPE_KINDS and not draft.definition.parent and self._is_ambient():
            self.published[package_key(AMBIENT_TYPES, draft.definition.name)].append(self.table.symbol(draft.ordinal))

    def _is_ambient(self) -> bool:
        """A type is global in `declare global`, and in a declaration file that is not a module."""
        if self.scope is not self.file_scope:
            return self.source.endswith(b"declare global ", 0, self.scope.start)
        return self.path.endswith(".d.ts") and not self._is_module

    @cached_property
    def _is_module(self) -> bool:
        return bool(_MODULE_STATEMENT.search(self.source))

    def _add_export(self, name: str, make: LazyExpr) -> None:
        self._export_bindings[name] = self.lazy_value(make)

    def _imported_member_expr(self, module: int, name: str) -> int:
        if name == "default":
            return self.table.either((self.table.member(module, name), self.table.member(module, _WHOLE_MODULE_EXPORT)))
        return self.table.member(module, name)

    def _require_result_expr(self, module: int) -> int:
        return self.table.either((self.table.member(module, _WHOLE_MODULE_EXPORT), module))

    def on_comment(self, node: Node, captures: Captures) -> None:
        super().on_comment(node, captures)
        text = text_of(node)
        if (directive := _TRIPLE_SLASH.match(text)) and _precedes_all_code(node):
            is_path = directive[1] == "path" and "<reference" in text and not directive[2].startswith((".", "/"))
            self.import_module(node, f"./{directive[2]}" if is_path else directive[2])
        elif self.language.name != "typescript" and text.startswith("/*") and ("@typedef" in text or "import" in text):
            for name, type_text in jsdoc.parse_type_tags(text).typedefs.items():
                self.bind_name(name, partial(self.doc_type_expr, type_text))
                self._typedef_exports[name] = self.lazy_value(partial(self.doc_type_expr, type_text))
            for offset, statement in jsdoc.parse_type_imports(text) if text.startswith("/**") else ():
                padded = "\n" * (node.start_point[0] + offset) + statement
                self._bind_imports(child(self.parse_fragment(padded.encode()), 0) or node)

    def on_import(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        self._bind_imports(node)

    def on_import_alias(self, node: Node, _: Captures) -> None:
        name, target = subnodes(node)[0], subnodes(node)[-1]
        self.claimed.add(name.id)
        self.bind_name(text_of(name), partial(self.lower, target))

    def _bind_imports(self, node: Node) -> None:
        clause = child(node, 0)
        source = child(node, "source") or child(clause, "source")
        if source is None or clause is None:
            return
        module = self.import_module(source, unquote(source))
        for part in subnodes(clause):
            if part.type == "identifier" and clause.type == "import_clause":
                self.bind_name(text_of(part), partial(self._imported_member_expr, module, "default"))
            elif part.type in ("identifier", "namespace_import"):
                self.bind_name(text_of(child(part, 0) or part), partial(self._require_result_expr, module))
            for specifier in children_of_type(part, "import_specifier"):
                name = unquote(child(specifier, "name"))
                alias = unquote(child(specifier, "alias")) or name
                self.bind_name(alias, partial(self._imported_member_expr, module, name))
                if name == "createRequire":
                    self.create_require_aliases.add(alias)

    def on_export(self, node: Node, _: Captures) -> None:
        source, declaration = child(node, "source"), child(node, "declaration")
        module = self.import_module(source, unquote(source)) if source else UNKNOWN
        if self.scope.kind is not ScopeKind.FILE:
            return
        if declaration is not None:
            for name in self._declared_names(declaration):
                self._add_export("default" if children_of_type(node, "default") else name, partial(self.lookup, name))
        elif children_of_type(node, "default", "=") and (value := child(node, -1)):
            self._export_value("default" if child(node, "value") else _WHOLE_MODULE_EXPORT, value, node)
        elif children_of_type(node, "namespace"):  # `export as namespace X` names a global.
            self.claim_all(node)
        elif children_of_type(node, "*"):
            self.drafts[0].wildcards.append(self.lazy_value(lambda: module))
            self._add_export("", lambda: UNKNOWN)
        for part in children_of_type(node, "export_clause", "namespace_export"):
            self.claim_all(part)
            for specifier in subnodes(part):
                self._export_specifier(specifier, module)

    def _export_specifier(self, specifier: Node, module: int) -> None:
        name = unquote(child(specifier, "name"))
        if not name:
            self._add_export(unquote(specifier), lambda: module)
        else:
            make = partial(self._imported_member_expr, module, name) if module else partial(self.lookup, name)
            self._add_export(unquote(child(specifier, "alias")) or name, make)

    def _declared_names(self, declaration: Node) -> list[str]:
        if declaration.type == "ambient_declaration":
            return [name for inner in subnodes(declaration) for name in self._declared_names(inner)]
        if declaration.type == "import_alias":
            return [unquote(child(declaration, 0))]
        patterns = [self.name_node(part) for part in children_of_type(declaration, "variable_declarator")]
        names = [name for pattern in patterns for name, _ in self.destructure(pattern, lambda: UNKNOWN)]
        return [text_of(name) for name in names or [self.name_node(declaration)]]

    def _export_value(self, name: str, value: Node, statement: Node, name_node: Node | None = None) -> None:
        inner = strip_casts(value) or value
        self._add_export(name, partial(self.lower, value))
        if inner.type in FUNCTION_NODE_TYPES:
            self.define_function_value(inner, name_node or child(inner, "name") or inner.children[0], statement)
        elif name_node is not None and wraps_a_function(inner):
            draft = self.define_symbol(SymbolKind.VARIABLE, statement, name_node)
            self.mark_as_wrapped_function(draft, inner)
            self._add_export(name, lambda: self.table.symbol(draft.ordinal))
        elif name_node is not None:
            self.assigned_names[inner.id] = (name_node, statement)
        elif inner.type == "object" and name == _WHOLE_MODULE_EXPORT:
            for part in subnodes(inner):
                key = unquote(child(part, "key") or child(part, "name") or part)
                self._add_export(key, partial(self._property_or_item_expr, partial(self.lower, value), key))

    def on_variable(self, node: Node, captures: Captures) -> None:
        value = unwrap(strip_casts(child(node, "value")), ("member_expression", "await_expression"), 0)
        if value is None or not self.imported_module_expr(value):
            super().on_variable(node, captures)
            return
        for name, make in self.destructure(self.name_node(node), partial(self.lower, child(node, "value"))):
            self.claimed.add(name.id)
            self.bind_name(text_of(name), make)

    def on_call(self, call: Node, captures: Captures) -> None:
        if self.record_call(call):
            return
        if self.drafts[0].definition.is_test and _TEST_CALL_START.match(self.source, call.start_byte):
            self._define_test(call)
        super().on_call(call, captures)
        if (parent := call.parent) is not None and parent.type in _CONDITION_NODE_TYPES:
            self.narrow_type(call, child(call, "arguments", 0), lambda: self.table.member(self.lower(call), "_proven"))

    def _define_test(self, call: Node) -> None:
        title, body = child(call, "arguments", 0), child(call, "arguments", -1)
        if title is None or body is None or body.type not in FUNCTION_NODE_TYPES or "string" not in title.type:
            return
        if match := _TEST_CALL.fullmatch((child(call, "function") or call).text or b""):
            name = _TEST_TITLE_SEPARATORS.sub(" ", unquote(title)).strip()[:100] or "test"
            draft = self.define_symbol(SymbolKind.MODULE if match[1] else SymbolKind.FUNCTION, call, title, name)
            before_title = draft.definition.signature.partition(text_of(title))[0]
            draft.definition.signature = f"{before_title}{text_of(title)[:100]})"
            draft.definition.header_end, draft.definition.body_line = title.end_point[0] + 1, title.end_point[0] + 2
            self.enter(ScopeKind.BLOCK, call, draft)

    def lower_call_expression(self, node: Node) -> int:
        """The grammar reads `await f<T>()` as a call of `await f`."""
        result = self._call_result(node)
        is_awaited = self.source.startswith(b"await", node.start_byte) and node.children[0].type == "await_expression"
        return self.awaited_expr(result) if is_awaited else result

    def _call_result(self, node: Node) -> int:
        callee = self.callee_node(node)
        if modules := self.imported_module_expr(node):
            return self._require_result_expr(modules)
        method = unquote(child(callee, "property"))
        if method == "bind":
            return self.table.value_of(self.lower(child(callee, "object")))
        if result := self.shape_of_call(node) or (callee and method and self._special_result(node, callee, method)):
            return result
        first, name = child(node, "arguments", 0), (callee.text or b"") if callee and callee.child_count < 4 else b""
        if name in (b"combineLatest", b"forkJoin") and (combined := self.combined_value(node)):
            return combined
        if name == b"createSelector" and (last := child(node, "arguments", -1)) and last.type == "arrow_function":
            return self.table.first(self.call(node), self.lower(last))
        if name.endswith(b"forwardRef") and (props := child(node, "type_arguments", 1)) is not None:
            return self.table.function(UNKNOWN, self.instance(props))
        if name.endswith(b"lazy") and (modules := self.imported_module_expr(child(first, "body") or node)):
            return self.table.inferred(self._imported_member_expr(modules, "default"))
        if first is not None and first.type == "identifier" and _CURRIED_WRAPPER.fullmatch(name):
            return self.table.first(self.table.inferred(self.lower(first)), self.call(node))
        if first is not None and first.type in _COMPONENT_NODE_TYPES and _PASS_THROUGH_CALLEE.fullmatch(name):
            wrapped = self.instance(first) if name == b"inject" else self.lower(first)
            return self.table.first(self.call(node), self.table.inferred(wrapped))
        return self.call(node)

    def _special_result(self, call: Node, callee: Node, method: str) -> int:
        """The stub cannot say that these functions take any type with an index signature, or keep a tuple's order."""
        if method == "pipe":
            return self.table.first(self.piped_value(call, self.arguments(call)), self.call(call))
        if method not in ("values", "entries", "all"):
            return self.query_result(call, callee, method)
        table, first = self.table, child(call, "arguments", 0)
        if (
            callee.text == b"Promise.all"
            and first is not None
            and first.type == "array"
            and first.named_child_count > 1
        ):
            items = [self.awaited_expr(self.lower(item)) for item in subnodes(first)[:MAX_TUPLE_ITEMS]]
            return table.builtin_instance("Promise", self.tuple_of(items))
        if callee.text not in (b"Object.values", b"Object.entries"):
            return UNKNOWN
        value = table.add_if_known(Op.INDEX, table.value_of(self.lower(first)))
        entry = value if method == "values" else self.tuple_of([table.builtin_instance("String"), value])
        return table.builtin_instance("Array", entry)

    def callee(self, call: Node) -> int:
        """A local variable that was read from an unknown object is still called under the name of that member."""
        node = self.callee_node(call)
        if node is not None and node.type == "call_expression" and _CURRIED_STORE.fullmatch(node.text or b""):
            return self.callee(node)
        if node is None or node.type != "identifier":
            return super().callee(call)
        name = text_of(node)
        bindings = scope.bindings[name] if (scope := self.find_binding_scope(name)) else []
        row = self.bound_expr(bindings[0]) if len(bindings) == 1 else UNKNOWN
        return row if self.table.rows[row][0] == Op.MEMBER and bindings[0].is_local else super().callee(call)

    def bind_signature(self, node: Node, results: list[NameBinding], expected: NameBinding | None) -> BoundParameters:
        """The callback of `import(...).then` is given the module, which no type argument can stand for."""
        bound = super().bind_signature(node, results, expected)
        if bound and _THEN.search(self.source, max(node.start_byte - 60, 0), node.start_byte):
            promise = child(nth_parent(node, 2), "function", "object")
            if promise is not None and self.imported_module_expr(promise):
                bound[0][1].make_expr = partial(self.lower, promise)
        return bound

    def lower_member_expression(self, node: Node) -> int:
        if self.source.endswith((b"exports", b"prototype"), 0, node.end_byte):
            if node.text == b"module.exports":
                return self._require_result_expr(self.table.symbol(0))
            if unquote(child(node, "property")) == "prototype":
                return self.instance(child(node, "object"))
        return self.model_access(node) or self.member_access(node)

    def after_first_pass(self) -> None:
        if self._export_bindings and "exports" not in self.scope.bindings:
            self.bind_name("exports", lambda: self._require_result_expr(self.table.symbol(0)))
        super().after_first_pass()

    def on_assignment(self, node: Node, _: Captures) -> None:
        target, value = child(node, "left"), child(node, "right")
        if target is None or value is None:
            return
        is_member = target.type == "member_expression" and target.end_byte - target.start_byte < 100
        receiver, name = (unquote(child(target, "object")), child(target, "property")) if is_member else ("", None)
        if node.children[0].type == "using":  # The grammar parses a `using` declaration as an assignment.
            self.bind_pattern(target, partial(self.lower, value))
            self.use_disposer(target, is_async=node.parent is not None and node.parent.type == "await_expression")
        elif target.type == "object_pattern":
            self.use_pattern(target, partial(self.lower, value))
        elif target.type == "identifier":
            self._reassign_variable(text_of(target), value)
        elif name is None:
            return
        elif text_of(target) == "module.exports":
            self._assign_module_exports(node, value)
        elif receiver in _EXPORTS_OBJECTS:
            self.claim_all(target)
            self._export_value(text_of(name), value, node, name)
        elif receiver == "this":
            self._assign_this_field(text_of(name), self.variable_value(node, value))
        else:
            self._assign_property(receiver, name, value, node)

    def _assign_module_exports(self, assignment: Node, value: Node) -> None:
        """In `var app = module.exports = {}`, what is later added to `app` is exported too."""
        outer = assignment.parent
        while outer is not None and outer.type == "assignment_expression":
            outer = outer.parent
        if outer is not None and outer.type == "variable_declarator":
            self._add_export(_WHOLE_MODULE_EXPORT, partial(self.lookup, text_of(self.name_node(outer))))
        else:
            self._export_value(_WHOLE_MODULE_EXPORT, value, assignment)

    def _reassign_variable(self, name: str, value: Node) -> None:
        scope = self.find_binding_scope(name)
        self.record_assignment(name, value)
        assigned = self.lazy_value(partial(self.lower, value))
        if scope is not None and scope.bindings[name][0].is_local:
            scope.bind(name, assigned)
        elif (variable := self.find_definition(name)) and variable.definition.kind is SymbolKind.VARIABLE:
            variable.values.append(assigned)

    def _assign_this_field(self, name: str, value: LazyExpr) -> None:
        scope = self.find_binding_scope("this")
        if scope in self.this_owners and scope is not None:
            self.this_owners[scope].fields.setdefault(name, []).append(self.lazy_value(value))

    def _assign_property(self, receiver: str, name: Node, value: Node, statement: Node) -> None:
        """`Pen.prototype.draw = function` and `app.use = function` define methods."""
        owner_name = receiver.removesuffix(".prototype")
        owner = self.find_definition(owner_name)
        if owner is None and receiver.endswith((".methods", ".statics")):  # A Mongoose model has its schema's methods.
            schema = self.find_definition(receiver.rpartition(".")[0])
            owner = self.shape_by_variable.get(schema) if schema else None
        is_prototype = owner_name != receiver or text_of(name) == "prototype"
        if owner is not None and is_prototype and owner.definition.kind is SymbolKind.FUNCTION:
            owner.declaration.is_instantiable = True
        if owner is not None and text_of(name) == "prototype":
            self.assigned_names[value.id] = (statement.children[0].children[0], statement)
            owner.bases.append(self.lazy_value(lambda: self.table.type_of(self.lower(value))))
            return
        is_dotted_name = re.fullmatch(r"[\w$.]+", owner_name)
        if value.type in FUNCTION_NODE_TYPES and is_dotted_name and (owner or not self.is_in_function()):
            outer = self.scope
            self.enter_synthetic_scope(ScopeKind.CLASS, self.define_hidden(SymbolKind.CLASS, owner_name))
            self.claim_all(statement.children[0])
            self.define_function_value(value, name, statement, owner)
            self.scope = outer
        if owner is not None and (value.type in FUNCTION_NODE_TYPES or not self.is_in_function()):
            assigned = self.lazy_value(partial(self.lower, value), is_declared=True)
            members = owner.fields.setdefault(text_of(name), [])
            members.insert(0 if is_prototype else len(members), assigned)
            if not is_prototype:
                owner.fields.setdefault(STATIC_PREFIX + text_of(name), [assigned])


def _precedes_all_code(comment: Node) -> bool:
    """A triple-slash directive counts only at the top of a file. After any code, it is a plain comment."""
    before = comment.prev_sibling
    while before is not None and before.type in ("comment", "hash_bang_line"):
        before = before.prev_sibling
    return before is None and comment.parent is not None and comment.parent.parent is None
