"""MassTransit: a message reaches the consumers of its class. `mediatr.py` reads the calls that both have."""

from functools import partial

from synapses_graph.frameworks.csharp._buses import MASSTRANSIT
from synapses_graph.frameworks.csharp._handlers import declare_handlers, send
from synapses_graph.frameworks.csharp._names import stub
from synapses_graph.wiring.models import Framework

FRAMEWORK = Framework(
    name="MassTransit",
    stub=stub("masstransit", "ConsumeContext", "**.GetResponse"),
    read_file=partial(declare_handlers, interfaces=frozenset({"IConsumer"}), method="Consume", bus=MASSTRANSIT),
    name_readers={"call GetResponse": send},
)
