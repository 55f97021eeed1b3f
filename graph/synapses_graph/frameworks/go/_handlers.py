"""Find what an `http.Handler` ends at: a function or a router, inside any number of middleware wrappers."""

import re
from collections.abc import Iterable
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.terms import TermOp
from synapses_graph.wiring.calls import Call, step_of_call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.rows import Step
from synapses_graph.wiring.values import Lazy, Object, Record, Value

# Each model gives its routers one of these access paths, whichever version or interface they are reached through.
SERVE_MUX: Final = "net/http.ServeMux()"
CHI: Final = "chi.Router()"
GORILLA: Final = "gorilla.Router()"
GIN: Final = "gin.Router()"
ECHO: Final = "echo.Router()"
ROUTERS: Final = (SERVE_MUX, CHI, GORILLA, GIN, ECHO)
_CHAIN_MAKERS = ("github.com/justinas/alice.New", "github.com/go-chi/chi/v5.Chain")
_MAX_WRAPPER_DEPTH = 12
_HANDLER_PARAMETER = re.compile("ResponseWriter|Request|Context")


class Target(Struct, frozen=True):
    function: Definition | None = None
    router: Object | None = None
    steps: tuple[Step, ...] = ()
    stripped: str = ""  # `http.StripPrefix` removes this from the URL on the way.

    def __bool__(self) -> bool:
        return self.function is not None or self.router is not None


def is_router(value: Value) -> bool:
    return isinstance(value, Object) and value.path in ROUTERS


def target_of(value: Value, depth: int = 0) -> Target:
    if depth > _MAX_WRAPPER_DEPTH:
        return Target()
    if isinstance(value, Record):
        instance = value.instance
        return _served_by(replace(instance, fields=value)) if isinstance(instance, Definition) else Target()
    if not isinstance(value, Object | Definition):
        return Target()
    if isinstance(value, Object) and is_router(value) and (value.rows or value.call is None):
        return Target(router=value)
    if value.call is not None and (found := _result_of(value.call, depth + 1)):
        # A factory whose body says nothing may still declare what it returns.
        is_factory = found.function is not None and found.function is value.call.callee
        return (_declared_target(value) or found) if is_factory else found
    if isinstance(value, Object):
        if value.path.endswith(".ServeHTTP"):
            return target_of(value.receiver, depth + 1)
        return Target(router=value) if is_router(value) else Target()
    return Target(value) if value.is_function else _served_by(value)


def _declared_target(result: Object | Definition) -> Target:
    return Target(router=result) if isinstance(result, Object) and is_router(result) else _served_by(result)


def _result_of(call: Call, depth: int) -> Target:
    """A call that is given a handler wraps it. Any other function of the project is a factory."""
    if call.path == "net/http.StripPrefix":
        inner = target_of(call.argument("1"), depth)
        return replace(inner, stripped=call.text("0") + inner.stripped)
    callee = call.callee
    is_local_closure = isinstance(callee, Definition) and callee.is_anonymous and callee.call is None
    for position, argument in enumerate(() if is_local_closure else call.positional):
        inner = target_of(argument.value(), depth)
        if _is_handler(inner.function) if inner.function else inner.router and _takes_handler(callee, position):
            return replace(inner, steps=(*(_chained_steps(call.receiver) or [_wrapper_step(call)]), *inner.steps))
    if not isinstance(callee, Definition) or not callee.is_function:
        return Target()
    entered = call.evaluator.enter(call, callee)
    inner = target_of(entered[0].evaluate(entered[1].result), depth) if entered else Target()
    return inner if inner and not _is_part_of(inner.function, callee) else Target(callee, steps=inner.steps)


def _is_part_of(function: Definition | None, factory: Definition) -> bool:
    return function is not None and function.is_anonymous and function.entity is factory.entity


def _is_handler(function: Definition) -> bool:
    """A handler takes a writer and a request, or a context. A factory may be given other functions too."""
    types: Iterable[str] = function.entity.declaration.parameter_types[:-1]
    if function.closure and (found := function.function()):
        declared = (found[0].evaluate(parameter.declared) for parameter in found[2].parameters)
        types = [value.path if isinstance(value, Object) else getattr(value, "name", "") for value in declared]
    return any(map(_HANDLER_PARAMETER.search, types))


def _takes_handler(callee: Value, position: int) -> bool:
    """A factory may be given a router only to add routes to it, or to build URLs."""
    if not isinstance(callee, Definition) or callee.closure or not callee.is_function:
        return True
    return "Handler" in "".join(callee.entity.declaration.parameter_types[:-1][position:][:1])


def _chained_steps(chain: Value) -> tuple[Step, ...]:
    """Return the middleware in a chain such as `alice.New(a).Append(b)`."""
    if not isinstance(chain, Object) or chain.call is None or not chain.call.path.startswith(_CHAIN_MAKERS):
        return ()
    return (*_chained_steps(chain.call.receiver), *chain.call.steps(":"))


def _wrapper_step(call: Call) -> Step:
    """In `Auth(store)(next)`, the middleware is `Auth`."""
    made_by = call.callee.call if isinstance(call.callee, Definition | Object) else None
    step, callee = step_of_call(made_by or call), (made_by or call).callee
    return replace(step, name=callee.name) if isinstance(callee, Definition) else step


def _served_by(instance: Value) -> Target:
    """An instance is served by its `ServeHTTP`, which it may inherit from a router or pass on to one."""
    if not isinstance(instance, Definition) or not instance.is_instance:
        return Target()
    method = instance.member("ServeHTTP")
    if isinstance(method, Object) and (path := method.path.removesuffix(".ServeHTTP")) in ROUTERS:
        return Target(router=Object(path=path, identity=instance.id))
    if not isinstance(method, Definition) or not method.is_function:
        return Target()
    if found := method.function():
        frame, _, terms = found
        for call in (Lazy(frame, row) for row in terms.dependent_calls):
            callee = call.operands[0]
            if callee.term[:2] == (TermOp.MEMBER, "ServeHTTP"):
                router = callee.operands[0].value()
                if isinstance(router, Object) and is_router(router):
                    return Target(router=router)
    return Target(method)
