"""Find the React components that elements, lazy imports and route modules stand for."""

from collections.abc import Iterator

from synapses_graph.frameworks.typescript._file_routes import Exports
from synapses_graph.languages.terms import TermOp
from synapses_graph.resolve.values import Namespace
from synapses_graph.wiring.calls import Call, handler_of, step_of_call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.rows import Step
from synapses_graph.wiring.values import Lazy, Object, Record, Value

_MAX_DEPTH = 8
_RENDERING_WRAPPERS = ("memo", "observer", "forwardRef")  # They guard nothing.
Component = tuple[Definition | None, tuple[Step, ...]]  # These are a component and the ones that wrap it.


def elements(markup: Lazy | None) -> Iterator[Call]:
    """Yield the outermost elements. They are not evaluated, as that would replace a component with what it returns."""
    if markup is None:
        return
    op = markup.term[0]
    if op == TermOp.CALL:
        yield markup.frame.evaluator.call_at(markup)
    elif op in (TermOp.LIST, TermOp.SPREAD, TermOp.EITHER):
        for operand in markup.operands:
            yield from elements(operand)
    elif isinstance(value := markup.value(), Object | Definition) and value.call is not None:
        yield value.call


def result_of(function: Value) -> Lazy | None:
    found = function.function() if isinstance(function, Definition) and function.is_function else None
    return Lazy(found[0], found[2].result) if found and found[2].result else None


def shown_by(markup: Lazy | None, depth: int = 0) -> Component:
    """Return `Page` and `RequireAuth` for `<RequireAuth><Page /></RequireAuth>`."""
    for element in elements(markup) if depth < _MAX_DEPTH else ():
        own, _ = component_of(element.callee)
        inner, wrappers = shown_by(element.keywords.lazy("children"), depth + 1)
        if inner is not None:
            return inner, (step_of_call(element), *wrappers) if own else wrappers
        if own is not None:
            return own, ()
    return None, ()


def component_of(value: Value) -> Component:
    """See through `lazy(() => import("./Page"))` and through a function that only returns an element."""
    component, wrappers = _wrapped_component(value)
    return component, tuple(step for step in wrappers if not step.name.endswith(_RENDERING_WRAPPERS))


def _wrapped_component(value: Value) -> Component:
    made = _assigned(value) if isinstance(value, Definition) else value
    if isinstance(made, Object | Definition) and made.call is not None:
        loaded = loaded_by(made.call.argument("0"))
        if isinstance(loaded, Record):
            return handler_of(loaded.get("default"))
        if loaded is not None:
            return loaded.handler("default")
    handler, wrappers = handler_of(value)
    if handler is not None and handler.is_anonymous:
        inner, steps = shown_by(result_of(handler))
        return inner or handler, (*wrappers, *steps)
    return handler, wrappers


def _assigned(definition: Definition) -> Value:
    """A variable that holds a wrapped function is a function itself, which hides the call that made it."""
    frame = definition.evaluator.frame_of(definition.entity.file)
    row = frame.terms.members.get(definition.entity.declaration.parent, {}).get(definition.name)
    return frame.evaluate(row) if row and not definition.closure else definition


def loaded_by(function: Value) -> Exports | Record | None:
    """Return the module that a function imports, or the record that it makes from one."""
    result = result_of(function)
    while result is not None and result.term[0] == TermOp.CALL and result.operands[0].term[1] == "then":
        result = next(iter(result.operands[0].operands), None)
    if result is None:
        return None
    return loaded if isinstance(loaded := result.value(), Record) else exports_of(result.frame.evaluator, loaded)


def exports_of(evaluator: TermEvaluator, module: Value) -> Exports | None:
    return Exports(evaluator, module.module.paths[0]) if isinstance(module, Namespace) and module.module.paths else None
