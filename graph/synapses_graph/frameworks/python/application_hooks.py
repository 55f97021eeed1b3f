"""The other functions that web frameworks call: error handlers, hooks around requests, and those of extensions."""

from synapses_graph.frameworks.python._decorators import CalledBy
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EntryPointRow
from synapses_graph.wiring.source_file import SourceFile

_FLASK_HOOKS = (
    "{,app_}errorhandler,after_{,app_}request,teardown_{request,app_request,appcontext},{,app_}url_defaults,"
    "shell_context_processor,before_first_request,record_once"
)


def _mark_configuration(file: SourceFile) -> None:
    for method in file.definitions(SymbolKind.METHOD) if file.path.endswith("apps.py") else ():
        if method.name == "ready":
            file.emit(method, EntryPointRow("Django, when it starts"))


FRAMEWORK = Framework(
    name="Application hooks",
    rules=[
        CalledBy(f"*.{{{_FLASK_HOOKS}}}", "Flask"),
        CalledBy("*.{user_loader,request_loader,unauthorized_handler,needs_refresh_handler}", "Flask-Login"),
        CalledBy("*.{on_event,exception_handler}", "the web framework"),
        CalledBy("{pluggy.HookimplMarker(),*.hookimpl}", "pluggy"),
        CalledBy("atexit.register", "Python, when it exits"),
    ],
    read_file=_mark_configuration,
)
