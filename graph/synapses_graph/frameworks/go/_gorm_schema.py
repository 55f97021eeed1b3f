"""The tables, columns and relations of GORM's models."""

from collections.abc import Iterator

from synapses_graph.frameworks.go import _structs as structs
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import ExternalValue, TypeOrInstance, Variable, function_values
from synapses_graph.wiring.rows import ProvidesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.tables import provides_column, provides_table
from synapses_graph.wiring.written_names import NameUse

PACKAGES = ("gorm.io/gorm", "github.com/jinzhu/gorm")
_BASE_MODELS = frozenset(f"{package}.Model" for package in PACKAGES)
_MAX_EMBEDDING = 4


def _settings(field: DeclarationRef) -> dict[str, str]:
    pairs = (setting.partition(":") for setting in structs.tag_of(field, "gorm").split(";"))
    return {key.strip().lower().replace("_", ""): value.strip() for key, _, value in pairs}


def table_of(resolver: Resolver, model: DeclarationRef) -> str:
    return structs.declared_table(resolver, model) or structs.default_table(model)


def columns_of(resolver: Resolver, model: DeclarationRef) -> dict[str, DeclarationRef]:
    return resolver.memo.cached((model, "gorm columns"), lambda: dict([*_columns(resolver, model, "", 0)][::-1]), {})


def _columns(
    resolver: Resolver, model: DeclarationRef, prefix: str, depth: int
) -> Iterator[tuple[str, DeclarationRef]]:
    for field in structs.exported_fields(resolver, model):
        settings, inner = _settings(field), structs.struct_of_field(resolver, field)
        if settings.get("-") in ("", "all"):
            continue
        if inner is not None and "embedded" in settings and depth < _MAX_EMBEDDING:
            yield from _columns(resolver, inner, prefix + settings.get("embeddedprefix", ""), depth + 1)
        elif inner is None or _is_stored_whole(resolver, field, settings):
            yield (prefix + (settings.get("column") or structs.snake_case(field.declaration.name))).lower(), field


def _is_stored_whole(resolver: Resolver, field: DeclarationRef, settings: dict[str, str]) -> bool:
    """A field that holds a struct is a relation, unless something turns it into one value."""
    values = resolver.members.declared_value(field, field.declaration.value)
    scanners = (resolver.classes.member(v, "Scan", v) for v in values if isinstance(v, TypeOrInstance))
    return not {"column", "type", "serializer"}.isdisjoint(settings) or any(map(function_values, scanners))


def provided_names(resolver: Resolver, model: DeclarationRef) -> Iterator[ProvidesRow]:
    table = table_of(resolver, model)
    if model.symbol_key is not None:
        yield provides_table(table, model.symbol_key)
        columns = columns_of(resolver, model).items()
        yield from (provides_column(table, name, field.symbol_key) for name, field in columns if field.symbol_key)


def has_marks_of_model(resolver: Resolver, struct: DeclarationRef) -> bool:
    for entity in (ancestor.entity for ancestor in resolver.classes.ancestry(struct).ancestors):
        declarations = entity.file.outline.declarations
        if any(d.literals and "gorm" in d.literals and d.parent == entity.ordinal for d in declarations):
            return True
        bases = (base for row in entity.declaration.bases for base in resolver.members.declared_value(entity, row))
        if any(isinstance(base, ExternalValue) and base.access_path in _BASE_MODELS for base in bases):
            return True
    return False


def provide_models(file: SourceFile) -> None:
    loaded, resolver = file.evaluator.file, file.evaluator.resolver
    tagged = {d.parent for d in loaded.outline.declarations if d.literals and "gorm" in d.literals}
    for ordinal, declaration in enumerate(loaded.outline.declarations):
        is_struct = declaration.kind is SymbolKind.CLASS and not declaration.parent
        may_be_model = is_struct and (ordinal in tagged or declaration.bases)
        if may_be_model and has_marks_of_model(resolver, model := loaded.entity(ordinal)):
            file.emit(file.evaluator.definition_of(model), *provided_names(resolver, model))


def read_relation_tag(use: NameUse) -> None:
    """A foreign key is in the related model, unless the relation is a belongs-to or goes through a join table."""
    resolver = use.resolver
    for field in (value.entity for value in use.referents(0) if isinstance(value, Variable)):
        settings, holder, referenced = _settings(field), structs.struct_of_field(resolver, field), field.parent
        keys = settings.get("foreignkey", "").split(",")
        references = (settings.get("references") or settings.get("associationforeignkey", "")).split(",")
        if holder is None:
            continue
        values = resolver.members.declared_value(field, field.declaration.value)
        is_single = any(isinstance(value, TypeOrInstance) and value.entity is holder for value in values)
        own_key = keys[0] or f"{field.declaration.name}ID"
        has_key = [member_named(resolver, struct, own_key) is not None for struct in (referenced, holder)]
        is_belongs_to = is_single and has_key[0] and (not has_key[1] or own_key.startswith(field.declaration.name))
        if is_belongs_to or "many2many" in settings:
            holder, referenced = referenced, holder
        for struct, names in ((holder, keys), (referenced, references)):
            for found in filter(None, (member_named(resolver, struct, name.strip()) for name in names)):
                use.use(found)


def member_named(resolver: Resolver, model: DeclarationRef, name: str) -> DeclarationRef | None:
    """GORM takes a field's own name wherever it takes its column's."""
    return columns_of(resolver, model).get(name.lower()) or structs.field_named(resolver, model, name)
