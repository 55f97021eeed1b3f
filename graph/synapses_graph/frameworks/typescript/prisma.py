"""Prisma's client. `languages/typescript/prisma/` declares each model's part of it from the schema."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

FRAMEWORK = Framework(
    name="Prisma",
    stub=Stub(Path(__file__).with_name("prisma.d.ts"), ("stub:prisma.{Client,Delegate,Arguments,Fields,validator}",)),
)
