"""GORM: the columns and relations that a query's strings name, and the hooks that it runs."""

import re
from pathlib import Path

from synapses_graph.frameworks.go import _gorm_schema as schema
from synapses_graph.frameworks.go import _structs as structs
from synapses_graph.frameworks.sql.statements import fragment_columns
from synapses_graph.languages.go import QUERY_PART, TAG
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import TypeOrInstance, function_values
from synapses_graph.wiring.models import Framework, Stub, expand
from synapses_graph.wiring.rows import EdgeRow
from synapses_graph.wiring.tables import uses_column, uses_table
from synapses_graph.wiring.written_names import NameUse

_STUB = Path(__file__).with_name("gorm.go")
_HOOKS_BY_METHODS = {
    "{Create,CreateInBatches}": "{Before,After}{Save,Create}",
    "FirstOrCreate": "{BeforeSave,BeforeCreate,AfterCreate,AfterSave,AfterFind}",
    "Save": "{Before,After}{Save,Create,Update}",
    "{Update,Updates}": "{Before,After}{Save,Update}",
    "Delete": "{Before,After}Delete",
    "{Find,First,Last,Take,FirstOrInit,FindInBatches}": "AfterFind",
}
_HOOKS = {name: tuple(expand(hooks)) for names, hooks in _HOOKS_BY_METHODS.items() for name in expand(names)}
_RELATION_METHODS = ("Preload", "Association", "Joins", "InnerJoins")
_TABLE_AND_ALIAS = re.compile(
    r'(?i)(?:\bfrom|\bjoin) [`"]?([\w.]+)[`"]?(?: (?:as )?(?!(?:on|using|left|right|inner|full|cross|join)\b)(\w+))?'
)
_JOIN_CONDITION = re.compile(r"(?is)\bon\b(.*?)(?=\b(?:(?:left|right|inner|full|cross|outer)\s+)*join\b|\Z)")
_SUBQUERY = re.compile(r"(?i)\(\s*select\b(?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
# Most fragments are lists of these, which spare a project the import of the SQL parser.
_PLAIN_TERM = re.compile(
    r"(?i)\s*(?:(\w+)\.)?([a-z_]\w*)"
    r"(?:\s*(?:[=<>!]+|\b(?:not )?(?:in|like))\s*(?:\?|\(\?\)|\d+|'')|\s+(?:asc|desc|is (?:not )?null))?\s*"
)
_BETWEEN_TERMS = re.compile(r"(?i),|\s(?:and|or)\s")
_ALIAS = re.compile(r"(?i)\s+as\s+\w+(?=\s*(?:,|\Z))|\Adistinct\b")


class _Query:
    def __init__(self, use: NameUse, model: DeclarationRef | None, source: str) -> None:
        self.use, self.resolver, self.model = use, use.resolver, model
        named = _TABLE_AND_ALIAS.findall(source)
        self.tables = {(alias or table).lower(): table for table, alias in named}
        self.own_table = schema.table_of(use.resolver, model) if model else ""
        self.table = self.own_table
        if source.startswith("FROM "):  # The destination may be any struct, and not the table's model.
            self.table = found[1] if (found := _TABLE_AND_ALIAS.match(source)) else ""

    def use_field(self, field: DeclarationRef | None, word: str, confidence: Confidence = Confidence.EXACT) -> None:
        if field is not None and field.symbol_key is not None:
            self.use.emit(EdgeRow(field.symbol_key, confidence=confidence, word=word))

    def use_relations(self, path: str) -> None:
        model = self.model or self._guess_model(path.partition(".")[0])
        confidence = Confidence.EXACT if self.model else Confidence.LIKELY
        for name in path.split("."):
            self.use_field(field := structs.field_named(self.resolver, model, name), name, confidence)
            model = structs.struct_of_field(self.resolver, field) if field else None

    def use_columns(self, fragment: str) -> None:
        terms = [_PLAIN_TERM.fullmatch(term) for term in _BETWEEN_TERMS.split(fragment)]
        columns = [(term[1] or "", term[2]) for term in terms if term] if all(terms) else None
        for qualifier, column in columns or fragment_columns(_ALIAS.sub("", _SUBQUERY.sub("(1)", fragment))):
            table = self.tables.get(qualifier.lower(), qualifier) or self.table
            relation = structs.field_named(self.resolver, self.model, qualifier)
            related = structs.struct_of_field(self.resolver, relation) if relation else None
            if related is not None:
                self.use_field(relation, qualifier)
                self.use_field(schema.member_named(self.resolver, related, column), column)
            elif self.model is not None and table.lower() == self.own_table.lower():
                self.use_field(schema.member_named(self.resolver, self.model, column), column)
            elif table:
                self.use.emit(uses_column(table, column))
            elif guess := self._guess_model(column):
                self.use_field(schema.member_named(self.resolver, guess, column), column, Confidence.LIKELY)

    def _guess_model(self, name: str) -> DeclarationRef | None:
        """A scope or a helper names no model. It is taken for the only one in its file that has the name."""
        models = {structs.struct_in(self.resolver, (value,)) for value in self.use.subject(2)}
        having = [model for model in models if model and schema.member_named(self.resolver, model, name)]
        return having[0] if len(having) == 1 else None

    def run_hooks(self, method: str) -> None:
        if self.model is None:
            return
        instance = TypeOrInstance(self.model)
        for name in _HOOKS.get(method, ()):
            for hook in function_values(self.resolver.classes.member(instance, name, instance)):
                self.use.use(hook.entity, Confidence.LIKELY, EdgeKind.CALLS)


def _handle_in(use: NameUse) -> TypeOrInstance | None:
    """Return the receiver as a type of the stub, which a project's own type may embed."""
    for value in use.subject(0):
        for ancestor in use.resolver.classes.ancestry(value.entity).ancestors if type(value) is TypeOrInstance else ():
            if ancestor.entity.is_library and ancestor.entity.file.path == _STUB.name:
                return use.resolver.classes.upcast(value, ancestor.entity)
    return None


def _read_query_part(use: NameUse) -> None:
    if (handle := _handle_in(use)) is None:
        return
    method, source, text = use.text.split("\n", 2)
    model = structs.struct_in(use.resolver, handle.type_arguments[0] if handle.type_arguments else use.subject(1))
    query = _Query(use, model, source)
    if method == "AutoMigrate":
        if model is not None and not schema.has_marks_of_model(use.resolver, model):
            use.emit(*schema.provided_names(use.resolver, model))
    elif not text:
        query.run_hooks(method)
    elif method in _RELATION_METHODS and " " not in text:
        query.use_relations(text)
    elif method in ("Table", *_RELATION_METHODS):
        clause = f"FROM {text}" if method == "Table" else text
        use.emit(*(uses_table(table) for table, _ in _TABLE_AND_ALIAS.findall(" ".join(clause.split()))))
        for condition in _JOIN_CONDITION.findall(_SUBQUERY.sub("(1)", text)):
            query.use_columns(condition)
    else:
        query.use_columns(text)


FRAMEWORK = Framework(
    name="GORM",
    stub=Stub(_STUB, (*(f"{package}.{{DB,Open}}" for package in schema.PACKAGES), "gorm.io/gorm.{G,Interface}")),
    name_readers={QUERY_PART: _read_query_part, TAG: schema.read_relation_tag},
    read_file=schema.provide_models,
)
