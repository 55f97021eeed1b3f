"""The attributes of serde, validator, clap and others that name a function, a type or a field in a string."""

from synapses_graph.languages.rust import ATTRIBUTE_STRING
from synapses_graph.resolve.values import ValueSet, union
from synapses_graph.wiring.models import Framework, expand
from synapses_graph.wiring.written_names import NameUse


def _keys(*patterns: str) -> frozenset[str]:
    return frozenset(key for pattern in patterns for key in expand(pattern))


_ITEMS = _keys(
    "serde.{default,serialize_with,deserialize_with,skip_serializing_if,getter,from,try_from,into,remote}",
    "schemars.{default,with,schema_with,example}",
    "validate.{custom,custom.function,schema.function,regex,regex.path}",
    "sqlx.try_from",
    "{clap,structopt}.parse.{from_str,try_from_str,from_os_str}",
    "builder.build_fn.validate",
)
_MODULES = _keys("serde.with")  # The module or type has both of these functions.
_FUNCTIONS_OF_MODULE = ("serialize", "deserialize")
_FIELDS = _keys(
    "validate.{must_match,must_match.other}",
    "{arg,clap,structopt}.{requires,conflicts_with,overrides_with,required_unless_present}",
)


def _members(use: NameUse, owners: ValueSet, name: str) -> ValueSet:
    return union([use.resolver.members.lookup_declared(owner, name, use.file) for owner in owners])


def _read_string(use: NameUse) -> None:
    key, _, path = use.text.partition("=")
    if key in _ITEMS:
        use.use_all(use.referents(0))
    elif key in _MODULES:
        for name in _FUNCTIONS_OF_MODULE:
            use.use_all(_members(use, use.subject(0), name))
    elif key in _FIELDS:
        use.use_all(_members(use, use.subject(1), f".{path}"))


FRAMEWORK = Framework(name="Rust's attributes", name_readers={ATTRIBUTE_STRING: _read_string})
