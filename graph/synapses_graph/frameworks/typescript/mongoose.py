"""Mongoose's schemas and models. `languages/typescript/shapes.py` makes the keys of a schema symbols."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

FRAMEWORK = Framework(
    name="Mongoose",
    stub=Stub(
        Path(__file__).with_name("mongoose.d.ts"),
        (
            "mongoose.{Schema,Model,model,HydratedDocument,FilterQuery}",
            "mongoose.InferSchemaType=HydratedDocument",
            "mongoose.{UpdateQuery,QueryFilter}=FilterQuery",
        ),
    ),
)
