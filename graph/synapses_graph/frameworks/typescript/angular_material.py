"""Angular Material's dialogs, whose `data` has the type that `open` is given."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

_STUB = Stub(Path(__file__).with_name("angular_material.d.ts"), ("@angular/material/dialog.{MatDialog,MatDialogRef}",))

FRAMEWORK = Framework(name="Angular Material", stub=_STUB)
