"""Define Rust's items, and bind the names that its statements declare."""

import re
from collections import Counter
from functools import partial, reduce

from tree_sitter import Node, Point, Range

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import ANY_TYPE, SELF_TYPE, Op, package_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.paths import folder_of, join_path
from synapses_graph.languages.rust import child_module_folders, new_syntax, trait_key
from synapses_graph.languages.rust.generated_items import RustGeneratedItems
from synapses_graph.languages.rust.inline_handlers import inline_handler_name
from synapses_graph.languages.rust.values import bare_type_name
from synapses_graph.languages.scopes import END_OF_FILE, LazyExpr, Scope, ScopeKind
from synapses_graph.model import EdgeKind, SymbolKind

_KIND_BY_NODE_TYPE = {"enum_item": SymbolKind.ENUM, "trait_item": SymbolKind.INTERFACE}
_TEST_ATTRIBUTE = re.compile(r"#\[(?:(?:\w+::)*(?:\w*test|bench|test_case)\b|cfg\((?:all\()?test\b)")
# Code with one of these attributes is left out of a default build on Linux, with the usual features on.
_NON_DEFAULT_CFG = re.compile(
    r"#\[cfg\((?:all\()?(?:test|windows|loom|miri|doc\b|\w*unstable|target_os *= *\"(?!linux)"
    r"|not\((?:any\(|all\()?(?:unix|feature))"
)
_STRUCT_LITERAL = re.compile(rb"\b[A-Z]\w* \{\s+\w+[:, ]")
_PATH_ATTRIBUTE = re.compile(r'#\[path *= *"([^"]+)"')
_ITEM_OR_STATEMENT_TOKEN = re.compile(rb"\b(?:fn|mod|use|struct|enum|impl|trait|type|const|static|let|macro_rules)\b|;")


