"""Record the names that a class's variables list, as `fields = [...]` does, or pass to a field's constructor."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.grammar import child, subnodes
from synapses_graph.languages.python.call_names import PythonCallNames
from synapses_graph.languages.python.field_names import Subjects
from synapses_graph.languages.python.values import last_name
from synapses_graph.languages.python.written_names import Place, names_in

OPTIONS = names_in(
    """fields exclude ordering unique_together index_together indexes constraints get_latest_by order_with_respect_to
    read_only_fields extra_kwargs widgets labels help_texts error_messages field_classes localized_fields field_order
    list_display list_display_links list_filter list_editable list_select_related search_fields readonly_fields
    raw_id_fields autocomplete_fields filter_horizontal filter_vertical date_hierarchy prepopulated_fields radio_fields
    sortable_by fieldsets add_fieldsets fk_name actions filterset_fields filter_fields ordering_fields lookup_field
    slug_field date_field export_order import_id_fields django_get_or_create sqlalchemy_get_or_create model
    dump_only load_only additional USERNAME_FIELD EMAIL_FIELD REQUIRED_FIELDS __table_args__ __match_args__"""
)
_FIELD_KEYWORDS = names_in(
    """to through to_field source field_name method method_name attribute populate_from
    argument back_populates secondary foreign_keys remote_side order_by foreign_key"""
)


class PythonClassOptions(PythonCallNames):
    def record_initializer(self, draft: DefinitionDraft, value: Node) -> None:
        super().record_initializer(draft, value)
        if value.type == "call" and self.declares_field(value):
            self._add_field_arguments(value, (partial(self.table.symbol, draft.ordinal),))
        elif (name := draft.definition.name) in OPTIONS:
            for part in _fields_of_fieldsets(value) if name.endswith("fieldsets") else [value]:
                self.add_fields(part, Place.OPTION + name, (self._class_expr,))

    def _add_field_arguments(self, call: Node, subjects: Subjects) -> None:
        for position, argument in enumerate(subnodes(call.child_by_field_name("arguments"))):
            if argument.type == "keyword_argument":
                if (keyword := last_name(child(argument, 0))) in _FIELD_KEYWORDS:
                    self.add_string(child(argument, -1), Place.ARGUMENT + keyword, subjects)
            elif not position:
                self.add_string(argument, f"{Place.ARGUMENT}0", subjects)


def _fields_of_fieldsets(fieldsets: Node) -> list[Node]:
    """Return the values of `fields` in `[("Title", {"fields": [...]})]`, which may be added to another list."""
    groups = [
        g for part in subnodes(fieldsets) for g in (subnodes(part) if fieldsets.type == "binary_operator" else [part])
    ]
    pairs = [subnodes(pair) for group in groups for pair in subnodes(child(group, 1)) if pair.type == "pair"]
    return [pair[-1] for pair in pairs if (pair[0].text or b"")[1:-1] == b"fields"]
