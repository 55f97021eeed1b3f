"""The columns and relations that Eloquent's queries and models name by strings, keys and properties."""

import re

from synapses_graph.frameworks.php import _eloquent_models as models
from synapses_graph.languages.php.written_names import ASSIGNED_PROPERTY, PROPERTY
from synapses_graph.model import Confidence
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import TypeOrInstance, Value, ValueSet, Variable, has_known_value
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.tables import Column, uses_column, uses_table
from synapses_graph.wiring.written_names import NameUse

_COLUMN = re.compile(r"(?:(\w+)\.)?(\w+)(?:->.*| .*)?")
_CONDITIONS = "{,Not,In,NotIn,Null,NotNull,Between,NotBetween,Date,Time,Year,Month,Day,Like,NotLike,JsonContains,Any}"
# These also serve a query that has no model.
_IN_QUERIES = (
    f"{{{{where,orWhere}}{_CONDITIONS}(0),{{orderBy,orderByDesc,latest,oldest,having,increment,decrement}}(0),"
    "{select,addSelect,groupBy,whereColumn,pluck,on}(*),{join,leftJoin,rightJoin}({1,2,3}),{where,update,insert,insertGetId}(keys)}"
)
_ON_MODELS = (
    "{{firstWhere,get,first,value,sum,min,max,avg,keyBy,sortBy,sortByDesc,unique,getAttribute,setAttribute,getOriginal,"
    "getRawOriginal}(0),{only,isDirty,isClean,wasChanged,makeHidden,makeVisible,append}(*),belongsTo(1),"
    "${fillable,guarded,hidden,visible,appends,dates,primaryKey},{Fillable,Guarded,Hidden,Visible,Appends}(*)}"
)
_KEYS = (
    "{new,create,createOne,createQuietly,forceCreate,make,makeOne,fill,forceFill,updateQuietly,firstOrCreate,firstOrNew,"
    "updateOrCreate,createOrFirst,firstWhere,state,$casts,$attributes,def casts,def definition}(keys)"
)
_RELATIONS = (
    "{{with,without,withOnly,withCount,load,loadMissing,loadCount}({*,keys}),${with,withCount,touches},"
    "{has,orHas,doesntHave,orDoesntHave,{where,orWhere}{Has,DoesntHave,Relation,HasMorph},withWhereHas,withExists,"
    "with{Sum,Avg,Min,Max},relationLoaded,getRelation,setRelation,unsetRelation}(0)}"
)


def _confidence(model: TypeOrInstance) -> Confidence:
    return Confidence.LIKELY if model.inferred else Confidence.EXACT


def _use_column(use: NameUse, model: TypeOrInstance, name: str, *, has_edge: bool = False) -> None:
    """A `@property` tag is its column's symbol. Without one, the migration that adds the column has the symbol."""
    if field := models.documented_field(use.resolver, model, name):
        if not has_edge:
            use.use(field, _confidence(model))
    elif table := models.table_of(use.resolver, model.entity):
        use.emit(uses_column(table, name, _confidence(model)))


def _use_columns(use: NameUse, receivers: ValueSet, verb: str = "") -> None:
    if (found := _COLUMN.fullmatch(use.text)) is None:
        return
    for model in models.models_in(use.resolver, receivers):
        if found[1] and found[1] != models.table_of(use.resolver, model.entity):
            use.emit(uses_column(found[1], found[2]))
            continue
        _use_column(use, model, found[2])
        if verb and (accessor := models.accessor_of(use.resolver, model, found[2], verb)):
            use.use(accessor, _confidence(model))


def _read_in_query(use: NameUse) -> None:
    if (found := _COLUMN.fullmatch(use.text)) and found[1]:
        use.emit(uses_column(found[1], found[2]))
    else:
        _use_columns(use, use.subject())


def _read_on_model(use: NameUse) -> None:
    _use_columns(use, use.subject(), "get" if "ppend" in use.place or use.place.startswith(("sortBy", "only")) else "")


def _read_property(use: NameUse) -> None:
    resolver = use.resolver
    for model in models.instances(use.subject()):
        if not models.is_model(resolver, model.entity):
            continue
        if any(isinstance(member, Variable) for member in resolver.classes.member(model, f"${use.text}", model)):
            continue
        if use.place == ASSIGNED_PROPERTY and (mutator := models.accessor_of(resolver, model, use.text, "set")):
            use.use(mutator, _confidence(model))
        if not models.relation_of(resolver, model, use.text):
            _use_column(use, model, use.text, has_edge=True)


def _read_relations(use: NameUse) -> None:
    path, _, columns = use.text.partition(" ")[0].partition(":")
    owners = models.models_in(use.resolver, use.subject())
    for name in path.split("."):
        related: ValueSet = ()
        for model in owners:
            if relation := models.relation_of(use.resolver, model, name):
                use.use(relation[0], _confidence(model))
                related += relation[1]
        owners = models.models_in(use.resolver, related)
    for model, column in ((model, column) for model in owners for column in columns.split(",") if column):
        _use_column(use, model, column)


def _read_table(use: NameUse) -> None:
    if (found := _COLUMN.fullmatch(use.text)) and not found[1]:
        use.emit(uses_table(found[2]))


def _read_in_template(resolver: Resolver, value: Value, name: str, members: ValueSet) -> ValueSet:
    if has_known_value(members) or not name.startswith("$"):
        return members
    owners = (model for model in models.instances((value,)) if models.is_model(resolver, model.entity))
    return tuple(Column(models.table_of(resolver, m.entity), name[1:], inferred=m.inferred) for m in owners) or members


FRAMEWORK = Framework(
    name="Eloquent's names",
    read_template_member=_read_in_template,
    name_readers={
        _IN_QUERIES: _read_in_query,
        _ON_MODELS: _read_on_model,
        _KEYS: lambda use: _use_columns(use, use.subject(), "" if "casts" in use.place else "set"),
        "{hasOne,hasMany}(1)": lambda use: _use_columns(use, use.subject(1)),
        f"{{{PROPERTY},{ASSIGNED_PROPERTY}}}": _read_property,
        _RELATIONS: _read_relations,
        "{{join,leftJoin,rightJoin}(0),belongsToMany(1)}": _read_table,
    },
)
