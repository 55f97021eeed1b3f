"""Define Ruby's methods, with the types of their parameters, their results and what they yield."""

from functools import partial

from msgspec.structs import replace
from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import STATIC_PREFIX, Op
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.open_classes import function_key, parameter_key
from synapses_graph.languages.ruby.arguments import RubyArguments
from synapses_graph.languages.ruby.names import Context
from synapses_graph.languages.ruby.syntax import Call
from synapses_graph.languages.ruby.values import BLOCK_RESULT
from synapses_graph.languages.ruby.written_types import FUNCTION, MethodType, WrittenType
from synapses_graph.languages.scopes import LazyExpr, NameBinding, Scope, ScopeKind
from synapses_graph.model import SymbolKind

_POSITIONAL_PARAMETERS = ("identifier", "optional_parameter", "destructured_parameter")
# A default such as `nil` or `""` says little about what callers pass.
_TELLING_DEFAULTS = ("call", "constant", "scope_resolution", "hash", "array", "identifier", "instance_variable", "self")
_SINGLETON_SUFFIX = "(self)"  # It tells a class's own method from its instances' method of that name.


class RubyMethods(RubyArguments):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.module_function_scopes: set[Scope] = set()  # In these, `module_function` applies to the next methods.
        self.block_names: dict[DefinitionDraft, str] = {}  # It has the name of each method's `&block` parameter.

    def add_member(self, owner: DefinitionDraft, name: str, draft: DefinitionDraft, *, is_singleton: bool) -> None:
        """Let a name lead to a method. A method may have several names, as an attribute has a reader and a writer."""
        if is_singleton and owner is self.context.owner and (module := self.context.includer_mixins):
            owner, is_singleton = module, False
        key = STATIC_PREFIX + name if is_singleton else name
        self.members[owner.ordinal][key] = partial(self.table.symbol, draft.ordinal)

    def share_with_module(self, module: DefinitionDraft, name: str) -> None:
        """Make a method one of its module's own too, as `module_function` does."""
        members = self.members[module.ordinal]
        members[STATIC_PREFIX + name] = lambda: members[name]() if name in members else UNKNOWN

    def _attach(self, draft: DefinitionDraft, owner: DefinitionDraft, *, is_singleton: bool) -> None:
        definition, declaration = draft.definition, draft.declaration
        declaration.parent, declaration.is_singleton = owner.ordinal, is_singleton
        definition.is_constructor = definition.is_constructor and not is_singleton
        if is_singleton:
            draft.written_parameters = _SINGLETON_SUFFIX
        self.add_member(owner, definition.name, draft, is_singleton=is_singleton)

    def define_member(
        self, node: Node, name: Node, text: str, result: LazyExpr | None = None, *, is_singleton: bool = False
    ) -> DefinitionDraft:
        """Define the method that a macro makes, as a symbol that spans `node`. It owns the uses that are added next."""
        context = self.context
        draft = self.define_symbol(SymbolKind.METHOD, node, name, text)
        draft.definition.header_end = draft.definition.name_line
        draft.definition.body_line = draft.definition.name_line + 1
        draft.definition.signature = draft.definition.signature.partition(" do ")[0]
        draft.end = node.start_byte  # The next name in the same call must not be nested in this one.
        self._complete_member(draft, result, is_singleton=is_singleton or context.defines_singleton)
        return draft

    def define_hidden_member(
        self, name: str, result: LazyExpr | None = None, *, stands_for: int = 0, is_singleton: bool = False
    ) -> DefinitionDraft:
        """Define a method that is not a symbol. A call of it is a call of the symbol `stands_for`, if that is given."""
        draft = self.define_hidden(SymbolKind.METHOD, name)
        draft.declaration.stands_for = stands_for
        self._complete_member(draft, result, is_singleton=is_singleton or self.context.defines_singleton)
        return draft

    def _complete_member(self, draft: DefinitionDraft, result: LazyExpr | None, *, is_singleton: bool) -> None:
        if result is not None:
            draft.values.append(self.in_method(result, is_singleton=is_singleton))
        self._attach(draft, self.context.owner or self.drafts[0], is_singleton=is_singleton)

    def in_method(self, make: LazyExpr, *, is_singleton: bool = False) -> NameBinding:
        """Return a value that is lowered as if it were in a method of the class whose body this is."""
        scope = Scope(ScopeKind.BLOCK, self.scope, self.scope.owner, 0, 0)
        self.contexts[scope] = replace(self.context, self_is_class=is_singleton, self_is_guess=False)
        return NameBinding(scope, -1, make, is_declared=True)

    def define_block_method(self, call: Call, name: Node, text: str, *, is_singleton: bool = False) -> DefinitionDraft:
        """Define a method whose body is the block of a call, as `define_method` and `let` do."""
        draft = self.define_member(call.node, name, text, is_singleton=is_singleton)
        draft.end = call.node.end_byte
        self.set_header_end(draft, call.node, child(call.node, "arguments") or name)
        context = replace(self.instance_context(), self_is_class=draft.declaration.is_singleton, method=draft)
        self.open_block(call, context, draft)
        if call.block is not None:
            draft.values += self.scopes_by_node[call.block.id].return_values or ()
        return draft

    def on_method(self, node: Node, _: Captures) -> None:
        name, subject, context = self.name_node(node), child(node, "object"), self.context
        owner = context.owner if subject is None else self.singleton_owner(subject)
        is_singleton = subject is not None or context.defines_singleton
        outer, self.scope.owner = self.scope.owner, owner.ordinal if owner and subject else self.scope.owner
        draft = self.define_symbol(SymbolKind.METHOD if owner else SymbolKind.FUNCTION, node, name)
        self.scope.owner = outer
        header_end = child(node, "parameters") or name
        self.set_header_end(draft, node, header_end)
        self._publish_method(draft, owner, node, is_singleton=is_singleton)
        is_module_function = owner is not None and self.scope in self.module_function_scopes and not is_singleton
        if owner and is_module_function:
            self.share_with_module(owner, draft.definition.name)
        inner = Context(context.nesting, owner, self_class=owner, self_is_class=is_singleton, method=draft)
        scope = self.enter_context(ScopeKind.FUNCTION, node, inner, draft, is_closed=True)
        scope.return_values = draft.values
        self._bind_signature(draft, node, self.method_type(node, header_end.end_byte) or MethodType())

    def _publish_method(
        self, draft: DefinitionDraft, owner: DefinitionDraft | None, node: Node, *, is_singleton: bool
    ) -> None:
        name = draft.definition.name
        members = self.members[owner.ordinal if owner else 0]
        earlier = members.get(key := STATIC_PREFIX + name if is_singleton else name)
        if owner is None:
            members[name] = partial(self.table.symbol, draft.ordinal)
            self.published[function_key(name)] = [self.table.symbol(draft.ordinal)]
        else:
            self._attach(draft, owner, is_singleton=is_singleton)
        # A second definition replaces the first, unless it is only for other versions of Ruby or of a gem.
        if earlier is not None and node.parent and node.parent.type in ("then", "else", "rescue"):
            other = members[key]
            members[key] = lambda: self.table.either((earlier(), self.build_specific(other())))

    def _bind_signature(self, draft: DefinitionDraft, node: Node, written: MethodType) -> None:
        draft.declaration.type_parameters = written.type_parameters
        positional = iter(written.positional)
        for position, parameter in enumerate(subnodes(child(node, "parameters"))):
            name = text_of(child(parameter, "name") or parameter)
            is_positional = parameter.type in _POSITIONAL_PARAMETERS
            declared = next(positional, None) if is_positional else None
            declared = declared or written.named.get(name)
            if parameter.type == "block_parameter":
                self.block_names[draft] = name
                written.block = declared if declared and declared.name == FUNCTION else written.block
            undeclared = partial(self._undeclared_parameter, draft, parameter, position if is_positional else name)
            self.bind_parameter(parameter, partial(self._declared_or, declared, written, undeclared))
        if written.block or written.type_parameters:
            types = (written.block, *written.positional[:1])
            values = (partial(self.declared_value, item, written) for item in types)
            draft.parameters = [self.lazy_value(value, is_declared=True) for value in values]
        self._add_result(draft, child(node, "body"), written)

    def _add_result(self, draft: DefinitionDraft, body: Node | None, written: MethodType) -> None:
        if written.result is None:
            draft.values.append(self.lazy_node(body))
        else:  # The body may still tell what `untyped` or an interface does not.
            result = partial(self._declared_or, written.result, written, lambda: self.table.inferred(self.lower(body)))
            draft.values.append(self.lazy_value(result, is_declared=True))

    def _declared_or(self, declared: WrittenType | None, written: MethodType, otherwise: LazyExpr) -> int:
        return self.declared_value(declared, written) or otherwise()

    def _undeclared_parameter(self, method: DefinitionDraft, parameter: Node, key: int | str) -> int:
        default = child(parameter, "value")
        is_telling = default is not None and default.type in _TELLING_DEFAULTS
        in_signature_file = self.table.member(self.table.symbol(method.ordinal), parameter_key(key))
        inferred = self.table.either((self.passed_value(method, key), self.lower(default) if is_telling else UNKNOWN))
        named = self.named_after_class(text_of(child(parameter, "name") or parameter))
        return self.table.first(in_signature_file, self.sample(inferred), named)

    def on_return(self, value: Node, _: Captures) -> None:
        if method := self.context.method:
            method.values.append(self.lazy_node(value))

    def on_yield(self, node: Node, _: Captures) -> None:
        self.note_yield(subnodes(child(node, 0)))

    def note_yield(self, arguments: list[Node]) -> None:
        def block_type() -> int:
            values = [self.table.inferred(self.lower(argument)) for argument in arguments]
            return self.table.function(self.lower_yield(), *values)

        self.note_block_type(block_type)

    def note_block_type(self, make: LazyExpr) -> None:
        """A method's first use of its block says what the block is given."""
        method = self.context.method
        if method is not None and not method.parameters:
            method.parameters = [self.lazy_value(make, is_declared=True)]
            method.declaration.type_parameters = (BLOCK_RESULT,)

    def is_own_block(self, node: Node | None) -> bool:
        """Return whether a node names the method's block parameter. No node stands for an anonymous `&`."""
        method = self.context.method
        return method is not None and self.block_names.get(method) == ("&" if node is None else text_of(node))

    def build_specific(self, row: int) -> int:
        return self.table.add_if_known(Op.BUILD_SPECIFIC, row)
