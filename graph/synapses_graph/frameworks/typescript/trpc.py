"""tRPC. A procedure is a route that is named by its path, such as `post.list`, and clients request it by that name."""

import re

from synapses_graph.frameworks.typescript._components import exports_of, result_of
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call, handler_of, step_of
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import Path, PathSyntax
from synapses_graph.wiring.rows import MountRow, RequestRow, RouteRow, RouterRow, Step
from synapses_graph.wiring.strings import url_of_route
from synapses_graph.wiring.values import ListValue, Object, Record, Value

_T = "@trpc/server.initTRPC"
_PROCEDURE, _RESOLVER, _ROUTER = f"{_T}.procedure", f"{_T}.procedure.query()", f"{_T}.router()"
_CLIENT, _CALLER = "@trpc/client.createTRPCClient()", f"{_ROUTER}.createCaller()"
_CLIENT_MAKERS = (
    "{@trpc/client.{createTRPCProxyClient,TRPCClient},@trpc/react-query.createTRPCReact,@trpc/next.createTRPCNext,"
    "@trpc/tanstack-react-query.{createTRPCOptionsProxy,createTRPCContext().{useTRPC,useTRPCClient}},"
    "@trpc/react-query/server.createServerSideHelpers,trpc-nuxt/client.createTRPCNuxtClient}()"
)
_SENDERS = (
    "{query,mutate,subscribe,useQuery,useSuspenseQuery,useInfiniteQuery,useSuspenseInfiniteQuery,usePrefetchQuery,"
    "useMutation,useSubscription,queryOptions,infiniteQueryOptions,mutationOptions,subscriptionOptions,"
    "fetch,fetchInfinite,prefetch,prefetchInfinite,ensureData}"
)
_MADE_CLIENT = re.compile(rf"{re.escape(_CLIENT)}\.(?:\w+\(\)\.(?:client\.)?)?([\w.]+)\.\w+")
_NAMED_CLIENT = re.compile(r"(?:.*\.)?(?:\w*[tT](?:rpc|RPC)\w*|api)\.(?!.*\.use\w+\.)([\w.]+)\.\w+")
_NAMED_CALLER = re.compile(r".*\.\w*[cC]allers?(?:\(\))*(?:\.\d+)?\.([a-zA-Z][\w.]*)")
_MAX_NESTING = 8
_ADAPTERS = "@trpc/server/adapters"


def _with_middleware(call: Call) -> Value:
    return call.result(_PROCEDURE, middleware=ListValue((call.argument("this.middleware"), *call.positional[:1])))


def _concatenated(call: Call) -> Value:
    return call.result(_PROCEDURE, middleware=ListValue(tuple(call.argument(f"{s}.middleware") for s in ("this", "0"))))


def _lazy_router(call: Call) -> Value:
    """The function returns the router, or a module whose only export that is."""
    result = result_of(call.argument("0"))
    loaded = result.value() if result else None
    module = exports_of(call.evaluator, loaded)
    names = list(module.file.entity.declaration.members or ()) if module and module.file else []
    return module.value(names[0]) if module and len(names) == 1 else loaded


def _resolver(call: Call) -> Value:
    """An anonymous middleware is known by the procedure that has it, such as `protectedProcedure`."""
    procedure = call.result(_RESOLVER)
    if call.rows is not None:
        handler, wrappers = handler_of(call.argument("0"))
        base = call.lazy.label().partition(".")[0]
        used = filter(None, map(step_of, call.items("this.middleware")))
        steps = [Step(base) if step.name == "<anonymous>" and base != "initTRPC" else step for step in used]
        method, key = "POST" if call.name == "mutation" else "GET", handler.key if handler else None
        call.emit(RouteRow("", procedure.identity, Path(), (method,), "", key, (*steps, *wrappers)))
    return procedure


def _router(call: Call) -> Value:
    router = call.new_router(_ROUTER, RouterRow("", is_application=True))
    for child in call.items(":") if call.rows is not None else ():
        _mount(call, call.router(router), child, "")
    return router


