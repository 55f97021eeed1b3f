"""Keep in the outline what other files need of a model's declaration, such as a relation's target or a table's name.

Names are matched as they are written, only to keep the outline small. A framework checks what they refer to.
"""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.grammar import child, subnodes
from synapses_graph.languages.python.special_methods import PythonSpecialMethods
from synapses_graph.languages.python.values import last_name, string_content

# These are keys of a declaration's `arguments` and `literals`. A keyword argument is under its own name.
VALUE, CALLEE, FIRST_ARGUMENT, REGISTERED_FOR = "", "()", "0", "@register"
IS_DATACLASS, NAMED_PARAMETERS, TABLE = "@dataclass", "**", "core table"
USER_MODEL = "AUTH_USER_MODEL"
_RECORD_DECORATORS = frozenset({"dataclass", "define", "frozen", "mutable", "s", "attrs"})
_FRAMEWORK_BY_PACKAGE = {
    **dict.fromkeys(("sqlalchemy", "flask_sqlalchemy", "sqlmodel", "flask_appbuilder"), "sqlalchemy"),
    "django": "django",
    "factory": "factory",
}
_CONSTANTS = frozenset({USER_MODEL, "INSTALLED_APPS"})
_OPTIONS = frozenset(
    {"db_table", "app_label", "label", "abstract", "proxy", "model", "__tablename__", "__abstract__", "__table__"}
)
_KEYWORDS = frozenset(
    {"to", "related_name", "related_query_name", "db_column", "source", "field_name", "method", "method_name"}
    | {"attribute", "argument", "backref", "lazy", "secondary", "uselist", "name", "primary_key"}
)
_REVERSE_NAMES = ("related_name", "related_query_name", "backref")
_is_field_class = re.compile(
    r"\w*(?:Field|Key|Relation|Column|_column|[Rr]elationship|Serializer|Filter|Nested|Method)"
    r"|auto_field|column_property|deferred|synonym|association_proxy"
).fullmatch
_find_relation_keyword = re.compile(rb"(?:on_delete|related_name)=").search
_is_manager_class = re.compile(r"\w*(?:Manager|Query[Ss]et)").fullmatch
makes_records = re.compile(r"_?(?:create|make|gen|generate|build|add|new)_?[a-z]\w*|\w+_factory").fullmatch
_first_name = re.compile(r"\w+").match
_is_name = re.compile(r"[\w.+*]+").fullmatch
_may_have_models = re.compile(rb"Model|Column|Mapped|ForeignKey").search
_MAX_MANAGER_CALLS = 3  # The longest usual form is `Manager.from_queryset(Rows)()`.


def uses_key(framework: str) -> str:
    """Return the lookup key that has a value if any file imports a framework."""
    return f"python uses {framework}"


def model_key(name: str) -> str:
    """Return the key that publishes the classes of this name that may be models. Django ignores the name's case."""
    return f"model {name.lower()}"


def reverse_name_key(name: str) -> str:
    return f"reverse {name}"


def manager_key(class_name: str) -> str:
    return f"manager {class_name}"


def constant_key(name: str) -> str:
    return f"constant {name}"


