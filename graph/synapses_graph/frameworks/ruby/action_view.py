"""What the code of a Rails view means by its names: locals, instance variables, helpers and helper methods."""

from pathlib import Path

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.frameworks.ruby import _records as records
from synapses_graph.frameworks.ruby._controllers import renderer_of
from synapses_graph.languages.inflections import singularize
from synapses_graph.languages.ruby.conventions import (
    HELPERS_KEY,
    NAMED_AS,
    VIEW_CLASS,
    assigned_key,
    helper_method_key,
    local_key,
    view_name,
)
from synapses_graph.languages.ruby.inflections import folded
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import (
    OPAQUE,
    CallableType,
    ExternalValue,
    FunctionValue,
    TypeOrInstance,
    ValueSet,
    Variable,
    as_ambiguous,
    as_inferred,
    function_values,
    has_known_value,
    union,
)
from synapses_graph.wiring.models import Framework, Stub

_VIEW = "ActionView.Base"
_VIEW_GETTERS = ("helpers", "view_context", "helper", "view", "h")
_BUILDERS = ("json", "xml", "api", "pdf")  # A template in plain Ruby writes to one of these, with any method.
_HAS_VIEW = ("ActionController.", "ViewComponent.", "Draper.", "Phlex.", "RSpec.", "ActionView.")


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    entity, path = receiver.entity, receiver.entity.file.path
    if entity.is_library:
        return _helper(resolver, name, "") if entity.file.access_paths and entity.access_path == _VIEW else ()
    if name.startswith(f"<{NAMED_AS}"):
        is_meant = records.is_model(resolver, entity) and _is_named_after(resolver, name[:-1], entity)
        return classes.returning((receiver,) if is_meant else ())
    if entity.declaration.name == VIEW_CLASS:
        return _member_of_view(resolver, path, name)
    if name in _VIEW_GETTERS and any(base.startswith(_HAS_VIEW) for base in classes.outside_bases(resolver, entity)):
        return classes.returning(classes.stub_instance(resolver, _VIEW))
    is_helper = "app/helpers/" in path and entity.declaration.name.endswith("Helper")
    if not receiver.type_level and (is_helper or ("/helpers/" in path and classes.RUBY.is_test(path))):
        return as_inferred(_helper(resolver, name, path) or _helper_method(resolver, None, name))
    return ()


def _member_of_view(resolver: Resolver, path: str, name: str) -> ValueSet:
    """A component's template runs as one of the component's methods."""
    component = _component_of(resolver, path)
    owner = component or renderer_of(resolver, path)
    if name.startswith("<@"):
        return classes.returning(_instance_variable(resolver, owner, path, name[1:-1]))
    if component is not None:
        members = resolver.members.lookup(TypeOrInstance(component), name, component.file)
        return members if has_known_value(members) else ()
    if name in _BUILDERS and not path.endswith((".erb", ".haml", ".slim")):
        return classes.returning((ExternalValue(name),))
    if name == "controller" and owner is not None:
        return classes.returning((TypeOrInstance(owner, inferred=True),))
    if (passed := _passed_local(resolver, path, name)) is not None:
        return (CallableType(_narrowed(resolver, passed, name) or _named_after_model(resolver, name, path)),)
    if view_name(path).endswith(f"/_{name}") and records.model_named(resolver, name, path):
        return classes.returning(_named_after_model(resolver, name, path))  # `render @tags` passes `tag`.
    if members := _helper_method(resolver, owner, name) or _helper(resolver, name, path):
        return members
    return classes.returning(_named_after_model(resolver, name, path)) if "/_" in view_name(path) else ()


def _component_of(resolver: Resolver, path: str) -> DeclarationRef | None:
    name = path.rpartition("app/components/")[2].partition(".")[0] if "app/components/" in path else ""
    return (
        classes.named(resolver, name, path) or classes.named(resolver, name.rpartition("/")[0], path) if name else None
    )


def _instance_variable(resolver: Resolver, owner: DeclarationRef | None, path: str, name: str) -> ValueSet:
    if owner is not None:
        members = resolver.members.lookup(TypeOrInstance(owner), name, owner.file)
        if has_known_value(values := resolver.members.variables_to_values(members)):
            return _narrowed(resolver, as_inferred(_in_own_action(resolver, owner, path, name, values)), name[1:])
    return _named_after_model(resolver, name[1:], path)


