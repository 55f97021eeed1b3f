"""Define the members that a Rails model's macros make: associations, scopes, enums and attributes."""

from functools import partial

from msgspec.structs import replace
from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.extractor import MAX_SIGNATURE_CHARS, one_line
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, text_of
from synapses_graph.languages.inflections import pluralize, singularize
from synapses_graph.languages.ruby.conventions import MACRO, Place, generated_name
from synapses_graph.languages.ruby.doubles import RubyDoubles
from synapses_graph.languages.ruby.syntax import Call, keywords, literal_name, literal_names, read_call
from synapses_graph.languages.scopes import LazyExpr
from synapses_graph.model import EdgeKind

_KEPT_OPTIONS = ("class_name", "through", "source", "source_type", "polymorphic")
_OWN_METHOD_OPTIONS = ("through", "before_add", "after_add", "before_remove", "after_remove")
_SERIALIZERS = ("Serializer", "Resource", "Blueprint", "Entity")  # Their macros of these names define no method.
_ENUM_OPTIONS = frozenset({"prefix", "suffix", "scopes", "default", "validate", "instance_methods"})


class RubyModelMacros(RubyDoubles):
    def use_own_method(self, node: Node, name: str) -> None:
        """Record that a macro names a method of the class's instances."""
        method = self.in_method(lambda: self.table.member(self.this(), name))
        self.use(EdgeKind.REFERENCES, node, partial(self.bound_expr, method))

    def use_own_methods(self, *nodes: Node | None) -> None:
        for node, name in literal_names([node for node in nodes if node is not None]):
            self.use_own_method(node, name)

    def _generated(self, name: str) -> LazyExpr:
        """Only linking can tell which class an association's name means, so its result is asked of a hook."""
        return lambda: self.table.call_method(self.this(), generated_name(name))

    def _relation(self) -> int:
        relation, model = self.constant(["", "ActiveRecord", "Relation"]), self.this()
        return self.table.instance(self.table.add(Op.INDEX, "", 0, (relation, model)))

    def _is_in_serializer(self) -> bool:
        return self.owner.definition.name.endswith(_SERIALIZERS) and "models/" not in self.path

    def macro_belongs_to(self, call: Call) -> None:
        if self._is_in_serializer():
            self.macro_attributes(call)
        elif call.first is not None and (name := literal_name(call.first)):
            result = self._generated(name)
            draft = self._define_association(call, call.first, name, result)
            is_many = "many" in call.name
            others = [f"{singularize(name)}_ids", f"{singularize(name)}_ids="] if is_many else [f"{name}_changed?"]
            for other in (*others, f"{name}_attributes="):
                self.define_hidden_member(other, stands_for=draft.ordinal)
            for other in () if is_many else (f"build_{name}", f"create_{name}", f"create_{name}!", f"reload_{name}"):
                self.define_hidden_member(other, result, stands_for=draft.ordinal)

    macro_has_one = macro_has_many = macro_has_and_belongs_to_many = macro_delegated_type = macro_belongs_to

    def _define_association(self, call: Call, node: Node, name: str, result: LazyExpr) -> DefinitionDraft:
        draft, options = self.define_attribute(call, node, name, result), call.options()
        kept = {key: literal_name(options[key]) or text_of(options[key]) for key in _KEPT_OPTIONS if key in options}
        draft.declaration.literals = {MACRO: call.name, **kept}
        draft.definition.signature, draft.end = _header(call, self.source), call.node.end_byte
        self.use_own_methods(*map(options.get, _OWN_METHOD_OPTIONS))
        target = self.in_method(result)
        value = partial(self.bound_expr, target)
        self.add_written_name(options.get("class_name", node), name, Place.ASSOCIATED, value)
        for key in ("inverse_of", *(() if call.name == "belongs_to" else ("foreign_key",))):
            for place, text in literal_names([options[key]] if key in options else []):
                self.add_written_name(place, text, Place.QUERY, value)
        if "source" in options and (through := literal_name(options.get("through"))):
            joined = partial(self.bound_expr, self.in_method(self._generated(through)))
            self.add_written_name(options["source"], literal_name(options["source"]), Place.QUERY, joined)
        if call.name == "belongs_to":
            column = options.get("foreign_key")
            self.use_own_method(column or node, literal_name(column) or f"{name}_id")
        for scope in (argument for argument in call.arguments if argument.type == "lambda"):
            relation = self.lazy_value(lambda: self.table.call_method(value(), generated_name("")))
            self.open_lambda(scope, replace(self.context, self_value=relation))
        return draft

    def macro_scope(self, call: Call) -> None:
        body = next((argument for argument in call.arguments[1:2] if argument.type in ("lambda", "call")), call.block)
        if call.first is None or body is None or not (name := literal_name(call.first)):
            return
        draft = self.define_named(call, call.first, name, self._relation, is_singleton=True)
        draft.end, context = call.node.end_byte, replace(self.context, method=draft)
        if body.type == "lambda":
            self.set_header_end(draft, call.node, child(body, "parameters") or call.first)
            self.open_lambda(body, context, draft)
        else:
            self.open_block(read_call(body) if body.type == "call" else call, context, draft)

    def macro_enum(self, call: Call) -> None:
        """Read `enum :status, {...}`, `enum :status, draft: 0` and the older `enum status: {...}`."""
        options = {name.lstrip("_"): value for name, value in call.options().items()}
        pairs = keywords([argument for argument in call.arguments if argument.type == "pair"])
        pairs = [pair for pair in pairs if pair[1].lstrip("_") not in _ENUM_OPTIONS]
        if call.first is not None and (name := literal_name(call.first)):
            is_listed = len(call.arguments) > 1 and call.arguments[1].type != "pair"
            values = _enum_values(call.arguments[1]) if is_listed else [pair[:2] for pair in pairs]
            self._define_enum(call, call.first, name, values, options)
        else:
            for node, name, listed in pairs:
                self._define_enum(call, node, name, _enum_values(listed), options)

    def _define_enum(
        self, call: Call, node: Node, name: str, values: list[tuple[Node, str]], options: dict[str, Node]
    ) -> None:
        def affix(key: str) -> str:
            return name if key in options and options[key].type == "true" else literal_name(options.get(key))

        self.define_named(call, node, pluralize(name), is_singleton=True)
        self.use_own_method(node, name)
        for place, value in values:
            word = "_".join(filter(None, (affix("prefix"), value, affix("suffix"))))
            draft = self.define_member(place, place, word, self._relation, is_singleton=True)
            draft.definition.signature = f"enum :{name}, :{value}"
            self.use_own_method(place, name)
            self.add_name(f"not_{word}", draft)
            for method in (f"{word}?", f"{word}!"):
                self.define_hidden_member(method, stands_for=draft.ordinal)

    def macro_attribute(self, call: Call) -> None:
        """What `Current` holds is read from the class, and is usually the record that it is named after."""
        is_current = self.owner.definition.name.startswith("Current")
        if self._is_in_serializer():
            self.macro_attributes(call)
            return
        for node, name in call.names() if is_current else literal_names(call.arguments[:1]):
            draft = self.define_attribute(call, node, name, self._generated(name) if is_current else None)
            self.add_name(f"{name}?", draft)
            self.add_written_name(node, name, Place.QUERY, self.this)
            for method in (name, f"{name}=") if is_current else ():
                self.add_name(method, draft, is_singleton=True)

    def macro_attributes(self, call: Call) -> None:
        for node, name in call.names() if self._is_in_serializer() else ():
            self.add_written_name(node, name, Place.SERIALIZED, self.this)

    def macro_store_accessor(self, call: Call) -> None:
        options, store = call.options(), literal_name(call.first)
        prefix = options.get("prefix")
        word = store if prefix and prefix.type == "true" else literal_name(prefix)
        for node, name in literal_names([options["accessors"]] if "accessors" in options else call.arguments[1:]):
            self.add_name(f"{name}?", self.define_attribute(call, node, f"{word}_{name}" if word else name, None))
            self.use_own_method(call.first or node, store)

    macro_store = macro_store_accessor

    def macro_has_one_attached(self, call: Call) -> None:
        for node, name in literal_names(call.arguments[:1]):
            self.define_attribute(call, node, name, self._external_object)

    macro_has_many_attached = macro_has_rich_text = macro_has_one_attached

    def macro_alias_attribute(self, call: Call) -> None:
        if len(names := call.names()) == 2:
            draft = self.define_attribute(call, *names[0], lambda: self.table.call_method(self.this(), names[1][1]))
            self.add_name(f"{names[0][1]}?", draft)
            self.use_own_method(*names[1])


def _header(call: Call, source: bytes) -> str:
    end = (child(call.node, "arguments") or call.node).end_byte
    return one_line(source[call.node.start_byte : end].decode(errors="ignore"), MAX_SIGNATURE_CHARS)


def _enum_values(node: Node | None) -> list[tuple[Node, str]]:
    """The list may be turned into a hash, as in `%w[a b].index_by(&:itself)`."""
    while node is not None and node.type == "call":
        node = child(node, "receiver")
    if node is None:
        return []
    return [pair[:2] for pair in keywords([node])] if node.type == "hash" else literal_names([node])
