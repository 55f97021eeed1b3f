"""Extract Python's classes, functions and type aliases."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.extractor import first_paragraph
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.python.values import PythonValues, accessor_name, last_name, string_content
from synapses_graph.languages.scopes import NameBinding, Scope, ScopeKind
from synapses_graph.model import CLASS_KINDS, SymbolKind

_ENUM_BASES = frozenset({"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"})
_IMPLICIT_CLASSMETHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_WRITE_ACCESSORS = ("setter", "deleter")
_HYBRID_ACCESSORS = ("expression", "comparator")  # These add a SQL form to a hybrid property of SQLAlchemy.
_CONTAINER_TYPE_BY_SPLAT = {"list_splat_pattern": "tuple", "dictionary_splat_pattern": "dict"}


class PythonDefinitions(PythonValues):
    class_by_receiver: dict[NameBinding, DefinitionDraft]  # It maps the binding of each method's `self` to its class.
    return_types: dict[int, Node]  # The key is a function's ordinal.
    senders: dict[int, Node]  # The function with each ordinal receives the signals or events of this model.
    declared_attributes: set[int]  # The methods with these ordinals return a field, which each subclass then has.

    def record_class_header(self, draft: DefinitionDraft, node: Node) -> None:
        raise NotImplementedError

    def record_forwarded_keywords(self, draft: DefinitionDraft, parameters: list[Node]) -> None:
        raise NotImplementedError

    def undeclared_parameter_value(self, name: str, scope: Scope) -> int:
        raise NotImplementedError

    def _decorator_names(self, definition: Node) -> set[str]:
        decorated = self.extents.get(definition.id)
        return {last_name(part) for part in subnodes(decorated) if part.type == "decorator"} if decorated else set()

    def on_docstring(self, node: Node, _: Captures) -> None:
        _record_docstring(self.drafts[0], node)

    def on_definition_class(self, node: Node, captures: Captures) -> None:
        bases = [base for base in subnodes(node.child_by_field_name("superclasses")) if base.type != "keyword_argument"]
        names = set(map(last_name, bases))
        kind = SymbolKind.ENUM if names & _ENUM_BASES else SymbolKind.CLASS
        if "Protocol" in names:
            kind = SymbolKind.INTERFACE
        draft, _ = self._define_with_body(kind, node, captures["name"][0], self._decorator_names(node))
        draft.bases = [self.lazy_value(partial(self.lower, base)) for base in bases]
        self.record_class_header(draft, node)

    def on_definition_function(self, node: Node, captures: Captures) -> None:
        decorators = self._decorator_names(node)
        if "overload" in decorators and not self.drafts[0].definition.name.endswith(".pyi"):
            return  # The implementation follows its overloads, and only it becomes a symbol.
        owner = self.drafts[self.scope.owner]
        is_method = self.scope.kind is ScopeKind.CLASS and owner.definition.kind in CLASS_KINDS
        kind = SymbolKind.METHOD if is_method else SymbolKind.FUNCTION
        draft, scope = self._define_with_body(kind, node, captures["name"][0], decorators)
        for decorator in decorators:
            draft.declaration.is_property |= decorator.lower().endswith("property") or decorator in _WRITE_ACCESSORS

        if decorators:
            self._record_model_decorators(draft, node, decorators)

        parameters = subnodes(node.child_by_field_name("parameters"))
        if is_method and parameters and "staticmethod" not in decorators:
            is_classmethod = "classmethod" in decorators or "classproperty" in decorators
            takes_class = is_classmethod or draft.definition.name in _IMPLICIT_CLASSMETHODS
            if self._bind_receiver(parameters[0], owner, scope, takes_class=takes_class):
                del parameters[0]
        draft.parameters = self.bind_parameters(parameters, scope)
        if parameters:
            self.record_forwarded_keywords(draft, parameters)

        if (result := node.child_by_field_name("return_type")) is not None:
            self.return_types[draft.ordinal] = result
            draft.values.append(self.lazy_value(partial(self.annotated_value, result), is_declared=True))
        if "contextmanager" in decorators or "asynccontextmanager" in decorators:
            draft.wrap = lambda value: self.table.builtin_instance("ContextManager", self.element_of(value))

    def _record_model_decorators(self, draft: DefinitionDraft, node: Node, decorators: set[str]) -> None:
        if "declared_attr" in decorators:
            draft.declaration.is_property = True
            self.declared_attributes.add(draft.ordinal)
        if "receiver" in decorators or "listens_for" in decorators:
            calls = [subnodes(child(decorator, 0, "arguments")) for decorator in subnodes(self.extents[node.id])[:-1]]
            senders = [child(a, "value") for call in calls for a in call if last_name(child(a, "name")) == "sender"]
            senders += [call[0] for call in calls if call and "listens_for" in decorators]
            if len(senders) == 1 and senders[0] is not None:
                self.senders[draft.ordinal] = senders[0]

    def on_definition_type(self, node: Node, _: Captures) -> None:
        name, value = node.child_by_field_name("left"), node.child_by_field_name("right")
        if name is None or self.source_text(name).startswith("("):
            return  # The grammar reads `type(mock).size = 1` as an alias too.
        while name is not None and name.named_child_count:
            name = name.named_child(0)
        if name is not None:
            target = self.lazy_value(lambda: self.annotation_expr(value), is_declared=True)
            self.define_variable(name, node, target, SymbolKind.TYPE)
            if declared := child(node, "left", 0, 1):
                self._bind_type_parameters(declared, node)

    def on_lambda(self, node: Node, _: Captures) -> None:
        scope = self.open_scope(ScopeKind.FUNCTION, node.child_by_field_name("body") or node)
        self.bind_parameters(subnodes(node.child_by_field_name("parameters")), scope)

    def _define_with_body(
        self, kind: SymbolKind, node: Node, name: Node, decorators: set[str]
    ) -> tuple[DefinitionDraft, Scope]:
        body = node.child_by_field_name("body") or node
        extent = self.extents.get(node.id, node)
        colon = _colon_of(node) or name
        draft = self.define(kind, name, extent, self._header_text(node, colon))
        draft.definition.header_end = colon.end_point[0] + 1
        draft.definition.body_line = draft.definition.header_end + 1
        statement = body.named_child(0) if body.named_child_count else None
        if statement and statement.child_count and (first := statement.child(0)) and first.type == "string":
            _record_docstring(draft, first)
        # A property's setter or deleter does not rebind the name, which still refers to the getter.
        bound_name = draft.definition.name
        if decorators:
            known = _WRITE_ACCESSORS + (_HYBRID_ACCESSORS if bound_name in self.scope.bindings else ())
            if accessors := decorators.intersection(known):
                bound_name = accessor_name(bound_name, min(accessors))
        self.bind_symbol(bound_name, draft, extent)
        if (declared := node.child_by_field_name("type_parameters")) is not None:
            draft.declaration.type_parameters = self._bind_type_parameters(declared, node)
        return draft, self.open_scope(ScopeKind.CLASS if kind in CLASS_KINDS else ScopeKind.FUNCTION, body, draft)

    def _header_text(self, definition: Node, colon: Node) -> str:
        header = self.source[definition.start_byte : colon.end_byte].removesuffix(b":")
        if b"#" in header and (parameters := definition.child_by_field_name("parameters")):
            for comment in parameters.named_children:
                if comment.type == "comment":
                    header = header.replace(comment.text or b"", b"", 1)
        return header.decode(errors="replace")

    def _bind_type_parameters(self, declared: Node, definition: Node) -> tuple[str, ...]:
        """Bind type parameters, as in `class Box[T: Item]`, in a new scope around the whole definition."""
        self.scope = self.open_scope(ScopeKind.BLOCK, definition)
        names = []
        for parameter in subnodes(declared):
            name = text_of(parameter).partition(":")[0].strip("* ")
            bounds = subnodes(subnodes(parameter)[0])[1:] if ":" in text_of(parameter) else []
            if bounds and (both := child(bounds[0], 0)) and both.type == "constrained_type":
                bounds = subnodes(both)[:1]  # The parameter has a default after its bound.
            self.scope.bind(name, self.lazy_value(partial(self.type_variable_expr, name, bounds)))
            names.append(name)
        return tuple(names)

    def _bind_receiver(self, parameter: Node, owner: DefinitionDraft, scope: Scope, *, takes_class: bool) -> bool:
        name = parameter.named_child(0) if parameter.type == "typed_parameter" else parameter
        if name is None or name.type != "identifier":
            return False
        receiver = self.receiver_type(owner.ordinal)
        row = receiver if takes_class else self.table.instance(receiver)
        binding = self.lazy_value(lambda: row)
        scope.bind(self.source_text(name), binding)
        self.class_by_receiver[binding] = owner
        return True

    def bind_parameters(self, parameters: list[Node], scope: Scope) -> list[NameBinding]:
        bindings = []
        for parameter in parameters:
            if parameter.type == "identifier":  # Most parameters are bare names.
                text = self.source_text(parameter)
                bindings.append(self.lazy_value(partial(self.undeclared_parameter_value, text, scope)))
                scope.bind(text, bindings[-1])
                continue
            name, splat = parameter, ""
            while name.named_child_count:
                splat = _CONTAINER_TYPE_BY_SPLAT.get(name.type, splat)
                name = name.named_children[0]
            if name.type == "identifier":
                declared, default = parameter.child_by_field_name("type"), parameter.child_by_field_name("value")
                make = partial(self._parameter_value, declared, default, splat)
                bindings.append(self.lazy_value(make, is_declared=declared is not None))
                scope.bind(self.source_text(name), bindings[-1])
        return bindings

    def _parameter_value(self, declared: Node | None, default: Node | None, splat: str) -> int:
        value = self.annotated_value(declared)
        if splat:
            return self.table.builtin_instance(splat, *((UNKNOWN, value) if splat == "dict" else (value,)))
        # A default that is a name is often a sentinel, and says nothing of what callers pass.
        default_shows_type = declared is None and default is not None and default.type in ("string", "tuple", "list")
        return self.table.inferred(self.lower(default)) if default_shows_type else value


def _colon_of(definition: Node) -> Node | None:
    """Return the colon that ends a header. Only the body and comments follow it, so the search runs backwards."""
    for index in range(definition.child_count - 1, -1, -1):
        if (part := definition.child(index)) is not None and part.type == ":":
            return part
    return None


def _record_docstring(draft: DefinitionDraft, docstring: Node) -> None:
    draft.definition.doc = first_paragraph(string_content(docstring))
    draft.definition.body_line = docstring.end_point[0] + 2
