"""The fields that a class lists or declares for its model: `Meta`, forms, serializers, filter sets, admins and views.

marshmallow-sqlalchemy's schemas and factory_boy's factories follow Django's form, so the model may be of any ORM.
"""

import re

from msgspec.structs import replace

from synapses_graph.frameworks.python import _classes as classes
from synapses_graph.frameworks.python import _django_relations as relations
from synapses_graph.frameworks.python._django_lookups import fields_on_path, use_lookup
from synapses_graph.frameworks.python._served_models import served_model
from synapses_graph.languages.python.class_options import OPTIONS
from synapses_graph.languages.python.conventions import SERVED_INSTANCE, SERVED_QUERYSET
from synapses_graph.languages.python.initializers import CALLEE, FIRST_ARGUMENT
from synapses_graph.languages.python.written_names import Place
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import CallableType, TypeOrInstance, ValueSet
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EdgeRow, EntryPointRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.written_names import NameUse

_FORM_PACKAGES = ("django.forms", "django.contrib.auth.forms", "rest_framework", "wtforms", "flask_wtf")
_SOURCE_KEYWORDS = ("source", "field_name", "attribute", "method", "method_name")
# These options may also name the class's own fields and methods, and the model's properties.
_OPTIONS_WITH_OWN_MEMBERS = re.compile(
    r"fields|exclude|\w*fieldsets|read_?only_fields|list_display\w*|sortable_by|actions|extra_kwargs|widgets|labels"
    r"|help_texts|error_messages|\w+_order|dump_only|load_only|additional"
)
_INSTANCES, _QUERYSETS = (SERVED_INSTANCE, "instance", "object"), (SERVED_QUERYSET, "object_list", "qs")
_METHODS_GIVING_AN_INSTANCE, _METHODS_GIVING_A_QUERYSET = ("save", "get_object"), ("get_queryset", "filter_queryset")
_CLASS_BY_METHOD = {"get_serializer": "serializer_class", "get_form": "form_class"}
_GENERATED_NAMES = frozenset((*_INSTANCES, *_QUERYSETS, *_METHODS_GIVING_AN_INSTANCE, *_METHODS_GIVING_A_QUERYSET))


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    if name in _CLASS_BY_METHOD and classes.inherits_from(resolver, receiver.entity, "django", "rest_framework"):
        made = classes.instances(classes.value_of(resolver, receiver.entity, _CLASS_BY_METHOD[name]))
        return (CallableType(helpers),) if (helpers := tuple(made)) else ()
    if name not in _GENERATED_NAMES or not classes.inherits_from(resolver, receiver.entity, "django", "rest_framework"):
        return ()
    if relations.is_model(resolver, receiver.entity) or not (model := served_model(resolver, receiver.entity)):
        return ()
    values: ValueSet = (replace(model, inferred=True),)
    if name in _QUERYSETS or name in _METHODS_GIVING_A_QUERYSET:
        managers = resolver.members.lookup(replace(values[0], type_level=1), "_default_manager", receiver.entity.file)
        values = resolver.members.variables_to_values(managers)
    return values if name in _INSTANCES or name in _QUERYSETS else (CallableType(values),)


def _stands_for_model_field(member: DeclarationRef) -> bool:
    """A declared field replaces the model's field of its name, unless it takes its value from somewhere else."""
    kind, literals = classes.literal(member, CALLEE) or "", member.declaration.literals or {}
    has_other_source = kind.endswith("Filter") and FIRST_ARGUMENT in literals
    return bool(kind) and "Method" not in kind and not has_other_source and literals.keys().isdisjoint(_SOURCE_KEYWORDS)


def _use_field(use: NameUse, owner: DeclarationRef, *, takes_methods: bool) -> None:
    """Use the field of a form or a serializer, which it declares or takes from its model."""
    own = classes.member_named(use.resolver, owner, use.text)
    if own is not None and (classes.literal(own, CALLEE) or (takes_methods and not classes.is_variable(own))):
        use.use(own)
        if not _stands_for_model_field(own):
            return
    if model := served_model(use.resolver, owner):
        use_lookup(use, model, use.text, takes_properties=True)


