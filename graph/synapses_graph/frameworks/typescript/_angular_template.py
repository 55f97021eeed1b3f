"""Walk an Angular template with its local variables, which blocks, directives and references declare."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.typescript._angular_directives import literals_of
from synapses_graph.frameworks.typescript._angular_elements import Binding, ElementReader, binding_of
from synapses_graph.frameworks.typescript._angular_expressions import (
    NOTHING,
    Expression,
    parse_clauses,
    parse_statements,
)
from synapses_graph.frameworks.typescript._angular_markup import (
    EXPRESSION,
    Node,
    Source,
    parse_markup,
)
from synapses_graph.frameworks.typescript._angular_types import Locals
from synapses_graph.languages.typescript.angular_keys import DECORATOR
from synapses_graph.resolve.values import ExternalValue, TypeOrInstance, ValueSet, as_inferred, union

_LOOP_VARIABLES: Locals = dict.fromkeys(("$index", "$count", "$first", "$last", "$even", "$odd"), ())
_ROWS = " rows"  # This hidden local is a row of the Material table that the place is in.


class TemplateReader(ElementReader):
    def read_template(self) -> None:
        self._view(parse_markup(self._use.text), {})

    def read_host_binding(self) -> None:
        self._statements(Source(self._use.text, 0), {"$event": ()})

    def _view(self, nodes: list[Node], outer: Locals) -> None:
        """A reference such as `#form` is visible in all of its view, also before the element."""
        known = {**outer, **dict(self._references(nodes))}
        self._nodes(nodes, known)

    def _references(self, nodes: list[Node]) -> Iterator[tuple[str, ValueSet]]:
        for node in nodes:
            if not node.name.startswith("@") and not any(a.name.startswith("*") for a in node.attributes):
                for binding in map(binding_of, node.attributes):
                    if binding.kind == "reference":
                        yield binding.name, self._referenced(node, binding.source.text.strip())
                yield from self._references(node.children if node.name != "ng-template" else [])

    def _referenced(self, element: Node, exported: str) -> ValueSet:
        def is_meant(directive: TypeOrInstance) -> bool:
            literals = literals_of(directive.entity)
            names = re.findall(r"[^\s,]+", literals.get("exportAs", ""))
            return exported in names if exported else literals[DECORATOR] == "Component"

        return tuple(filter(is_meant, self._directives(element.name, list(map(binding_of, element.attributes)))))

    def _nodes(self, nodes: list[Node], known: dict[str, ValueSet]) -> None:
        for node in nodes:
            if node.name == EXPRESSION:
                self._statements(node.code, known)
            elif node.name == "@let":
                known[node.attributes[0].name] = self._statements(node.attributes[0].value, known)
            elif node.name == "@switch":
                self._switch(node, known)
            elif node.name.startswith("@"):
                self._view(node.children, self._block_locals(node, known))
            elif star := next((a for a in node.attributes if a.name.startswith("*")), None):
                inner = Node(
                    node.name, node.offset, [a for a in node.attributes if a is not star], children=node.children
                )
                self._view([inner], self._structural_locals(binding_of(star), known))
            else:
                self._element(node, known)

    def _switch(self, switch: Node, known: Locals) -> None:
        subject, is_shared = next(iter(parse_statements(switch.code)), NOTHING), False
        self._evaluate(subject, known)
        for case in switch.children:
            self._statements(case.code, known)
            test = Expression("operator", "===", 0, (subject, *parse_statements(case.code)))
            self._view(case.children, known if is_shared else self._types.narrowed(test, known))
            is_shared = not case.children

    def _block_locals(self, block: Node, outer: Locals) -> Locals:
        known, value = dict(outer), ValueSet()
        if block.name == "@for":
            loop = Source("let " + block.code.text, block.code.offset - len("let "))
            clauses = parse_clauses(loop)
            items = union([self._evaluate(clause.value, outer) for clause in clauses if clause.key == "of"])
            known |= _LOOP_VARIABLES
            known |= {c.variable: self._types.element(items) if c.key == "$implicit" else () for c in clauses}
            for clause in clauses:
                if clause.key == "track":
                    self._evaluate(clause.value, known)
        elif block.name == "@defer":
            for found in re.finditer(r"\bwhen\b([^;]*)", block.code.text):
                self._statements(Source(found[1], block.code.offset + found.start(1)), outer)
        elif block.name in ("@if", "@else if"):
            for clause in parse_clauses(block.code):
                value = value if clause.value is NOTHING else self._evaluate(clause.value, outer)
                known = {**self._types.narrowed(clause.value, known), clause.variable: value}
        return known

    def _structural_locals(self, star: Binding, outer: Locals) -> Locals:
        """`*ngFor="let x of xs"` stands for `<ng-template ngFor let-x [ngForOf]="xs">`."""
        bindings, variables = [Binding("plain", star.name, star.offset, Source("", 0))], {}
        inner = outer
        for clause in parse_clauses(star.source):
            name = star.name + clause.key[:1].upper() + clause.key[1:]
            if clause.value is not NOTHING:
                bindings.append(Binding("property", name, clause.offset or star.offset, star.source, clause.value))
                inner = self._types.narrowed(clause.value, outer) if name == "ngIf" else inner
            variables[clause.variable] = clause.key if clause.value is NOTHING else name
        return self._template_locals(variables, self._bind("ng-template", star.offset, bindings, outer), inner)

    def _template_locals(self, variables: dict[str, str], inputs: Locals, outer: Locals) -> Locals:
        """Only the directive knows its template's context, so any but Angular's own is judged by its inputs' names."""
        context = {name: v if name in ("ngIf", "ngForOf") else as_inferred(v) for name, v in inputs.items()}
        if loop := next((name for name in context if name.endswith("Of")), None):
            context["$implicit"] = self._types.element(context[loop])
        elif any(name.endswith(("CellDef", "RowDef")) for name in context):
            context["$implicit"] = outer.get(_ROWS, ())
        else:
            context["$implicit"] = context.get("ngIf", ())
        for name in ("ngrxLet", "rxLet"):
            if name in context:
                context[name] = context["$implicit"] = self._types.emitted(context[name]) or context[name]
        return {**outer, **{variable: context.get(key, ()) for variable, key in variables.items()}}

    def _element(self, element: Node, known: dict[str, ValueSet]) -> None:
        bindings = list(map(binding_of, element.attributes))
        inputs = self._bind(element.name, element.offset, bindings, known)
        if element.name == "ng-template":
            variables = {b.name: b.source.text.strip() or "$implicit" for b in bindings if b.kind == "variable"}
            self._view(element.children, self._template_locals(variables, inputs, known))
        elif "dataSource" in inputs:
            sources = inputs["dataSource"]
            wrapped = [value.first_type_argument for value in sources if isinstance(value, ExternalValue)]
            self._nodes(element.children, known | {_ROWS: as_inferred(union([self._types.element(sources), *wrapped]))})
        elif "ngNonBindable" not in inputs:
            self._nodes(element.children, known)
