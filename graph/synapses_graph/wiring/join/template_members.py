"""Look up what a template reads from a value. Templates call methods without parentheses, and use getters by name."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from msgspec import Struct

from synapses_graph.languages import language_named
from synapses_graph.languages.paths import path_proximity
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.memo import TooDeepError
from synapses_graph.resolve.values import (
    CallableType,
    Member,
    Namespace,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    as_inferred,
    function_values,
    has_known_value,
    union,
)
from synapses_graph.wiring.models import ModelSet
from synapses_graph.wiring.rows import ELEMENT
from synapses_graph.wiring.tables import Column


class ProjectTypes(Struct, frozen=True):
    """What the join needs to follow a template's variables into the project's classes."""

    resolver: Resolver
    models_for: Callable[[str], ModelSet]  # It is given a family of languages.
    list_classes: Callable[[], Iterable[tuple[str, str, int]]]  # Each is a name, a path and an ordinal.
    reads: list[set[int]] = []  # The hashes of what the resolver looks up are added here.


class Read(Struct, frozen=True):
    members: ValueSet = ()  # These are the definitions that are used.
    values: ValueSet = ()


class TemplateMembers:
    def __init__(self, project: ProjectTypes) -> None:
        self._project = project
        self._resolver = project.resolver
        self._reads: dict[tuple[Value, str], Read] = {}
        self._models: dict[str, ValueSet] = {}
        self._begin_query()

    def _begin_query(self) -> None:
        """Each query starts afresh, so that a cycle in one cannot change the result of another."""
        self._project.reads.append(self._resolver.memo.begin_file())

    def read(self, value: Value, step: str) -> Read:
        if (value, step) not in self._reads:
            self._begin_query()
            try:
                self._reads[value, step] = self._read(value, step)
            except TooDeepError:
                self._reads[value, step] = Read()
        return self._reads[value, step]

    def _read(self, value: Value, step: str) -> Read:
        value = value.bound[0] if isinstance(value, TypeVariable) and value.bound else value
        modules = self._resolver.modules.module_entities(value.module) if isinstance(value, Namespace) else []
        entity = value.entity if isinstance(value, TypeOrInstance) else next(iter(modules), None)
        if entity is None:
            return Read()
        if isinstance(value, TypeOrInstance) and (step == ELEMENT or step.isdecimal()):
            items = self._items(value, step)
            return Read((), as_inferred(items) if value.inferred else items)
        members = self._resolver.members.lookup(value, step, entity.file)
        for read_member in self._project.models_for(entity.file.language.family).template_member_readers:
            members = read_member(self._resolver, value, step, members)
        if not has_known_value(members):
            return Read()
        functions = [function for function in function_values(members) if not function.is_extension_method()]
        columns = [member for member in members if type(member) is Column]
        fields = tuple([member for member in members if not function_values((member,)) and member not in columns])
        values = self._resolver.members.variables_to_values(fields)
        values = union([v.result if isinstance(v, CallableType) and not v.type_level else (v,) for v in values])
        results = [self._resolver.members.result_of(function) for function in functions[:1]]
        overloads = as_inferred(tuple(functions)) if len(functions) > 1 else functions
        used = [m for m in (*fields, *overloads) if isinstance(m, Member) or m.type_level]
        return Read((*used, *columns), union([values, *results]))

    def _items(self, container: TypeOrInstance, step: str) -> ValueSet:
        file, calls, arguments = container.entity.file, self._resolver.calls, container.type_arguments
        if step != ELEMENT and container.is_tuple() and int(step) < len(arguments):
            return arguments[int(step)]
        if file.language.is_statically_typed:
            return calls.operator_result(container, file.language.index_operator, (), file) or union(arguments[-1:])
        iterators = calls.operator_result(container, "__iter__", (), file)
        items = union([calls.operator_result(iterator, "__next__", (), file) for iterator in iterators])
        return items if iterators else calls.operator_result(container, file.language.index_operator, (), file)

    def result_of(self, path: str, ordinal: int) -> ValueSet:
        """Return what a function of the project, such as a filter, returns."""
        file = self._resolver.loader.load_file(path)
        if file is None or not 0 < ordinal < len(file.outline.declarations):
            return ()
        self._begin_query()
        try:
            return self._resolver.members.declared_value(entity := file.entity(ordinal), entity.declaration.value)
        except TooDeepError:
            return ()

    @cached_property
    def _classes(self) -> dict[str, list[tuple[str, int]]]:
        classes = defaultdict(list)
        for name, path, ordinal in sorted(self._project.list_classes()):
            classes[name.lower()].append((path, ordinal))
        return classes

    def _instances(self, name: str) -> list[TypeOrInstance]:
        places = ((self._resolver.loader.load_file(path), n) for path, n in self._classes.get(name.lower(), ()))
        return [TypeOrInstance(file.entity(ordinal)) for file, ordinal in places if file]

    def declared_class(self, family: str, written: str, user: str) -> ValueSet:
        """Return an instance of the class that a template names. Among namesakes, its qualifier or nearness decides."""
        if written.endswith("[]"):
            items = self.declared_class(family, written[:-2], user)
            lists = self._resolver.modules.lookup_in_library(language_named(family), "List")
            return tuple([TypeOrInstance(v.entity, (items,)) for v in lists if isinstance(v, TypeOrInstance)])
        *qualifiers, name = written.split(".")
        found = [v for v in self._instances(name) if v.entity.file.language.family == family]
        found = [v for v in found if v.entity.declaration.name == name]

        def fit(value: TypeOrInstance) -> tuple[int, bool, int]:
            path, words = value.entity.file.path, value.entity.id.replace("::", "/").replace(".", "/").split("/")
            return sum(word in words for word in qualifiers), path.startswith(user), path_proximity(path, user)

        best = [value for value in found if fit(value) == max(map(fit, found))]
        is_one_class = len(best) == 1 or all(value.entity.declaration.is_partial for value in best)
        if not best or not is_one_class:
            return ()
        return (best[0],) if len(found) == 1 or fit(best[0])[1] else as_inferred((best[0],))

    def data_model_named(self, variable: str) -> ValueSet:
        """Return an instance of the only data model that a variable such as `shelf_book` is named after."""
        if variable not in self._models:
            self._begin_query()
            name = variable.replace("_", "")  # Some projects name a model after its table, in the plural.
            models = tuple(filter(self._is_data_model, [*self._instances(name), *self._instances(f"{name}s")]))
            self._models[variable] = as_inferred(models) if len(models) == 1 else ()
        return self._models[variable]

    def _is_data_model(self, value: TypeOrInstance) -> bool:
        frameworks = self._project.models_for(value.entity.file.language.family).frameworks
        try:
            return any(f.is_data_model(self._resolver, value.entity) for f in frameworks if f.is_data_model)
        except TooDeepError:
            return False
