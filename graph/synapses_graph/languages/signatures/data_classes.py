"""Work out the constructor that a dataclass, attrs class or similar model gets from its annotated fields."""

import ast
import re
import textwrap
import warnings
from collections.abc import Sequence

from msgspec import Struct

from synapses_graph.languages.signatures.compatibility import Parameter

_DATACLASS_DECORATOR = re.compile(r"(?:\w+\.)*(?:dataclass|define|frozen|mutable)|attr\.(?:s|dataclass)")
_POSITIONAL_INIT_BASES = frozenset({"NamedTuple", "Struct"})
_KEYWORD_ONLY_INIT_BASES = frozenset({"BaseModel", "TypedDict"})
_DATACLASS_FIELD_FUNCTION = re.compile(r"(?:\w+\.)*(?:field|Field|ib|attrib)")
_DEFAULT_KWARGS = frozenset({"default", "default_factory", "factory"})
_NON_FIELD_ANNOTATION = re.compile(r"(?:\w+\.)*(?:ClassVar|KW_ONLY)\b")
_BASE_CLASS_WITHOUT_INIT = re.compile(r"(?:\w+\.)*(?:object|ABC|Generic)\b")


class PythonClass(Struct):
    fields: dict[str, Parameter]
    bases: list[str]  # These are the unqualified names of the bases that might provide a constructor.
    is_decorated: bool  # Its subclasses add fields only if they are decorated too.
    library_base: str  # Under this base, such as `BaseModel`, every subclass adds its fields.
    has_other_decorators: bool
    is_keyword_only: bool
    ignores_unknown_keywords: bool


def read_python_class(lines: Sequence[str]) -> PythonClass | None:
    """Parse the source lines of a class. Return None if the running Python cannot parse them."""
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(textwrap.dedent("\n".join(lines))).body[0]
    except (SyntaxError, ValueError, RecursionError, MemoryError, IndexError):
        return None
    if not isinstance(node, ast.ClassDef):
        return None
    decorators = [d for d in node.decorator_list if _DATACLASS_DECORATOR.fullmatch(_callee_name(d))]
    options = _keyword_values(node.keywords + [k for d in decorators if isinstance(d, ast.Call) for k in d.keywords])
    names = [ast.unparse(base).partition("[")[0] for base in node.bases]
    bases = [name.rpartition(".")[2] for name in names if not _BASE_CLASS_WITHOUT_INIT.match(name)]
    model_base = next((base for base in bases if base in _POSITIONAL_INIT_BASES | _KEYWORD_ONLY_INIT_BASES), "")
    return PythonClass(
        fields=_read_dataclass_fields(node, options),
        bases=[base for base in bases if base != model_base],
        is_decorated=bool(decorators) and options.get("init") != "False",
        library_base=model_base,
        has_other_decorators=len(decorators) < len(node.decorator_list),
        is_keyword_only=model_base in _KEYWORD_ONLY_INIT_BASES,
        ignores_unknown_keywords=model_base == "BaseModel",
    )


def _read_dataclass_fields(node: ast.ClassDef, options: dict[str, str]) -> dict[str, Parameter]:
    fields, by_position = {}, options.get("kw_only") != "True"
    for statement in node.body:
        if not (isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name)):
            continue
        name, annotation, value = statement.target.id, ast.unparse(statement.annotation), statement.value
        by_position &= not annotation.endswith("KW_ONLY")
        is_field_call = isinstance(value, ast.Call) and _DATACLASS_FIELD_FUNCTION.fullmatch(_callee_name(value))
        keywords = _keyword_values(value.keywords) if isinstance(value, ast.Call) and is_field_call else {}
        if _NON_FIELD_ANNOTATION.match(annotation) or keywords.get("init") == "False":
            continue
        has_default = value is not None
        if isinstance(value, ast.Call) and is_field_call:
            defaults = [*map(ast.unparse, value.args[:1]), *(keywords[k] for k in _DEFAULT_KWARGS & keywords.keys())]
            has_default = any(default != "..." for default in defaults)
        # The field may be optional if it has an alias, has its default in its annotation, or is private.
        has_alias = any("alias" in key for key in keywords)
        is_unclear = has_alias or re.search("NotRequired|default", annotation) or name[0] == "_"
        is_required = not (has_default or is_unclear or options.get("total") == "False")
        fields[name] = Parameter(name, is_required, by_position and keywords.get("kw_only") != "True", by_keyword=True)
    return fields


def _callee_name(node: ast.expr) -> str:
    return ast.unparse(node.func if isinstance(node, ast.Call) else node)


def _keyword_values(keywords: list[ast.keyword]) -> dict[str, str]:
    return {keyword.arg or "": ast.unparse(keyword.value) for keyword in keywords}
