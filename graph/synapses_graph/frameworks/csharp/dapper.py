"""Dapper: the types of a query's results."""

from synapses_graph.frameworks.csharp._names import stub
from synapses_graph.wiring.models import Framework

FRAMEWORK = Framework(
    name="Dapper",
    stub=stub(
        "dapper",
        "**.Query",
        "**.QueryAsync",
        "**.{Query,Read}{First,Single}{,OrDefault}=QueryOne",
        "**.{Query,Read}{First,Single}{,OrDefault}Async=QueryOneAsync",
    ),
)
