"""The fields that DQL and the strings of a query builder name, through the aliases of their function.

A function may go on with a query that another has begun. Its aliases are then those on which the whole file agrees.
"""

import re

from synapses_graph.frameworks.php._symfony import members_named
from synapses_graph.frameworks.php.doctrine import entity_of, related, use_path
from synapses_graph.resolve.values import ValueSet, as_inferred, instances, shift_type_level, union
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse

_PATH = re.compile(r"'[^'\n]*'|(?<![\w.:$\\/@%-])([A-Za-z_]\w*+)\.(\w++(?:\.\w++)*+)")


def _declarations(use: NameUse) -> dict[str, list[tuple[str, str, NameUse]]]:
    """Return the function and the joined path, if any, of each declaration of each alias."""
    found: dict[str, list[tuple[str, str, NameUse]]] = {}
    for declaration in use.others_at("query alias"):
        function, alias, path = declaration.text.split(" ")
        found.setdefault(alias, []).append((function, path, declaration))
    return found


class _Aliases:
    def __init__(self, use: NameUse) -> None:
        self._resolver = use.resolver
        self._declarations = _declarations(use)
        self._found: dict[tuple[str, str], ValueSet] = {}

    def entity(self, function: str, alias: str) -> ValueSet:
        if (function, alias) not in self._found:
            self._found[function, alias] = ()  # An alias may be joined to itself.
            everywhere = self._declarations.get(alias, [])
            own = [declaration for declaration in everywhere if declaration[0] == function]
            declared = [self._declared(*declaration) for declaration in own or everywhere]
            classes = {value.entity for values in declared for value in instances(values)}
            entity = next(filter(instances, declared), ()) if len(classes) == 1 else ()
            self._found[function, alias] = entity if own else as_inferred(entity)
        return self._found[function, alias]

    def _declared(self, function: str, path: str, declaration: NameUse) -> ValueSet:
        if "." in path:
            alias, _, name = path.partition(".")
            fields = members_named(self._resolver, self.entity(function, alias), f"${name}")
            entity = union([related(self._resolver, field.entity) for field in fields])
            return as_inferred(entity) if any(field.inferred for field in fields) else entity
        subject = declaration.subject()
        return entity_of(self._resolver, subject) if path == "repository" else shift_type_level(subject, -1)


def _read_query(use: NameUse) -> None:
    function, _, text = use.text.partition(" ")
    aliases = _Aliases(use)
    for found in _PATH.finditer(text):
        if found[1] and (entity := aliases.entity(function, found[1])):
            use_path(use, entity, found[2], text.count("\n", 0, found.start()))


FRAMEWORK = Framework(name="DQL", name_readers={"query": _read_query, "query alias": lambda _: None})
