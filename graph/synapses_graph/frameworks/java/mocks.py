"""Mockito and AssertJ: a verified mock has its own type, and an assertion's lambda or string is about its subject."""

from pathlib import Path

from synapses_graph.frameworks.java._properties import GETTERS, type_argument, use_path
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.written_names import NameUse


def _read_property(use: NameUse) -> None:
    subject = type_argument(use, use.subject(), "ObjectAssert") or type_argument(use, use.subject(), "ElementsAssert")
    use_path(use, subject, use.text, GETTERS)


FRAMEWORK = Framework(
    name="Mockito and AssertJ",
    stub=Stub(
        Path(__file__).with_name("mocks.stub.java"),
        (
            "org.mockito.{Mockito,BDDMockito,ArgumentMatchers,ArgumentCaptor,InOrder}",
            "org.assertj.core.api.Assertions",
            "{Mockito,BDDMockito,ArgumentCaptor,InOrder}",
        ),
    ),
    name_readers={
        "extracting(string)": _read_property,
        "{hasFieldOrProperty,hasFieldOrPropertyWithValue,filteredOn}(first)": _read_property,
    },
)
