"""The HTTP route that says whether this computer is ready for a local model."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from synapses.project import Project
from synapses_brain.errors import BrainError
from synapses_graph.errors import SynapsesError

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def diagnostics_http_route(root: Path) -> Route:
    def answer(request: Request) -> JSONResponse:
        from synapses.health.stack import local_model_readiness
        from synapses_brain.runtime.fit import ModelRequirements

        context, tools = request.query_params.get("context", "0"), request.query_params.get("requires_tools", "false")
        if not (context.isdecimal() and len(context) < 10 and tools.lower() in _BOOLEANS):
            return JSONResponse({"error": "`context` is a number of tokens, and `requires_tools` true or false"}, 400)
        requirements = ModelRequirements(int(context), _BOOLEANS[tools.lower()])
        try:
            return JSONResponse(local_model_readiness(Project(root), requirements))
        except (SynapsesError, BrainError) as error:
            return JSONResponse({"error": str(error)}, 500)

    return Route("/diagnostics/local-agent-stack", answer, methods=["GET"])
