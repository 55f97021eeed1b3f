"""Record the models and fields that Django's migrations name, and the labels that are given to `get_model`."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.grammar import child, subnodes
from synapses_graph.languages.python.class_options import PythonClassOptions
from synapses_graph.languages.python.values import last_name, string_content
from synapses_graph.languages.python.written_names import Place

_APPLICATION = re.compile(r"(\w+)/migrations/\w+\.py$")
_PARAMETERS_BY_OPERATION = {
    **dict.fromkeys(("AddField", "AlterField", "RemoveField"), ("model_name", "name", "field")),
    **dict.fromkeys(("CreateModel", "AlterUniqueTogether", "AlterIndexTogether"), ("name", "fields")),
    "RenameField": ("model_name", "old_name", "new_name"),
    "RenameModel": ("old_name", "new_name"),
}
_PARAMETERS_WITH_FIELDS = ("unique_together", "index_together", "order_with_respect_to", "index", "constraint")


class PythonMigrations(PythonClassOptions):
    def record_initializer(self, draft: DefinitionDraft, value: Node) -> None:
        super().record_initializer(draft, value)
        if draft.definition.name == "operations" and (application := _APPLICATION.search(self.path)):
            pending = subnodes(value)
            while pending:
                if (operation := pending.pop()).type == "call":
                    arguments = self._arguments_by_name(operation)
                    pending += subnodes(arguments.get("state_operations")) + subnodes(
                        arguments.get("database_operations")
                    )
                    self._record_operation(application[1], last_name(operation), arguments)

    def _arguments_by_name(self, call: Node) -> dict[str, Node]:
        arguments = subnodes(call.child_by_field_name("arguments"))
        positional = (argument for argument in arguments if argument.type != "keyword_argument")
        named = dict(zip(_PARAMETERS_BY_OPERATION.get(last_name(call), ("name",)), positional, strict=False))
        keywords = (subnodes(argument) for argument in arguments if argument.type == "keyword_argument")
        return named | {self.source_text(parts[0]): parts[-1] for parts in keywords}

    def _record_operation(self, application: str, operation: str, arguments: dict[str, Node]) -> None:
        model = arguments.get("model_name") or arguments.get("name") or arguments.get("new_name")
        if model is None or model.type != "string":
            return
        subjects = (partial(self.labelled_model, f"{application}.{string_content(model)}"),)
        self.add_string(model, Place.MODEL, subjects)
        names = ("name", "old_name", "new_name") if operation.endswith("Field") else _PARAMETERS_WITH_FIELDS
        for listed in filter(None, map(arguments.get, names)):
            self.add_fields(listed, Place.FIELD, subjects)
        declarations = [subnodes(pair) for pair in subnodes(arguments.get("fields")) if pair.type == "tuple"]
        for name, *_ in filter(None, declarations):
            self.add_string(name, Place.FIELD, subjects)
        for field in filter(None, (arguments.get("field"), *(pair[-1] for pair in declarations if pair))):
            if field.type == "call" and (target := self._arguments_by_name(field).get("to")):
                self.add_string(target, Place.MODEL, (partial(self.labelled_model, string_content(target)),))

    def record_model_lookup(self, call: Node) -> None:
        self.add_string(child(call, "arguments", -1), Place.MODEL, (call,))
