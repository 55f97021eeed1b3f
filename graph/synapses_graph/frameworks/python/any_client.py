"""HTTP clients whose type is unknown, such as a pytest fixture."""

from synapses_graph.wiring.concepts import Request, starts_with_url
from synapses_graph.wiring.models import Framework

FRAMEWORK = Framework(
    name="Any client",
    rules=[Request("*.{get,post,put,patch,delete,head,options}", when=starts_with_url)],
)
