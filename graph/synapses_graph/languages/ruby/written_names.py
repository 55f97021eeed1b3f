"""Record the symbols, keys and strings with which Rails code names a model's attributes."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.inflections import singularize
from synapses_graph.languages.language import Language
from synapses_graph.languages.ruby.conventions import HELPERS_KEY, STRICT_LOCALS, Place, class_key
from synapses_graph.languages.ruby.factories import RubyFactories
from synapses_graph.languages.ruby.schema import SCHEMA_CALLS
from synapses_graph.languages.ruby.syntax import Call, keywords, literal_name, literal_names
from synapses_graph.languages.scopes import LazyExpr, Scope
from synapses_graph.model import SymbolKind


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The keys of these calls name columns or associations, and their strings are SQL.
_CONDITIONS = _words("""where not rewhere having find_by find_by! find_sole_by exists? destroy_by delete_by update_all
    update_columns update_counters insert insert! upsert find_or_create_by find_or_create_by! find_or_initialize_by
    create_or_find_by create_or_find_by!""")
# Their symbols do too, and a hash leads through associations.
_SELECTIONS = _words("""order reorder group select reselect pluck pick sum minimum maximum average count includes joins
    left_joins left_outer_joins preload eager_load missing associated touch""")
_FIRST_IS_COLUMN = _words("""update_column increment increment! decrement decrement! toggle toggle! read_attribute
    write_attribute attribute_changed? attribute_present? increment_counter decrement_counter in_order_of""")
_ASSIGNMENTS = _words("""new build create create! update update! assign_attributes create_with first_or_create
    first_or_create! first_or_initialize build_stubbed create_list build_list attributes_for""")
_FORMS = _words(
    "form_with form_for simple_form_for bootstrap_form_for bootstrap_form_with labelled_form_for fields_for"
)
_is_field = re.compile(r"\w*(?:_field|select|area|box|_button|_for|label|input)").fullmatch
_SAVES = _words("""save save! create create! update update! update_attribute destroy destroy! destroy_all valid?
    invalid? find_or_create_by find_or_create_by!""")
_MAX_PATH_DEPTH = 4
_MAX_SQL_CHARS = 1000


class RubyWrittenNames(RubyFactories):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._forms: dict[tuple[Scope | None, str], LazyExpr] = {}  # It has the record of each form builder.

    def read_rails_call(self, call: Call) -> None:
        """The call's block has been opened."""
        name = call.name
        if name in _SAVES and not self.is_library_stub:
            self.add_written_name(call.name_node, name, Place.SAVE, self._record_of(call))
        if not call.arguments:
            if name == "object" and (record := self._record_of_form(call.receiver)):
                self.call_values[call.node.id] = self.lazy_value(record)
            return
        if name in _CONDITIONS or name in _SELECTIONS:
            self._add_paths(call.arguments, "", partial(self.receiver_value, call), has_symbols=name in _SELECTIONS)
        elif name in _FIRST_IS_COLUMN:
            self._add_names(call.arguments[:1], Place.QUERY, partial(self.receiver_value, call))
        elif name in _ASSIGNMENTS or name.startswith(("build_", "create_")):
            for key, text, _ in keywords(call.arguments):
                self.add_written_name(key, f"{text}=", Place.ATTRIBUTE, self._record_of(call))
        if call.receiver is not None:
            self._read_names_for_other(call, call.receiver)
        elif self.context.is_class_body:
            self.read_callback(call)
        elif name.startswith(("before_", "after_", "around_", "validate")):
            self.read_callback_in_macro(call)
        self._read_table_or_view(call)

    def _read_table_or_view(self, call: Call) -> None:
        name = call.name
        if name in SCHEMA_CALLS and call.receiver is None:
            self.read_schema_call(call)
        elif name == "factory":
            self.read_factory(call)
        elif name in _FORMS:
            self._note_form(call)
        elif name in ("render", "partial!") or (call.arguments[-1].type == "pair" and "partial" in call.options()):
            self.publish_locals(call)
            self.read_rendered_component(call)
        elif name == STRICT_LOCALS:
            self.publish_strict_locals(call)
        elif name in ("policy", "authorize") and call.receiver is None and "app/" in self.path:
            self.read_policy(call)

    def _record_of(self, call: Call) -> LazyExpr:
        """A factory and `build_author` say by their results which model they are for."""
        is_made = call.name.startswith(("build_", "create_")) or (
            call.name in _ASSIGNMENTS and literal_name(call.first)
        )
        return partial(self.lower, call.node) if is_made else partial(self.receiver_value, call)

    def _read_names_for_other(self, call: Call, receiver: Node) -> None:
        name = call.name
        if name in ("permit", "expect", "expect!"):
            self._read_permitted(call, receiver)
        elif name == "update_attribute":
            self._add_names(call.arguments[:1], Place.ATTRIBUTE, partial(self.lower, receiver), "=")
        elif name in ("add", "added?") and (receiver.text or b"").endswith(b"errors"):
            owner = child(receiver, "receiver")
            self._add_names(call.arguments[:1], Place.ATTRIBUTE, partial(self.lower, owner) if owner else self.this)
        elif self.language.is_template and receiver.type == "identifier":
            variable = text_of(receiver)
            if variable == "json" and name in ("extract!", "call"):
                self._add_names(call.arguments[1:], Place.ATTRIBUTE, partial(self.lower, call.first))
            elif _is_field(name):
                if record := self._record_of_form(receiver):
                    self._add_names(call.arguments[:1], Place.ATTRIBUTE, record)
                elif variable in ("f", "form") and not self.is_local(variable, receiver.start_byte):
                    for node, text in literal_names(call.arguments[:1]):
                        self.add_written_name(node, f".{text}", Place.PARAMETER)

    def _record_of_form(self, builder: Node | None) -> LazyExpr | None:
        variable = text_of(builder) if builder is not None and self._forms else ""
        return self._forms.get((self.scope_of_local(variable, builder.start_byte), variable)) if builder else None

    def _add_names(self, nodes: list[Node], place: str, subject: LazyExpr, suffix: str = "") -> None:
        for node, text in literal_names(nodes):
            self.add_written_name(node, text + suffix, place, subject)

    def _add_paths(self, nodes: list[Node], prefix: str, subject: LazyExpr, *, has_symbols: bool) -> None:
        """In `includes(user: :avatar)` and `where(users: {name: x})`, the inner name has the path `user.avatar`."""
        for position, node in enumerate(nodes if prefix.count(".") < _MAX_PATH_DEPTH else ()):
            kind = node.type
            if kind == "pair":
                if (key := child(node, "key")) and (name := literal_name(key)):
                    self.add_written_name(key, prefix + name, Place.QUERY, subject)
                    value = child(node, "value")
                    if value is not None and (has_symbols or value.type == "hash"):
                        self._add_paths([value], f"{prefix}{name}.", subject, has_symbols=has_symbols)
            elif kind in ("hash", "array", "symbol_array"):
                self._add_paths(subnodes(node), prefix, subject, has_symbols=has_symbols)
            elif kind == "string" and not prefix and (has_symbols or not position):
                parts = [text_of(part) if part.type == "string_content" else "?" for part in subnodes(node)]
                self.add_written_name(node, "".join(parts)[:_MAX_SQL_CHARS], Place.SQL, subject)
            elif has_symbols and (name := literal_name(node)):
                self.add_written_name(node, prefix + name, Place.QUERY, subject)

    def _read_permitted(self, call: Call, receiver: Node) -> None:
        """The parameters are named after the model whose name they are required under."""
        if call.name != "permit":
            for _, model, value in keywords(call.arguments) if text_of(receiver) == "params" else ():
                self._add_parameters(model, subnodes(value))
            return
        required = child(receiver, "arguments", 0) if receiver.type == "call" else child(receiver, 1)
        self._add_parameters(literal_name(required), call.arguments)

    def _add_parameters(self, model: str, nodes: list[Node]) -> None:
        for node, name in (*literal_names(nodes), *(pair[:2] for pair in keywords(nodes))):
            self.add_written_name(node, f"{model}.{name}=", Place.PARAMETER)
        for _, name, value in keywords(nodes):
            if name.endswith("_attributes"):
                self._add_parameters(singularize(name.removesuffix("_attributes")), subnodes(value))

    def _note_form(self, call: Call) -> None:
        builder = child(call.block, "parameters", 0)
        model = call.options().get("model") or (None if call.name == "form_with" else call.first)
        model = child(model, -1) if model is not None and model.type == "array" else model
        if call.block is not None and builder is not None and model is not None:
            scope = self.scopes_by_node.get(call.block.id)
            self._forms[scope, text_of(builder)] = self._record_in_form(call, model)

    def _record_in_form(self, call: Call, model: Node) -> LazyExpr:
        """`f.fields_for :tags` is for a record of that association, unless it is given one."""
        outer, association = self._record_of_form(call.receiver), literal_name(model)
        if outer is None or not association:
            return partial(self.bound_expr, self.lazy_node(model))
        return lambda: self.table.inferred(self.table.call_method(outer(), association))

    def read_rails_element(self, node: Node) -> None:
        """Read `self[:title]`."""
        if self.source.startswith(b"self[", node.start_byte):
            self._add_names(subnodes(node)[1:2], Place.QUERY, self.this)

    def read_rails_setting(self, call: Call, statement: Node) -> None:
        """Read `self.table_name = "x"` in a class's body."""
        if call.name in ("table_name", "abstract_class") and (value := child(statement, "right")):
            self.set_class_literal(call.name, literal_name(value) or ("true" if value.type == "true" else ""))

    def on_opening(self, node: Node, captures: Captures) -> None:
        super().on_opening(node, captures)
        draft = self.owner
        if draft.definition.kind is SymbolKind.MODULE and "app/helpers/" in self.path:
            if draft.definition.name.endswith("Helper"):
                self.published[HELPERS_KEY].append(self.table.symbol(draft.ordinal))
        elif draft.definition.kind is SymbolKind.CLASS and not self.is_library_stub:
            for full_name in draft.declaration.full_names:
                self.published[class_key(full_name)].append(self.table.symbol(draft.ordinal))
