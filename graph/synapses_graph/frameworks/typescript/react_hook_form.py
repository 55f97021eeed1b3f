"""React Hook Form, whose strings name the fields of a form's type."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

FRAMEWORK = Framework(
    name="React Hook Form",
    stub=Stub(
        Path(__file__).with_name("react_hook_form.d.ts"),
        (
            "react-hook-form.{useForm,UseFormReturn,Control,SubmitHandler}",
            "react-hook-form.useFormContext=useForm",
        ),
    ),
)