def _in_own_action(resolver: Resolver, owner: DeclarationRef, path: str, name: str, values: ValueSet) -> ValueSet:
    """If a template's own action gives the variable a model's records, leave out the other actions' models."""

    def tables(values: ValueSet) -> set[str]:
        return {records.table_name(resolver, record.entity) for record in records.records_in(resolver, values)}

    action = view_name(path).rpartition("/")[2]
    if len(tables(values)) < 2 or (method := classes.method_named(resolver, owner, action)) is None:
        return values
    assigned = (a for a in classes.published(resolver, assigned_key(action, name)) if a.file is method.file)
    own = tables(union([resolver.members.result_of(Variable(variable)) for variable in assigned]))
    return tuple(value for value in values if not own or tables((value,)) <= own)


def _narrowed(resolver: Resolver, values: ValueSet, name: str) -> ValueSet:
    """All of a controller's actions and a partial's callers give values. The name may tell which model is meant."""
    models = {value: {record.entity for record in records.records_in(resolver, (value,))} for value in values}
    if len({records.table_name(resolver, model) for own in models.values() for model in own}) < 2:
        return values
    named = [v for v in values if any(_is_named_after(resolver, singularize(name), model) for model in models[v])]
    return tuple(named) or as_ambiguous(values)


def _is_named_after(resolver: Resolver, name: str, model: DeclarationRef) -> bool:
    """`top_story` may hold a `Story`, or a record of one of its subclasses."""
    bases = (a for a in classes.ancestors(resolver, model) if records.is_model(resolver, a))
    return folded(name).endswith(tuple(base.declaration.name.lower() for base in bases))


def _named_after_model(resolver: Resolver, name: str, path: str) -> ValueSet:
    """Where nothing says what a variable holds, `story` is taken for a `Story` and `stories` for several."""
    if model := records.model_named(resolver, name, path):
        return (TypeOrInstance(model, inferred=True),)
    model = records.model_named(resolver, singularize(name), path)
    return as_inferred(records.relation_of(resolver, model)) if model else ()


def _passed_local(resolver: Resolver, path: str, name: str) -> ValueSet | None:
    """Return None if nothing passes a local of this name to the template."""
    view = view_name(path)
    folder = view.rpartition("/")[0]

    def is_for_view(local: DeclarationRef) -> bool:
        written_folder = (classes.literal(local, "partial") or "").rpartition("/")[0].lstrip("/")
        own_folder = view_name(local.file.path).rpartition("/")[0]
        return written_folder == folder if written_folder else own_folder in (folder, "") or folder == "application"

    passed = list(filter(is_for_view, classes.published(resolver, local_key(view, name)))) if view else []
    values = union([resolver.members.result_of(Variable(local)) for local in passed])
    return as_inferred(tuple(value for value in values if value not in OPAQUE)) if passed else None


def _helper_method(resolver: Resolver, controller: DeclarationRef | None, name: str) -> ValueSet:
    """A shared partial may be rendered by another controller than its folder's."""
    declarers = classes.published(resolver, helper_method_key(name))
    if declarers and controller and not set(declarers).isdisjoint(classes.ancestors(resolver, controller)):
        return classes.methods_named(resolver, controller, name)
    return as_inferred(_only([classes.methods_named(resolver, declarer, name) for declarer in declarers]))


def _helper(resolver: Resolver, name: str, path: str) -> ValueSet:
    """Every view has every helper. Of several with one name, that of the view's own controller is likely meant."""

    def find() -> ValueSet:
        modules = classes.published(resolver, HELPERS_KEY)
        return tuple(method for module in modules for method in classes.methods_named(resolver, module, name))

    methods = function_values(resolver.memo.cached(("rails helper", name), find, ()))
    if len({method.entity for method in methods}) > 1:
        root, folder = path.rpartition("app/")[0], folded(view_name(path).rpartition("/")[0])
        methods = [method for method in methods if method.entity.file.path.startswith(f"{root}app/")] or methods
        own = [m for m in methods if folded(classes.full_name(m.entity.parent)) == f"{folder}helper"]
        return as_inferred(_only([tuple(own or methods)]))
    return tuple(methods[:1])


def _only(groups: list[ValueSet]) -> ValueSet:
    methods = tuple(dict.fromkeys(FunctionValue(f.entity) for group in groups for f in function_values(group)))
    return methods if len(methods) < 2 else as_ambiguous(methods)


FRAMEWORK = Framework(
    name="Action View",
    stub=Stub(Path(__file__).with_name("action_view.rb"), exports=(_VIEW,)),
    generate_member=_generate_member,
)
