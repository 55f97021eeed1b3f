"""Synapses answers a task with the source that matters. The names below are the whole public API."""

from synapses.project import Project
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError

__all__ = ["Project", "Reply", "SynapsesError", "__version__"]
__version__ = "0.1.0"
