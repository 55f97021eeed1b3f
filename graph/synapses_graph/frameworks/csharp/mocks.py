"""Mocks and test data: the types of the lambdas of Moq, NSubstitute, FakeItEasy, Bogus and AutoFixture."""

from synapses_graph.frameworks.csharp._names import stub
from synapses_graph.wiring.models import Framework

FRAMEWORK = Framework(
    name="Mocks",
    stub=stub(
        "mocks",
        "Mock",
        "{It.Is,Arg.Is,Arg.Do}=Matching",
        "**.{Callback,Returns,ReturnsAsync}=Callback",
        "{Substitute.For,Substitute.ForPartsOf,A.Fake,A.Dummy}=Fake",
        "**.{Create,Freeze,CreateInstance}=Fake",
        "*.{Received,ReceivedWithAnyArgs,DidNotReceive,DidNotReceiveWithAnyArgs}=Received",
        "**.{CreateMany,Build}",
        "{Faker,AutoFaker}=Faker",
    ),
)
