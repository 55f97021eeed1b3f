"""Strings that name a member: the methods of testify's mocks, and the fields in wire, go-cmp and validator's tags."""

import re

from synapses_graph.frameworks.go import _structs as structs
from synapses_graph.languages.go import MEMBER_NAME, TAG
from synapses_graph.resolve.values import ExternalValue, TypeOrInstance, Value
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse

_OWNERS = frozenset(
    {"github.com/stretchr/testify/mock.Mock", "github.com/google/wire", "github.com/google/go-cmp/cmp/cmpopts"}
)
_VALIDATION_TAG = re.compile(r'\b(?:validate|binding):"([^"]*)"')
_COMPARED_FIELD = re.compile(r"(?:eq|ne|gte?|lte?)field=(\w+)|(?:required|excluded)_(if|unless|with\w*)=([^,|]*)")


def _takes_member_names(use: NameUse, value: Value) -> bool:
    if isinstance(value, TypeOrInstance):
        entities = [ancestor.entity for ancestor in use.resolver.classes.ancestry(value.entity).ancestors]
        bases = (use.resolver.members.declared_value(e, row) for e in entities for row in e.declaration.bases)
        return any(type(base) is ExternalValue and base.access_path in _OWNERS for found in bases for base in found)
    return isinstance(value, ExternalValue) and value.access_path in _OWNERS


def _read_member_name(use: NameUse) -> None:
    if any(_takes_member_names(use, receiver) for receiver in use.subject(0)):
        for owner in use.subject(1):
            use.use_all(use.resolver.members.lookup(owner, use.text, use.file))


def _read_validation_tag(use: NameUse) -> None:
    struct = structs.struct_in(use.resolver, use.subject(1))
    for name, condition, words in _COMPARED_FIELD.findall(",".join(_VALIDATION_TAG.findall(use.text))):
        # `required_if` and `required_unless` have a value after each field.
        for word in [name] if name else words.split()[:: 1 if condition.startswith("with") else 2]:
            if field := structs.field_named(use.resolver, struct, word):
                use.use(field)


FRAMEWORK = Framework(name="Members by name", name_readers={MEMBER_NAME: _read_member_name, TAG: _read_validation_tag})
