"""factory_boy: a factory makes instances of its model, and its declarations and keywords name the model's fields."""

from synapses_graph.frameworks.python import _classes as classes
from synapses_graph.frameworks.python._django_lookups import fields_on_path, use_lookup
from synapses_graph.frameworks.python._served_models import served_model
from synapses_graph.languages.python.conventions import FACTORY_PRODUCT
from synapses_graph.languages.python.initializers import uses_key
from synapses_graph.languages.python.written_names import Place
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import CallableType, TypeOrInstance, ValueSet
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.written_names import NameUse

_USES_FACTORY_BOY = uses_key("factory")
_MAKING_METHODS = (FACTORY_PRODUCT, "create", "build", "create_batch", "build_batch")


def _product_of(resolver: Resolver, factory: DeclarationRef) -> TypeOrInstance | None:
    return served_model(resolver, factory) if classes.inherits_from(resolver, factory, "factory.") else None


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    if name not in _MAKING_METHODS or not (model := _product_of(resolver, receiver.entity)):
        return ()
    return (CallableType(classes.list_of(resolver, (model,)) if name.endswith("_batch") else (model,)),)


def _read_keyword(use: NameUse) -> None:
    if not use.resolver.loader.lookup(_USES_FACTORY_BOY):
        return
    for factory in classes.instances(value for value in use.subject() if value.type_level):
        if model := _product_of(use.resolver, factory.entity):
            use_lookup(use, model, use.text)
            if declared := classes.member_named(use.resolver, factory.entity, use.text.partition("__")[0]):
                use.use(declared)


def _read_declarations(source: SourceFile) -> None:
    file, resolver = source.evaluator.file, source.evaluator.resolver
    for ordinal, declaration in enumerate(file.outline.declarations):
        is_class = declaration.kind is SymbolKind.CLASS
        if is_class and "Factory" in declaration.name and (model := _product_of(resolver, file.entity(ordinal))):
            for member in classes.own_members(file.entity(ordinal)):
                fields = fields_on_path(resolver, model.entity, member.declaration.name)
                source.emit(source.evaluator.definition_of(member), *classes.edges_to(*fields))


FRAMEWORK = Framework(
    name="factory_boy",
    generate_member=_generate_member,
    read_file=_read_declarations,
    name_readers={f"{{{Place.KEYWORD},{Place.QUERY}}}": _read_keyword},
)
