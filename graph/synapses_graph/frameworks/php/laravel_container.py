"""Laravel's facades, which pass their static calls on to an object, and the helpers that give the project's paths."""

from synapses_graph.frameworks.php._eloquent_models import instances, result_of
from synapses_graph.frameworks.php._laravel import application_root, find_method, framework_bases
from synapses_graph.languages.php.illuminate import FACADE_ACCESSOR
from synapses_graph.model import Confidence
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import TypeOrInstance, ValueSet, function_values
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import Value
from synapses_graph.wiring.written_names import NameUse

_FOLDERS = {"base_path": "", "app_path": "app/", "resource_path": "resources/"}


def _facade_method(resolver: Resolver, facade: TypeOrInstance, name: str) -> ValueSet:
    if not facade.type_level or "Illuminate.Support.Facades.Facade" not in framework_bases(resolver, facade.entity):
        return ()
    services = instances(result_of(resolver, facade, find_method(resolver, facade.entity, FACADE_ACCESSOR)))
    return tuple(
        method for service in services for method in function_values(resolver.classes.member(service, name, service))
    )


def _read_mocked_method(use: NameUse) -> None:
    for facade in (value for value in use.subject() if isinstance(value, TypeOrInstance)):
        use.use_all(_facade_method(use.resolver, facade, f"{use.text}()"), Confidence.LIKELY)


def _path(call: Call) -> Value:
    root = application_root(call.evaluator.resolver, call.frame.file.path)
    return f"/{root}{_FOLDERS[call.name]}{call.text('0').lstrip('/')}".rstrip("/")


FRAMEWORK = Framework(
    name="Laravel's container",
    rules=[Custom(f"{{{','.join(_FOLDERS)}}}", _path, is_pure=True)],
    generate_member=_facade_method,
    name_readers={"{shouldReceive,shouldNotReceive,expects}(0)": _read_mocked_method},
)
