"""The constructors that Python's libraries make from a class's annotated fields."""

import ast
import re
import textwrap
import warnings
from collections.abc import Sequence

from msgspec import Struct

from synapses_graph.languages.signatures.fitting import Parameter

_DECORATOR = re.compile(r"(?:\w+\.)*(?:dataclass|define|frozen|mutable)|attr\.(?:s|dataclass)")
_BY_POSITION = frozenset({"NamedTuple", "Struct"})
_BY_KEYWORD = frozenset({"BaseModel", "TypedDict"})
_FIELD_CALL = re.compile(r"(?:\w+\.)*(?:field|Field|ib|attrib)")
_DEFAULTS = frozenset({"default", "default_factory", "factory"})
_NOT_A_FIELD = re.compile(r"(?:\w+\.)*(?:ClassVar|KW_ONLY)\b")
_NEUTRAL_BASE = re.compile(r"(?:\w+\.)*(?:object|ABC|Generic)\b")


class PythonClass(Struct):
    fields: dict[str, Parameter]
    bases: list[str]  # Those that could bring a constructor, by their last names.
    is_decorated: bool  # As a dataclass. Its subclasses add fields only if they are decorated too.
    library_base: str  # One whose subclasses all add their fields.
    has_other_decorators: bool
    is_keyword_only: bool

    @property
    def ignores_unknown_keywords(self) -> bool:
        return self.library_base == "BaseModel"


def read_class(lines: Sequence[str]) -> PythonClass | None:
    """Return None if this Python cannot parse it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(textwrap.dedent("\n".join(lines))).body[0]
    except (SyntaxError, ValueError, RecursionError, MemoryError, IndexError):
        return None
    if not isinstance(node, ast.ClassDef):
        return None
    ours = [each for each in node.decorator_list if _DECORATOR.fullmatch(_callee(each))]
    options = _options(node.keywords + [word for each in ours if isinstance(each, ast.Call) for word in each.keywords])
    names = [ast.unparse(base).partition("[")[0] for base in node.bases]
    bases = [name.rpartition(".")[2] for name in names if not _NEUTRAL_BASE.match(name)]
    library_base = next((base for base in bases if base in _BY_POSITION | _BY_KEYWORD), "")
    return PythonClass(
        fields=_fields(node, options),
        bases=[base for base in bases if base != library_base],
        is_decorated=bool(ours) and options.get("init") != "False",
        library_base=library_base,
        has_other_decorators=len(ours) < len(node.decorator_list),
        is_keyword_only=library_base in _BY_KEYWORD,
    )


def _fields(node: ast.ClassDef, options: dict[str, str]) -> dict[str, Parameter]:
    fields, by_position = {}, options.get("kw_only") != "True"
    for statement in node.body:
        if not (isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name)):
            continue
        name, annotation, value = statement.target.id, ast.unparse(statement.annotation), statement.value
        by_position &= not annotation.endswith("KW_ONLY")
        is_field_call = isinstance(value, ast.Call) and _FIELD_CALL.fullmatch(_callee(value))
        own = _options(value.keywords) if isinstance(value, ast.Call) and is_field_call else {}
        if _NOT_A_FIELD.match(annotation) or own.get("init") == "False":
            continue
        has_default = value is not None
        if isinstance(value, ast.Call) and is_field_call:
            defaults = [*map(ast.unparse, value.args[:1]), *(own[key] for key in _DEFAULTS & own.keys())]
            has_default = any(default != "..." for default in defaults)
        # A field may also go by an alias, have its default in its annotation, or be private.
        is_unclear = (
            any("alias" in key for key in own) or re.search("NotRequired|default", annotation) or name[0] == "_"
        )
        is_required = not (has_default or is_unclear or options.get("total") == "False")
        fields[name] = Parameter(name, is_required, by_position and own.get("kw_only") != "True", by_keyword=True)
    return fields


def _callee(node: ast.expr) -> str:
    return ast.unparse(node.func if isinstance(node, ast.Call) else node)


def _options(keywords: list[ast.keyword]) -> dict[str, str]:
    return {keyword.arg or "": ast.unparse(keyword.value) for keyword in keywords}
