"""Eloquent's types: queries and their results, and the members that a model gets from its methods."""

import re
from pathlib import Path

from msgspec.structs import replace

from synapses_graph.frameworks.php import _eloquent_models as models
from synapses_graph.frameworks.php._eloquent_models import (
    BUILDER,
    COLLECTION,
    ELOQUENT,
    FACTORY,
    MODEL,
    TO_MANY,
    TO_ONE,
)
from synapses_graph.frameworks.php._laravel import find_classes_ending_in, find_method, framework_bases, full_name_of
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import CallableType, TypeOrInstance, ValueSet, Variable, function_values
from synapses_graph.wiring.models import Framework, Stub

# For each class of the stub, these patterns say which of its methods stands for a name.
_METHODS = {
    BUILDER: {
        "_one()": r"find(?:Sole|Or\w*)?|first(?:Where|Or\w*)?|sole|(?:force)?[cC]reate(?:Quietly|OrFirst)?|make"
        r"|updateOrCreate|get(?:Model|Related)|newModelInstance",
        "_many()": r"get|findMany|cursor|lazy\w*|(?:simple|cursor)?[pP]aginate|createMany\w*|hydrate|fromQuery",
        "_when()": r"when|unless",
        "_chunk()": r"chunk(?:ById\w*)?",
        "_each()": r"each(?:ById)?",
        "_chain()": r"(?:or)?(?:[wW]here|[hH]as|[dD]oesntHave|[hH]aving|[oO]rderBy)\w*|with\w*|\w*[jJ]oin\w*|groupBy\w*"
        r"|(?:add)?[sS]elect\w*|(?:latest|oldest)(?:OfMany)?|ofMany|inRandomOrder|reorder|limit|take|offset|skip"
        r"|forPage\w*|distinct|union\w*|lock\w*|sharedLock|onlyTrashed|clone|tap|scopes|using|as|chaperone|getQuery"
        r"|newQuery|useWritePdo",
    },
    COLLECTION: {
        "_find()": r"first(?:OrFail)?|last|sole",
        "_visit()": r"contains|doesntContain|every|some|search|sum|avg|min|max|flatMap|mapWithKeys|mapToGroups|countBy"
        r"|implode|partition|transform|through",
        "_chain()": r"each|filter|reject|values|unique|keyBy|sort(?:By|ByDesc|Desc|Keys)|reverse|shuffle|where\w*|merge"
        r"|concat|push|prepend|put|add|(?:take|skip)\w*|slice|only|except|diff|intersect|forget|load\w*|fresh|lazy"
        r"|collect|toBase|appends|withQueryString|onEachSide|make(?:Hidden|Visible)",
    },
    MODEL: {
        "_toOne()": r"hasOne(?:Through)?|belongsTo|morphOne",
        "_toMany()": r"hasMany(?:Through)?|belongsToMany|morph(?:Many|ToMany|edByMany)",
        "_chain()": r"(?:force)?[fF]ill|(?:re)?fresh|load\w*|replicate|newInstance|set(?:Attribute|Relation)|append"
        r"|make(?:Hidden|Visible)|unsetRelations?|withoutRelations",
        "_listen()": r"(?:creat|updat|sav|delet|restor|forceDelet)(?:ing|ed)|retrieved|replicating",
    },
    FACTORY: {
        "_several()": r"create(?:Quietly)?|make",
        "_one()": r"(?:create|make)One(?:Quietly)?",
        "_many()": r"(?:create|make)Many(?:Quietly)?",
        "_chain()": r"new|count|times|state|set|sequence|for\w*|has\w*|recycle|after(?:Making|Creating)"
        r"|connection|trashed",
    },
}
_RELATION = re.compile(rf"(?:{_METHODS[MODEL]['_toOne()']}|{_METHODS[MODEL]['_toMany()']})\(\)")
_STUB = Stub(
    Path(__file__).with_name("eloquent.stub.php"),
    exports=(
        *(MODEL, BUILDER, FACTORY, COLLECTION, f"{TO_ONE}=ToOne", f"{TO_MANY}=ToMany"),
        f"{ELOQUENT}.Relations.{{Relation,Pivot,MorphPivot=Pivot}}",
        f"{ELOQUENT}.Relations.{{HasOne,HasOneThrough,MorphOne,MorphTo}}=ToOne",
        f"{ELOQUENT}.Relations.{{HasManyThrough,BelongsToMany,MorphMany,MorphToMany}}=ToMany",
        "Illuminate.Contracts.Database.Eloquent.Builder",
        "Illuminate.{Foundation.Auth.User,Support.Facades.Cache}",
        f"{{{ELOQUENT}.Collection,Illuminate.Support.{{LazyCollection,Enumerable}}}}=Collection",
        "Illuminate.{,Contracts.}Pagination.{,LengthAware,Cursor}Paginator=Collection",
        *(f"{function}()={function}()" for function in ("collect", "tap", "optional")),
    ),
)


