"""jQuery's requests. The page usually provides `$` as a global."""

from synapses_graph.frameworks.typescript._requests import Send, has_record_first
from synapses_graph.wiring.models import Framework

_JQUERY = "{jquery,*.$,*.jQuery}"
_METHOD_FIELDS = ("method", "type")

FRAMEWORK = Framework(
    name="jQuery",
    rules=[
        Send(
            f"{_JQUERY}.ajax",
            url="0.url",
            options="0",
            method="GET",
            method_fields=_METHOD_FIELDS,
            when=has_record_first,
        ),
        Send(f"{_JQUERY}.ajax", options="1", method="GET", method_fields=_METHOD_FIELDS),
        Send(f"{_JQUERY}.{{get,getJSON,getScript,post}}", url="0.url|0"),
        Send(f"{_JQUERY}().load", method="GET"),
    ],
)
