"""Define the declarations and macros of C and C++. A prototype outside a class only refers to its definition."""

import re
from collections import defaultdict
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks.conditionals import flatten_if_branches
from synapses_graph.languages.blocks.definitions import DeclaredParameter
from synapses_graph.languages.c import module_key
from synapses_graph.languages.c.defines import MacroDefinitions, find_linkage_specifiers, find_token_pasting_affixes
from synapses_graph.languages.c.implicit_uses import CImplicitUses
from synapses_graph.languages.c.macro_rewriting import TEST_MACRO, make_parsable
from synapses_graph.languages.c.new_syntax import rewrite_new_syntax
from synapses_graph.languages.c.tokens import blank_raw_strings
from synapses_graph.languages.c.values import Declarator, read_declarator
from synapses_graph.languages.c.variables import has_storage_class
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import (
    CONSTRUCTOR,
    EXPLICIT_CONVERSION,
    IMPLICIT_CONVERSION,
    NAME_MACROS_KEY,
    WEAK_SPECIFIER,
    Declaration,
    Op,
    package_key,
)
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import Scope, ScopeKind
from synapses_graph.model import EdgeKind, SymbolKind

_CALL_IN_TEXT = re.compile(rb'"(?:\\.|[^"\\\n])*"|/\*.*?\*/|//[^\n]*|(?<![\w.>#:])([A-Za-z_]\w*)\s*\(', re.DOTALL)
_NON_CALL_KEYWORDS = frozenset({"if", "while", "for", "switch", "return", "sizeof", "defined", "else", "do"})
_NON_LINUX_PATH = re.compile(r"[/_-](?:win|win32|windows|darwin|mac|vms)[./]")
_FUNCTION_DEFINING_MACRO = re.compile(rb"(?:static\s+)?(_*[A-Z][A-Z0-9_]{2,})\s*\(\s*(\w+)\s*\)\s*\{")
_EXPLICIT_OBJECT = re.compile(rb"\(this ").match
_MAX_LEADING_MACRO_BYTES = 400