def _mount(call: Call, router: str, child: Value, name: str) -> None:
    """A plain record of procedures is a router too."""
    prefix = f"{name}." if name else ""
    if isinstance(child, Record) and name.count(".") < _MAX_NESTING:
        for key, field in child.entries():
            for value in call.evaluator.choices.every(field.value):
                _mount(call, router, value, prefix + key)
    elif isinstance(child, Object) and child.path == _ROUTER:
        call.emit(MountRow(router, call.router(child), Path(prefix, is_appended=True), prefix))
    elif isinstance(child, Object) and child.path == _RESOLVER:
        call.emit(
            MountRow(router, child.identity, Path(name, is_appended=True)), RouterRow(child.identity, namespace=name)
        )


def _serve(call: Call) -> Value:
    """An adapter's result is a router, so that a server can mount it. Next.js serves it from the file's own path."""
    endpoint = call.text("0.endpoint")
    if call.name == "createNextApiHandler":
        endpoint = "/" + call.frame.file.path.rpartition("pages/")[2].rpartition("/")[0]
    adapter = call.new_router("", RouterRow("", is_application=True))
    if call.rows is not None and isinstance(router := call.argument("0.router"), Object):
        prefix = PathSyntax(joining="slash").parse(f"{endpoint.removesuffix('/')}/")
        call.emit(MountRow("" if endpoint else call.router(adapter), call.router(router), prefix))
    return adapter


def _procedure_name(call: Call) -> tuple[str, Confidence] | None:
    if found := _MADE_CLIENT.fullmatch(call.path):
        return found[1], Confidence.EXACT
    found = _NAMED_CLIENT.fullmatch(call.lazy.label())
    return (found[1], Confidence.LIKELY) if found else None


def _send(call: Call) -> Value:
    if named := _procedure_name(call):
        method = "POST" if "utat" in call.name else "GET"
        call.emit(RequestRow(url_of_route(named[0]), method, confidence=named[1]))
    return call.result("*")


def _caller_member(_: TermEvaluator, member: Object, name: str) -> Value:
    above = member.receiver.options.get("name") if isinstance(member.receiver, Object) else None
    return Object(path=_CALLER, label=member.label, options={"name": f"{above}.{name}" if above else name})


def _call_directly(call: Call) -> Value:
    name = re.sub(r"\.prefetch(?:Infinite)?$", "", call.text("callee.name"))
    call.emit(*([RequestRow(url_of_route(name))] if name else []))
    return call.result("*")


def _call_by_name(call: Call) -> Value:
    """A test is often handed its caller, so only the caller's name shows what it is."""
    if found := _NAMED_CALLER.fullmatch(call.path):
        call.emit(RequestRow(url_of_route(found[1]), confidence=Confidence.LIKELY))
    return call.result()


FRAMEWORK = Framework(
    name="tRPC",
    aliases={
        f"{_T}{{(),.{{context,meta,create}}()}}": _T,
        _CLIENT_MAKERS: _CLIENT,
        f"{{{_T}.createCallerFactory()(),@trpc/react-query/rsc.createHydrationHelpers().trpc}}": _CALLER,
    },
    callees=r"(?:[aA][pP][iI]|[cC]aller|[tT](?:rpc|RPC)|[cC]lient)\w*(?:\([^()]*\)\)?|\[\d\])?(?:\s*\.\w+)+$",
    member_readers={_CALLER: _caller_member},
    rules=[
        Custom(f"{_PROCEDURE}.use", _with_middleware, is_pure=True),
        Custom(f"{_PROCEDURE}.{{concat,unstable_concat}}", _concatenated, is_pure=True),
        Custom(f"{_PROCEDURE}.{{input,output,meta}}", lambda call: call.receiver, is_pure=True),
        Custom(f"{_T}.middleware", lambda call: call.argument("0"), is_pure=True),
        Custom("@trpc/server.lazy", _lazy_router, is_pure=True),
        Custom(f"{_PROCEDURE}.{{query,mutation,subscription}}", _resolver),
        Custom(f"{_T}.{{router,mergeRouters}}", _router, is_router=True),
        Custom(f"{_ADAPTERS}/{{fetch.fetchRequestHandler,next.createNextApiHandler}}", _serve),
        Custom(f"{{{_ADAPTERS}/express.createExpressMiddleware,@hono/trpc-server.trpcServer}}", _serve),
        Custom(f"*.{_SENDERS}", _send, when=lambda call: _procedure_name(call) is not None),
        Custom(_CALLER, _call_directly),
        Custom("*.*", _call_by_name, when=lambda call: "aller" in call.path),
    ],
)
