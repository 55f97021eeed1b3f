"""Find the extension methods that the stubs define, and give types to the rest of LINQ and of .NET's own libraries.

A stub's class with a method `_Any` is a fluent builder, and that method stands for all that the stub leaves out.
"""

from msgspec.structs import replace

from synapses_graph.frameworks.csharp._names import stub
from synapses_graph.languages.facts import ANY_TYPE, package_key
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import (
    ExternalValue,
    FunctionValue,
    TypeOrInstance,
    TypeVariable,
    ValueSet,
    function_values,
    merge_same_name,
)
from synapses_graph.wiring.models import Framework

_ANY_METHOD = "_Any"


def _find_method(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    language, path = receiver.entity.file.language, f"{ANY_TYPE}.{name}"
    if receiver.type_level:
        return ()
    if path in resolver.dependency_types(language.family).stubbed_names:
        defined = function_values(resolver.modules.with_stubs(language, (ExternalValue(path),)))
        if methods := [replace(f, receiver=receiver) for f in defined if _extends(resolver, f, receiver)]:
            return merge_same_name(methods)
    is_builder = receiver.entity.is_library and receiver.entity.member_row(_ANY_METHOD) is not None
    if is_builder and not resolver.packages.declarations_for_key(language, package_key(ANY_TYPE, name)):
        return resolver.classes.member(receiver, _ANY_METHOD, receiver)
    return ()


def _extends(resolver: Resolver, function: FunctionValue, receiver: TypeOrInstance) -> bool:
    extended = resolver.members.declared_value(function.entity, function.entity.declaration.parameters[0])
    return any(
        isinstance(formal, TypeVariable)
        or (isinstance(formal, TypeOrInstance) and resolver.classes.upcast(receiver, formal.entity))
        for formal in extended
    )


FRAMEWORK = Framework(
    name=".NET's libraries",
    generate_member=_find_method,
    stub=stub(
        "dotnet",
        "*.{ThenByDescending,DistinctBy,SkipWhile,TakeWhile,SkipLast,TakeLast,Order,OrderDescending,Shuffle}=Filter",
        "*.{Append,Prepend,Intersect,DefaultIfEmpty,AsQueryable,AsParallel,AsAsyncEnumerable}=Filter",
        "*.{UnionBy,ExceptBy,IntersectBy}=FilterBy",
        "*.{MaxBy,MinBy,ElementAtOrDefault}=Pick",
        "*.{Average,LongCount}=Measure",
        "*.{ToHashSet,ToFrozenSet}=ToHashSet",
        "*.{Join,LeftJoin,RightJoin}=Join",
        "*.{AsEnumerable,ToImmutableArray,ToImmutableList,ToLookup,GroupJoin,Zip,Aggregate,Chunk,CountBy}",
        "{IOptions,IOptionsSnapshot,IOptionsMonitor}=IOptions",
        "{UserManager,RoleManager}=UserManager",
        "{SignInManager,OptionsBuilder}",
        "**.{GetService,GetRequiredService,GetKeyedService,GetRequiredKeyedService,Resolve,Get,GetValue}=Make",
        "**.{Deserialize,ToObject}=Make",
        "{JsonSerializer.Deserialize,JsonConvert.DeserializeObject}=Make",
        "{Activator,ActivatorUtilities}.CreateInstance=Make",
        "JsonSerializer.DeserializeAsync=MakeLater",
        "**.{ReadFromJsonAsync,GetFromJsonAsync,ReadAsAsync,DeserializeAsync}=MakeLater",
        "**.{GetServices,GetFromJsonAsAsyncEnumerable}=MakeMany",
        "**.{Configure,PostConfigure,ConfigureAll,AddOptions}=Configure",
        "Enumerable.{Empty,Repeat}=Repeat",
        "Enumerable.Range",
        "Parallel.ForEach{,Async}=ForEach",
        "*.{And,Or}=Combine",
        "*.ToPagedList{,Async}=ToPagedList",
        "Guard.Against.{Null,NullOrEmpty}=Guarded",
        "IMemoryCache",
    ),
)
