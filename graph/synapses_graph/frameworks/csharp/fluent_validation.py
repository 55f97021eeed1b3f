"""FluentValidation: the types of the lambdas in a validator's rules."""

from synapses_graph.frameworks.csharp._names import stub
from synapses_graph.wiring.models import Framework

FRAMEWORK = Framework(
    name="FluentValidation",
    stub=stub(
        "fluent_validation",
        "{AbstractValidator,InlineValidator}=AbstractValidator",
        "{IRuleBuilder,IRuleBuilderInitial,IRuleBuilderOptions,IRuleBuilderOptionsConditions}=IRuleBuilder",
        "*.TestValidate{,Async}=TestValidate",
    ),
)
