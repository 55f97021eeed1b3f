"""Sequelize's models, with or without the decorators of sequelize-typescript."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

FRAMEWORK = Framework(
    name="Sequelize",
    stub=Stub(
        Path(__file__).with_name("sequelize.d.ts"),
        (
            "{sequelize,sequelize-typescript,@sequelize/core,stub:sequelize}.Model",
            "{sequelize,@sequelize/core}.{FindOptions,WhereOptions,InferAttributes,Sequelize}",
            "sequelize-typescript.Sequelize",
            "{sequelize,@sequelize/core}.{InferCreationAttributes,Attributes,CreationAttributes,CreationOptional,NonAttribute}=InferAttributes",
        ),
    ),
)
