"""Imports that are written as calls, such as `import_module("db.engine")`, of a constant name or package."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, parts, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.python.definitions import PythonDefinitions
from synapses_graph.languages.scopes import Scope, ScopeKind

# The parameters of each function, in order.
_IMPORT = ("name", "globals", "locals", "fromlist", "level")
_LOADERS = {
    "importlib.import_module": ("name", "package"),
    "importlib.util.find_spec": ("name", "package"),
    "importlib.__import__": _IMPORT,
    "builtins.__import__": _IMPORT,
    "pytest.importorskip": ("modname",),
    "runpy.run_module": ("mod_name",),
    "pkgutil.resolve_name": ("name",),
    "django.utils.module_loading.import_string": ("dotted_path",),
    "werkzeug.utils.import_string": ("import_name",),
}
_RETURN_NO_MODULE = ("find_spec", "run_module")
_NAME_A_MEMBER = ("resolve_name", "import_string")
_LOADER_NAMES = tuple({name.rpartition(".")[2] for name in _LOADERS})
_SPECIFIER = re.compile(r"\.*\w+(?:\.\w+)*|\.+")
_LEADING_PACKAGE = re.compile(r"""f?["'](\w+(?:\.\w+)*)\.\w*(?:\{|%s|["']\s*\+)""")
_CONCATENATIONS = ("string", "concatenated_string", "interpolation", "parenthesized_expression")
_MAX_STEPS = 8
_MAX_PIECES = 10

Loaded = tuple[list[int], int | None]  # What a call imports, and what it returns if that is known.


class PythonDynamicImports(PythonDefinitions):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._names_a_loader = any(name in text for name in _LOADER_NAMES)
        self.changed_names: set[str] = set()  # By `+=`, or from an inner scope. Neither makes a binding.
        self._calls: list[tuple[Node, Scope]] = []

    def on_reference_call(self, callee: Node, captures: Captures) -> None:
        super().on_reference_call(callee, captures)
        if self._names_a_loader and callee.parent:
            self._calls.append((callee.parent, self.scope))

    def finish(self) -> None:
        """What a callee is another name for is known only once every scope is complete."""
        for call, scope in self._calls:
            self.scope = scope
            for imported, _ in self._loaded(call):
                for row in imported:
                    self.add_import(call, row)
        self.scope = self.file_scope

    def lower_call(self, node: Node) -> int:
        results = [row for _, row in self._loaded(node) if row] if self._names_a_loader else []
        return self.table.either(results) if results else super().lower_call(node)

    def _loaded(self, call: Node) -> list[Loaded]:
        callee, scope = self._followed(child(call, "function"), self.scope)
        if callee is None or callee.type not in ("identifier", "attribute"):
            return []
        spellings = self._spellings(self.within(scope, partial(self.lower, callee)))
        loader = next((name for name in spellings if name in _LOADERS), None)
        if loader is None:
            return []
        arguments = _by_parameter(call, _LOADERS[loader])
        given = arguments.get(_LOADERS[loader][0])
        if given and self._constant(given, self.scope) is None and (package := _LEADING_PACKAGE.match(text_of(given))):
            return [([self.table.add(Op.MODULE, package[1])], None)]  # Whichever module it is, its package is imported.
        choices = parts(given)[::2] if given and given.type == "conditional_expression" else [given]
        names = filter(None, (self._constant(choice, self.scope) for choice in choices))
        return [loaded for name in names if (loaded := self._load(loader.rpartition(".")[2], name, arguments))]

    def _load(self, function: str, name: str, arguments: dict[str, Node]) -> Loaded | None:
        member = ""
        if function in _NAME_A_MEMBER:
            name, _, member = name.partition(":") if ":" in name else name.rpartition(".")
            name, member = (name, member) if name else (member, "")
        if "package" in arguments and name.startswith("."):
            name = _relative_to(self._constant(arguments["package"], self.scope), name)
        if "level" in arguments:
            level = text_of(arguments["level"])
            name = "." * int(level) + name if re.fullmatch(r"\d", level) else ""
        if not _SPECIFIER.fullmatch(name):
            return None
        module = self.table.add(Op.MODULE, name)
        if member:
            row = self.table.member(module, member.partition(".")[0])
            return [row], None if "." in member else row
        if function == "__import__":
            return self._with_fromlist(name, module, arguments.get("fromlist"))
        return [module], None if function in _RETURN_NO_MODULE else module

    def _with_fromlist(self, name: str, module: int, fromlist: Node | None) -> Loaded:
        """Without one, `__import__("a.b")` returns `a`."""
        if fromlist is None or text_of(fromlist) in ("[]", "()", "None"):
            top = name.partition(".")[0]
            return [module], self.table.add(Op.MODULE, top) if top else None
        names = [self._constant(item, self.scope) or "" for item in parts(fromlist)]
        return [self.table.member(module, name) for name in names if name.isidentifier()] or [module], module

    def _spellings(self, row: int, steps: int = 0) -> list[str]:
        """Return the dotted names that an expression can have, from the import on."""
        op, name, _, operands = self.table.rows[row]
        if op == Op.MODULE:
            return [name]
        if op == Op.NAME:
            wildcards = [self.table.rows[self.row_of(binding)][1] for binding in self.drafts[0].wildcards]
            return ["builtins"] if name == "__builtins__" else [f"{m}.{name}" for m in ("builtins", *wildcards)]
        if op not in (Op.MEMBER, Op.EITHER, Op.INFERRED) or steps > _MAX_STEPS:
            return []
        inner = [spelling for operand in operands for spelling in self._spellings(operand, steps + 1)]
        return [f"{spelling}.{name}" for spelling in inner] if op == Op.MEMBER else inner

    def _followed(self, node: Node | None, scope: Scope) -> tuple[Node | None, Scope]:
        """Replace a name that is assigned only once by its value, and give the scope of that."""
        for _ in range(_MAX_STEPS):
            if node is None or node.type != "identifier":
                break
            name, holder = text_of(node), scope
            while holder.parent and (
                name not in holder.bindings or (holder.kind is ScopeKind.CLASS and holder is not scope)
            ):
                holder = holder.parent
            bindings = holder.bindings.get(name, [])
            statement = bindings[0].node if len(bindings) == 1 and name not in self.changed_names else None
            if statement is None or statement.type != "assignment" or text_of(parts(statement)[0]) != name:
                break
            node, scope = child(statement, "right"), holder
        return node, scope

    def _constant(self, written: Node | None, scope: Scope, steps: int = 0) -> str | None:
        """The file's own package is spelled `.`, so a name that is built on it comes out as a relative one."""
        node, scope = self._followed(written, scope)
        if node is None or steps > _MAX_STEPS:
            return None
        text = text_of(node)
        if node.type == "string_content":
            return text
        if text in ("__package__", "__spec__.parent"):
            return "."
        if text in ("__name__", "__spec__.name"):
            return "." + self.path.rpartition("/")[2].partition(".")[0].removesuffix("__init__")
        is_sum = node.type == "binary_operator" and text_of(child(node, "operator") or node) == "+"
        if not (is_sum or node.type in _CONCATENATIONS) or node.child_count > _MAX_PIECES:
            return None
        whole = ""
        for part in parts(node):
            if part.type not in ("string_start", "string_end"):
                if (piece := self._constant(part, scope, steps + 1)) is None:
                    return None
                whole += piece.removeprefix(".") if whole == "." and "__" in text else piece
        return whole


def _by_parameter(call: Node, parameters: tuple[str, ...]) -> dict[str, Node]:
    arguments = parts(child(call, "arguments"))
    found = dict(zip(parameters, (a for a in arguments if a.type != "keyword_argument"), strict=False))
    return found | {text_of(parts(a)[0]): parts(a)[-1] for a in arguments if a.type == "keyword_argument"}


def _relative_to(package: str | None, name: str) -> str:
    """Return the specifier of a relative name in a package, which may itself be relative. Empty if there is none."""
    if not package:
        return ""
    inner, outer = name.lstrip("."), package.lstrip(".")
    names, dots = outer.split(".") if outer else [], len(package) - len(outer)
    kept = len(names) - (len(name) - len(inner) - 1)
    if kept <= 0 and not dots:
        return ""
    return "." * (dots - min(kept, 0)) + ".".join(filter(None, [*names[: max(kept, 0)], inner]))
