"""REST Assured, with its modules for MockMvc and WebTestClient."""

from synapses_graph.frameworks.java._annotations import Annotated
from synapses_graph.frameworks.java._urls import UNKNOWN_BASE, builder_member, changed, join_url, send, url_in
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, expand
from synapses_graph.wiring.values import Object, Value, as_text

_STATIC = (
    "{io.restassured.{RestAssured,module.mockmvc.RestAssuredMockMvc,module.webtestclient.RestAssuredWebTestClient},"
    "com.jayway.restassured.RestAssured}"
)
_SPEC = "io.restassured.specification.RequestSpecification()"
_SPEC_BUILDER = "io.restassured.builder.RequestSpecBuilder"
_ENDPOINT = "io.quarkus.test.common.http.TestHTTPEndpoint"
_JAXRS_PATH = set(expand("{jakarta,javax}.ws.rs.Path"))


def _request(call: Call) -> Value:
    if call.rows is not None:
        is_generic = call.name == "request"
        host = call.text("this.base_uri") or _setting(call, "baseURI") or "/"
        base = join_url(host, call.text("this.base_path") or _endpoint_path(call) or _setting(call, "basePath"))
        named = call.receiver.options if isinstance(call.receiver, Object) else {}
        if (url := url_in(call, int(is_generic), named)) or base != "/":
            send(call, base, url, (call.methods("0") or [""]) if is_generic else [call.name.upper()])
    return call.result()


def _test_classes(call: Call) -> list[Definition]:
    """Return the classes at the top of the call's file, with their ancestors."""
    module = call.evaluator.definition_of(call.frame.file.entity(0))
    return [ancestor for test in module.own_members(SymbolKind.CLASS) for ancestor in test.ancestors()]


def _setting(call: Call, name: str) -> str:
    for test in _test_classes(call):
        frame = call.evaluator.frame_of(test.entity.file)
        if row := frame.terms.members.get(test.entity.ordinal, {}).get(f"RestAssured.{name}"):
            return as_text(frame.evaluate(row) or "")
    return ""


def _endpoint_path(call: Call) -> str:
    """Quarkus puts a resource's path before every URL of a test that names the resource."""
    tests = _test_classes(call)
    if not tests or (endpoint := Annotated(tests).first({_ENDPOINT})) is None:
        return ""
    resource = next(iter(endpoint.values("value")), None)
    path = Annotated(resource.ancestors()).first(_JAXRS_PATH) if isinstance(resource, Definition) else None
    return "".join(path.texts("value")[:1]) if path else UNKNOWN_BASE


def _path_parameter(call: Call) -> Value:
    return changed(call, "", **{f"{{{call.text('0')}}}": call.argument("1")})


def _with_specification(call: Call) -> Value:
    given = call.argument("0")
    return changed(call, _SPEC, **(given.options if isinstance(given, Object) else {}))


FRAMEWORK = Framework(
    name="REST Assured",
    aliases={
        f"{_SPEC_BUILDER}()": _SPEC,
        "io.restassured.module.mockmvc.specification.MockMvcRequestSpecification()": _SPEC,
        "TestHTTPEndpoint": _ENDPOINT,
    },
    member_readers={_SPEC: builder_member},
    rules=[
        Custom(f"{{{_STATIC}.{{given,when,with,expect}},{_SPEC}.spec}}", _with_specification, is_pure=True),
        Custom(f"{_SPEC}.pathParam", _path_parameter, is_pure=True),
        Custom(f"{_SPEC}.{{baseUri,setBaseUri}}", lambda call: changed(call, base_uri=call.text("0")), is_pure=True),
        Custom(f"{_SPEC}.{{basePath,setBasePath}}", lambda call: changed(call, base_path=call.text("0")), is_pure=True),
        Custom(f"{{{_STATIC},{_SPEC}}}.{{get,post,put,patch,delete,head,options,request}}", _request),
    ],
)