class CExtractor(CImplicitUses):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._original_source = blank_raw_strings(self.source)
        self._flattened = flatten_if_branches(self._original_source)
        self._defines = MacroDefinitions(self._original_source)
        self._rewritten = rewrite_new_syntax(self._flattened.source, is_cpp=language.has_overloads)
        self.source = make_parsable(self._rewritten.source, self._rewritten.code, self._defines.attribute_macros())
        self._prototypes: dict[tuple[Scope, str], list[Declaration]] = defaultdict(list)
        self._types_by_node: dict[int, DefinitionDraft] = {}
        self._extension_scopes: dict[tuple[Scope, str], Scope] = {}
        self._anonymous_namespaces: set[Scope] = set()
        self.enter_package("")
        self.lookup_entries.append((f"c file {path.rpartition('/')[2]}", path))

    def enter_package(self, package: str) -> None:
        super().enter_package(package)
        if self.language.has_overloads:  # An included header's `using namespace` applies here too.
            self.use_shared_imports(package)

    def after_first_pass(self) -> None:
        for unit in self._rewritten.modules:
            if unit.is_import:
                self._sites.append((EdgeKind.IMPORTS, 0, unit.line, self.table.add(Op.MODULE, unit.name)))
                self.drafts[0].wildcards.append(self.lazy_value(partial(self.table.add, Op.MODULE, unit.name)))
            else:
                self.lookup_entries.append((module_key(unit.name), self.path))
        for start, end in (*self._flattened.dropped_branches, *self._rewritten.hidden_calls):
            line = self._original_source.count(b"\n", 0, start) + 1
            self._add_calls_in_text(self.owner_at(line), start, end, line, set())

    def _add_calls_in_text(self, owner: int, start: int, end: int, line: int, parameters: set[str]) -> None:
        """Find calls with a regular expression, in a macro body or a dropped `#if` branch, which may not parse."""
        text, outer, self.scope = self._original_source[start:end], self.scope, self.file_scope
        for call in _CALL_IN_TEXT.finditer(text):
            if call[1] and (name := call[1].decode()) not in _NON_CALL_KEYWORDS and name not in parameters:
                call_line = line + text.count(b"\n", 0, call.start())
                self._sites.append((EdgeKind.CALLS, owner, call_line, self.lookup(name)))
        self.scope = outer

    def on_syntax_error(self, node: Node, _: Captures) -> None:
        """Unparsable text in a header is usually a prototype, which is needed for calls to reach the definition."""
        if self.language.is_header(self.path) and self.scope in self.packages and not self.language.has_overloads:
            end = self.source.find(b"\n", node.end_byte)
            for call in _CALL_IN_TEXT.finditer(self.source, node.start_byte, end if end > 0 else len(self.source)):
                if call[1]:
                    prototype = self.define_hidden(SymbolKind.FUNCTION, call[1].decode())
                    prototype.declaration.is_prototype = True
                    self.declare(prototype)

    def on_include(self, node: Node, _: Captures) -> None:
        module = self.import_module(node, text_of(node).strip())
        self.drafts[0].wildcards.append(self.lazy_value(lambda: module))

    def on_macro(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        value, parameters = child(node, "value"), child(node, "parameters")
        if value is None and parameters is None:
            return
        self.scope = self.file_scope
        draft = self.define_symbol(SymbolKind.MACRO, node, self.name_node(node))
        draft.definition.signature = draft.definition.signature.rstrip("\\ ")
        draft.declaration.is_callable = parameters is not None
        self._declare_with_linkage(draft, node, is_internal=True)
        if value is None:
            return
        name, parameter_names = draft.definition.name, list(map(text_of, subnodes(parameters)))
        body = self._original_source[value.start_byte : value.end_byte].decode(errors="replace")
        specifiers = self._defines.expand_specifiers(name, body)
        draft.declaration.specifiers = tuple(word for word in specifiers if word not in parameter_names)
        if affixes := find_token_pasting_affixes(parameter_names, body):
            self.lookup_entries.append((NAME_MACROS_KEY, ",".join((name, *affixes))))
        self._add_calls_in_text(draft.ordinal, *value.byte_range, value.start_point[0] + 1, set(parameter_names))
        if parameters is None and (aliased := text_of(value).strip()).isidentifier() and aliased != name:
            draft.values.append(self.lazy_value(partial(self.lookup, aliased), is_declared=True))

    def _declare_with_linkage(
        self, draft: DefinitionDraft, node: Node, key: str = "", *, is_internal: bool = False
    ) -> None:
        declaration, start = draft.declaration, node.start_byte
        is_anonymous = not self._anonymous_namespaces.isdisjoint(self.scopes())
        declaration.has_internal_linkage = is_internal or has_storage_class(node, "static") or is_anonymous
        is_conditional = any(first <= start < last for first, last in self._flattened.rarely_compiled)
        declaration.is_conditionally_compiled = is_conditional or bool(_NON_LINUX_PATH.search(self.path))
        self.declare(draft, key)

    def _read_linkage(self, draft: DefinitionDraft, node: Node, scope: Scope) -> None:
        """Record the words that may be macros for `static`. A definition inherits an earlier prototype's linkage."""
        declaration, start = draft.declaration, node.start_byte
        if scope not in self.packages:
            return
        before = self.source[max(start - _MAX_LEADING_MACRO_BYTES, 0) : start]
        start -= len(before) - len(before.rstrip())  # The node does not include the macros that were blanked.
        end = (child(node, "type", "body") or child(node, "declarator") or node).start_byte
        declaration.specifiers = find_linkage_specifiers(self._flattened.source[start:end].decode(errors="replace"))
        earlier = self._prototypes[scope, declaration.name]
        for prototype in earlier:
            if prototype.parameter_types == declaration.parameter_types or not self.language.has_overloads:
                declaration.has_internal_linkage |= (
                    prototype.has_internal_linkage and not prototype.is_conditionally_compiled
                )
                declaration.specifiers = tuple(dict.fromkeys(declaration.specifiers + prototype.specifiers))
        declaration.is_conditionally_compiled |= WEAK_SPECIFIER in declaration.specifiers
        if declaration.is_prototype:
            earlier.append(declaration)

    def on_namespace(self, node: Node, _: Captures) -> None:
        name, package = child(node, "name"), self.enclosing_packages()[0]
        is_transparent = name is None or bool(children_of_type(node, "inline"))
        for inner in [""] if is_transparent else re.findall(r"\w+", text_of(name or node)):
            package = ".".join(filter(None, (package, inner)))
            self.enter(ScopeKind.BLOCK, node)
            self.enter_package(package)
        self.publish_package_path(package)
        if name is None:
            self._anonymous_namespaces.add(self.scope)

    def on_using(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        target = child(node, -1)
        if children_of_type(node, "namespace") and node.type == "using_declaration":
            self.add_to_search_path(partial(self.lower, target))
            if target is not None and self.scope in self.packages and self.language.is_header(self.path):
                make = partial(self.lookup_in_packages, text_of(target).split("::"))
                self.publish_shared_import("", make, self.packages[self.scope])
        elif target is not None and self.scope.kind is not ScopeKind.CLASS:
            alias = self.define_hidden(SymbolKind.TYPE, text_of(child(node, "name") or self.claim(target)))
            alias.values.append(self.lazy_value(partial(self.lower, target), is_declared=True))
            self._declare_with_linkage(alias, node, is_internal=True)

    def on_alias(self, node: Node, _: Captures) -> None:
        alias = self.define_alias(node, self.name_node(node), partial(self.lower, child(node, "type")))
        alias.declaration.has_internal_linkage = True

    def _enter_qualifier(self, name: Node) -> Node:
        """For `A::B::name`, enter the scope of the members of `A::B`. Return the node of the last name."""
        self.claim_all(name)
        qualifiers = []
        while name.type == "qualified_identifier":
            qualifiers += [text_of(scope).partition("<")[0]] if (scope := child(name, "scope")) else []
            name = self.name_node(name)
        if qualifiers:
            self._enter_out_of_line_scope(qualifiers)
        return self.name_node(name) if name.type in self.generic_nodes else name

    def _enter_out_of_line_scope(self, qualifiers: list[str]) -> None:
        key = (self.scope, ".".join(qualifiers))
        if key not in self._extension_scopes:
            rows = [self.lookup(qualifiers[0], types_only=True)]
            for qualifier in qualifiers[1:]:
                rows.append(self.table.member(rows[-1], qualifier))
            extension = self.define_extension(qualifiers[-1], key[1], lambda: rows[-1])
            self._extension_scopes[key] = self.enter_synthetic_scope(ScopeKind.CLASS, extension)
            self.add_to_search_path(lambda: self.table.add(Op.SEARCH_PATH, "", 0, (self.this(), *rows[::-1])))
        self.scope = self._extension_scopes[key]

    def on_class(self, node: Node, _: Captures) -> None:
        name, parent = child(node, "name"), node.parent or node
        if parent.type == "type_definition":
            self.extents[node.id] = parent
            name = name or read_declarator(child(parent, "declarator")).name
        clauses = children_of_type(node, "base_class_clause")
        bases = [base for clause in clauses for base in subnodes(clause) if base.type != "access_specifier"]
        kind = SymbolKind.ENUM if node.type == "enum_specifier" else SymbolKind.CLASS
        if name is None:
            draft, outer_type = self.define_hidden(kind, ""), self.draft_at(self.scope.owner)
            # The members of an anonymous struct or union belong to the type around it.
            if parent.type == "field_declaration" and not child(parent, "declarator"):
                outer_type.bases.append(self.lazy_value(lambda: self.table.symbol(draft.ordinal)))
        else:
            draft = self.define_symbol(kind, node, self._enter_qualifier(name))
            self._declare_with_linkage(draft, node, is_internal=True)
            draft.declaration.is_conditionally_compiled |= name.type == "template_type"  # Prefer the primary template.
        self._types_by_node[node.id] = draft
        self.open_type(draft, node, bases)

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        """An explicit object parameter whose type is deduced holds an instance of the method's own class."""
        parameters = super().parameters(function)
        if parameters and self.has_explicit_object(function):
            if function.type == "lambda_expression":
                return parameters[1:]
            if parameters[0].type_text.rstrip("&") in ("auto", *dict(self.type_parameters(function))):
                parameters[0].typed_value = self.this
        return parameters

    def lower_struct_specifier(self, node: Node) -> int:
        draft = self._types_by_node.get(node.id)
        return self.table.symbol(draft.ordinal) if draft else self.lower(child(node, "name"))

    lower_union_specifier = lower_enum_specifier = lower_class_specifier = lower_struct_specifier

    def on_enumerator(self, node: Node, _: Captures) -> None:
        draft = self.define_field(node, self.name_node(node), self.this)
        if node.parent and not children_of_type(node.parent.parent, "class", "struct"):
            self.scope = self.scope.parent or self.scope
            self._declare_with_linkage(draft, node, is_internal=True)

    def on_function(self, node: Node, _: Captures) -> None:
        declarator = read_declarator(child(node, "declarator"))
        name, function = declarator.name, declarator.function_node
        has_builtin_type = (child(node, "type") or node).type == "primitive_type"
        if name is not None and self.is_in_function() and has_builtin_type and not self.language.has_overloads:
            self.bind_local(name, lambda: UNKNOWN, name.start_byte)  # GNU C allows nested functions.
        elif name is None or self.is_in_function() or text_of(name) in _NON_CALL_KEYWORDS:
            # This is a call of a macro that takes a block, such as `for_each(x) { ... }`.
            if callee := name if function else child(node, "type"):
                self.use(EdgeKind.CALLS, callee, partial(self.lookup, text_of(callee)))
        elif TEST_MACRO.fullmatch(text_of(name)) and len(words := subnodes(child(function, "parameters"))) == 2:
            self._enter_out_of_line_scope([text_of(words[0])])
            self.claim_all(function or name)
            self.enter_function(draft := self.define_symbol(SymbolKind.METHOD, node, words[1]), node)
            draft.definition.is_test, draft.written_parameters = True, None
        elif self.scope in self.packages and (header := _FUNCTION_DEFINING_MACRO.match(self.source, node.start_byte)):
            self._define_from_macro(node, header)
        else:
            self._define_function(node, name, declarator.name_macro, is_prototype=False)

    def _define_from_macro(self, node: Node, header: re.Match[bytes]) -> None:
        """Define the function of `HANDLER(name) { ... }`, or the test of `TEST_CASE("title") { ... }`."""
        macro, name = header[1].decode(), node.descendant_for_byte_range(*header.span(2)) or node
        argument = self._original_source[name.start_byte : name.end_byte].decode(errors="replace")
        draft = self.define_symbol(SymbolKind.FUNCTION, node, name, argument.strip('"'))
        draft.definition.signature = f"{macro}({argument})"
        draft.definition.is_test |= bool(TEST_MACRO.fullmatch(macro))
        draft.declaration.name_macro, draft.declaration.specifiers = macro, (macro,)
        draft.declaration.is_variadic = True  # The real parameters are hidden in the macro.
        if argument.isidentifier():
            self._declare_with_linkage(draft, node)
        self.claim_all(child(node, "declarator") or name)
        self.use(EdgeKind.CALLS, name, partial(self.lookup, macro))
        self.enter(ScopeKind.FUNCTION, node, draft)

    def _define_function(self, node: Node, full_name: Node, macro: Node | None, *, is_prototype: bool) -> None:
        package, is_friend = self.enclosing_packages()[0], (node.parent or node).type == "friend_declaration"
        if is_friend:
            self.scope = next(scope for scope in self.scopes() if scope in self.packages)
        macro = self._enter_qualifier(macro) if macro else None
        name = self._enter_qualifier(full_name)
        is_cast = name.type == "operator_cast"
        text = text_of(name).partition("(")[0] if is_cast else "".join(text_of(name).split())
        owner = self.draft_at(self.scope.owner)
        kind = SymbolKind.METHOD if self.scope.kind is ScopeKind.CLASS else SymbolKind.FUNCTION
        if is_prototype and kind is SymbolKind.FUNCTION:
            draft = self.define_hidden(kind, text)
            self.use(EdgeKind.REFERENCES, name, partial(self.lookup, f"{text_of(macro)}({text})" if macro else text))
        else:
            draft = self.define_symbol(kind, node, name, text)
        is_constructor = kind is SymbolKind.METHOD and text == owner.definition.qualified_name.rpartition(".")[2]
        draft.definition.is_constructor, draft.declaration.is_prototype = is_constructor, is_prototype
        self._declare_with_linkage(draft, node, CONSTRUCTOR if is_constructor else "")
        if owner.declaration.is_extension:  # The qualifier may be a namespace instead of a class.
            namespace = ".".join(filter(None, (package, owner.definition.qualified_name)))
            rows = [self.table.symbol(draft.ordinal)] if namespace.islower() else []
            self.published[package_key(namespace, text)] += rows
        draft.declaration.name_macro = text_of(macro) if macro else ""
        outer = self.scope
        self.enter_function(draft, node)
        self._read_linkage(draft, node, outer)
        draft.declaration.takes_receiver = self.has_explicit_object(node)
        if self.language.has_overloads and (text.startswith("operator") or text in ("begin", "end")):
            self._publish_operator(draft, node, owner, is_cast=is_cast)

    def has_explicit_object(self, function: Node) -> bool:
        first = child(self.function_declarator(function), "parameters")
        return first is not None and bool(_EXPLICIT_OBJECT(self._flattened.source, first.start_byte))

    def _publish_operator(self, draft: DefinitionDraft, node: Node, owner: DefinitionDraft, *, is_cast: bool) -> None:
        name, owner_name = draft.definition.name, owner.definition.qualified_name.rpartition(".")[2]
        if is_cast:
            is_explicit = bool(children_of_type(node, "explicit_function_specifier"))
            self.publish_operator(
                draft.ordinal, EXPLICIT_CONVERSION if is_explicit else IMPLICIT_CONVERSION, [owner_name]
            )
            return
        is_in_namespace = owner.declaration.is_extension and owner_name.islower()
        is_free = draft.definition.kind is SymbolKind.FUNCTION or is_in_namespace
        types = [re.split(r"\W", text)[0] for text in draft.declaration.parameter_types if is_free]
        self.publish_operator(draft.ordinal, name, dict.fromkeys(types) if draft.ordinal > 0 else ())

    def on_declaration(self, node: Node, _: Captures) -> None:
        outer = self.scope
        for declarator_node in node.children_by_field_name("declarator"):
            self.scope, declarator = outer, read_declarator(declarator_node)
            if declarator.name is None:
                continue
            if node.type == "type_definition":
                self._define_typedef(node, declarator.name, declarator)
            elif self.is_in_function():
                self.bind_variable(node, declarator_node, declarator.name, declarator)
            elif declarator.function_node is not None:
                self._define_function(node, declarator.name, declarator.name_macro, is_prototype=True)
            else:
                self._define_variable(node, declarator_node, declarator.name, declarator)

    def _define_typedef(self, node: Node, name: Node, declarator: Declarator) -> None:
        type_node = child(node, "type")
        self.claimed.add(name.id)
        is_first = name == read_declarator(child(node, "declarator")).name
        tag = child(type_node, "name") or (name if is_first and child(type_node, "body") else None)
        if tag is None or tag.text != name.text:  # A typedef with its struct's name is not a second symbol.
            draft = self.define_symbol(SymbolKind.TYPE, node, name)
            value = partial(self.declarator_expr, type_node, declarator)
            draft.values.append(self.lazy_value(lambda: self.table.type_of(value()), is_declared=True))
            self._declare_with_linkage(draft, node, is_internal=True)

    def _define_variable(self, node: Node, declarator_node: Node, name: Node, declarator: Declarator) -> None:
        make, name = self.variable_value(node, declarator_node, declarator), self._enter_qualifier(name)
        if has_storage_class(node, "extern"):
            draft = self.define_hidden(SymbolKind.VARIABLE, text_of(name))
            draft.declaration.is_prototype = True
        else:
            draft = self.define_symbol(SymbolKind.VARIABLE, node, name)
        draft.values.append(self.lazy_value(make, is_declared=True))
        self._declare_with_linkage(draft, node)
        self._read_linkage(draft, node, self.scope)
