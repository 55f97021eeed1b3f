"""The declarations and macros of C and C++. A prototype outside a class is no symbol: it refers to its definition."""

import re
from collections import defaultdict
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks.conditionals import flatten
from synapses_graph.languages.c.defines import Defines, name_affixes, specifiers_in
from synapses_graph.languages.c.macros import TEST_MACRO, readable
from synapses_graph.languages.c.tokens import without_raw_strings
from synapses_graph.languages.c.values import Declarator, read_declarator
from synapses_graph.languages.c.variables import CVariables, has_storage
from synapses_graph.languages.drafts import Draft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import CONSTRUCTOR, NAME_MACROS, SHARED_IMPORTS, WEAK, Declaration, Op, area_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, parts, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import Scope, ScopeKind
from synapses_graph.model import EdgeKind, Kind

_CALLED = re.compile(rb'"(?:\\.|[^"\\\n])*"|/\*.*?\*/|//[^\n]*|(?<![\w.>#:])([A-Za-z_]\w*)\s*\(', re.DOTALL)
_KEYWORDS = frozenset({"if", "while", "for", "switch", "return", "sizeof", "defined", "else", "do"})
_OTHER_PLATFORM = re.compile(r"[/_-](?:win|win32|windows|darwin|mac|vms)[./]")
_DEFINING_MACRO = re.compile(rb"(?:static\s+)?(_*[A-Z][A-Z0-9_]{2,})\s*\(\s*(\w+)\s*\)\s*\{")
_MAX_HEAD_BYTES = 400


