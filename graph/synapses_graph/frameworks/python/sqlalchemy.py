"""SQLAlchemy, Flask-SQLAlchemy and SQLModel: the types of queries and relationships, and the fields that they name."""

from pathlib import Path

from synapses_graph.frameworks.python import _classes as classes
from synapses_graph.frameworks.python import _sqlalchemy_models as models
from synapses_graph.languages.python.initializers import CALLEE, FIRST_ARGUMENT, TABLE
from synapses_graph.languages.python.written_names import Place
from synapses_graph.model import Confidence
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.packages import declarations_under_key
from synapses_graph.resolve.values import TypeOrInstance, ValueSet, Variable, as_inferred
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.rows import ProvidesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.tables import provides_column, provides_table, uses_column, uses_table
from synapses_graph.wiring.written_names import NameUse

_QUERY = "sqlalchemy.orm.Query"
_FILTERABLE = "sqlalchemy.orm.PropComparator"
_COLLECTION = "sqlalchemy.orm.AppenderQuery"


def _related_value(resolver: Resolver, target: DeclarationRef, *, is_many: bool | None, on_class: bool) -> ValueSet:
    """Only the foreign keys say whether a relationship has one or many, so with None it is taken as both."""
    one = (TypeOrInstance(target),)
    if on_class:
        return classes.stub_instance(resolver, _FILTERABLE, one)
    many = classes.stub_instance(resolver, _COLLECTION, one)
    return as_inferred((*one, *many)) if is_many is None else many if is_many else one


def _leads_to_many(resolver: Resolver, relationship: DeclarationRef) -> bool | None:
    if uselist := classes.literal(relationship, "uselist"):
        return uselist == "True"
    if classes.literal(relationship, "secondary") is not None or classes.literal(relationship, "lazy") == "dynamic":
        return True
    return False if classes.member_named(resolver, relationship.parent, f"{relationship.declaration.name}_id") else None


def _read_field(resolver: Resolver, variable: Variable, declared: ValueSet) -> ValueSet | None:
    field = variable.entity
    if not field.declaration.literals or (target := models.target_of(resolver, field)) is None:
        return None
    on_class = variable.receiver is not None and bool(variable.receiver.type_level)
    if not on_class and any(not value.inferred for value in classes.instances(declared)):
        return None  # Its annotation says it all.
    return _related_value(resolver, target, is_many=_leads_to_many(resolver, field), on_class=on_class)


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    if name == "query" and (classes.is_mixin_class(receiver) or models.is_mapped(resolver, receiver.entity)):
        return classes.stub_instance(resolver, _QUERY, (TypeOrInstance(receiver.entity),))
    if models.is_mapped(resolver, receiver.entity) and classes.is_plain_name(name):
        return _backref(resolver, receiver, name)
    return ()


