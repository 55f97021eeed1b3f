"""Express 4 and 5."""

from synapses_graph.frameworks.typescript._routers import (
    EXPRESS,
    VERBS,
    Endpoint,
    Use,
    has_handler,
    returns_receiver,
    route_at_path,
)
from synapses_graph.wiring.concepts import Custom, Ignore, Router
from synapses_graph.wiring.models import Framework

_ROUTER = "{express,express.Router}()"

FRAMEWORK = Framework(
    name="Express",
    syntax=EXPRESS,
    aliases={
        "{express,express-serve-static-core}.{Express,Application}()": "express()",
        "{express,express-serve-static-core}.IRouter()": "express.Router()",
        "{express-serve-static-core.Router,express-promise-router}": "express.Router",
        "express-serve-static-core.Router()": "express.Router()",
    },
    rules=[
        Router("express", is_application=True),
        Router("express.Router", needs_mount=True),
        Endpoint(f"{_ROUTER}.{VERBS}", when=has_handler),
        Endpoint(f"{_ROUTER}.ws", method="GET"),
        Ignore(f"{_ROUTER}.get"),  # With one argument, it reads a setting.
        Custom(f"{_ROUTER}.route", route_at_path, is_pure=True),
        Endpoint(f"express.Route().{VERBS}", router="this.router", path="this.pattern", handler="0:"),
        Use(f"{_ROUTER}.use"),
        Custom(f"{_ROUTER}.{{set,enable,disable,engine,param}}", returns_receiver, is_pure=True),
    ],
)
