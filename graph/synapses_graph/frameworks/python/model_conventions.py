"""What applications do by habit with the models of any ORM. Both habits give only `likely` edges.

A variable of unknown type is named after its model, as in `order.total` in a file that imports `Order`. And a function
such as `make_order(**fields)` passes the keywords that it does not name on to the model that it returns.
"""

from synapses_graph.frameworks.python import _classes as classes
from synapses_graph.frameworks.python import _django_relations as django
from synapses_graph.frameworks.python import _sqlalchemy_models as sqlalchemy
from synapses_graph.frameworks.python._django_lookups import fields_on_path
from synapses_graph.languages.python.conventions import NAMESAKE
from synapses_graph.languages.python.initializers import NAMED_PARAMETERS
from synapses_graph.languages.python.written_names import Place
from synapses_graph.model import Confidence
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import TypeOrInstance, ValueSet, Variable, function_values
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse


def _is_model(resolver: Resolver, entity: DeclarationRef) -> bool:
    return django.is_model(resolver, entity) or sqlalchemy.is_mapped(resolver, entity)


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    """Methods are left out, because a name such as `get` or `save` says too little about its receiver."""
    if receiver.entity.declaration.name != NAMESAKE or not receiver.type_arguments:
        return ()
    for model in classes.instances(receiver.type_arguments[0]):
        if _is_model(resolver, model.entity):
            members = resolver.members.lookup(model, name, receiver.entity.file)
            return tuple(member for member in members if type(member) is Variable)
    return ()


def _read_keyword(use: NameUse) -> None:
    for function in function_values(use.subject()):
        named = classes.literal(function.entity, NAMED_PARAMETERS)
        if named is not None and use.text not in named.split():
            for model in classes.instances(use.resolver.members.result_of(function)):
                if _is_model(use.resolver, model.entity):
                    for field in fields_on_path(use.resolver, model.entity, use.text):
                        use.use(field, Confidence.LIKELY)


FRAMEWORK = Framework(
    name="Conventions for models", generate_member=_generate_member, name_readers={Place.KEYWORD: _read_keyword}
)