class RustExtractor(RustGeneratedItems):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._conditional_import_counts: Counter[tuple[Scope, str]] = Counter()
        self._nested_function_spans: list[tuple[int, int]] = []
        self._import_paths: dict[tuple[Scope, str], list[str]] = {}
        self._table_paths: dict[int, str] = {}  # The key is the ordinal of a struct that Diesel maps to a table.

    def without_new_syntax(self, source: bytes) -> bytes:
        return new_syntax.rewrite(source)

    def embedded_code_range(self, tokens: Node) -> Range | None:
        """Parse a macro's arguments as a tuple or an array, or as items and statements if they are in braces."""
        if self.source.endswith(b"table! ", 0, tokens.start_byte) and b"->" in (tokens.text or b""):
            return None
        text = tokens.text or b""
        has_items = bool(_ITEM_OR_STATEMENT_TOKEN.search(text)) and text[:1] != b"["
        if b"(" not in text[1:] and not has_items and not _STRUCT_LITERAL.search(text):
            return None
        self.claim_all(tokens)
        (start, end), first, last = tokens.byte_range, tokens.start_point, tokens.end_point
        if text[:1] == b"{" and has_items:
            return Range(Point(first[0], first[1] + 1), Point(last[0], max(last[1] - 1, 0)), start + 1, end - 1)
        return Range(first, last, start, end)

    def on_attribute(self, node: Node, captures: Captures) -> None:
        self.claim_all(node)
        super().on_attribute(node, captures)

    def attribute_expr(self, name: str) -> int:
        """Look up an attribute's macro, which only an import can bring into scope."""
        path = next(filter(None, (self._import_paths.get((scope, name)) for scope in self.scopes())), None)
        return self._imported_item_expr(path) if path else self.lookup(name, types_only=True)

    def inline_handler_name(self, function: Node) -> str:
        return inline_handler_name(function)

    def on_comment(self, node: Node, captures: Captures) -> None:
        super().on_comment(node, captures)
        file = self.drafts[0].definition
        if not file.doc and self.scope.kind is ScopeKind.FILE and self.source.startswith(b"//!", node.start_byte):
            file.doc = text_of(node)[3:].strip()

    def define_symbol(self, kind: SymbolKind, node: Node, name: Node, text: str = "") -> DefinitionDraft:
        draft = super().define_symbol(kind, node, name, text)
        self._apply_attributes(draft, node)
        return draft

    def _apply_attributes(self, draft: DefinitionDraft, node: Node) -> None:
        draft.definition.is_test |= bool(_TEST_ATTRIBUTE.search(self.attribute_text(node)))
        draft.declaration.is_conditionally_compiled = self._is_conditionally_compiled(node)

    def _is_conditionally_compiled(self, node: Node) -> bool:
        owner = self.draft_at(self.scope.owner).declaration
        is_in_conditional_impl = owner.is_extension and owner.is_conditionally_compiled
        return is_in_conditional_impl or bool(_NON_DEFAULT_CFG.search(self.attribute_text(node)))

    def on_use_declaration(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        self._bind_use_tree(child(node, "argument"), [], node)

    def _bind_use_tree(self, tree: Node | None, prefix: list[str], statement: Node) -> None:
        if tree is None:
            return
        if tree.type in ("use_list", "scoped_use_list"):
            for inner in subnodes(child(tree, "list") or tree):
                self._bind_use_tree(inner, prefix + _path_segments(child(tree, "path")), statement)
            return
        path = prefix + _path_segments(tree if "use_" not in tree.type else child(tree, 0))
        path = path[:-1] if len(path) > 1 and path[-1] == "self" else path
        if not path:
            return
        make = partial(self._imported_item_expr, path)
        self.use(EdgeKind.IMPORTS, tree, make)
        if tree.type == "use_wildcard":
            wildcard, owner = self.lazy_value(make), self.draft_at(self.scope.owner)
            is_conditional = self._is_conditionally_compiled(statement)
            self.scope.search_path.insert(len(self.scope.search_path) if is_conditional else 0, wildcard)
            if owner.scope is self.scope:
                owner.wildcards[:] = self.scope.search_path[::-1]  # Among wildcards, the last one wins.
        else:
            name = text_of(alias) if (alias := child(tree, "alias")) else path[-1]
            self._import_paths[self.scope, name] = path
            self._bind_import(name, make, statement)

    def _bind_import(self, name: str, make: LazyExpr, statement: Node) -> None:
        """If a name is imported twice under different `cfg` conditions, the non-default import is only `possible`."""
        scope, key = self.scope, (self.scope, name)
        self._conditional_import_counts[key] += self._is_conditionally_compiled(statement)

        def make_conditional() -> int:
            has_default_import = len(scope.bindings[name]) > self._conditional_import_counts[key]
            return self.table.add_if_known(Op.BUILD_SPECIFIC, make()) if has_default_import else make()

        self.bind_name(name, make_conditional if self._is_conditionally_compiled(statement) else make)

    def _imported_item_expr(self, path: list[str]) -> int:
        first, *rest = path
        if first in ("self", "super"):
            row = self.enclosing_module_expr(path.count("super"))
            rest = [name for name in rest if name != "super"]
        else:
            row = self.table.add(Op.MODULE, f"crate {self.path}") if first == "crate" else self.path_start_expr(first)
        return reduce(self.table.member, rest, row)

    def on_extern_crate(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        name = text_of(self.name_node(node))
        crate = self.table.add(Op.MODULE, f"crate {self.path}" if name == "self" else name)
        self.bind_name(text_of(child(node, "alias") or self.name_node(node)), lambda: crate)

    def after_first_pass(self) -> None:
        self.bind_name("super", partial(self.enclosing_module_expr, 1))

    def on_module(self, node: Node, _: Captures) -> None:
        name, body = self.name_node(node), self.body(node)
        if body is not None:
            outer, draft = self.enclosing_module_expr(), self.define_symbol(SymbolKind.MODULE, node, name)
            self.declare(draft)
            self.enter(ScopeKind.MODULE, body, draft)
            self.bind_name("super", lambda: outer)
            return
        self.claimed.add(name.id)
        inline_modules = [self.drafts[scope.owner] for scope in self.scopes() if scope.kind is ScopeKind.MODULE]
        inline = "".join(f"{draft.definition.name}/" for draft in reversed(inline_modules))
        stems = [f"{folder}{inline}{text_of(name).removeprefix('r#')}" for folder in child_module_folders(self.path)]
        paths = [stem + ending for stem in stems for ending in (".rs", "/mod.rs")]
        if path_attribute := _PATH_ATTRIBUTE.search(self.attribute_text(node)):
            paths = [join_path(folder_of(self.path) + inline, path_attribute[1])]
        declarer = f"{self.path}#{max(self.scope.owner, 0)}"
        self.lookup_entries += [(f"rust parent {path}", declarer) for path in paths[:2]]
        module = self.import_module(node, "mod " + "|".join(paths))
        self._bind_import(text_of(name), lambda: module, node)

    def on_type(self, node: Node, _: Captures) -> None:
        kind = _KIND_BY_NODE_TYPE.get(node.type, SymbolKind.CLASS)
        draft = self.define_type(kind, node, self.name_node(node), subnodes(child(node, "bounds")))
        body, itself = self.body(node), self.table.symbol(draft.ordinal)
        if node.type == "trait_item":
            self.receivers[draft.ordinal] = self.lazy_value(partial(self.table.self_type, itself))
        elif body is not None and body.type == "ordered_field_declaration_list":
            self._bind_fields(body, ".")
        self._table_paths[draft.ordinal] = self.apply_derives(draft, node)
        self.record_attributes(node)

    def lookup(self, name: str, position: int = END_OF_FILE, *, types_only: bool = False) -> int:
        return self.this_type() if name == SELF_TYPE else super().lookup(name, position, types_only=types_only)

    def bound_value(self, scope: Scope, name: str, position: int, *, types_only: bool = False) -> int | None:
        """A nested function sees the items of the function around it, but not its variables."""
        spans = self._nested_function_spans
        if spans and any(scope.start < start <= position < end for start, end in spans):
            items = [b for b in scope.bindings[name] if not b.is_local and (b.is_type or not types_only)]
            return self.table.overload_set(map(self.bound_expr, items)) if items else None
        return super().bound_value(scope, name, position, types_only=types_only)

    def _bind_fields(self, body: Node | None, prefix: str) -> None:
        for position, type_node in enumerate(body.children_by_field_name("type") if body else ()):
            self.bind_name(f"{prefix}{position}", partial(self.instance, type_node))

    def on_variant(self, node: Node, _: Captures) -> None:
        body, draft = self.body(node), self.define_field(node, self.name_node(node), self.this)
        self._bind_fields(body, f".{draft.definition.name}.")
        self.record_attributes(node, f".{draft.definition.name}.")
        if body is not None:
            draft.declaration.is_callable = True
            fields = body.children_by_field_name("type")
            draft.parameters = [self.lazy_value(partial(self.instance, field), is_declared=True) for field in fields]

    def on_field(self, node: Node, captures: Captures) -> None:
        name, variant = self.name_node(node), "".join(f".{text_of(v)}" for v in captures.get("variant_name", ()))
        draft = self.define_field(node, name, partial(self.instance, child(node, "type")), f"{variant}.{text_of(name)}")
        if variant:
            draft.definition.qualified_name = (
                draft.definition.qualified_name.rpartition(".")[0] + draft.declaration.name
            )
        if table := self._table_paths.get(self.scope.owner):
            self.use_column(node, table)
        self.record_attributes(node)

    def on_field_name(self, name: Node, captures: Captures) -> None:
        self.use(EdgeKind.REFERENCES, name, partial(self.field_expr, captures["path"][0], name))

    def on_impl(self, node: Node, _: Captures) -> None:
        target, trait, body = child(node, "type"), child(node, "trait"), self.body(node)
        self.enter(ScopeKind.BLOCK, node)
        type_parameters, name = self.bind_type_parameters(self.type_parameters(node)), bare_type_name(target)
        kind = SymbolKind.INTERFACE if trait else SymbolKind.CLASS
        is_in_macro = any(self.draft_at(scope.owner).definition.kind is SymbolKind.MACRO for scope in self.scopes())
        extended = "" if is_in_macro else ANY_TYPE if name in type_parameters else name
        draft = self.define_extension(extended, name, partial(self.lower, target), kind)
        draft.declaration.type_parameters = type_parameters
        self._apply_attributes(draft, node)
        if trait is not None:
            argument = bare_type_name(child(trait, "type_arguments", 0))
            for key in dict.fromkeys([trait_key(bare_type_name(trait)), trait_key(bare_type_name(trait), argument)]):
                self.published[key].append(self.table.symbol(draft.ordinal))
            # The traits in the library stub take their associated types as type arguments.
            associated = [child(item, "type") for item in children_of_type(body, "type_item")[:1]]
            arguments = associated if trait.type != "generic_type" else []
            draft.bases.append(self.lazy_value(lambda: self.with_type_args(self.lower(trait), arguments)))
        self.enter(ScopeKind.CLASS, body or node, draft)

    def on_alias(self, node: Node, _: Captures) -> None:
        types = [child(node, "type")] if node.type == "type_item" else list(subnodes(child(node, "bounds")))
        self.define_alias(node, self.name_node(node), lambda: self.table.either(map(self.lower, types)))

    def on_function(self, node: Node, _: Captures) -> None:
        self._nested_function_spans += [node.byte_range] if self.is_in_function() else []
        draft = self.define_function(node, self.name_node(node))
        first = child(node, "parameters", 0)
        draft.declaration.takes_receiver = first is not None and bool(children_of_type(first, "self"))
        self.record_attributes(node)

    def on_constant(self, node: Node, _: Captures) -> None:
        if text_of(self.name_node(node)) != "_":
            self.define_field(node, self.name_node(node), partial(self.instance, child(node, "type")))

    def on_macro(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        draft = self.define_symbol(SymbolKind.MACRO, node, self.name_node(node))
        draft.declaration.is_callable = True
        self.declare(draft, key := f"{draft.definition.name}!")
        self.published[package_key("", key)].append(self.table.symbol(draft.ordinal))
        self.enter(ScopeKind.BLOCK, node, draft)

    def on_macro_invocation(self, node: Node, _: Captures) -> None:
        if name := child(node, "macro"):
            self.use(EdgeKind.CALLS, self.claim(name), partial(self._lookup_macro, _path_segments(name) or [""]))
            tree = node.children[-1]
            parsed = self.embedded_roots.get(tree.id)
            macro = bare_type_name(name)
            if macro == "table" and self.define_table(tree):
                self.claim_all(tree)
            elif parsed is None or (_has_errors(parsed) and not _ITEM_OR_STATEMENT_TOKEN.search(tree.text or b"")):
                self.claim_all(tree)
                self.use_chains(tree)
            self.record_formatting(macro, tree)
            if macro in ("query_as", "query_as_unchecked"):
                self.record_query(tree)

    def _lookup_macro(self, path: list[str]) -> int:
        """Look a macro up by name in all files, as its scope depends on the order of the modules in the whole crate."""
        if len(path) == 1:
            if self.table.rows[row := self.lookup(f"{path[0]}!")][0] in (Op.SYMBOL, Op.OVERLOAD_SET):
                return row
            imported = next(filter(None, (self._import_paths.get((scope, path[0])) for scope in self.scopes())), path)
            # `use std::env` imports a module, which says nothing about a macro of the same name.
            path = path if self.language.is_stdlib_namespace(imported[0]) else imported
        key = f"{path[-1]}!"
        anywhere = self.table.add(Op.SEARCH_PATH, "", 0, (self.table.inferred(self.table.add(Op.PACKAGE)),))
        by_name = self.table.add(Op.LOOKUP, key, 0, (anywhere,))
        if len(path) == 1 or path[0] in ("crate", "self", "super"):
            return by_name
        by_path = self.table.first(self._imported_item_expr([*path[:-1], key]), by_name)
        return self.table.add(Op.LOOKUP, key, 0, (UNKNOWN, by_path))  # An unresolved call keeps its name.

    def on_let(self, node: Node, _: Captures) -> None:
        type_node, value = child(node, "type"), child(node, "value")
        if pattern := child(node, "pattern"):
            initializer = self.lazy_value(self.typed_or(type_node, value))
            self.bind_pattern(pattern, partial(self.bound_expr, initializer), node.end_byte)

    def on_else(self, node: Node, _: Captures) -> None:
        """The variables that `if let` binds are not in scope after `else`."""
        self.scope = self.scope.parent or self.scope
        self.enter(ScopeKind.BLOCK, node)

    def on_macro_arms(self, tokens: Node, _: Captures) -> None:
        """Bind the variables of `matches!(value, PATTERN if guard)`, and of `PATTERN = future => ...` in `select!`."""
        self.enter(ScopeKind.BLOCK, tokens)
        pattern: list[Node] = []
        variables: list[tuple[Node, int]] = []
        for token in tokens.children[1:]:
            if token.text in (b"if", b"=") and not variables:
                variables = [(name, token.end_byte) for name in _pattern_variables(pattern)]
            elif token.text == b"=>":
                variables = [(name, token.end_byte) for name, _ in variables]
            is_arm_body = bool(pattern) and pattern[-1].text == b"=>" and token.type == "token_tree"
            pattern.append(token)
            if is_arm_body or token.text == b"," or token.next_sibling is None:
                for name, start in variables:
                    self.bind_local(name, lambda: UNKNOWN, name.start_byte, until=name.end_byte)
                    self.bind_local(name, lambda: UNKNOWN, start, until=token.end_byte)
                pattern, variables = [], []

    def on_match_arm(self, node: Node, _: Captures) -> None:
        subject = self.lazy_value(partial(self.lower, child(nth_parent(node, 2), "value")))
        self.enter(ScopeKind.BLOCK, node)
        self.bind_pattern(child(node, "pattern") or node, partial(self.bound_expr, subject))

    def on_loop(self, node: Node, _: Captures) -> None:
        def element() -> int:
            return self.table.member(self.table.call_method(self.iterator_expr(iterable), "next"), "_unwrapped")

        if iterable := child(node, "value"):
            self.record_iteration(iterable)
        self.enter(ScopeKind.BLOCK, node)
        self.bind_pattern(child(node, "pattern") or node, element, (self.body(node) or node).start_byte)


def _has_errors(root: Node) -> bool:
    """A macro's arguments are parsed as a statement, which only lacks its semicolon if they are expressions."""
    first = root.child(0)
    if first is None or root.child_count > 1 or first.type != "expression_statement":
        return root.has_error
    return first.children[0].has_error


def _pattern_variables(tokens: list[Node]) -> list[Node]:
    pending, variables = list(tokens), []
    for token in pending:
        pending += token.children
        is_path_or_field = token.next_sibling is not None and token.next_sibling.text in (b"::", b":")
        if token.type == "identifier" and text_of(token).islower() and not is_path_or_field:
            variables.append(token)
    return variables


def _path_segments(path: Node | None) -> list[str]:
    return re.findall(r"[\w#]+", text_of(path)) if path else []
