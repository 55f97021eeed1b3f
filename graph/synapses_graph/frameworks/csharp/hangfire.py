"""Hangfire: the type of the lambda that calls a job's method."""

from synapses_graph.frameworks.csharp._names import stub
from synapses_graph.wiring.models import Framework

FRAMEWORK = Framework(
    name="Hangfire",
    stub=stub("hangfire", "{**,BackgroundJob,RecurringJob}.{Enqueue,Schedule,ContinueJobWith,AddOrUpdate}=Job"),
)
