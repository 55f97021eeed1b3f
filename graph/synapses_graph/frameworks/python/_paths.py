"""Helpers for access paths that the Python frameworks share."""

from synapses_graph.wiring.definitions import Definition

VERBS = "{get,post,put,patch,delete,head,options,trace}"


def same_class(paths: str, canonical: str) -> dict[str, str]:
    """Return the aliases for a class that has several import paths, and for its instances."""
    return {paths: canonical, f"{paths}()": f"{canonical}()"}


def base_names(definition: Definition) -> list[str]:
    """Return the bare names of a class's external bases. Frameworks export one class from several modules."""
    return [path.rpartition(".")[2] for path in definition.external_bases()]
