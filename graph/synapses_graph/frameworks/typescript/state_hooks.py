"""The hooks of SWR and the stores of Zustand, which give back the type that they are given."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

_EXPORTS = ("swr=useSWR", "swr/immutable=useSWR", "swr/infinite=useSWRInfinite", "zustand.{create,StateCreator}")

FRAMEWORK = Framework(name="SWR and Zustand", stub=Stub(Path(__file__).with_name("state_hooks.d.ts"), _EXPORTS))