def _backref(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    if field := models.backref_named(resolver, receiver.entity, name):
        values = _related_value(resolver, field.parent, is_many=None, on_class=bool(receiver.type_level))
        return (Variable(field, generated_values=values),)
    return ()


def _use_attribute(use: NameUse, model: DeclarationRef | None, path: str, confidence: Confidence) -> None:
    for name in path.split("."):
        if model is None:
            return
        field = classes.member_named(use.resolver, model, name) or models.backref_named(use.resolver, model, name)
        if field is not None and (classes.is_variable(field) or field.declaration.is_property):
            use.use(field, confidence)
        model = models.target_of(use.resolver, field) if field else None


def _read_query_name(use: NameUse) -> None:
    for query in classes.instances(use.subject()) if use.resolver.loader.lookup(models.USES_SQLALCHEMY) else ():
        for argument in classes.type_arguments(use.resolver, query, _FILTERABLE):
            for model in classes.instances(argument) if classes.is_given_to(use, "sqlalchemy.") else ():
                _use_attribute(use, model.entity, use.text, max(map(classes.confidence_of, (query, model))))


def _read_keyword(use: NameUse) -> None:
    if not use.resolver.loader.lookup(models.USES_SQLALCHEMY):
        return
    for model in classes.instances(value for value in use.subject() if value.type_level):
        if models.is_mapped(use.resolver, model.entity):
            has_constructor = classes.member_named(use.resolver, model.entity, "__init__") is not None
            _use_attribute(use, model.entity, use.text, Confidence.LIKELY if has_constructor else Confidence.EXACT)


def _read_field_argument(use: NameUse) -> None:
    resolver, keyword = use.resolver, use.place.removeprefix(Place.ARGUMENT)
    if (field := classes.declared_field(use)) is None:
        return
    owner, _, name = use.text.rpartition(".")
    if keyword == "foreign_key":
        use.emit(*([uses_table(owner), uses_column(owner, name)] if owner else []))
    elif classes.literal(field, CALLEE) in ("synonym", "association_proxy"):
        _use_attribute(use, field.parent, use.text, Confidence.EXACT)
    elif (target := models.target_of(resolver, field)) is None:
        return
    elif keyword in (FIRST_ARGUMENT, "argument"):
        use.use(target)
    elif keyword == "secondary":
        use.emit(uses_table(use.text))
    elif model := models.find_model(resolver, owner, use.file.path) if owner else target:
        use.emit(*classes.edges_to(model if owner else None))
        _use_attribute(use, model, name, Confidence.EXACT)


def _read_foreign_key(use: NameUse) -> None:
    """Flask-SQLAlchemy's `db.ForeignKey` has no access path, so the test is that it is no other package's."""
    table, _, column = use.text.rpartition(".")
    is_foreign = any(not path.startswith("sql") for path in classes.outside_paths(use.resolver, use.subject()))
    if table and not is_foreign:
        use.emit(uses_table(table), uses_column(table, column))


def _provide_tables(source: SourceFile) -> None:
    resolver = source.evaluator.resolver
    for variable in declarations_under_key(source.evaluator.file, TABLE):
        paths = classes.outside_paths(resolver, classes.argument(resolver, variable, CALLEE))
        if variable.symbol_key is not None and all(path.startswith("sql") for path in paths):
            row = provides_table(classes.literal(variable, TABLE) or "", variable.symbol_key)
            source.emit(source.evaluator.definition_of(variable), row)
    for model in classes.possible_models(source.evaluator.file):
        for table in models.table_names(resolver, model) if models.is_mapped(resolver, model) else ():
            source.emit(source.evaluator.definition_of(model), *_table_rows(resolver, model, table))


def _table_rows(resolver: Resolver, model: DeclarationRef, table: str) -> list[ProvidesRow]:
    """A subclass either shares its base's table or has only its own columns. A mixin's columns are in every table."""
    bases = [base for base in classes.ancestors(resolver, model)[1:] if not base.is_library]
    concrete = {base: tables for base in bases if (tables := models.table_names(resolver, base))}
    elsewhere = {ancestor for base in concrete for ancestor in classes.ancestors(resolver, base)}
    is_shared = any(table in tables for tables in concrete.values())
    rows = [] if is_shared or model.symbol_key is None else [provides_table(table, model.symbol_key)]
    names = {
        m.declaration.name for owner in (model, *bases) if owner not in elsewhere for m in classes.own_members(owner)
    }
    for name in sorted(name for name in names if name.islower() and not name.startswith("__")):
        field = classes.field_named(resolver, model, name)
        if field is not None and field.symbol_key is not None and not models.is_relationship(field):
            column = classes.literal(field, FIRST_ARGUMENT) or classes.literal(field, "name")
            is_named = column and classes.literal(field, CALLEE) in ("Column", "mapped_column")
            rows.append(provides_column(table, column if column and is_named else name, field.symbol_key))
    return rows


_ARGUMENTS = f"{FIRST_ARGUMENT},argument,back_populates,secondary,foreign_keys,remote_side,order_by,foreign_key"
FRAMEWORK = Framework(
    name="SQLAlchemy",
    stub=Stub(
        Path(__file__).with_name("sqlalchemy_stub.pyi"),
        exports=(
            f"{{{models.MODEL},sqlalchemy.orm.DeclarativeBaseNoMeta}}=Model",
            f"{{{_QUERY},sqlalchemy.orm.query.Query,flask_sqlalchemy.BaseQuery,flask_sqlalchemy.query.Query}}=Query",
            f"{_FILTERABLE}=Filterable",
            f"{{{_COLLECTION},sqlalchemy.orm.DynamicMapped}}=Collection",
            "{sqlalchemy.orm,sqlalchemy.orm.session,sqlmodel}.Session",
            "{sqlalchemy.ext.asyncio,sqlalchemy.ext.asyncio.session,sqlmodel.ext.asyncio.session}.AsyncSession=Session",
            "sqlalchemy.orm.{sessionmaker,scoped_session}=sessionmaker",
            "sqlalchemy.ext.asyncio.{async_sessionmaker,async_scoped_session}=sessionmaker",
            "sqlalchemy.{orm,ext.declarative}.declarative_base",
            "{sqlalchemy,sqlmodel}.{select,insert,update,delete}=select",
            "sqlalchemy.{sql,sql.expression,future}.{select,insert,update,delete}=select",
            "sqlalchemy.dialects.{postgresql,sqlite,mysql}.insert=select",
            "sqlalchemy.orm.aliased",
            "flask_sqlalchemy.SQLAlchemy",
        ),
    ),
    generate_member=_generate_member,
    read_field=_read_field,
    read_file=_provide_tables,
    name_readers={
        Place.QUERY: _read_query_name,
        Place.KEYWORD: _read_keyword,
        Place.COLUMN: _read_foreign_key,
        f"{Place.ARGUMENT}{{{_ARGUMENTS}}}": _read_field_argument,
    },
)
