"""The hooks of TanStack Query, whose `data` is what the query's function gives."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

_EXPORTS = (
    "{@tanstack/react-query,react-query}.{useQuery,useInfiniteQuery,useMutation,queryOptions}",
    "@tanstack/react-query.infiniteQueryOptions=queryOptions",
    "@tanstack/react-query.useSuspenseQuery=useQuery",
)

FRAMEWORK = Framework(name="TanStack Query", stub=Stub(Path(__file__).with_name("tanstack_query.d.ts"), _EXPORTS))
