"""Extract imports that are written as calls, such as `import_module("db.engine")`, if the name is constant."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.python.definitions import PythonDefinitions
from synapses_graph.languages.scopes import Scope, ScopeKind

_BUILTIN_IMPORT_PARAMETERS = ("name", "globals", "locals", "fromlist", "level")
_PARAMETERS_BY_IMPORT_FUNCTION = {
    "importlib.import_module": ("name", "package"),
    "importlib.util.find_spec": ("name", "package"),
    "importlib.__import__": _BUILTIN_IMPORT_PARAMETERS,
    "builtins.__import__": _BUILTIN_IMPORT_PARAMETERS,
    "pytest.importorskip": ("modname",),
    "runpy.run_module": ("mod_name",),
    "pkgutil.resolve_name": ("name",),
    "django.utils.module_loading.import_string": ("dotted_path",),
    "werkzeug.utils.import_string": ("import_name",),
}
_FUNCTIONS_RETURNING_NO_MODULE = ("find_spec", "run_module")
_FUNCTIONS_IMPORTING_A_MEMBER = ("resolve_name", "import_string")
_IMPORT_FUNCTION_NAMES = tuple({name.rpartition(".")[2] for name in _PARAMETERS_BY_IMPORT_FUNCTION})
_DOTTED_MODULE_NAME = re.compile(r"\.*\w+(?:\.\w+)*|\.+")
_PACKAGE_BEFORE_PLACEHOLDER = re.compile(r"""f?["'](\w+(?:\.\w+)*)\.\w*(?:\{|%s|["']\s*\+)""")
_CONCATENATION_NODE_TYPES = ("string", "concatenated_string", "interpolation", "parenthesized_expression")
_MAX_EVALUATION_DEPTH = 8
_MAX_CONCATENATED_PIECES = 10

DynamicImport = tuple[list[int], int | None]  # It holds the rows that a call imports, and its result's row if known.


class PythonDynamicImports(PythonDefinitions):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._mentions_import_function = any(name in text for name in _IMPORT_FUNCTION_NAMES)
        self.reassigned_names: set[str] = set()  # `+=` or an inner scope changes these, which makes no binding.
        self._candidate_calls: list[tuple[Node, Scope]] = []

    def after_first_pass(self) -> None:
        """Record dynamic imports. This waits for the end of the first pass, because a callee may be an alias."""
        for call, scope in self._candidate_calls:
            self.scope = scope
            for imported, _ in self._imports_of_call(call):
                for row in imported:
                    self.add_import(call, row)
        self.scope = self.file_scope

    def lower_call(self, node: Node) -> int:
        results = [row for _, row in self._imports_of_call(node) if row] if self._mentions_import_function else []
        return self.table.either(results) if results else super().lower_call(node)

    def _imports_of_call(self, call: Node) -> list[DynamicImport]:
        callee, scope = self._follow_assignments(child(call, "function"), self.scope)
        if callee is None or callee.type not in ("identifier", "attribute"):
            return []
        callee_names = self._qualified_names(self.within(scope, partial(self.lower, callee)))
        function = next((name for name in callee_names if name in _PARAMETERS_BY_IMPORT_FUNCTION), None)
        if function is None:
            return []
        arguments = _arguments_by_parameter(call, _PARAMETERS_BY_IMPORT_FUNCTION[function])
        name_node = arguments.get(_PARAMETERS_BY_IMPORT_FUNCTION[function][0])
        is_computed = name_node and self._constant_string(name_node, self.scope) is None
        if name_node and is_computed and (package := _PACKAGE_BEFORE_PLACEHOLDER.match(text_of(name_node))):
            return [([self.table.add(Op.MODULE, package[1])], None)]  # The module is unknown, but its package is known.
        choices = subnodes(name_node)[::2] if name_node and name_node.type == "conditional_expression" else [name_node]
        names = filter(None, (self._constant_string(choice, self.scope) for choice in choices))
        imports = (self._import_by_name(function.rpartition(".")[2], name, arguments) for name in names)
        return list(filter(None, imports))

    def _import_by_name(self, function: str, name: str, arguments: dict[str, Node]) -> DynamicImport | None:
        member = ""
        if function in _FUNCTIONS_IMPORTING_A_MEMBER:
            name, _, member = name.partition(":") if ":" in name else name.rpartition(".")
            name, member = (name, member) if name else (member, "")
        if "package" in arguments and name.startswith("."):
            name = _resolve_relative_name(self._constant_string(arguments["package"], self.scope), name)
        if "level" in arguments:
            level = text_of(arguments["level"])
            name = "." * int(level) + name if re.fullmatch(r"\d", level) else ""
        if not _DOTTED_MODULE_NAME.fullmatch(name):
            return None
        module = self.table.add(Op.MODULE, name)
        if member:
            row = self.table.member(module, member.partition(".")[0])
            return [row], None if "." in member else row
        if function == "__import__":
            return self._import_with_fromlist(name, module, arguments.get("fromlist"))
        return [module], None if function in _FUNCTIONS_RETURNING_NO_MODULE else module

    def _import_with_fromlist(self, name: str, module: int, fromlist: Node | None) -> DynamicImport:
        """Without a `fromlist`, `__import__("a.b")` returns `a`."""
        if fromlist is None or text_of(fromlist) in ("[]", "()", "None"):
            top = name.partition(".")[0]
            return [module], self.table.add(Op.MODULE, top) if top else None
        names = [self._constant_string(item, self.scope) or "" for item in subnodes(fromlist)]
        return [self.table.member(module, name) for name in names if name.isidentifier()] or [module], module

    def _qualified_names(self, row: int, depth: int = 0) -> list[str]:
        """Return the fully qualified names that an expression can have, such as `importlib.import_module`."""
        op, name, _, operands = self.table.rows[row]
        if op == Op.MODULE:
            return [name]
        if op == Op.NAME:
            wildcards = [self.table.rows[self.bound_expr(binding)][1] for binding in self.drafts[0].wildcards]
            return ["builtins"] if name == "__builtins__" else [f"{m}.{name}" for m in ("builtins", *wildcards)]
        if op not in (Op.MEMBER, Op.EITHER, Op.MARK_INFERRED) or depth > _MAX_EVALUATION_DEPTH:
            return []
        inner = [dotted for operand in operands for dotted in self._qualified_names(operand, depth + 1)]
        return [f"{dotted}.{name}" for dotted in inner] if op == Op.MEMBER else inner

    def _follow_assignments(self, node: Node | None, scope: Scope) -> tuple[Node | None, Scope]:
        """Replace a name that is assigned only once by its value. Also return the scope of that value."""
        for _ in range(_MAX_EVALUATION_DEPTH):
            if node is None or node.type != "identifier":
                break
            name, outer = text_of(node), scope
            while outer.parent and (name not in outer.bindings or (outer.kind is ScopeKind.CLASS and outer != scope)):
                outer = outer.parent
            bindings = outer.bindings.get(name, [])
            statement = bindings[0].node if len(bindings) == 1 and name not in self.reassigned_names else None
            if statement is None or statement.type != "assignment" or text_of(subnodes(statement)[0]) != name:
                break
            node, scope = child(statement, "right"), outer
        return node, scope

    def _constant_string(self, expression: Node | None, scope: Scope, depth: int = 0) -> str | None:
        """Evaluate a constant string. The file's own package is `.`, so a name that is built from it is relative."""
        node, scope = self._follow_assignments(expression, scope)
        if node is None or depth > _MAX_EVALUATION_DEPTH:
            return None
        text = text_of(node)
        if node.type == "string_content":
            return text
        if text in ("__package__", "__spec__.parent"):
            return "."
        if text in ("__name__", "__spec__.name"):
            return "." + self.path.rpartition("/")[2].partition(".")[0].removesuffix("__init__")
        is_sum = node.type == "binary_operator" and text_of(child(node, "operator") or node) == "+"
        if not (is_sum or node.type in _CONCATENATION_NODE_TYPES) or node.child_count > _MAX_CONCATENATED_PIECES:
            return None
        result = ""
        for part in subnodes(node):
            if part.type not in ("string_start", "string_end"):
                if (piece := self._constant_string(part, scope, depth + 1)) is None:
                    return None
                result += piece.removeprefix(".") if result == "." and "__" in text else piece
        return result


def _arguments_by_parameter(call: Node, parameters: tuple[str, ...]) -> dict[str, Node]:
    arguments = subnodes(child(call, "arguments"))
    positional = dict(zip(parameters, (a for a in arguments if a.type != "keyword_argument"), strict=False))
    return positional | {text_of(subnodes(a)[0]): subnodes(a)[-1] for a in arguments if a.type == "keyword_argument"}


def _resolve_relative_name(package: str | None, name: str) -> str:
    """Resolve a relative name against a package, which may itself be relative. Return "" if that is impossible."""
    if not package:
        return ""
    inner, outer = name.lstrip("."), package.lstrip(".")
    names, dots = outer.split(".") if outer else [], len(package) - len(outer)
    kept_count = len(names) - (len(name) - len(inner) - 1)
    if kept_count <= 0 and not dots:
        return ""
    return "." * (dots - min(kept_count, 0)) + ".".join(filter(None, [*names[: max(kept_count, 0)], inner]))
