"""Clients that are generated from an OpenAPI description.

Most generators copy their whole runtime into the project. Only the call that names the URL is read, as the code below
it is too general to follow. orval needs no rule, because it calls axios or fetch.
"""

from synapses_graph.frameworks.typescript._requests import VERBS, Send, method_of, request_row
from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Client
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import HTTP_METHODS
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import Lazy, Object, Record

_FETCH_CLIENT = "openapi-fetch()"
_QUERY_HOOKS = "{useQuery,useSuspenseQuery,useInfiniteQuery,useMutation,queryOptions}"


def _is_hey_api(call: Call) -> bool:
    return ".gen." in call.frame.file.path and call.text("0.url").startswith("/")


def _names_operation(position: int, field: str) -> Send:
    def has_method_and_path(call: Call) -> bool:
        return bool(call.methods(f"{position}.method")) and call.text(f"{position}.{field}").startswith("/")

    return Send(
        "**.__request" if position else "**.request",
        url=f"{position}.{field}",
        options=str(position),
        base_url="",
        has_hidden_base=True,
        when=lambda call: call.argument(f"{position}.hostname|{position}.host") is None and has_method_and_path(call),
    )


def _read_parameter_creators(file: SourceFile) -> None:
    """openapi-generator's axios client returns `{url: toPathString(new URL(path)), options}`, to be sent later."""
    if not file.path.endswith("api.ts"):
        return
    frame = file.evaluator.frame_of(file.evaluator.file)
    for function in frame.terms.functions:
        result = Lazy(frame, function.result)
        if result.term[0] != TermOp.RECORD or [field.term[1] for field in result.operands] != ["url", "options"]:
            continue
        fields = Record(tuple(result.operands))
        written = fields.lazy("url")
        url = written.operands[-1].value() if written and written.label().endswith("toPathString") else None
        if isinstance(url, Object) and url.call is not None:
            row = request_row(hole() + url.call.text("0"), method_of(fields.get("options"), ""), Confidence.LIKELY)
            file.emit(file.evaluator.definition_of(frame.file.entity(function.ordinal)), row)


FRAMEWORK = Framework(
    name="Generated clients",
    aliases={"openapi-fetch.Client()": _FETCH_CLIENT},
    rules=[
        Send(f"**.{VERBS}", url="0.url", base_url="", has_hidden_base=True, when=_is_hey_api),
        _names_operation(1, "url"),  # This is openapi-typescript-codegen with its static services,
        _names_operation(0, "url"),  # and with a client class.
        _names_operation(0, "path"),  # These are openapi-generator's fetch client and swagger-typescript-api.
        Client("openapi-fetch", base_url="0.baseUrl"),
        Send(f"{_FETCH_CLIENT}.{{{','.join(HTTP_METHODS)}}}"),
        Client("openapi-react-query", base_url="0.base_url"),
        Send(f"openapi-react-query().{_QUERY_HOOKS}", url="1", methods="0"),
    ],
    read_file=_read_parameter_creators,
)
