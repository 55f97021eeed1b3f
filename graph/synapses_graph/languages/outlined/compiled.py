"""What Kotlin, Scala and Swift add: overloads, a receiver that need not be written, and packages.

@parameter      @name and an optional @type, of the function or primary constructor around it
@constructor    a primary constructor
"""

import re
from functools import partial, reduce
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import Parameter, plain_type
from synapses_graph.languages.drafts import Draft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.languages.grammar import Captures, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.outlined.adapter import OutlinedExtractor
from synapses_graph.languages.outlined.uses import captured, without_type_arguments
from synapses_graph.languages.scopes import Lazy, ScopeKind
from synapses_graph.model import EdgeKind, Kind

_PRIVATE = re.compile(r"(?:\w+ )*(?:file)?private ")
_VARIADIC = re.compile(r"(?:\.\.\.|\*)$")


class CompiledExtractor(OutlinedExtractor):
    has_implicit_receiver = binds_through_areas = True
    has_file_privacy: ClassVar[bool] = True

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.areas[self.scope] = ""
        self.primary_constructors: dict[int, Draft] = {}  # By the ordinal of the class.

    def finish(self) -> None:
        self.add_place(partial(self.area, ""))

    def declare(self, draft: Draft, key: str = "") -> None:
        if self.has_file_privacy and self.scope in self.areas and _PRIVATE.match(draft.definition.signature):
            key = draft.declaration.name = key or draft.declaration.name
            is_value = draft.definition.kind in (Kind.FUNCTION, Kind.VARIABLE)
            self.bind_name(key, partial(self.table.symbol, draft.ordinal), is_type=not is_value)
        else:
            super().declare(draft, key)

    def on_constructor(self, node: Node, _: Captures) -> None:
        """It is no symbol, but a call that means it must not go to a secondary one."""
        owner = self.type_around(node)
        self.scope = owner.scope or self.scope
        self.primary_constructors[owner.ordinal] = self.define_hidden(Kind.METHOD, CONSTRUCTOR)
        self.declare(self.primary_constructors[owner.ordinal])

    def on_parameter(self, node: Node, captures: Captures) -> None:
        self.add_local(captures["name"][0], self.holding(captures))
        parameter = self.described(node, captures)
        is_primary = self.scope.kind is not ScopeKind.FUNCTION
        function = self.primary_constructors.get(self.owner.ordinal) if is_primary else self.owner
        if parameter is None or function is None:
            return
        declaration = function.declaration
        function.parameters.append(self.deferred(parameter.value or (lambda: UNKNOWN), is_declared=True))
        declaration.signature += (parameter.written,)
        declaration.required += not (parameter.is_optional or parameter.is_variadic)
        declaration.is_variadic |= parameter.is_variadic
        function.written_parameters = f"({','.join(declaration.signature)})"

    def described(self, node: Node, captures: Captures) -> Parameter | None:
        """Return None for a parameter that takes no part in the choice of an overload."""
        declared, before, after = captured(captures, "type"), node.prev_sibling, node.next_sibling
        is_variadic = bool(_VARIADIC.search(text_of(node))) or (before is not None and before.text == b"vararg")
        is_optional = any(part is not None and part.text == b"=" for part in (*node.children, after))
        written = plain_type(without_type_arguments(text_of(declared))).rstrip("?") if declared else ""
        return Parameter(None, partial(self.instance, declared), written, is_optional, is_variadic)

    def import_name(self, node: Node, root: Lazy, path: list[str], alias: str = "") -> None:
        """`path` leads on from `root`. It ends in `*` to import every name."""
        *holders, name = path

        def holder(count: int = len(holders)) -> int:
            return reduce(self.step, holders[:count], root())

        if name == "*":
            self.scope.places.insert(self.scope.kind is not ScopeKind.BLOCK, self.deferred(holder))
        else:
            self.bind_name(alias or name, lambda: self.table.member(holder(), name))
            self.bind_name(f"{alias or name}()", lambda: self.select(holder(), f"{name}()", name), is_type=False)
        # The file is that of the outermost type. Java's files and wildcards fall back on what is used of the package.
        depth = next((index for index, part in enumerate(path) if part[:1].isupper()), len(holders))
        self.use(EdgeKind.IMPORTS, node, lambda: self.home_of(holder(depth), path[depth], holder(depth)))

    def step(self, holder: int, name: str) -> int:
        return self.table.member(holder, name)