def _generate(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    bases = framework_bases(resolver, receiver.entity)
    kind = next((kind for kind in _METHODS if kind in bases), None)
    if kind is None and receiver.entity.is_interface and _RELATION.fullmatch(name):  # It is a trait for models.
        return _stub_method(resolver, models.stub_instance(resolver, MODEL), MODEL, name[:-2])
    if kind is None or not name.endswith("()"):
        is_field = kind == MODEL and name.startswith("$") and (not receiver.type_level or name == "$_model")
        return _field(resolver, replace(receiver, type_level=0), name[1:]) if is_field else ()
    instance, called = replace(receiver, type_level=0), name[:-2]
    if kind == MODEL:
        if called == "factory":
            return _factory(resolver, instance)
        query = models.stub_instance(resolver, BUILDER, (instance,))
        return _stub_method(resolver, instance, MODEL, called) or _query_method(resolver, query, called)
    return (
        _query_method(resolver, instance, called) if kind == BUILDER else _stub_method(resolver, instance, kind, called)
    )


def _stub_method(resolver: Resolver, receiver: TypeOrInstance, kind: str, name: str) -> ValueSet:
    key = next((key for key, pattern in _METHODS[kind].items() if re.fullmatch(pattern, name)), None)
    return resolver.classes.member(receiver, key, receiver) if key else ()


def _query_method(resolver: Resolver, query: TypeOrInstance, name: str) -> ValueSet:
    """A scope is passed the query before its other arguments, so its use is a reference and not a call."""
    for model in models.models_in(resolver, (query,))[:1]:
        if scope := models.scope_of(resolver, model.entity, name):
            return (Variable(scope, generated_values=(CallableType((query,)),), inferred=model.inferred),)
        own = models.named_class(resolver, model.entity, "UseEloquentBuilder")
        made = models.result_of(resolver, model, find_method(resolver, model.entity, "newEloquentBuilder"))
        for builder in (own,) if own else models.instances(made):
            if methods := function_values(resolver.classes.member(builder, f"{name}()", builder)):
                return tuple(methods)
    return _stub_method(resolver, query, BUILDER, name)


def _field(resolver: Resolver, model: TypeOrInstance, name: str) -> ValueSet:
    if name == "_model":
        return (model,)
    if accessor := models.accessor_of(resolver, model, name):
        is_getter = accessor.declaration.name.endswith("Attribute()")
        return (Variable(accessor, generated_values=models.result_of(resolver, model, accessor) if is_getter else ()),)
    if relation := models.relation_of(resolver, model, name):
        return (Variable(relation[0], generated_values=relation[1]),)
    if (cast := models.named_class(resolver, model.entity, f"${name}")) is None:
        return ()
    if cast.entity.declaration.kind is SymbolKind.ENUM:
        return () if models.documented_field(resolver, model, name) else (cast,)
    getter = find_method(resolver, cast.entity, "get")
    return (Variable(getter, generated_values=models.result_of(resolver, cast, getter)),) if getter else ()


def _factory(resolver: Resolver, model: TypeOrInstance) -> ValueSet:
    made = models.result_of(resolver, model, find_method(resolver, model.entity, "newFactory"))
    named = models.named_class(resolver, model.entity, "UseFactory")
    own = (found for found in (named, *models.instances(made)) if found and not found.entity.is_library)
    factory = next((found.entity for found in own), None) or _namesake(
        resolver, model.entity, f"{model.entity.declaration.name}Factory", FACTORY
    )
    if factory is None:
        return (CallableType((models.stub_instance(resolver, FACTORY, (model,)),)),)
    result, definition = CallableType((TypeOrInstance(factory),)), find_method(resolver, factory, "definition")
    return (Variable(definition, generated_values=(result,)),) if definition else (result,)


def _namesake(resolver: Resolver, origin: DeclarationRef, name: str, base: str) -> DeclarationRef | None:
    """Among several classes of one name, a model and its factory are in the same inner namespace."""
    classes = {
        full: c for full, c in find_classes_ending_in(resolver, name).items() if base in framework_bases(resolver, c)
    }
    inner = re.split(r"Models|Factories", full_name_of(origin).rpartition(".")[0])[-1]
    fitting = [
        c
        for full, c in classes.items()
        if len(classes) == 1 or full.endswith((f"Models{inner}.{name}", f"Factories{inner}.{name}"))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _model_of_subclass(resolver: Resolver, subclass: DeclarationRef, base: TypeOrInstance) -> tuple[ValueSet, ...]:
    """A factory or a builder that does not say its model is named after it."""
    if not base.entity.is_library or base.entity.access_path not in (FACTORY, BUILDER):
        return ()
    declarations = enumerate(subclass.file.outline.declarations)
    fields = [subclass.file.entity(n) for n, d in declarations if d.name == "$model" and d.parent == subclass.ordinal]
    named = [value for field in fields for value in resolver.members.declared_value(field, field.declaration.value)]
    named += resolver.members.declared_value(subclass, (subclass.declaration.arguments or {}).get("UseModel", 0))
    if declared := [replace(model, inferred=False) for model in models.instances(tuple(named))]:
        return ((declared[0],),)
    model = _namesake(
        resolver, subclass, re.sub(r"Factory$|(?:Query)?Builder$", "", subclass.declaration.name) or "_", MODEL
    )
    return ((TypeOrInstance(model),),) if model else ()


FRAMEWORK = Framework(
    name="Eloquent",
    stub=_STUB,
    generate_member=_generate,
    find_type_arguments=_model_of_subclass,
    is_data_model=models.is_model,
)