def _read_option(use: NameUse) -> None:
    resolver, option = use.resolver, use.place.removeprefix(Place.OPTION)
    for holder in classes.instances(use.subject()):
        is_meta = holder.entity.declaration.name == "Meta"
        owner = holder.entity.parent if is_meta else holder.entity
        if option.isupper() or option.startswith("__") or (is_meta and relations.is_model(resolver, owner)):
            use_lookup(use, TypeOrInstance(owner), use.text)
        elif _OPTIONS_WITH_OWN_MEMBERS.fullmatch(option):
            is_admin = classes.inherits_from(resolver, owner, "django.contrib.admin", "django.contrib.auth.admin")
            if is_meta or is_admin or served_model(resolver, owner):
                _use_field(use, owner, takes_methods=not is_meta)
        elif (model := served_model(resolver, owner)) and option == "model":
            use.use(model.entity)
        elif model:
            use_lookup(use, model, use.text)


def _read_form_field(use: NameUse) -> None:
    for form in classes.instances(use.subject()):
        if classes.inherits_from(use.resolver, form.entity, *_FORM_PACKAGES, "django_filters"):
            _use_field(use, form.entity, takes_methods=False)


def _read_field_argument(use: NameUse) -> None:
    if (field := classes.declared_field(use)) is None:
        return
    keyword, kind = use.place.removeprefix(Place.ARGUMENT), classes.literal(field, CALLEE) or ""
    if keyword.startswith("method") or (keyword == FIRST_ARGUMENT and "Method" in kind):
        if method := classes.member_named(use.resolver, field.parent, use.text):
            use.use(method)
    elif (keyword != FIRST_ARGUMENT or kind.endswith("Filter")) and (model := served_model(use.resolver, field.parent)):
        use_lookup(use, model, use.text, takes_properties=True)


def _read_declared_members(source: SourceFile) -> None:
    file, resolver = source.evaluator.file, source.evaluator.resolver
    for ordinal, declaration in enumerate(file.outline.declarations):
        is_hook = declaration.name.startswith(("clean_", "validate_")) and declaration.kind is SymbolKind.METHOD
        if is_hook or (declaration.literals and declaration.parent and CALLEE in declaration.literals):
            member = file.entity(ordinal)
            if rows := _rows_of_hook(resolver, member) if is_hook else _rows_of_field(resolver, member):
                source.emit(source.evaluator.definition_of(member), *rows)


def _rows_of_field(resolver: Resolver, field: DeclarationRef) -> list[EdgeRow | EntryPointRow]:
    owner, name = field.parent, field.declaration.name
    if classes.literal(field, CALLEE) == "SerializerMethodField" and field.declaration.literals == {
        CALLEE: "SerializerMethodField"
    }:
        return list(classes.edges_to(classes.member_named(resolver, owner, f"get_{name}")))
    model = served_model(resolver, owner) if _stands_for_model_field(field) else None
    return list(classes.edges_to(*fields_on_path(resolver, model.entity, name, takes_properties=True))) if model else []


def _rows_of_hook(resolver: Resolver, method: DeclarationRef) -> list[EdgeRow | EntryPointRow]:
    """A form calls `clean_email`, and a serializer `validate_email`, for as long as it has the field `email`."""
    owner, name = method.parent, method.declaration.name.partition("_")[2]
    if not classes.inherits_from(resolver, owner, *_FORM_PACKAGES):
        return []
    own, model = classes.field_named(resolver, owner, name), served_model(resolver, owner)
    fields = [own] if own else []
    if model and (own is None or _stands_for_model_field(own)):
        fields += fields_on_path(resolver, model.entity, name)
    return [*classes.edges_to(*fields), EntryPointRow("its class, to validate a field")] if fields else []


FRAMEWORK = Framework(
    name="Classes that serve a model",
    generate_member=_generate_member,
    read_file=_read_declared_members,
    name_readers={
        f"{Place.OPTION}{{{','.join(OPTIONS)}}}": _read_option,
        f"{{{Place.FORM_FIELD},{Place.KEY}}}": _read_form_field,
        f"{Place.ARGUMENT}{{{','.join((FIRST_ARGUMENT, *_SOURCE_KEYWORDS))}}}": _read_field_argument,
    },
)
