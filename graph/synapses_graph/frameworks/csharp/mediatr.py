"""MediatR: sending a request or publishing a notification calls the handlers of its class."""

from functools import partial

from synapses_graph.frameworks.csharp._buses import MEDIATR
from synapses_graph.frameworks.csharp._handlers import declare_handlers, send
from synapses_graph.frameworks.csharp._names import stub
from synapses_graph.wiring.models import Framework

_HANDLERS = frozenset({"IRequestHandler", "INotificationHandler", "IStreamRequestHandler"})

FRAMEWORK = Framework(
    name="MediatR",
    stub=stub("mediatr", "{IRequest,IStreamRequest,ISender,IMediator}"),
    read_file=partial(declare_handlers, interfaces=_HANDLERS, method="Handle", bus=MEDIATR),
    name_readers={"call {Send,SendAsync,Publish,PublishAsync,CreateStream}": send},
)
