"""Zod's schemas. `languages/typescript/shapes.py` makes the keys of an object's schema symbols."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

FRAMEWORK = Framework(
    name="Zod",
    stub=Stub(
        Path(__file__).with_name("zod.d.ts"),
        (
            "zod{,/v3,/v4}{,.z}.{object,array,record,union,discriminatedUnion,intersection,optional,nullable,lazy,preprocess}",
            "zod{,/v3,/v4}{,.z}.{strictObject,looseObject}=object",
            "zod{,/v3,/v4}{,.z}.{ZodType,ZodSchema,Schema}=ZodType",
        ),
    ),
)
