"""The variables that Django's class-based views give their templates, and what templates read from forms."""

from collections.abc import Iterator

from synapses_graph.frameworks.python._contexts import returned_variables, variable_of, variables_in
from synapses_graph.frameworks.python._django_relations import is_model
from synapses_graph.frameworks.python._paths import base_names
from synapses_graph.frameworks.python._sqlalchemy_models import is_mapped
from synapses_graph.model import SymbolKind
from synapses_graph.resolve import values as resolved
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ContextRow, Variable
from synapses_graph.wiring.source_file import SourceFile

_LIST_BASES = ("ListView", "FilterView", "ArchiveView", "ArchiveIndexView", "MultipleObjectMixin")
_OBJECT_BASES = ("DetailView", "CreateView", "UpdateView", "DeleteView", "SingleObjectMixin")


def view_variables(view: Definition) -> list[Variable]:
    variables = [*_generic_variables(view), *variables_in(view.member("extra_context"))]
    for ancestor in view.ancestors():
        for method in ancestor.own_members(SymbolKind.METHOD):
            variables += returned_variables(method) if method.name in ("get_context_data", "get_context") else []
    return [variable for variable in variables if variable]


def _generic_variables(view: Definition) -> Iterator[Variable | None]:
    resolver, file, bases = view.evaluator.resolver, view.entity.file, base_names(view)
    own = resolved.TypeOrInstance(view.entity)
    form = _instances(resolver, own, "form_class")
    yield from (variable_of("view", (own,)), variable_of("form", form))
    model = _instances(resolver, own, "model") or _model_of_queryset(view) or _model_of_form(resolver, form)
    chosen = view.member("context_object_name")
    default = (
        model[0].entity.declaration.name.lower() if model and isinstance(model[0], resolved.TypeOrInstance) else ""
    )
    if any(base.endswith(_LIST_BASES) for base in bases):
        lists = resolver.modules.lookup_in_library(file.language, "list")
        items = tuple(
            resolved.TypeOrInstance(v.entity, (model,)) for v in lists if isinstance(v, resolved.TypeOrInstance)
        )
        names = ("object_list", "page_obj", chosen if isinstance(chosen, str) else f"{default}_list")
        yield from (variable_of(name, items) for name in names if model)
    elif any(base.endswith(_OBJECT_BASES) for base in bases):
        model = _result_of(view, "get_object") or model
        yield from (variable_of(name, model) for name in ("object", chosen if isinstance(chosen, str) else default))


def _instances(resolver: Resolver, owner: resolved.Value, *names: str) -> resolved.ValueSet:
    """Return instances of the class that a chain of attributes, such as `Meta.model`, holds."""
    values: resolved.ValueSet = (owner,)
    for name in names:
        classes = [value for value in values if isinstance(value, resolved.TypeOrInstance)]
        members = resolver.members.lookup(classes[0], name, classes[0].entity.file) if classes else ()
        values = resolver.members.variables_to_values(members)
    return resolved.shift_type_level(values, -1)


def _model_of_form(resolver: Resolver, forms: resolved.ValueSet) -> resolved.ValueSet:
    return resolved.union([_instances(resolver, form, "Meta", "model") for form in forms])


def _result_of(view: Definition, name: str) -> resolved.ValueSet:
    method = view.methods().get(name)
    results = view.evaluator.resolver.members.result_of(resolved.FunctionValue(method.entity)) if method else ()
    return tuple(value for value in results if isinstance(value, resolved.TypeOrInstance))


def _model_of_queryset(view: Definition) -> resolved.ValueSet:
    """A queryset's first type argument is its model."""
    resolver, own = view.evaluator.resolver, resolved.TypeOrInstance(view.entity)
    assigned = resolver.members.variables_to_values(resolver.members.lookup(own, "queryset", view.entity.file))
    querysets = [v for v in (*_result_of(view, "get_queryset"), *assigned) if isinstance(v, resolved.TypeOrInstance)]
    return next((queryset.type_arguments[0] for queryset in querysets if queryset.type_arguments), ())


def _read_form(resolver: Resolver, form: resolved.Value, name: str, members: resolved.ValueSet) -> resolved.ValueSet:
    """A model form has its model's fields, and the model as its `instance`."""
    is_declared = any(isinstance(member, resolved.Member) and not member.entity.is_library for member in members)
    if is_declared or not isinstance(form, resolved.TypeOrInstance) or "Form" not in form.entity.declaration.name:
        return members
    models = resolved.as_inferred(_model_of_form(resolver, (form,)))
    if name == "instance":
        return models or members
    fields = [field for model in models for field in resolver.members.lookup(model, name, form.entity.file)]
    is_own_attribute = name in ("errors", "media", "fields", "data", "prefix", "initial")
    return members if is_own_attribute else tuple(f for f in fields if isinstance(f, resolved.Variable)) or members


def _is_data_model(resolver: Resolver, entity: DeclarationRef) -> bool:
    return is_model(resolver, entity) or is_mapped(resolver, entity)


def _read_context_processors(file: SourceFile) -> None:
    """Every template gets the variables of the functions in a module of this conventional name."""
    for function in file.definitions(SymbolKind.FUNCTION) if "context_processor" in file.path else ():
        if variables := returned_variables(function):
            file.emit(function, ContextRow(tuple(variables), scope="global"))


FRAMEWORK = Framework(
    name="The variables of Python's templates",
    typed_calls=r"render|[tT]emplate|_context|context_|context = \{|ctx|_tag\b",
    read_file=_read_context_processors,
    read_template_member=_read_form,
    is_data_model=_is_data_model,
)