class CExtractor(CVariables):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._written = without_raw_strings(self.source)
        self._flat = flatten(self._written)
        self._defines = Defines(self._written)
        self._prototypes: dict[tuple[Scope, str], list[Declaration]] = defaultdict(list)
        self._types: dict[int, Draft] = {}  # By node id.
        self._parts: dict[tuple[Scope, str], Scope] = {}
        self._private: set[Scope] = set()  # Namespaces with no name.
        self.enter_area("")
        self.provides.append((f"c file {path.rpartition('/')[2]}", path))

    def enter_area(self, area: str) -> None:
        super().enter_area(area)
        if self.language.has_overloads:  # An included header's `using namespace` holds here too.
            self.add_place(lambda: self.table.add(Op.AREA, SHARED_IMPORTS + area))

    def readable(self) -> bytes:
        return readable(self._flat.source, self._defines.decorations())

    def finish(self) -> None:
        for start, end in self._flat.dropped:
            line = self._written.count(b"\n", 0, start) + 1
            self._add_calls_in_text(self.owner_at(line), start, end, line, set())

    def _add_calls_in_text(self, owner: int, start: int, end: int, line: int, parameters: set[str]) -> None:
        """For code that need not parse on its own."""
        text, outer, self.scope = self._written[start:end], self.scope, self.file_scope
        for call in _CALLED.finditer(text):
            if call[1] and (name := call[1].decode()) not in _KEYWORDS and name not in parameters:
                self._sites.append(
                    (EdgeKind.CALLS, owner, line + text.count(b"\n", 0, call.start()), self.lookup(name))
                )
        self.scope = outer

    def on_error(self, node: Node, _: Captures) -> None:
        """What a header fails to say clearly is most often a prototype, which lets calls reach its definition."""
        if self.language.is_header(self.path) and self.scope in self.areas and not self.language.has_overloads:
            end = self.source.find(b"\n", node.end_byte)
            for call in _CALLED.finditer(self.source, node.start_byte, end if end > 0 else len(self.source)):
                if call[1]:
                    prototype = self.define_hidden(Kind.FUNCTION, call[1].decode())
                    prototype.declaration.is_prototype = True
                    self.declare(prototype)

    def on_include(self, node: Node, _: Captures) -> None:
        module = self.import_module(node, text_of(node).strip())
        self.drafts[0].wildcards.append(self.deferred(lambda: module))

    def on_macro(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        value, parameters = child(node, "value"), child(node, "parameters")
        if value is None and parameters is None:
            return
        self.scope = self.file_scope
        draft = self.define_symbol(Kind.MACRO, node, self.named(node))
        draft.definition.signature = draft.definition.signature.rstrip("\\ ")
        draft.declaration.is_callable = parameters is not None
        self._declare(draft, node, is_internal=True)
        if value is None:
            return
        name, taken = draft.definition.name, list(map(text_of, parts(parameters)))
        body = self._written[value.start_byte : value.end_byte].decode(errors="replace")
        draft.declaration.specifiers = tuple(w for w in self._defines.specifiers(name, body) if w not in taken)
        if affixes := name_affixes(taken, body):
            self.provides.append((NAME_MACROS, ",".join((name, *affixes))))
        self._add_calls_in_text(draft.ordinal, *value.byte_range, value.start_point[0] + 1, set(taken))
        if parameters is None and (other := text_of(value).strip()).isidentifier() and other != name:
            draft.values.append(self.deferred(partial(self.lookup, other), is_declared=True))

    def _declare(self, draft: Draft, node: Node, key: str = "", *, is_internal: bool = False) -> None:
        declaration, start = draft.declaration, node.start_byte
        declaration.is_internal = (
            is_internal or has_storage(node, "static") or not self._private.isdisjoint(self.scopes())
        )
        is_conditional = any(first <= start < last for first, last in self._flat.unusual)
        declaration.is_unusual = is_conditional or bool(_OTHER_PLATFORM.search(self.path))
        self.declare(draft, key)

    def _read_linkage(self, draft: Draft, node: Node, scope: Scope) -> None:
        """Keep the words that may be macros for `static`. An earlier prototype's linkage holds for the definition."""
        declaration, start = draft.declaration, node.start_byte
        if scope not in self.areas:
            return
        before = self.source[max(start - _MAX_HEAD_BYTES, 0) : start]
        start -= len(before) - len(before.rstrip())  # Macros that were blanked are no part of the node.
        end = (child(node, "type", "body") or child(node, "declarator") or node).start_byte
        declaration.specifiers = specifiers_in(self._flat.source[start:end].decode(errors="replace"))
        earlier = self._prototypes[scope, declaration.name]
        for prototype in earlier:
            if prototype.signature == declaration.signature or not self.language.has_overloads:
                declaration.is_internal |= prototype.is_internal and not prototype.is_unusual
                declaration.specifiers = tuple(dict.fromkeys(declaration.specifiers + prototype.specifiers))
        declaration.is_unusual |= WEAK in declaration.specifiers
        if declaration.is_prototype:
            earlier.append(declaration)

    def on_namespace(self, node: Node, _: Captures) -> None:
        name, area = child(node, "name"), self.areas_around()[0]
        is_transparent = name is None or bool(children_of_type(node, "inline"))
        for inner in [""] if is_transparent else re.findall(r"\w+", text_of(name or node)):
            area = ".".join(filter(None, (area, inner)))
            self.enter(ScopeKind.BLOCK, node)
            self.enter_area(area)
        self.announce_area(area)
        if name is None:
            self._private.add(self.scope)

    def on_using(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        target = child(node, -1)
        if children_of_type(node, "namespace") and node.type == "using_declaration":
            self.add_place(partial(self.lower, target))
            if target is not None and self.scope in self.areas and self.language.is_header(self.path):
                self.share_import(
                    "", partial(self.in_areas_around, text_of(target).split("::")), self.areas[self.scope]
                )
        elif target is not None and self.scope.kind is not ScopeKind.CLASS:
            alias = self.define_hidden(Kind.TYPE, text_of(child(node, "name") or self.claim(target)))
            alias.values.append(self.deferred(partial(self.lower, target), is_declared=True))
            self._declare(alias, node, is_internal=True)

    def on_alias(self, node: Node, _: Captures) -> None:
        self.define_alias(
            node, self.named(node), partial(self.lower, child(node, "type"))
        ).declaration.is_internal = True

    def _enter_qualifier(self, name: Node) -> Node:
        """For `A::B::name`, make the members of `A::B` the scope at hand. Return the last name."""
        self.claim_all(name)
        qualifiers = []
        while name.type == "qualified_identifier":
            qualifiers += [text_of(scope).partition("<")[0]] if (scope := child(name, "scope")) else []
            name = self.named(name)
        if qualifiers:
            self._enter_part(qualifiers)
        return self.named(name) if name.type in self.generic_nodes else name

    def _enter_part(self, qualifiers: list[str]) -> None:
        key = (self.scope, ".".join(qualifiers))
        if key not in self._parts:
            rows = [self.lookup(qualifiers[0], types_only=True)]
            for qualifier in qualifiers[1:]:
                rows.append(self.table.member(rows[-1], qualifier))
            part = self.define_part(qualifiers[-1], key[1], lambda: rows[-1])
            self._parts[key] = self.detached_scope(ScopeKind.CLASS, part)
            self.add_place(lambda: self.table.add(Op.PLACES, "", 0, (self.this(), *rows[::-1])))
        self.scope = self._parts[key]

    def on_class(self, node: Node, _: Captures) -> None:
        name, parent = child(node, "name"), node.parent or node
        if parent.type == "type_definition":
            self.extents[node.id] = parent
            name = name or read_declarator(child(parent, "declarator")).name
        bases = [
            b for c in children_of_type(node, "base_class_clause") for b in parts(c) if b.type != "access_specifier"
        ]
        kind = Kind.ENUM if node.type == "enum_specifier" else Kind.CLASS
        if name is None:
            draft, holder = self.define_hidden(kind, ""), self.draft(self.scope.owner)
            if parent.type == "field_declaration" and not child(parent, "declarator"):  # Its members are its holder's.
                holder.bases.append(self.deferred(lambda: self.table.symbol(draft.ordinal)))
        else:
            draft = self.define_symbol(kind, node, self._enter_qualifier(name))
            self._declare(draft, node, is_internal=True)
            draft.declaration.is_unusual |= name.type == "template_type"  # A specialisation.
        self._types[node.id] = draft
        self.open_type(draft, node, bases)

    def lower_struct_specifier(self, node: Node) -> int:
        draft = self._types.get(node.id)
        return self.table.symbol(draft.ordinal) if draft else self.lower(child(node, "name"))

    lower_union_specifier = lower_enum_specifier = lower_class_specifier = lower_struct_specifier

    def on_enumerator(self, node: Node, _: Captures) -> None:
        draft = self.define_field(node, self.named(node), self.this)
        if node.parent and not children_of_type(node.parent.parent, "class", "struct"):
            self.scope = self.scope.parent or self.scope
            self._declare(draft, node, is_internal=True)

    def on_function(self, node: Node, _: Captures) -> None:
        declarator = read_declarator(child(node, "declarator"))
        name = declarator.name
        is_typed = (child(node, "type") or node).type == "primitive_type"
        if name is not None and self.is_in_function() and is_typed and not self.language.has_overloads:
            self.bind_local(name, lambda: UNKNOWN, name.start_byte)  # GNU C's nested function.
        elif name is None or self.is_in_function() or text_of(name) in _KEYWORDS:
            # A macro that takes a block, as `for_each(x) { ... }` does.
            if called := name if declarator.function else child(node, "type"):
                self.use(EdgeKind.CALLS, called, partial(self.lookup, text_of(called)))
        elif TEST_MACRO.fullmatch(text_of(name)) and len(words := parts(child(declarator.function, "parameters"))) == 2:
            self._enter_part([text_of(words[0])])
            self.claim_all(declarator.function or name)
            self.describe_function(draft := self.define_symbol(Kind.METHOD, node, words[1]), node)
            draft.definition.is_test, draft.written_parameters = True, None
        elif self.scope in self.areas and (head := _DEFINING_MACRO.match(self.source, node.start_byte)):
            self._define_by_macro(node, head)
        else:
            self._define_function(node, name, declarator.name_macro, is_prototype=False)

    def _define_by_macro(self, node: Node, head: re.Match[bytes]) -> None:
        """Define the function of `HANDLER(name) { ... }`, or the test of `TEST_CASE("title") { ... }`."""
        macro, name = head[1].decode(), node.descendant_for_byte_range(*head.span(2)) or node
        written = self._written[name.start_byte : name.end_byte].decode(errors="replace")
        draft = self.define_symbol(Kind.FUNCTION, node, name, written.strip('"'))
        draft.definition.signature = f"{macro}({written})"
        draft.definition.is_test |= bool(TEST_MACRO.fullmatch(macro))
        draft.declaration.name_macro, draft.declaration.specifiers = macro, (macro,)
        draft.declaration.is_variadic = True  # The macro has its parameters.
        if written.isidentifier():
            self._declare(draft, node)
        self.claim_all(child(node, "declarator") or name)
        self.use(EdgeKind.CALLS, name, partial(self.lookup, macro))
        self.enter(ScopeKind.FUNCTION, node, draft)

    def _define_function(self, node: Node, written: Node, macro: Node | None, *, is_prototype: bool) -> None:
        area, is_friend = self.areas_around()[0], node.parent is not None and node.parent.type == "friend_declaration"
        if is_friend:
            self.scope = next(scope for scope in self.scopes() if scope in self.areas)
        macro = macro and self._enter_qualifier(macro)
        name = self._enter_qualifier(written)
        text = (
            re.sub(r"\(.*", "", text_of(name), flags=re.DOTALL)
            if name.type == "operator_cast"
            else "".join(text_of(name).split())
        )
        holder = self.draft(self.scope.owner)
        kind = Kind.METHOD if self.scope.kind is ScopeKind.CLASS else Kind.FUNCTION
        if is_prototype and kind is Kind.FUNCTION:
            draft = self.define_hidden(kind, text)
            self.use(EdgeKind.REFERENCES, name, partial(self.lookup, f"{text_of(macro)}({text})" if macro else text))
        else:
            draft = self.define_symbol(kind, node, name, text)
        is_constructor = kind is Kind.METHOD and text == holder.definition.qualified_name.rpartition(".")[2]
        draft.definition.is_constructor, draft.declaration.is_prototype = is_constructor, is_prototype
        self._declare(draft, node, CONSTRUCTOR * is_constructor)
        if holder.declaration.is_part:  # The qualifier may be a namespace.
            inner = ".".join(filter(None, (area, holder.definition.qualified_name)))
            self.published[area_key(inner, text)] += [self.table.symbol(draft.ordinal)] * inner.islower()
        draft.declaration.name_macro = text_of(macro) if macro else ""
        outer = self.scope
        self.describe_function(draft, node)
        self._read_linkage(draft, node, outer)

    def on_declaration(self, node: Node, _: Captures) -> None:
        outer = self.scope
        for written in node.children_by_field_name("declarator"):
            self.scope, declarator = outer, read_declarator(written)
            if declarator.name is None:
                continue
            if node.type == "type_definition":
                self._define_typedef(node, declarator.name, declarator)
            elif self.is_in_function():
                self.bind_variable(node, written, declarator.name, declarator)
            elif declarator.function is not None:
                self._define_function(node, declarator.name, declarator.name_macro, is_prototype=True)
            else:
                self._define_variable(node, written, declarator.name, declarator)

    def _define_typedef(self, node: Node, name: Node, declarator: Declarator) -> None:
        declared = child(node, "type")
        self.claimed.add(name.id)
        is_first = name == read_declarator(child(node, "declarator")).name
        tag = child(declared, "name") or (name if is_first and child(declared, "body") else None)
        if tag is None or tag.text != name.text:  # Otherwise the struct is the one symbol.
            draft = self.define_symbol(Kind.TYPE, node, name)
            draft.values.append(
                self.deferred(lambda: self.table.type_of(self.declared(declared, declarator)), is_declared=True)
            )
            self._declare(draft, node, is_internal=True)

    def _define_variable(self, node: Node, written: Node, name: Node, declarator: Declarator) -> None:
        make, name = self.variable_value(node, written, declarator), self._enter_qualifier(name)
        if has_storage(node, "extern"):
            draft = self.define_hidden(Kind.VARIABLE, text_of(name))
            draft.declaration.is_prototype = True
        else:
            draft = self.define_symbol(Kind.VARIABLE, node, name)
        draft.values.append(self.deferred(make, is_declared=True))
        self._declare(draft, node)
        self._read_linkage(draft, node, self.scope)
