"""Vue and Pinia: refs, what an application gives all its components, and the hooks that Vue calls."""

import re
from pathlib import Path

from synapses_graph.frameworks.typescript._auto_imports import auto_imported, package_of, unregistered_component
from synapses_graph.languages.paths import folder_of
from synapses_graph.languages.typescript.stubs import STUB_PREFIX
from synapses_graph.languages.typescript.vue.names import (
    GLOBAL_MIXINS,
    INSTANCE,
    PROPS,
    STORE_PREFIX,
    global_key,
    in_store,
    registered,
)
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.resolve.values import (
    UNKNOWN_EXTERNAL,
    ExternalValue,
    TypeOrInstance,
    ValueSet,
    Variable,
    as_inferred,
    entity_value,
    function_values,
    has_known_value,
    union,
    with_confidence_of,
)
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.rows import EntryPointRow
from synapses_graph.wiring.source_file import SourceFile

_NAMES = (
    "Ref,InjectionKey,PropType,MaybeRef,ref,computed,reactive,unref,inject,watch,defineModel,useTemplateRef",
    "{ComputedRef,WritableComputedRef,ShallowRef,ModelRef}=Ref",
    "{UnwrapRef,DeepReadonly,Reactive}=MaybeRef",
    "shallowRef=ref",
    "toRef=computed",
    "{shallowReactive,readonly,markRaw,toRaw,toRefs}=reactive",
)
_NUXT_NAMES = "useState,useAsyncData,useFetch,useLazyAsyncData=useAsyncData,useLazyFetch=useFetch"
_STUB = Stub(
    Path(__file__).with_name("vue.d.ts"),
    (
        f"vue.{{{','.join(_NAMES)}}}",
        f"{{#imports,#app}}.{{{_NUXT_NAMES}}}",
        f"{STUB_PREFIX}vue.Ref",
        "pinia.storeToRefs=reactive",
        "@vueuse/core.{useStorage,useLocalStorage=useStorage,useSessionStorage=useStorage,computedEager=computed}",
        "@vueuse/core.{createGlobalState,createSharedComposable}=reactive",
    ),
)
_PATH_BY_GLOBAL = {path.rpartition(".")[2]: path for path in reversed(_STUB.names_by_access_path())}
_PATH_BY_GLOBAL |= {name: f"h3.{name}" for name in ("defineEventHandler", "eventHandler", "defineCachedEventHandler")}
_TAG_PREFIX = registered("component", "")


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    if receiver.type_level:
        return ()
    entity = receiver.entity
    if entity.is_library:
        held = receiver.type_arguments[0] if receiver.type_arguments and entity.member_row("_unref") else ()
        return union([resolver.members.lookup(value, name, entity.file) for value in held]) if held else ()
    if entity.member_row(PROPS) is None or name == INSTANCE:
        return ()
    if members := _registered_globally(resolver, entity.file, name):
        return members
    for mixin in resolver.members.variables_to_values(_registered_globally(resolver, entity.file, GLOBAL_MIXINS)):
        members = resolver.classes.member(mixin, name, receiver) if isinstance(mixin, TypeOrInstance) else ()
        if has_known_value(members):
            return as_inferred(members)
    return ()


def _registered_globally(resolver: Resolver, file: LoadedFile, name: str) -> ValueSet:
    return union(_each_registered(resolver, file, name))


def _each_registered(resolver: Resolver, file: LoadedFile, name: str) -> list[ValueSet]:
    """An application is taken to be its package. A test registers stand-ins, which only that test sees."""
    holders = resolver.packages.declarations_for_key(file.language, global_key(name))
    holders = tuple(h for h in holders if h.file is file or not h.file.language.is_test(h.file.path))
    own = [holder for holder in holders if package_of(resolver, holder.file.path) == package_of(resolver, file.path)]
    instances = [TypeOrInstance(holder, inferred=len(own) > 1) for holder in own]
    return [with_confidence_of(i, resolver.classes.member(i, name, i)) for i in instances]


def _find_global(resolver: Resolver, file: LoadedFile, name: str) -> ValueSet:
    if name.startswith(_TAG_PREFIX):
        return _component(resolver, file, name.removeprefix(_TAG_PREFIX))
    if name.startswith(STORE_PREFIX):
        return _in_vuex_store(resolver, file, name)
    if values := auto_imported(resolver, file, name):
        return values
    if values is not None or file.language.name == "vue":
        external = (ExternalValue(name, path=_PATH_BY_GLOBAL.get(name, ""), type_level=1),)
        return resolver.modules.with_stubs(file.language, external) if name in _PATH_BY_GLOBAL else ()
    return ()


def _in_vuex_store(resolver: Resolver, file: LoadedFile, written: str) -> ValueSet:
    """A module is taken to be named after its file or its folder. Within one, its own names need no prefix.

    The store passes the first argument itself, so the result is a use of the function and not a call.
    """
    _, group, name = written.split(" ", 2)
    module, _, name = name.rpartition("/")
    found = function_values(
        value for values in _each_registered(resolver, file, in_store(group, name)) for value in values
    )
    word = re.sub(r"[-_]", "", module.rpartition("/")[2]).lower()
    fitting = [f for f in found if word in re.split(r"[/.]", re.sub(r"[-_]", "", f.entity.file.path).lower())]
    if not module:
        fitting = [f for f in found if f.entity.file is file]
        fitting = fitting or [f for f in found if folder_of(f.entity.file.path) == folder_of(file.path)]
    if len(chosen := fitting or found) != 1:
        return ()
    result = resolver.members.result_of(chosen[0]) if group == "getters" else ()
    return (Variable(chosen[0].entity, generated_values=result, inferred=True),)


def _component(resolver: Resolver, file: LoadedFile, tag: str) -> ValueSet:
    """A tag that nothing in the project explains belongs to a library."""
    path, is_guess = unregistered_component(resolver, file.path, tag)
    if path is None or (found := resolver.loader.load_file(path)) is None:
        return UNKNOWN_EXTERNAL
    values = resolver.members.lookup(entity_value(found.entity(0)), "default", file)
    return as_inferred(values) if is_guess else values


def _read_hooks(file: SourceFile) -> None:
    """Vue calls each function among the options, such as `mounted`, and each watcher."""
    if any(INSTANCE in (d.members or ()) for d in file.evaluator.file.outline.hidden_declarations):
        for method in file.definitions(SymbolKind.METHOD):
            group = method.entity.parent
            groups = (group, group.parent, group.parent.parent) if "watch" in method.entity.id else (group,)
            if method.key is not None and any(around.member_row(INSTANCE) is not None for around in groups):
                file.emit(method, EntryPointRow("Vue", method.key))


FRAMEWORK = Framework(
    name="Vue and Pinia", stub=_STUB, generate_member=_generate_member, find_global=_find_global, read_file=_read_hooks
)
