"""TypeORM's repositories and queries. `languages/typescript/named_fields.py` reads a query builder's strings."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

FRAMEWORK = Framework(
    name="TypeORM",
    stub=Stub(
        Path(__file__).with_name("typeorm.d.ts"),
        (
            "typeorm.{Repository,EntityManager,DataSource,QueryRunner,BaseEntity,SelectQueryBuilder,FindOneOptions,DeepPartial,Relation}",
            "typeorm.{getRepository,getManager,getConnection,InsertEvent}",
            "typeorm.{Tree,Mongo}Repository=Repository",
            "typeorm.{EntityTarget,ObjectType}=Entity",
            "typeorm.Connection=DataSource",
            "typeorm.FindManyOptions=FindOneOptions",
            "typeorm.{FindOptionsWhere,FindConditions,FindOptionsOrder,FindOptionsSelect,FindOptionsRelations}=Where",
            "typeorm.{Update,Remove}Event=InsertEvent",
            "typeorm.QueryDeepPartialEntity=DeepPartial",
        ),
    ),
)
