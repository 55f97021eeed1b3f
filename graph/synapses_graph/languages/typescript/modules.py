"""What a file imports and exports, as an ES module or in CommonJS, and what its assignments and tests define."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import Draft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import STATIC, Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, parts, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import Binding, Lazy, ScopeKind
from synapses_graph.languages.typescript import jsdoc
from synapses_graph.languages.typescript.definitions import unwrapped, wraps_a_function
from synapses_graph.languages.typescript.dynamic_imports import TypeScriptDynamicImports
from synapses_graph.languages.typescript.values import FUNCTIONS, unquoted
from synapses_graph.model import Kind

_WHOLE = "="  # The export that `module.exports = ...` makes.
_EXPORTS = ("exports", "module.exports")
_TEST_CALL = re.compile(
    rb"[xf]?(?:(describe|context|suite|test\.describe)|it|test|specify)(?:\.\w+)*(?:[(`].*)?", re.DOTALL
)
# These wrap a component, or give an instance of a class.
_HANDS_BACK = re.compile(rb"(?:React\.)?(?:memo|forwardRef)|observer|styled|inject|with[A-Z]\w*|connect\(.*", re.DOTALL)
_DIRECTIVE = re.compile(r"///\s*<(?:reference|amd-dependency)\s(?:[^>]*\s)?(path|types)\s*=\s*['\"]([^'\"]+)['\"]")
_NOT_IN_A_NAME = re.compile(r"[,#\s]+|::")


class TypeScriptExtractor(TypeScriptDynamicImports):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.named_values, self.labels, self.by_name, self.selves, self.overloads = {}, {}, {}, {}, []
        self.documented = {}
        self._types_exported: dict[str, Binding] = {}
        self._exported: dict[str, Binding] = {}

    def members_of(self, draft: Draft) -> dict[str, int] | None:
        if draft.ordinal or not self._exported:
            return super().members_of(draft)
        return {name: self.row_of(binding) for name, binding in (self._types_exported | self._exported).items()}

    def _export(self, name: str, make: Lazy) -> None:
        self._exported[name] = self.deferred(make)

    def _module(self, source: Node) -> int:
        return self.import_module(source, unquoted(source))

    def _imported(self, module: int, name: str) -> int:
        if name == "default":
            return self.table.either((self.table.member(module, name), self.table.member(module, _WHOLE)))
        return self.table.member(module, name)

    def _required(self, module: int) -> int:
        return self.table.either((self.table.member(module, _WHOLE), module))

    def on_comment(self, node: Node, captures: Captures) -> None:
        super().on_comment(node, captures)
        text = text_of(node)
        if (directive := _DIRECTIVE.match(text)) and _precedes_all_code(node):
            is_path = directive[1] == "path" and "<reference" in text and not directive[2].startswith((".", "/"))
            self.import_module(node, f"./{directive[2]}" if is_path else directive[2])
        elif self.language.name != "typescript" and text.startswith("/*") and ("@typedef" in text or "import" in text):
            for name, written in jsdoc.types_in(text).aliases.items():
                self.bind_name(name, partial(self.spelled_type, written))
                self._types_exported[name] = self.deferred(partial(self.spelled_type, written))
            for offset, statement in jsdoc.imports_in(text) if text.startswith("/**") else ():
                in_place = "\n" * (node.start_point[0] + offset) + statement
                self._bind_imports(child(self.parse_fragment(in_place.encode()), 0) or node)

    def on_import(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        self._bind_imports(node)

    def on_import_alias(self, node: Node, _: Captures) -> None:
        name, target = parts(node)[0], parts(node)[-1]
        self.claimed.add(name.id)
        self.bind_name(text_of(name), partial(self.lower, target))

    def _bind_imports(self, node: Node) -> None:
        clause = child(node, 0)
        source = child(node, "source") or child(clause, "source")
        if source is None or clause is None:
            return
        module = self._module(source)
        for part in parts(clause):
            if part.type == "identifier" and clause.type == "import_clause":
                self.bind_name(text_of(part), partial(self._imported, module, "default"))
            elif part.type in ("identifier", "namespace_import"):
                self.bind_name(text_of(child(part, 0) or part), partial(self._required, module))
            for specifier in children_of_type(part, "import_specifier"):
                name = unquoted(child(specifier, "name"))
                alias = unquoted(child(specifier, "alias")) or name
                self.bind_name(alias, partial(self._imported, module, name))
                if name == "createRequire":
                    self.create_require_names.add(alias)

    def on_export(self, node: Node, _: Captures) -> None:
        source, declaration = child(node, "source"), child(node, "declaration")
        module = self._module(source) if source else UNKNOWN
        if self.scope.kind is not ScopeKind.FILE:
            return
        if declaration is not None:
            for name in self._declared_names(declaration):
                self._export("default" if children_of_type(node, "default") else name, partial(self.lookup, name))
        elif children_of_type(node, "default", "=") and (value := child(node, -1)):
            self._export_value("default" if child(node, "value") else _WHOLE, value, node)
        elif children_of_type(node, "namespace"):  # `export as namespace X` names a global.
            self.claim_all(node)
        elif children_of_type(node, "*"):
            self.drafts[0].wildcards.append(self.deferred(lambda: module))
            self._export("", lambda: UNKNOWN)
        for part in children_of_type(node, "export_clause", "namespace_export"):
            self.claim_all(part)
            for specifier in parts(part):
                self._export_specifier(specifier, module)

    def _export_specifier(self, specifier: Node, module: int) -> None:
        name = unquoted(child(specifier, "name"))
        if not name:
            self._export(unquoted(specifier), lambda: module)
        else:
            make = partial(self._imported, module, name) if module else partial(self.lookup, name)
            self._export(unquoted(child(specifier, "alias")) or name, make)

    def _declared_names(self, declaration: Node) -> list[str]:
        if declaration.type == "ambient_declaration":
            return [name for inner in parts(declaration) for name in self._declared_names(inner)]
        if declaration.type == "import_alias":
            return [unquoted(child(declaration, 0))]
        patterns = [self.named(part) for part in children_of_type(declaration, "variable_declarator")]
        names = [name for pattern in patterns for name, _ in self.destructured(pattern, lambda: UNKNOWN)]
        return [text_of(name) for name in names or [self.named(declaration)]]

    def _export_value(self, name: str, value: Node, statement: Node, label: Node | None = None) -> None:
        inner = unwrapped(value) or value
        self._export(name, partial(self.lower, value))
        if inner.type in FUNCTIONS:
            self.define_value(inner, label or child(inner, "name") or inner.children[0], statement)
        elif label is not None and wraps_a_function(inner):
            draft = self.define_symbol(Kind.VARIABLE, statement, label)
            self.stand_for_function(draft, inner)
            self._export(name, lambda: self.table.symbol(draft.ordinal))
        elif label is not None:
            self.labels[inner.id] = (label, statement)
        elif inner.type == "object" and name == _WHOLE:
            for part in parts(inner):
                key = unquoted(child(part, "key") or child(part, "name") or part)
                self._export(key, partial(self._part, partial(self.lower, value), key))

    def on_variable(self, node: Node, captures: Captures) -> None:
        value = unwrapped(child(node, "value"))
        while value is not None and value.type in ("member_expression", "await_expression"):
            value = child(value, 0)
        if value is None or not self.modules_returned(value):
            super().on_variable(node, captures)
            return
        for name, make in self.destructured(self.named(node), partial(self.lower, child(node, "value"))):
            self.claimed.add(name.id)
            self.bind_name(text_of(name), make)

    def on_call(self, call: Node, captures: Captures) -> None:
        if self.note_call(call):
            return
        if self.drafts[0].definition.is_test:
            self._define_test(call)
        super().on_call(call, captures)
        parent = call.parent
        if parent is not None and parent.type in (
            "parenthesized_expression",
            "unary_expression",
            "binary_expression",
            "ternary_expression",
        ):
            self.narrow(call, child(call, "arguments", 0), lambda: self.table.member(self.lower(call), "_proven"))

    def _define_test(self, call: Node) -> None:
        title, body = child(call, "arguments", 0), child(call, "arguments", -1)
        if title is None or body is None or body.type not in FUNCTIONS or "string" not in title.type:
            return
        if match := _TEST_CALL.fullmatch((child(call, "function") or call).text or b""):
            name = _NOT_IN_A_NAME.sub(" ", unquoted(title)).strip()[:100] or "test"
            draft = self.define_symbol(Kind.MODULE if match[1] else Kind.FUNCTION, call, title, name)
            draft.definition.signature = (
                draft.definition.signature.partition(text_of(title))[0] + f"{text_of(title)[:100]})"
            )
            draft.definition.header_end, draft.definition.body_line = title.end_point[0] + 1, title.end_point[0] + 2
            self.enter(ScopeKind.BLOCK, call, draft)

    def lower_call_expression(self, node: Node) -> int:
        callee = self.callee_node(node)
        if modules := self.modules_returned(node):
            return self._required(modules)
        if callee is not None and unquoted(child(callee, "property")) == "bind":
            return self.table.read(self.lower(child(callee, "object")))
        first, written = child(node, "arguments", 0), (callee.text or b"") if callee and callee.child_count < 4 else b""
        if written.endswith(b"lazy") and (modules := self.modules_returned(child(first, "body") or node)):
            return self.table.inferred(self._imported(modules, "default"))
        if first is not None and first.type == "identifier" and _HANDS_BACK.fullmatch(written):
            given = self.instance(first) if written == b"inject" else self.lower(first)
            return self.table.first(self.call(node), self.table.inferred(given))
        return self.call(node)

    def callee(self, call: Node) -> int:
        """A name that was taken out of an unknown object is still that of a method."""
        name = unquoted(node) if (node := self.callee_node(call)) and node.type == "identifier" else ""
        bindings = scope.bindings[name] if (scope := self.scope_of(name)) else []
        if (
            len(bindings) == 1
            and self.table.rows[row := self.row_of(bindings[0])][0] == Op.MEMBER
            and bindings[0].is_local
        ):
            return row
        return super().callee(call)

    def lower_member_expression(self, node: Node) -> int:
        if node.text == b"module.exports":
            return self._required(self.table.symbol(0))
        if unquoted(child(node, "property")) == "prototype":
            return self.instance(child(node, "object"))
        return self.member_access(node)

    def finish(self) -> None:
        super().finish()
        if self._exported and "exports" not in self.scope.bindings:
            self.bind_name("exports", lambda: self._required(self.table.symbol(0)))

    def on_assignment(self, node: Node, _: Captures) -> None:
        target, value = child(node, "left"), child(node, "right")
        if target is None or value is None:
            return
        is_member = target.type == "member_expression" and target.end_byte - target.start_byte < 100
        holder, name = (unquoted(child(target, "object")), child(target, "property")) if is_member else ("", None)
        if node.children[0].type == "using":  # The grammar reads that declaration as an assignment.
            self.bind_pattern(target, partial(self.lower, value))
        elif target.type == "identifier":
            self._reassign(text_of(target), value)
        elif name is None:
            return
        elif text_of(target) == _EXPORTS[1]:
            self._export_whole(node, value)
        elif holder in _EXPORTS:
            self.claim_all(target)
            self._export_value(text_of(name), value, node, name)
        elif holder == "this":
            self._assign_field(text_of(name), self.variable_value(node, value))
        else:
            self._assign_property(holder, name, value, node)

    def _export_whole(self, assignment: Node, value: Node) -> None:
        """In `var app = module.exports = {}`, what is later added to `app` is exported too."""
        around = assignment.parent
        while around is not None and around.type == "assignment_expression":
            around = around.parent
        if around is not None and around.type == "variable_declarator":
            self._export(_WHOLE, partial(self.lookup, text_of(self.named(around))))
        else:
            self._export_value(_WHOLE, value, assignment)

    def _reassign(self, name: str, value: Node) -> None:
        scope = self.scope_of(name)
        self.note_assignment(name, value)
        assigned = self.deferred(partial(self.lower, value))
        if scope is not None and scope.bindings[name][0].is_local:
            scope.bind(name, assigned)
        elif (variable := self.defined(name)) and variable.definition.kind is Kind.VARIABLE:
            variable.values.append(assigned)

    def _assign_field(self, name: str, value: Lazy) -> None:
        scope = self.scope_of("this")
        if scope in self.selves and scope is not None:
            self.selves[scope].fields.setdefault(name, []).append(self.deferred(value))

    def _assign_property(self, holder: str, name: Node, value: Node, statement: Node) -> None:
        """`Pen.prototype.draw = function` and `app.use = function` define methods."""
        owner_name = holder.removesuffix(".prototype")
        owner = self.defined(owner_name)
        is_prototype = owner_name != holder or text_of(name) == "prototype"
        if owner is not None and is_prototype and owner.definition.kind is Kind.FUNCTION:
            owner.declaration.is_nominal = True
        if owner is not None and text_of(name) == "prototype":
            self.labels[value.id] = (statement.children[0].children[0], statement)
            owner.bases.append(self.deferred(lambda: self.table.type_of(self.lower(value))))
            return
        if value.type in FUNCTIONS and re.fullmatch(r"[\w$.]+", owner_name) and (owner or not self.is_in_function()):
            outer = self.scope
            self.detached_scope(ScopeKind.CLASS, self.define_hidden(Kind.CLASS, owner_name))
            self.claim_all(statement.children[0])
            self.define_value(value, name, statement, owner)
            self.scope = outer
        if owner is not None and (value.type in FUNCTIONS or not self.is_in_function()):
            assigned = self.deferred(partial(self.lower, value), is_declared=True)
            members = owner.fields.setdefault(text_of(name), [])
            members.insert(0 if is_prototype else len(members), assigned)
            if not is_prototype:
                owner.fields.setdefault(STATIC + text_of(name), [assigned])


def _precedes_all_code(comment: Node) -> bool:
    """Further down, a triple-slash directive is a plain comment."""
    before = comment.prev_sibling
    while before is not None and before.type in ("comment", "hash_bang_line"):
        before = before.prev_sibling
    return before is None and comment.parent is not None and comment.parent.parent is None
