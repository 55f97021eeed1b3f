"""The functions of React that only pass a value on, such as the functions that an API hook returns."""

from pathlib import Path

from synapses_graph.frameworks.typescript._components import result_of
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.values import Value


def _memoized(call: Call) -> Value:
    return result.value() if (result := result_of(call.argument("0"))) else call.result("*")


FRAMEWORK = Framework(
    name="React",
    stub=Stub(
        Path(__file__).with_name("react.d.ts"),
        (
            "react.{FC,PropsWithChildren,SetStateAction,Dispatch,RefObject,Context,Component}",
            "react.{useState,useRef,useMemo,createContext,useContext,forwardRef}",
            "react.{FunctionComponent,ComponentType}=FC",
            "react.MutableRefObject=RefObject",
            "react.PureComponent=Component",
        ),
    ),
    rules=[
        Custom("react.{useCallback,cache}", lambda call: call.argument("0"), is_pure=True),
        Custom("react.useMemo", _memoized, is_pure=True),
    ],
)
