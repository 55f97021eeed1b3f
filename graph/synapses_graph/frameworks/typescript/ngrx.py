"""NgRx's stores, whose selections have the type that the selector returns."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

_EXPORTS = ("@ngrx/store.{Store,createFeatureSelector}", "@ngrx/component-store.ComponentStore")

FRAMEWORK = Framework(name="NgRx", stub=Stub(Path(__file__).with_name("ngrx.d.ts"), _EXPORTS))
