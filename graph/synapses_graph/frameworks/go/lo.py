"""The types that samber/lo returns, through which much code passes its own structs."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

_EXPORTS = (
    "github.com/samber/lo.{Map,Find,MaxBy,KeyBy,GroupBy,Values,Ternary}",
    "github.com/samber/lo.{Filter,Reject,Uniq,UniqBy,Reverse,Slice,Compact,ToPtr,FromPtr}=Same",
    "github.com/samber/lo.{First,Last}=Find",
    "github.com/samber/lo.MinBy=MaxBy",
)

FRAMEWORK = Framework(name="samber/lo", stub=Stub(Path(__file__).with_name("lo.go"), _EXPORTS))
