"""Imports that are written as calls, such as `require("x")` under any of its names, where the name is a constant."""

import re

from tree_sitter import Node

from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, parts, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import Scope
from synapses_graph.languages.typescript.constants import Constants
from synapses_graph.languages.typescript.definitions import TypeScriptDefinitions, unwrapped
from synapses_graph.languages.typescript.globs import GlobImport
from synapses_graph.languages.typescript.values import unquoted
from synapses_graph.model import Kind

_GLOBAL = r"(?:(?:window|globalThis|global|self)\.)?"
_MODULE = r"(?:(?:module|require\.main|process\.mainModule|import\.meta|(?:electron\.)?remote)\.)?"
_REQUIRE = rf"(?:{_GLOBAL}{_MODULE}require|__non_webpack_require__)"
_RETURNS_THE_MODULE = re.compile(
    rf"import|{_REQUIRE}|{_GLOBAL}process\.getBuiltinModule|jest\.requireActual|vi\.importActual|System\.import"
)
_MOCKING = r"(?:mock|doMock|setMock|requireMock|importMock|unstable_mockModule|createMockFromModule)"
_ONLY_NAMES_IT = re.compile(
    rf"{_REQUIRE}\.resolve(?:Weak)?|import\.meta\.resolve|{_GLOBAL}importScripts|define|URL|(?:jest|vi)\.{_MOCKING}"
)
_TAKES_A_PATTERN = re.compile(r"import\.meta\.(?:glob(?:Eager)?|webpackContext)|require\.context")
# The last name of each of those, which spares most calls a closer look.
_LAST_NAMES = re.compile(
    rb"(?:require(?:__|Actual)?|import(?:Actual|Scripts)?|getBuiltinModule|resolve(?:Weak)?|define|URL)['\"\])!]*$"
    rb"|createRequire\(|\.(?:glob(?:Eager)?|webpackContext|context|%s)$" % _MOCKING.encode()
)
_STARTS_WITH_A_FOLDER = re.compile(r"(?:\.\.?/)+[^./*][^/*]*/")
_OFTEN_LOCAL = ("self", "module", "define", "URL", "System")
_MAX_STEPS = 8
_MAX_CALLEE_BYTES = 120


