"""Find the imports that are written as calls with a constant specifier, such as `require("x")` under any alias."""

import re
from functools import lru_cache

from tree_sitter import Node

from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import Scope
from synapses_graph.languages.typescript.constants import ConstantEvaluator
from synapses_graph.languages.typescript.definitions import strip_casts
from synapses_graph.languages.typescript.globs import GlobImport
from synapses_graph.languages.typescript.values import unquote
from synapses_graph.languages.typescript.vue.calls import VueCalls
from synapses_graph.model import SymbolKind

_GLOBAL_OBJECT = r"(?:(?:window|globalThis|global|self)\.)?"
_REQUIRE_RECEIVER = r"(?:(?:module|require\.main|process\.mainModule|import\.meta|(?:electron\.)?remote)\.)?"
_REQUIRE_CALLEE = rf"(?:{_GLOBAL_OBJECT}{_REQUIRE_RECEIVER}require|__non_webpack_require__)"
_IMPORTING_CALLEE = re.compile(
    rf"import|{_REQUIRE_CALLEE}|{_GLOBAL_OBJECT}process\.getBuiltinModule|jest\.requireActual|vi\.importActual|System\.import"
)
_JEST_MOCK_METHOD = r"(?:mock|doMock|setMock|requireMock|importMock|unstable_mockModule|createMockFromModule)"
# These functions take a module's name, but do not return the module.
_MODULE_NAMING_CALLEE = re.compile(
    rf"{_REQUIRE_CALLEE}\.resolve(?:Weak)?|import\.meta\.resolve|{_GLOBAL_OBJECT}importScripts|define|URL|(?:jest|vi)\.{_JEST_MOCK_METHOD}"
)
_GLOB_LOADER = re.compile(r"import\.meta\.(?:glob(?:Eager)?|webpackContext)|require\.context")
# A quick test for the last name of any loader above, which spares most calls a closer look.
_LOADER_NAME_ENDING = re.compile(
    rb"(?:require(?:__|Actual)?|import(?:Actual|Scripts)?|getBuiltinModule|resolve(?:Weak)?|define|URL)['\"\])!]*$"
    rb"|createRequire\(|\.(?:glob(?:Eager)?|webpackContext|context|%s)$" % _JEST_MOCK_METHOD.encode()
)
_RELATIVE_FOLDER_PREFIX = re.compile(r"(?:\.\.?/)+[^./*][^/*]*/")
_OFTEN_SHADOWED_GLOBALS = ("self", "module", "define", "URL", "System")
_MAX_LOADER_ALIAS_DEPTH = 8
_MAX_LOADER_NAME_BYTES = 120
_MAX_CACHED_CALLEES = 4096


