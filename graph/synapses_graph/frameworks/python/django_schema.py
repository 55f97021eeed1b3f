"""Django's schema: the models that fields and migrations name, and the table and columns that each model provides."""

from synapses_graph.frameworks.descriptors.django_fixtures import FIXTURE_NAME
from synapses_graph.frameworks.python import _classes as classes
from synapses_graph.frameworks.python import _django_relations as relations
from synapses_graph.frameworks.python._django_lookups import fields_on_path
from synapses_graph.languages.python.initializers import FIRST_ARGUMENT
from synapses_graph.languages.python.written_names import Place
from synapses_graph.model import Confidence
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.tables import provides_column, provides_table
from synapses_graph.wiring.written_names import NameUse


def _read_field_argument(use: NameUse) -> None:
    resolver, keyword = use.resolver, use.place.removeprefix(Place.ARGUMENT)
    if (field := classes.declared_field(use)) is None or not relations.is_model(resolver, field.parent):
        return
    relation, used = relations.relation_of(resolver, field), None
    if keyword == "populate_from":
        used = classes.member_named(resolver, field.parent, use.text)
    elif relation and keyword == "to_field":
        used = classes.field_named(resolver, relation.target, use.text) if relation.target else None
    elif relation and use.text != "self":
        used = relations.find_model(resolver, use.text, use.file.path)
    if used is not None:
        use.use(used)


def _read_model_label(use: NameUse) -> None:
    use.use_all(use.subject(), Confidence.EXACT)


def _read_fixture_name(use: NameUse) -> None:
    label, _, name = use.text.partition(":")
    if model := relations.find_model(use.resolver, label, use.file.path):
        use.emit(*classes.edges_to(*(fields_on_path(use.resolver, model, name) if name else (model,))))


def _provide_tables(source: SourceFile) -> None:
    resolver = source.evaluator.resolver
    for model in classes.possible_models(source.evaluator.file):
        if relations.is_model(resolver, model) and (rows := _table_rows(resolver, model)):
            source.emit(source.evaluator.definition_of(model), *rows)


def _table_rows(resolver: Resolver, model: DeclarationRef) -> list[ProvidesRow]:
    if model.symbol_key is None or relations.meta_option(model, "abstract") or relations.meta_option(model, "proxy"):
        return []
    default = f"{relations.model_label(resolver, model)}_{model.declaration.name}"
    table = relations.meta_option(model, "db_table") or default
    # The fields of a base that has a table of its own stay in that table.
    concrete = [a for a in classes.ancestors(resolver, model)[1:] if _has_table(resolver, a)]
    elsewhere = {ancestor for base in concrete for ancestor in classes.ancestors(resolver, base)}
    rows, seen = [provides_table(table, model.symbol_key)], set()
    for field in relations.declared_fields(resolver, model):
        name, relation = field.declaration.name, relations.relation_of(resolver, field)
        if field.symbol_key is not None and name not in seen and field.parent not in elsewhere:
            seen.add(name)
            if relation and relation.is_many:
                rows.append(provides_table(f"{table}_{name}", field.symbol_key))
            else:
                column = classes.literal(field, "db_column") or (f"{name}_id" if relation else name)
                rows.append(provides_column(table, column, field.symbol_key))
    return rows


def _has_table(resolver: Resolver, entity: DeclarationRef) -> bool:
    return relations.is_model(resolver, entity) and not relations.meta_option(entity, "abstract")


FRAMEWORK = Framework(
    name="Django's schema",
    read_file=_provide_tables,
    name_readers={
        f"{Place.ARGUMENT}{{{FIRST_ARGUMENT},to,through,to_field,populate_from}}": _read_field_argument,
        Place.MODEL: _read_model_label,
        FIXTURE_NAME: _read_fixture_name,
    },
)
