"""RxJS's observables, whose subscribers are given the values' type."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

_EXPORTS = (
    "rxjs.{Observable,Subject,of,firstValueFrom}",
    "rxjs.{BehaviorSubject,ReplaySubject}=Subject",
    "stub:rxjs.Observable",
    "rxjs.lastValueFrom=firstValueFrom",
)

FRAMEWORK = Framework(name="RxJS", stub=Stub(Path(__file__).with_name("rxjs.d.ts"), _EXPORTS))
