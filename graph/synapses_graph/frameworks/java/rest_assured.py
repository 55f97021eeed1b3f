"""REST Assured, with its modules for MockMvc and WebTestClient."""

from synapses_graph.frameworks.java._annotations import Annotated
from synapses_graph.frameworks.java._urls import UNKNOWN_BASE, builder_member, changed, join_url, send, url_in
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, expand
from synapses_graph.wiring.values import Object, Value

_STATIC = (
    "{io.restassured.{RestAssured,module.mockmvc.RestAssuredMockMvc,module.webtestclient.RestAssuredWebTestClient},"
    "com.jayway.restassured.RestAssured}"
)
_SPEC = "io.restassured.specification.RequestSpecification()"
_SPEC_BUILDER = "io.restassured.builder.RequestSpecBuilder"
_ENDPOINT = "io.quarkus.test.common.http.TestHTTPEndpoint"
_JAXRS_PATH = set(expand("{jakarta,javax}.ws.rs.Path"))


def _request(call: Call) -> Value:
    is_generic = call.name == "request"
    base = join_url(call.text("this.base_uri") or "/", call.text("this.base_path") or _endpoint_path(call))
    url = url_in(call, int(is_generic))
    if url or base != "/":
        send(call, base, url, (call.methods("0") or [""]) if is_generic else [call.name.upper()])
    return call.result()


def _endpoint_path(call: Call) -> str:
    """Quarkus puts a resource's path before every URL of a test that names the resource."""
    evaluator = call.evaluator
    for test in evaluator.definition_of(call.frame.file.entity(0)).own_members(SymbolKind.CLASS):
        for annotation in Annotated(test.ancestors()).all({_ENDPOINT}):
            resource = next(iter(annotation.values("value")), None)
            path = Annotated(resource.ancestors()).first(_JAXRS_PATH) if isinstance(resource, Definition) else None
            return "".join(path.texts("value")[:1]) if path else UNKNOWN_BASE
    return ""


def _with_specification(call: Call) -> Value:
    given = call.argument("0")
    return changed(call, _SPEC, **(given.options if isinstance(given, Object) else {}))


FRAMEWORK = Framework(
    name="REST Assured",
    aliases={
        f"{_SPEC_BUILDER}()": _SPEC,
        "io.restassured.module.mockmvc.specification.MockMvcRequestSpecification()": _SPEC,
        _ENDPOINT: _ENDPOINT,
    },
    member_readers={_SPEC: builder_member},
    rules=[
        Custom(f"{{{_STATIC}.{{given,when,with,expect}},{_SPEC}.spec}}", _with_specification, is_pure=True),
        Custom(f"{_SPEC}.{{baseUri,setBaseUri}}", lambda call: changed(call, base_uri=call.text("0")), is_pure=True),
        Custom(f"{_SPEC}.{{basePath,setBasePath}}", lambda call: changed(call, base_path=call.text("0")), is_pure=True),
        Custom(f"{{{_STATIC},{_SPEC}}}.{{get,post,put,patch,delete,head,options,request}}", _request),
    ],
)
