"""MyBatis and MyBatis-Plus: what the names in XML mappers, in annotations and in query wrappers refer to."""

import re
from pathlib import Path

from synapses_graph.frameworks.java._properties import (
    GETTERS,
    SETTERS,
    annotated,
    as_instances,
    class_literal,
    declared_type,
    elements,
    methods_named,
    named_parameters,
    owner_of,
    property_members,
    qualified,
    type_argument,
    use_path,
    value_at,
)
from synapses_graph.languages.java import SIMPLE_NAMES
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve.values import ValueSet
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.written_names import NameUse

_PACKAGE, _PLUS = "org.apache.ibatis", "com.baomidou.mybatisplus"
_BUILTIN_ALIASES = frozenset({"map", "hashmap", "list", "string", "date", "object", "collection", "long", "integer"})
_NAMES_OF_ONLY_PARAMETER = ("list", "collection", "array", "_parameter", "param1", "arg0")
_PARAMETER = re.compile(r"[#$]\{\s*([\w.]+)")

_Parameters = dict[str, ValueSet]


def _class_named(use: NameUse, name: str) -> ValueSet:
    """A name without a package is an alias, which is a class's own name in any case unless it has `@Alias`."""
    if "." in name:
        return qualified(use, name)
    is_builtin = name.lower() in _BUILTIN_ALIASES
    return () if is_builtin else use.resolver.packages.member(use.file, SIMPLE_NAMES, name.lower())


def _read_class(use: NameUse) -> None:
    use.use_all(_class_named(use, use.text))


def _read_statement(use: NameUse) -> None:
    namespace, _, name = use.text.partition(" ")
    use.use_all(tuple(methods_named(use, qualified(use, namespace), name)))


def _read_property(use: NameUse) -> None:
    owner, *outer, path = use.text.split(" ")
    use_path(use, value_at(use, as_instances(_class_named(use, owner)), outer), path, SETTERS)


def _use_column(use: NameUse, owners: ValueSet, column: str, accessors: tuple[str, ...] = ()) -> None:
    name = re.sub(r"_(.)", lambda letter: letter[1].upper(), column.lower()) if "_" in column else column
    use.use_all(tuple(property_members(use, owners, name, accessors)), Confidence.LIKELY)


def _read_column(use: NameUse) -> None:
    owner, _, column = use.text.rpartition(" ")
    _use_column(use, as_instances(_class_named(use, owner)), column, SETTERS)


def _start_of(use: NameUse, parameters: _Parameters, path: str) -> tuple[ValueSet, str]:
    """Return the parameter that a path starts from, and the rest. One parameter without `@Param` needs no name."""
    first, _, rest = path.partition(".")
    first = first.partition("[")[0]
    if f"@{first}" in parameters or (len(parameters) > 1 and first in parameters):
        return parameters.get(f"@{first}") or parameters.get(first, ()), rest
    if len(parameters) > 1 or any(name.startswith("@") for name in parameters):
        return (), ""
    only = next(iter(parameters.values()), ())
    is_named = first in (*_NAMES_OF_ONLY_PARAMETER, *parameters) and (
        elements(only) is not only or not property_members(use, only, first)
    )
    return only, rest if is_named else path


def _statement_parameters(use: NameUse, namespace: str, name: str, declared: str) -> _Parameters:
    if methods := methods_named(use, qualified(use, namespace), name):
        parameters = named_parameters(use, methods[0].entity)
        if any(parameters.values()):
            return parameters
    return {"": as_instances(_class_named(use, declared))}


def _read_parameter(use: NameUse) -> None:
    if len(words := use.text.split(" ")) == 5:
        namespace, name, declared_name, outer, path = words
        key = ("MyBatis statement", use.file.path, namespace, name, declared_name)
        parameters = use.resolver.memo.cached(key, lambda: _statement_parameters(use, *key[2:]), _Parameters())
        start, rest = _start_of(use, parameters, outer or path)
        if outer:
            start, rest = value_at(use, start, rest.split(".") if rest else []), path
        use_path(use, start if rest else (), rest, GETTERS)


def _read_annotated_sql(use: NameUse) -> None:
    if method := annotated(use, _PACKAGE):
        for found in _PARAMETER.finditer(use.text):
            start, rest = _start_of(use, named_parameters(use, method), found[1])
            use_path(use, start if rest else (), rest, GETTERS, use.text.count("\n", 0, found.start()))


def _read_key_property(use: NameUse) -> None:
    if method := annotated(use, _PACKAGE):
        use_path(use, *_start_of(use, named_parameters(use, method), use.text), SETTERS)


def _read_result(use: NameUse) -> None:
    if method := annotated(use, _PACKAGE):
        use_path(use, declared_type(use, method), use.text, SETTERS)


def _read_method(use: NameUse) -> None:
    """A provider's method is in the annotation's class. A nested select is in the same mapper, or has a full name."""
    if method := annotated(use, _PACKAGE):
        holder, _, name = use.text.rpartition(".")
        owners = class_literal(use) or (qualified(use, holder) if holder else owner_of(method))
        for found in methods_named(use, owners, name):
            use.use(found.entity, kind=EdgeKind.CALLS)


def _read_wrapper_column(use: NameUse) -> None:
    if use.text.isidentifier() and (entity := type_argument(use, use.subject(), "AbstractWrapper")):
        _use_column(use, entity, use.text)


_CONDITIONS = (
    "eq,ne,gt,ge,lt,le,like,likeLeft,likeRight,notLike,in,notIn,between,isNull,isNotNull,orderByAsc,orderByDesc"
)
_STUBBED = ("BaseMapper", "IService", "ServiceImpl", "IPage", "QueryWrapper", "UpdateWrapper")

FRAMEWORK = Framework(
    name="MyBatis",
    stub=Stub(
        Path(__file__).with_name("mybatis_plus.stub.java"),
        (
            f"{_PLUS}.core.{{mapper.BaseMapper,metadata.IPage}}",
            f"{_PLUS}.core.conditions.{{query.QueryWrapper,update.UpdateWrapper}}",
            f"{_PLUS}.extension.{{service.IService,service.impl.ServiceImpl,plugins.pagination.Page}}",
            *_STUBBED,
        ),
    ),
    name_readers={
        "MyBatis class": _read_class,
        "MyBatis statement": _read_statement,
        "MyBatis property": _read_property,
        "MyBatis column": _read_column,
        "MyBatis parameter": _read_parameter,
        "@{Select,Insert,Update,Delete}.value": _read_annotated_sql,
        "@{Options,SelectKey}.keyProperty": _read_key_property,
        "{@Result.property,@Arg.name,@MapKey.value}": _read_result,
        "{@{Select,Insert,Update,Delete}Provider.method,@{One,Many}.select}": _read_method,
        f"{{{_CONDITIONS}}}(first)": _read_wrapper_column,
    },
)
