"""Drizzle's tables and queries. `languages/typescript/shapes.py` makes each table a subclass of the stub's."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

FRAMEWORK = Framework(
    name="Drizzle",
    stub=Stub(
        Path(__file__).with_name("drizzle.d.ts"),
        (
            "stub:drizzle.Table",
            "drizzle-orm.getTableColumns",
            "drizzle-orm/{pg,mysql,sqlite}-core.alias",
            "drizzle-zod.create{Insert,Select,Update}Schema=createSchema",
        ),
    ),
)