class TypeScriptDynamicImports(VueCalls):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._assigned_values: dict[tuple[Scope | None, str], Node | None] = {}  # Reassigned variables map to None.
        self._require_aliases: set[bytes] = set()  # These variables may hold `require`.
        self.create_require_aliases = {"createRequire"}
        self._pending_calls: list[tuple[Node, Node, Scope]] = []
        self._evaluator = ConstantEvaluator(path.rpartition("/")[2], self._only_assigned_value)

    def on_variable(self, node: Node, captures: Captures) -> None:
        scope, name, value = self.scope, self.name_node(node), child(node, "value")
        super().on_variable(node, captures)
        inner, self.scope = self.scope, scope
        if value is not None and name.type == "identifier":
            self.record_assignment(text_of(name), value)
        for pair in children_of_type(name, "pair_pattern"):  # This handles `const { require: load } = window`.
            is_require = unquote(child(pair, "key")) == "require"
            if is_require and re.fullmatch(_REQUIRE_CALLEE, f"{self._canonical_callee(value)}.require"):
                self.record_assignment(unquote(child(pair, "value")), pair)
        self.scope = inner

    def record_assignment(self, name: str, value: Node) -> None:
        key = (self.find_binding_scope(name), name)
        self._assigned_values[key] = None if key in self._assigned_values else value
        is_short = value.end_byte - value.start_byte < _MAX_LOADER_NAME_BYTES
        if is_short and (b"require" in (value.text or b"") or self._is_create_require_call(value)):
            self._require_aliases.add(name.encode())

    def on_assignment_augmented(self, target: Node, _: Captures) -> None:
        self._assigned_values[self.find_binding_scope(text_of(target)), text_of(target)] = None

    def _is_create_require_call(self, call: Node) -> bool:
        callee = child(call, "function")
        return callee is not None and text_of(child(callee, "property") or callee) in self.create_require_aliases

    def record_call(self, call: Node) -> bool:
        """Return whether the call is a plain import. Every call is checked again once all variables are known."""
        if callee := self.callee_node(call):
            self._pending_calls.append((call, callee, self.scope))
        return callee is not None and callee.child_count < 2 and bool(self.imported_module_expr(call))

    def after_first_pass(self) -> None:
        super().after_first_pass()
        for call, callee, scope in self._pending_calls:
            self.scope = scope
            loader = self._loader_name(callee)
            if loader and (_IMPORTING_CALLEE.fullmatch(loader) or _MODULE_NAMING_CALLEE.fullmatch(loader)):
                for source, specifier in self._find_specifiers(call, loader):
                    self.import_module(source, specifier)
                if loader in ("import", "require") and (glob := self._glob_of_template(child(call, "arguments", 0))):
                    self.import_module(call, glob.specifier)
            elif _GLOB_LOADER.fullmatch(loader) and (glob := self._glob_of_call(call, loader)):
                self.import_module(call, glob.specifier)
        self.scope = self.file_scope

    def _glob_of_template(self, name: Node | None) -> GlobImport | None:
        """Bundlers read `import("../db/" + name)` as an import of every file in that folder."""
        pieces = [self._evaluator.evaluate(piece) for piece in _concatenated_pieces(name)]
        if all(isinstance(piece, str) for piece in pieces):
            return None
        glob = "".join(piece if isinstance(piece, str) else "*" for piece in pieces)
        return GlobImport((glob, f"{glob}.*")) if _RELATIVE_FOLDER_PREFIX.match(glob) else None

    def _glob_of_call(self, call: Node, loader: str) -> GlobImport | None:
        arguments = [strip_casts(argument) for argument in subnodes(child(call, "arguments"))]
        first, recursive, regex = [*arguments, None, None, None][:3]
        items = [] if first is None else subnodes(first) if first.type == "array" else [first]
        names = tuple(name for item in items if isinstance(name := self._evaluator.evaluate(item), str) and name)
        if not names or ".glob" in loader:
            return GlobImport(names) if names else None
        if recursive is not None and recursive.type == "object":
            options = {unquote(child(p, "key")): child(p, "value") for p in children_of_type(recursive, "pair")}
            recursive, regex = options.get("recursive"), options.get("regExp")
        glob = names[0].rstrip("/") + ("/*" if recursive is not None and recursive.type == "false" else "/**")
        if regex is None or (pattern := child(regex, "pattern")) is None:
            return GlobImport((glob,))
        ignores_case = "i" in text_of(regex).rpartition("/")[2]
        return GlobImport((glob,), ("(?i)" if ignores_case else "") + text_of(pattern))

    def imported_module_expr(self, node: Node) -> int:
        """Return the row of the module that a call returns, or 0 if the node is not a call that imports."""
        callee = self.callee_node(node) if node.type == "call_expression" else None
        if callee is None or not _IMPORTING_CALLEE.fullmatch(loader := self._loader_name(callee)):
            return 0
        if (first := child(node, "arguments", 0)) is None or first.type == "array":
            return 0
        return self.table.either(self.table.add(Op.MODULE, name) for _, name in self._find_specifiers(node, loader))

    def _only_assigned_value(self, name: str) -> Node | None:
        scope = self.find_binding_scope(name)
        is_assigned_once = scope is not None and len(scope.bindings[name]) == 1
        return self._assigned_values.get((scope, name)) if is_assigned_once else None

    def _loader_name(self, callee: Node) -> str:
        if callee.end_byte - callee.start_byte > _MAX_LOADER_NAME_BYTES:
            return ""
        text = callee.text or b""
        may_be_loader = text in self._require_aliases or _ends_like_a_loader(text)
        return self._canonical_callee(callee) if may_be_loader else ""

    def _canonical_callee(self, callee: Node | None, depth: int = 0) -> str:
        """Return the dotted name of a callee, without casts and with variables replaced by their values."""
        node = strip_casts(callee)
        if node is None or depth > _MAX_LOADER_ALIAS_DEPTH:
            return ""
        match node.type:
            case "member_expression" | "subscript_expression":
                key = child(node, "property") or child(node, "index", 0)
                return f"{self._canonical_callee(child(node, 'object'), depth + 1)}.{unquote(key)}"
            case "call_expression":
                is_hidden_from_bundlers = re.fullmatch(r"eval\(.require.\)", text_of(node))
                return "require" if is_hidden_from_bundlers or self._is_create_require_call(node) else ""
            case "pair_pattern":
                return unquote(child(node, "key"))
            case "non_null_expression" | "type_assertion" | "sequence_expression":
                return self._canonical_callee(child(node, -1), depth + 1)
            case "binary_expression" | "ternary_expression":
                choices = (self._canonical_callee(part, depth + 1) for part in subnodes(node)[-2:])
                return next(filter(_IMPORTING_CALLEE.fullmatch, choices), "")
            case "identifier":
                return self._canonical_identifier(text_of(node), depth)
        return text_of(node)

    def _canonical_identifier(self, name: str, depth: int) -> str:
        if (draft := self.find_definition(name)) and draft.definition.kind is SymbolKind.FUNCTION:
            return ""
        if name != "require" and name.encode() in self._require_aliases:
            return self._canonical_callee(self._only_assigned_value(name), depth + 1)
        scope = self.find_binding_scope(name) if name in _OFTEN_SHADOWED_GLOBALS else None
        return "" if scope and (name != "URL" or scope.bindings[name][0].is_local) else name

    def _find_specifiers(self, call: Node, loader: str) -> list[tuple[Node, str]]:
        arguments = subnodes(child(call, "arguments"))
        if loader == "URL":  # Bundlers treat `new URL("./worker.js", import.meta.url)` as an import.
            is_relative_to_module = len(arguments) == 2 and arguments[1].text == b"import.meta.url"
            sources = [call] if is_relative_to_module and re.search(r"\.[cm]?[jt]sx?$", unquote(arguments[0])) else []
        elif arrays := [node for node in arguments[:2] if node.type == "array"]:  # AMD lists them in an array.
            sources = [item for item in subnodes(arrays[0]) if unquote(item) not in ("require", "exports", "module")]
        elif loader.endswith("importScripts"):  # Its arguments are URLs, so a bare name is relative too.
            names = [(source, self._evaluator.evaluate(source)) for source in arguments]
            return [(source, f"./{name}") for source, name in names if isinstance(name, str) and ":" not in name]
        else:
            first = strip_casts(arguments[0]) if arguments and loader != "define" else None
            sources = [] if first is None else subnodes(first)[1:] if first.type == "ternary_expression" else [first]
        return [(node, name) for node in sources if isinstance(name := self._evaluator.evaluate(node), str) and name]


@lru_cache(_MAX_CACHED_CALLEES)
def _ends_like_a_loader(callee: bytes) -> bool:
    return bool(_LOADER_NAME_ENDING.search(callee))


def _concatenated_pieces(text: Node | None) -> list[Node]:
    later: list[Node] = []
    while text and text.type == "binary_expression" and text_of(child(text, "operator") or text) == "+":
        text, later = child(text, "left"), subnodes(text)[-1:] + later
    return ([] if text is None else subnodes(text) if text.type == "template_string" else [text]) + later
