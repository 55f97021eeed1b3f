"""Record the keywords and strings of a call that may name a field or a member, for the frameworks to resolve.

The names of functions here only select what is worth recording. A framework checks each subject's type.
"""

import re
from collections.abc import Callable

from tree_sitter import Node

from synapses_graph.languages.grammar import child, subnodes
from synapses_graph.languages.python.field_names import Subjects
from synapses_graph.languages.python.initializers import makes_records
from synapses_graph.languages.python.values import last_name
from synapses_graph.languages.python.written_names import Place, PythonWrittenNames, names_in

_QUERIES_WITH_KEYWORDS = names_in(
    """filter exclude get create update get_or_create update_or_create create_user create_superuser
    filter_by values any has build create_batch build_batch""",
    has_async=True,
)
_QUERIES_WITH_STRINGS = names_in(
    """values values_list order_by select_related prefetch_related only defer distinct latest earliest dates datetimes
    update options with_entities""",
    has_async=True,
)
_QUERIES_WITH_EXPRESSIONS = names_in("annotate alias aggregate", has_async=True)
_METHODS_WITH_FIELD_KEYWORDS = names_in("_replace __replace__ model_construct construct")
_FUNCTIONS_WITH_FIELD_KEYWORDS = names_in(
    "get_object_or_404 get_list_or_404 replace evolve make prepare", has_async=True
)
_FIELD_POSITION_BY_METHOD = {
    **dict.fromkeys(names_in("get_field model_validate parse_obj sqlmodel_update"), 0),
    **dict.fromkeys(names_in("bulk_update", has_async=True), 1),
    **dict.fromkeys(names_in("save refresh_from_db bulk_create in_bulk full_clean", has_async=True), -1),
    **dict.fromkeys(names_in("model_copy model_dump model_dump_json copy dict json"), -1),
}
_KEYWORDS_LISTING_FIELDS = names_in(
    "update_fields unique_fields fields field_name update include exclude defaults create_defaults"
)
_is_defaults = re.compile(rb"(?:create_)?defaults\b").match
_REFLECTION = names_in("getattr hasattr setattr delattr object spy flag_modified field_for")
_VALIDATORS = names_in("validator field_validator field_serializer validates")
_ADDING_METHODS = names_in("append extend add update insert")


def may_make_record(callee: str) -> bool:
    return callee.lstrip("_")[:1].isupper() or makes_records(callee) is not None


