"""Spring's clients: MockMvc, RestTemplate, WebClient, RestClient, and their versions for tests."""

from functools import partial

from synapses_graph.frameworks.java._urls import (
    UNKNOWN_BASE,
    builder_member,
    changed,
    expand_template,
    join_url,
    send,
    url_in,
)
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.values import Object, Value

_VERBS = "{get,post,put,patch,delete,head,options}"
_MOCK_MVC = "org.springframework.test.web.servlet.request.MockMvcRequestBuilders"
_TESTER = "org.springframework.test.web.servlet.assertj.MockMvcTester"
_TEMPLATE = "org.springframework.web.client.RestTemplate()"
_TEST_TEMPLATE = "org.springframework.boot.test.web.client.TestRestTemplate()"
_TEMPLATE_BUILDER = "org.springframework.boot.web.client.RestTemplateBuilder()"
_TEMPLATE_METHODS = (
    "{getForObject,getForEntity,postForObject,postForEntity,postForLocation,put,patchForObject,delete,headForHeaders,"
    "optionsForAllow,exchange,execute}"
)
_ENTITY = "org.springframework.http.RequestEntity"
_CLIENTS = "org.springframework.web.{reactive.function.client.WebClient,client.RestClient}"
_TEST_CLIENTS = "org.springframework.test.web.{reactive.server.WebTestClient,servlet.client.RestTestClient}"
_URI_BUILDERS = "org.springframework.web.util.UriComponentsBuilder"
# These stand for every fluent client, for a request that it is building, and for a URI that is being built.
_CLIENT, _TEST_CLIENT, _REQUEST, _URI = "spring.client()", "spring.test_client()", "spring.request()", "spring.uri()"


def _mock_request(call: Call) -> Value:
    is_upload = call.name in ("multipart", "fileUpload")
    if call.name == "request" or (is_upload and call.methods("0") and not isinstance(call.argument("0"), str)):
        send(call, "/", url_in(call, 1), call.methods("0") or [""])
    else:
        send(call, "/", url_in(call), ["POST" if is_upload else call.name.upper()])
    return call.result()


def _template_request(default_base: str, call: Call) -> Value:
    base = call.text("this.base_url") or default_base
    if entity_url := call.text("0.url"):
        send(call, base, entity_url, [call.text("0.method")])
    else:
        method = method_in_name(call.name)
        send(call, base, expand_template(call.text("0")), [method] if method else call.methods("1") or [""])
    return call.result()


def _start_request(default_base: str, call: Call) -> Value:
    method = method_in_name(call.name) or next(iter(call.methods("0")), "")
    return call.result(_REQUEST, base_url=call.text("this.base_url") or default_base, method=method)


def _uri(call: Call) -> Value:
    function = call.argument("0")
    urls = map(_built_path, function.results()) if isinstance(function, Definition) else [url_in(call)]
    for url in filter(None, urls) if call.rows is not None else ():
        send(call, call.text("this.base_url"), url, [call.text("this.method")])
    return call.result()


def _built_path(result: Value) -> str:
    """Return the path that a lambda such as `builder -> builder.path("/users").build()` gives its builder."""
    path = ""
    while isinstance(result, Object) and (link := result.call) is not None:
        if link.name == "host":
            return ""
        if link.name in ("path", "pathSegment"):
            path = join_url(*(link.text(str(position)) for position in range(len(link.positional))), path)
        result = link.receiver
    return expand_template(path)


def _add_path(call: Call) -> Value:
    parts = [expand_template(call.text(str(position))) for position in range(len(call.positional))]
    return changed(call, text=join_url(call.text("this.text") or UNKNOWN_BASE, *parts))


def _client_rules(classes: str, path: str, default_base: str) -> list[Rule]:
    """A client and its builder are one object here."""
    factories = "{create,builder,bindToServer,bindToController,bindToApplicationContext,bindToRouterFunction,bindTo}"
    return [
        Custom(f"{classes}.{factories}", partial(_new_client, path), is_pure=True),
        Custom(f"{path}.baseUrl", lambda call: changed(call, base_url=call.text("0")), is_pure=True),
        Custom(f"{path}.{{{_VERBS[1:-1]},method}}", partial(_start_request, default_base), is_pure=True),
    ]


def _new_client(path: str, call: Call) -> Value:
    has_url = call.name == "create" and isinstance(call.argument("0"), str)
    return call.result(path, base_url=call.text("0") if has_url else "")


FRAMEWORK = Framework(
    name="Spring's clients",
    aliases={
        "org.springframework.restdocs.mockmvc.RestDocumentationRequestBuilders": _MOCK_MVC,
        "org.springframework.web.client.RestOperations()": _TEMPLATE,
        "org.springframework.boot.resttestclient.TestRestTemplate()": _TEST_TEMPLATE,
        f"{_TEST_TEMPLATE}.withBasicAuth()": _TEST_TEMPLATE,
        "org.springframework.boot.restclient.RestTemplateBuilder()": _TEMPLATE_BUILDER,
        f"{_CLIENTS}{{,.Builder}}()": _CLIENT,
        f"{{{_TESTER}(),{_TESTER}.from(),{_TESTER}.of(),{_TESTER}.create()}}": _TEST_CLIENT,
        f"{_TEST_CLIENTS}{{,.Builder}}()": _TEST_CLIENT,
        f"{_URI_BUILDERS}()": _URI,
    },
    member_readers={f"{{{_CLIENT},{_TEST_CLIENT},{_REQUEST},{_URI},{_TEMPLATE_BUILDER},{_ENTITY}()}}": builder_member},
    rules=[
        Custom(
            f"{{{_MOCK_MVC},org.springframework.restdocs.mockmvc.RestDocumentationRequestBuilders}}."
            f"{{{_VERBS[1:-1]},request,multipart,fileUpload}}",
            _mock_request,
        ),
        Custom(f"{_TEMPLATE}.{_TEMPLATE_METHODS}", partial(_template_request, UNKNOWN_BASE)),
        Custom(f"{_TEST_TEMPLATE}.{_TEMPLATE_METHODS}", partial(_template_request, "/")),
        Custom(f"{_TEMPLATE_BUILDER}.rootUri", lambda call: changed(call, base_url=call.text("0")), is_pure=True),
        Custom(f"{_TEMPLATE_BUILDER}.build", lambda call: changed(call, _TEMPLATE), is_pure=True),
        Custom(
            f"{_ENTITY}.{_VERBS}",
            lambda call: call.result(f"{_ENTITY}()", url=url_in(call), method=call.name.upper()),
            is_pure=True,
        ),
        *_client_rules(_CLIENTS, _CLIENT, UNKNOWN_BASE),
        *_client_rules(_TEST_CLIENTS, _TEST_CLIENT, "/"),
        Custom(f"{_REQUEST}.uri", _uri),
        Custom(
            f"{_URI_BUILDERS}.{{fromPath,fromUriString,fromHttpUrl,fromUri}}",
            lambda call: call.result(_URI, text=expand_template(call.text("0"))),
            is_pure=True,
        ),
        Custom(f"{_URI}.{{path,pathSegment}}", _add_path, is_pure=True),
        Custom(f"{_URI}.{{host,replacePath}}", Call.result, is_pure=True),
    ],
)