class TypeScriptDynamicImports(TypeScriptDefinitions):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._values: dict[tuple[Scope | None, str], Node | None] = {}  # None for a variable with several.
        self._require_names: set[bytes] = set()  # Of the variables that may hold `require`.
        self.create_require_names = {"createRequire"}
        self._calls: list[tuple[Node, Node, Scope]] = []
        self._constants = Constants(path.rpartition("/")[2], self._value_of)

    def on_variable(self, node: Node, captures: Captures) -> None:
        scope, name, value = self.scope, self.named(node), child(node, "value")
        super().on_variable(node, captures)
        inner, self.scope = self.scope, scope
        if value is not None and name.type == "identifier":
            self.note_assignment(text_of(name), value)
        for pair in children_of_type(name, "pair_pattern"):  # As in `const { require: load } = window`.
            if unquoted(child(pair, "key")) == "require" and re.fullmatch(_REQUIRE, f"{self._spelling(value)}.require"):
                self.note_assignment(unquoted(child(pair, "value")), pair)
        self.scope = inner

    def note_assignment(self, name: str, value: Node) -> None:
        key = (self.scope_of(name), name)
        self._values[key] = None if key in self._values else value
        is_short = value.end_byte - value.start_byte < _MAX_CALLEE_BYTES
        if is_short and (b"require" in (value.text or b"") or self._creates_require(value)):
            self._require_names.add(name.encode())

    def on_assignment_augmented(self, target: Node, _: Captures) -> None:
        self._values[self.scope_of(text_of(target)), text_of(target)] = None

    def _creates_require(self, call: Node) -> bool:
        callee = child(call, "function")
        return callee is not None and text_of(child(callee, "property") or callee) in self.create_require_names

    def note_call(self, call: Node) -> bool:
        """Return whether it is a plain import, and so no call. The others wait until every variable is known."""
        if callee := self.callee_node(call):
            self._calls.append((call, callee, self.scope))
        return callee is not None and callee.child_count < 2 and bool(self.modules_returned(call))

    def finish(self) -> None:
        for call, callee, scope in self._calls:
            self.scope = scope
            loader = self._loader(callee)
            if loader and (_RETURNS_THE_MODULE.fullmatch(loader) or _ONLY_NAMES_IT.fullmatch(loader)):
                for source, specifier in self._specifiers(call, loader):
                    self.import_module(source, specifier)
                if loader in ("import", "require") and (glob := self._computed(child(call, "arguments", 0))):
                    self.import_module(call, glob.specifier)
            elif _TAKES_A_PATTERN.fullmatch(loader) and (glob := self._glob(call, loader)):
                self.import_module(call, glob.specifier)
        self.scope = self.file_scope

    def _computed(self, name: Node | None) -> GlobImport | None:
        """Bundlers read `import("../db/" + name)` as an import of all in that folder."""
        pieces = [self._constants.value(piece) for piece in _pieces(name)]
        if all(isinstance(piece, str) for piece in pieces):
            return None
        glob = "".join(piece if isinstance(piece, str) else "*" for piece in pieces)
        return GlobImport((glob, f"{glob}.*")) if _STARTS_WITH_A_FOLDER.match(glob) else None

    def _glob(self, call: Node, loader: str) -> GlobImport | None:
        arguments = [unwrapped(argument) for argument in parts(child(call, "arguments"))]
        first, recursive, regex = [*arguments, None, None, None][:3]
        items = [] if first is None else parts(first) if first.type == "array" else [first]
        names = tuple(name for item in items if isinstance(name := self._constants.value(item), str) and name)
        if not names or ".glob" in loader:
            return GlobImport(names) if names else None
        if recursive is not None and recursive.type == "object":
            given = {unquoted(child(pair, "key")): child(pair, "value") for pair in children_of_type(recursive, "pair")}
            recursive, regex = given.get("recursive"), given.get("regExp")
        glob = names[0].rstrip("/") + ("/*" if recursive is not None and recursive.type == "false" else "/**")
        if regex is None or (pattern := child(regex, "pattern")) is None:
            return GlobImport((glob,))
        ignores_case = "i" in text_of(regex).rpartition("/")[2]
        return GlobImport((glob,), ("(?i)" if ignores_case else "") + text_of(pattern))

    def modules_returned(self, node: Node) -> int:
        """Return the row of the module that a call gives, which is 0 for anything else."""
        callee = self.callee_node(node) if node.type == "call_expression" else None
        if callee is None or not _RETURNS_THE_MODULE.fullmatch(loader := self._loader(callee)):
            return 0
        if (first := child(node, "arguments", 0)) is None or first.type == "array":
            return 0
        return self.table.either(self.table.add(Op.MODULE, name) for _, name in self._specifiers(node, loader))

    def _value_of(self, name: str) -> Node | None:
        scope = self.scope_of(name)
        is_assigned_once = scope is not None and len(scope.bindings[name]) == 1
        return self._values.get((scope, name)) if is_assigned_once else None

    def _loader(self, callee: Node) -> str:
        if callee.end_byte - callee.start_byte > _MAX_CALLEE_BYTES:
            return ""
        written = callee.text or b""
        return self._spelling(callee) if written in self._require_names or _LAST_NAMES.search(written) else ""

    def _spelling(self, written: Node | None, steps: int = 0) -> str:
        """Return the dotted name of a callee, without casts and with variables replaced by their values."""
        node = unwrapped(written)
        if node is None or steps > _MAX_STEPS:
            return ""
        match node.type:
            case "member_expression" | "subscript_expression":
                key = child(node, "property") or child(node, "index", 0)
                return f"{self._spelling(child(node, 'object'), steps + 1)}.{unquoted(key)}"
            case "call_expression":
                is_hidden_from_bundlers = re.fullmatch(r"eval\(.require.\)", text_of(node))
                return "require" if is_hidden_from_bundlers or self._creates_require(node) else ""
            case "pair_pattern":
                return unquoted(child(node, "key"))
            case "non_null_expression" | "type_assertion" | "sequence_expression":
                return self._spelling(child(node, -1), steps + 1)
            case "binary_expression" | "ternary_expression":
                choices = (self._spelling(part, steps + 1) for part in parts(node)[-2:])
                return next(filter(_RETURNS_THE_MODULE.fullmatch, choices), "")
            case "identifier":
                return self._spelling_of_name(text_of(node), steps)
        return text_of(node)

    def _spelling_of_name(self, name: str, steps: int) -> str:
        if (defined := self.defined(name)) and defined.definition.kind is Kind.FUNCTION:
            return ""
        if name != "require" and name.encode() in self._require_names:
            return self._spelling(self._value_of(name), steps + 1)
        scope = self.scope_of(name) if name in _OFTEN_LOCAL else None
        return "" if scope and (name != "URL" or scope.bindings[name][0].is_local) else name

    def _specifiers(self, call: Node, loader: str) -> list[tuple[Node, str]]:
        arguments = parts(child(call, "arguments"))
        if loader == "URL":  # Bundlers take `new URL("./worker.js", import.meta.url)` as an import.
            is_of_a_script = len(arguments) == 2 and arguments[1].text == b"import.meta.url"
            sources = [call] if is_of_a_script and re.search(r"\.[cm]?[jt]sx?$", unquoted(arguments[0])) else []
        elif lists := [argument for argument in arguments[:2] if argument.type == "array"]:  # As AMD writes them.
            sources = [item for item in parts(lists[0]) if unquoted(item) not in ("require", "exports", "module")]
        elif loader.endswith("importScripts"):  # Its names are URLs, so a bare one is relative too.
            names = [(source, self._constants.value(source)) for source in arguments]
            return [(source, f"./{name}") for source, name in names if isinstance(name, str) and ":" not in name]
        else:
            first = unwrapped(arguments[0]) if arguments and loader != "define" else None
            sources = [] if first is None else parts(first)[1:] if first.type == "ternary_expression" else [first]
        return [(source, name) for source in sources if isinstance(name := self._constants.value(source), str) and name]


def _pieces(text: Node | None) -> list[Node]:
    """Return what a template or a chain of `+` joins."""
    later: list[Node] = []
    while text and text.type == "binary_expression" and text_of(child(text, "operator") or text) == "+":
        text, later = child(text, "left"), parts(text)[-1:] + later
    return ([] if text is None else parts(text) if text.type == "template_string" else [text]) + later