class PythonCallNames(PythonWrittenNames):
    _mentions_outer_references: bool

    def record_call_names(self, call: Node, callee: Node, name: str) -> None:
        receiver = callee.child_by_field_name("object")
        if name in _ADDING_METHODS and name != "update" and (receiver is None or receiver.type != "identifier"):
            return
        if arguments := subnodes(call.child_by_field_name("arguments")):
            for read in READERS_BY_CALLEE.get(name) or (PythonCallNames._read_constructor,):
                read(self, name, callee, receiver, arguments)

    def _add_keywords(self, arguments: list[Node], place: str, subjects: Subjects) -> None:
        for argument in arguments:
            if (kind := argument.type) == "keyword_argument":
                self._add_keyword(argument, place, subjects)
            elif kind == "dictionary_splat":
                self.add_fields(argument, place, subjects)

    def _read_constructor(self, name: str, callee: Node, _receiver: Node | None, arguments: list[Node]) -> None:
        if not name.endswith(("Form", "Serializer", "Filter", "FilterSet")):
            self._add_keywords(arguments, Place.KEYWORD, (callee,))
            return
        for position, argument in enumerate(arguments):
            is_keyword = argument.type == "keyword_argument"
            if last_name(child(argument, 0)) in ("data", "initial") if is_keyword else not position:
                self.add_fields(subnodes(argument)[-1] if is_keyword else argument, Place.FORM_FIELD, (callee,))
            elif is_keyword:
                self.add_fields(argument, Place.KEYWORD, (callee,))

    def _read_layout(self, _name: str, _callee: Node, _receiver: Node | None, arguments: list[Node]) -> None:
        for argument in arguments:
            self.add_fields(argument, Place.FORM_FIELD, (self._class_expr,))

    def _read_saved_values(self, _name: str, _callee: Node, receiver: Node | None, arguments: list[Node]) -> None:
        if receiver is not None and "serializer" in last_name(receiver).lower():
            self._add_keywords(arguments, Place.FORM_FIELD, (receiver,))

    def _read_field_lists(self, _name: str, callee: Node, _receiver: Node | None, arguments: list[Node]) -> None:
        """The model is the last positional argument, as in `inlineformset_factory(Parent, Model, fields=[...])`."""
        for model in [argument for argument in arguments if argument.type != "keyword_argument"][-1:]:
            for argument in arguments:
                if argument.type == "keyword_argument" and last_name(child(argument, 0)) in ("fields", "exclude"):
                    self.add_fields(subnodes(argument)[-1], Place.FIELD, (model, callee))

    def _read_foreign_key(self, _name: str, callee: Node, _receiver: Node | None, arguments: list[Node]) -> None:
        self.add_string(arguments[0], Place.COLUMN, (callee,))

    def _read_display(self, _name: str, _callee: Node, _receiver: Node | None, arguments: list[Node]) -> None:
        for argument in arguments:
            if argument.type == "keyword_argument" and last_name(child(argument, 0)) == "ordering":
                self.add_string(child(argument, -1), f"{Place.OPTION}ordering", (self._class_expr,))

    def _read_form_error(self, _name: str, _callee: Node, _receiver: Node | None, arguments: list[Node]) -> None:
        self.add_string(arguments[1] if len(arguments) > 1 else None, Place.FORM_FIELD, (arguments[0],))

    def _read_query(self, name: str, _callee: Node, receiver: Node | None, arguments: list[Node]) -> None:
        if receiver is None:
            return
        if name == "get" and arguments[0].type == "string":
            return  # This is a dictionary's method, and by far the commonest call here.
        if name in _QUERIES_WITH_KEYWORDS:
            self._add_keywords(arguments, Place.QUERY, (receiver,))
        for argument in arguments:
            takes_strings = name in _QUERIES_WITH_STRINGS
            if argument.type == "keyword_argument":
                takes_strings = (
                    name.endswith("or_create") and _is_defaults(self.source, argument.start_byte) is not None
                )
                is_plain = name in _QUERIES_WITH_KEYWORDS and self.source.find(b"(", *argument.byte_range) < 0
                if is_plain and not takes_strings:
                    continue
                argument = subnodes(argument)[-1]
            elif argument.type == "dictionary_splat":
                continue
            self.add_fields(argument, Place.QUERY, (receiver,), takes_strings=takes_strings)
            if self._mentions_outer_references:
                self.add_outer_references(argument, Place.QUERY, (receiver,))

    def _read_method(self, name: str, _callee: Node, receiver: Node | None, arguments: list[Node]) -> None:
        receiver = child(receiver, "object") if name == "get_field" else receiver  # That is `Model._meta.get_field`.
        if receiver is not None and name in _METHODS_WITH_FIELD_KEYWORDS:
            self._add_keywords(arguments, Place.FIELD, (receiver,))
        elif receiver is not None:
            for position, argument in enumerate(arguments):
                if argument.type != "keyword_argument" and position == _FIELD_POSITION_BY_METHOD[name]:
                    self.add_fields(argument, Place.FIELD, (receiver,))
                elif argument.type == "keyword_argument" and last_name(child(argument, 0)) in _KEYWORDS_LISTING_FIELDS:
                    self.add_fields(subnodes(argument)[-1], Place.FIELD, (receiver,))

    def _read_function(self, _name: str, callee: Node, _receiver: Node | None, arguments: list[Node]) -> None:
        first, *others = arguments
        if first.type != "string":
            self._add_keywords(others, Place.FIELD, (first, callee))
            for condition in (argument for argument in others if argument.type in ("call", "binary_operator")):
                self.add_fields(condition, Place.FIELD, (first,), takes_strings=False)

    def _read_reflection(self, _name: str, callee: Node, _receiver: Node | None, arguments: list[Node]) -> None:
        if len(arguments) > 1 and arguments[0].type != "string":
            self.add_string(arguments[1], Place.MEMBER, (arguments[0], callee))

    def _read_validator(self, _name: str, callee: Node, _receiver: Node | None, arguments: list[Node]) -> None:
        for argument in arguments:
            self.add_string(argument, Place.MEMBER, (self._class_expr, callee))

    def _read_key(self, name: str, _callee: Node, receiver: Node | None, arguments: list[Node]) -> None:
        if name != "add_error":
            self.record_key(receiver, arguments[0])
        elif receiver is not None:
            self.add_string(arguments[0], Place.FORM_FIELD, (receiver,))

    def _read_addition(self, _name: str, _callee: Node, receiver: Node | None, arguments: list[Node]) -> None:
        for argument in arguments:
            self.record_addition(receiver, argument)


_Reader = Callable[[PythonCallNames, str, Node, Node | None, list[Node]], None]
_CALLEES_BY_READER: dict[_Reader, frozenset[str]] = {
    PythonCallNames._read_query: _QUERIES_WITH_KEYWORDS | _QUERIES_WITH_STRINGS | _QUERIES_WITH_EXPRESSIONS,
    PythonCallNames._read_method: _METHODS_WITH_FIELD_KEYWORDS.union(_FIELD_POSITION_BY_METHOD),
    PythonCallNames._read_function: _FUNCTIONS_WITH_FIELD_KEYWORDS,
    PythonCallNames._read_reflection: _REFLECTION,
    PythonCallNames._read_validator: _VALIDATORS,
    PythonCallNames._read_key: names_in("get pop setdefault add_error"),
    PythonCallNames._read_layout: names_in("Layout"),
    PythonCallNames._read_saved_values: names_in("save"),
    PythonCallNames._read_field_lists: names_in(
        "model_to_dict modelform_factory modelformset_factory inlineformset_factory"
    ),
    PythonCallNames._read_foreign_key: names_in("ForeignKey"),
    PythonCallNames._read_display: names_in("display"),
    PythonCallNames._read_form_error: names_in("assertFormError"),
    PythonCallNames._read_addition: _ADDING_METHODS,
    PythonCallNames._read_constructor: names_in("cls model __class__ create_user create_superuser"),
}
READERS_BY_CALLEE = {
    name: tuple(read for read, names in _CALLEES_BY_READER.items() if name in names)
    for name in frozenset().union(*_CALLEES_BY_READER.values())
}