class PythonInitializers(PythonSpecialMethods):
    _mentions_models: bool | None = None

    def record_import(self, specifier: str) -> None:
        framework = _FRAMEWORK_BY_PACKAGE.get(specifier.partition(".")[0])
        if framework and (entry := (uses_key(framework), "")) not in self.lookup_entries:
            self.lookup_entries.append(entry)

    def _publish(self, key: str, draft: DefinitionDraft) -> None:
        self.published[key].append(self.table.symbol(draft.ordinal))

    def record_class_header(self, draft: DefinitionDraft, node: Node) -> None:
        name, extent = draft.definition.name, self.extents.get(node.id)
        if draft.bases and "Test" not in name[:4] + name[-8:] and self._has_models():
            self._publish(model_key(name), draft)
        for keyword in subnodes(node.child_by_field_name("superclasses")):
            if keyword.type == "keyword_argument" and self.source_text(keyword).replace(" ", "") == "table=True":
                draft.declaration.literals = {"table": "True"}
        for decorator in subnodes(extent)[:-1]:
            if last_name(decorator) in _RECORD_DECORATORS:
                draft.declaration.literals = {IS_DATACLASS: "True"}
            elif last_name(decorator) == "register" and (model := child(decorator, 0, "arguments", 0)):
                self._keep_argument(draft, REGISTERED_FOR, model)

    def _has_models(self) -> bool:
        if self._mentions_models is None:
            # An Alembic revision has its own copies of models, which no other file means.
            is_revision = b"\ndown_revision" in self.source
            self._mentions_models = not is_revision and ("model" in self.path or bool(_may_have_models(self.source)))
        return self._mentions_models

    def record_registration(self, call: Node) -> None:
        """Tell a class of this file what `site.register(Model, ModelAdmin)` registers it for."""
        arguments = subnodes(call.child_by_field_name("arguments"))
        if len(arguments) == 2 and (name := self.source_text(arguments[1])) in self.file_scope.bindings:
            for draft in self.drafts:
                if draft.bases and draft.definition.qualified_name == name:
                    self._keep_argument(draft, REGISTERED_FOR, arguments[0])

    def record_constant(self, draft: DefinitionDraft, value: Node) -> None:
        if draft.definition.name in _CONSTANTS:
            self._publish(constant_key(draft.definition.name), draft)
            draft.declaration.literals = {VALUE: string_content(value)} if value.type == "string" else None
        elif value.type == "call" and last_name(value) == "Table":
            self._record_table(draft, value)

    def _record_table(self, draft: DefinitionDraft, call: Node) -> None:
        if (
            (name := child(call, "arguments", 0))
            and name.type == "string"
            and _is_name(string_content(name))
            and self._has_models()
        ):
            draft.declaration.literals = {TABLE: string_content(name)}
            draft.arguments = {CALLEE: self.lazy_value(partial(self.lower, child(call, "function")))}
            self._publish(TABLE, draft)

    def record_forwarded_keywords(self, draft: DefinitionDraft, parameters: list[Node]) -> None:
        """Keep the named parameters of a function like `create_user(password, **fields)`, which are not fields."""
        if self.source.startswith(b"**", parameters[-1].start_byte) and makes_records(draft.definition.name):
            names = (_first_name(self.source_text(parameter)) for parameter in parameters[:-1])
            draft.declaration.literals = {NAMED_PARAMETERS: " ".join(name[0] for name in names if name)}

    def record_initializer(self, draft: DefinitionDraft, value: Node) -> None:
        """Record what a class's variable is assigned, or what a method that stands for a field returns."""
        if value.type != "call":
            if draft.definition.name in _OPTIONS and value.type in ("string", "true"):
                self._keep_argument(draft, VALUE, value)
        elif self.declares_field(value) and (callee := value.child_by_field_name("function")):
            draft.declaration.literals = {CALLEE: last_name(value)}
            draft.arguments = {CALLEE: self.lazy_value(partial(self.lower, callee))}
            self._record_field_arguments(draft, subnodes(value.child_by_field_name("arguments")))
        else:
            self._record_manager_classes(draft, value)

    def declares_field(self, call: Node) -> bool:
        return bool(_is_field_class(last_name(call)) or _find_relation_keyword(self.source, *call.byte_range))

    def _record_field_arguments(self, draft: DefinitionDraft, arguments: list[Node]) -> None:
        for position, argument in enumerate(arguments):
            if argument.type == "keyword_argument":
                keyword, *_, value = subnodes(argument)
                if (name := self.source_text(keyword)) in _KEYWORDS:
                    self._keep_argument(draft, name, value)
            elif not position:
                self._keep_argument(draft, FIRST_ARGUMENT, argument)
        literals = draft.declaration.literals or {}
        for name in dict.fromkeys(literals[keyword] for keyword in _REVERSE_NAMES if literals.get(keyword)):
            if self._has_models():
                self._publish(reverse_name_key(name), draft)

    def _keep_argument(self, draft: DefinitionDraft, key: str, value: Node) -> None:
        if value.type == "lambda" or (value.type == "call" and last_name(value) == "backref"):
            value = child(value, "body") or child(value, "arguments", 0) or value
        text = string_content(value) if value.type == "string" else ""
        if value.type in ("true", "false") or last_name(value) == USER_MODEL:
            text = self.source_text(value).rpartition(".")[2]
        if _is_name(text) or key not in (VALUE, FIRST_ARGUMENT, REGISTERED_FOR):
            # An empty text says that the keyword is there, and that its value is no plain name.
            draft.declaration.literals = {**(draft.declaration.literals or {}), key: text if _is_name(text) else ""}
        if not text and key in (FIRST_ARGUMENT, REGISTERED_FOR, "to", "argument") and last_name(value) != "_":
            draft.arguments = {**(draft.arguments or {}), key: self.lazy_value(partial(self.lower, value))}

    def _record_manager_classes(self, draft: DefinitionDraft, call: Node | None) -> None:
        """Publish a field under the classes in its value, so that a manager's methods can find their model."""
        for _ in range(_MAX_MANAGER_CALLS):
            if call is None or call.type != "call":
                return
            callee = child(call, "function")
            for node in (callee, child(callee, "object"), child(call, "arguments", 0)):
                if node is not None and node.type != "call" and _is_manager_class(name := last_name(node)):
                    draft.arguments = {**(draft.arguments or {}), name: self.lazy_value(partial(self.lower, node))}
                    self._publish(manager_key(name), draft)
            call = callee
