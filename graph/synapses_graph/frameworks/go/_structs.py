"""Read a Go struct as a database library does: its fields, its columns and its table's name."""

import re
from collections.abc import Iterator

from synapses_graph.languages.go import RETURNED_STRING
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import TypeOrInstance, ValueSet, Variable, function_values

# GORM takes each of these for one word, so `HTTPURL` is `http_url` and `UserIDs` is `user_ids`.
_INITIALISM = re.compile(
    "API|ASCII|CPU|CSS|DNS|EOF|GUID|HTML|HTTP|ID|IP|JSON|LHS|QPS|RAM|RHS|RPC|SLA|SMTP|SSH|TLS|TTL|UID|UI|UUID|URI|URL"
    "|UTF8|VM|XML|XSRF|XSS"
)
_WORD_START = re.compile(r"(?<=[^A-Z_])(?=[A-Z](?!_))|(?<=[A-Z])(?=[A-Z][a-z])")
_PLURALS = [
    (re.compile(f"(?:{ending})$"), plural)
    for ending, plural in (
        ("(?<![a-z])(?:equipment|information|money|series|species|news|fish|sheep)", r"\g<0>"),
        ("person", "people"),
        ("child", "children"),
        ("(?<!hu)man", "men"),
        ("quiz", "quizzes"),
        ("(?<=matr)ix|(?<=ind)ex|(?<=vert)ex", "ices"),
        ("x|ch|ss|sh|status|alias|bus", r"\g<0>es"),
        ("(?<=[^aeiou])y", "ies"),
        ("(?<=s)is", "es"),
        ("(?<=[ti])(?:um|a)", "a"),
        ("(?<=[lr])f|(?<!f)fe", "ves"),
        (r"[s\d]", r"\g<0>"),
    )
]
_MAX_NESTING = 4


def snake_case(name: str) -> str:
    return _WORD_START.sub("_", _INITIALISM.sub(lambda found: found[0].title(), name)).lower()


def default_table(struct: DeclarationRef) -> str:
    return plural_of(snake_case(struct.declaration.name))


def plural_of(name: str) -> str:
    return next((ending.sub(plural, name, 1) for ending, plural in _PLURALS if ending.search(name)), name + "s")


def declared_table(resolver: Resolver, struct: DeclarationRef) -> str:
    methods = function_values(resolver.classes.member(instance := TypeOrInstance(struct), "TableName", instance))
    return tag_of(methods[0].entity, RETURNED_STRING) if methods else ""


def tag_of(field: DeclarationRef, key: str) -> str:
    return (field.declaration.literals or {}).get(key, "")


def struct_in(resolver: Resolver, values: ValueSet, depth: int = 0) -> DeclarationRef | None:
    """Return the project's struct that a value is, or that it is a slice of."""
    for value in values:
        if isinstance(value, TypeOrInstance) and depth < _MAX_NESTING:
            if not value.entity.is_library and value.entity.declaration.kind is SymbolKind.CLASS:
                return value.entity
            for ancestor in resolver.classes.ancestry(value.entity).ancestors:
                if ancestor.is_builtin("Slice") and (found := resolver.classes.upcast(value, ancestor.entity)):
                    return struct_in(resolver, found.type_arguments[0], depth + 1)
    return None


def struct_of_field(resolver: Resolver, field: DeclarationRef) -> DeclarationRef | None:
    return struct_in(resolver, resolver.members.declared_value(field, field.declaration.value))


def field_named(resolver: Resolver, struct: DeclarationRef | None, name: str) -> DeclarationRef | None:
    members = resolver.classes.member(TypeOrInstance(struct), name, TypeOrInstance(struct)) if struct else ()
    return next((value.entity for value in members if isinstance(value, Variable)), None)


def exported_fields(resolver: Resolver, struct: DeclarationRef) -> Iterator[DeclarationRef]:
    """Yield a struct's own fields and then the promoted ones."""
    ancestors = resolver.classes.ancestry(struct).ancestors
    for name in dict.fromkeys(name for ancestor in ancestors for name in ancestor.entity.declaration.members or ()):
        if name[:1].isupper() and (field := field_named(resolver, struct, name)) and not field.is_library:
            yield field
