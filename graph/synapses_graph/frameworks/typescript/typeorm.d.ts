type DeepPartial<T> = T; type Relation<T> = T; type Where<T> = FieldsOf<T>;
type Names<T> = FieldsOf<T> | FieldName<T>;
type Entity<T> = new () => T;
// Before version 0.3, conditions could take the place of the options.
interface FindOneOptions<T> {
  _nested: FieldsOf<T>;
  where: FieldsOf<T>; order: FieldsOf<T>; select: Names<T>; relations: Names<T>;
  skip: number; take: number; cache: number; lock: string; comment: string; transaction: number;
}
interface InsertEvent<T> { entity: T; databaseEntity: T; manager: EntityManager }

declare class Repository<T> {
  manager: EntityManager;
  find(options: FindOneOptions<T>): Promise<T[]>; findBy(where: Where<T>): Promise<T[]>; findByIds(): Promise<T[]>;
  findOne(options: FindOneOptions<T>, more: FindOneOptions<T>): Promise<T>; findOneBy(where: Where<T>): Promise<T>;
  findOneOrFail(options: FindOneOptions<T>): Promise<T>; findOneByOrFail(where: Where<T>): Promise<T>;
  findAndCount(options: FindOneOptions<T>): Promise<[T[], number]>; findAndCountBy(where: Where<T>): Promise<[T[], number]>;
  count(options: FindOneOptions<T>): void; countBy(where: Where<T>): void;
  exist(options: FindOneOptions<T>): void; exists(options: FindOneOptions<T>): void; existsBy(where: Where<T>): void;
  create(values: FieldsOf<T>): T; merge(entity: T, values: FieldsOf<T>): T; preload(values: FieldsOf<T>): Promise<T>;
  save(values: FieldsOf<T>): Promise<T>; insert(values: FieldsOf<T>): void; remove(): Promise<T>; softRemove(): Promise<T>;
  upsert(values: FieldsOf<T>, conflicts: FieldName<T> | { conflictPaths: FieldName<T> }): void;
  update(where: Where<T>, values: FieldsOf<T>): void; delete(where: Where<T>): void;
  softDelete(where: Where<T>): void; restore(where: Where<T>): void;
  increment(where: Where<T>, field: FieldName<T>): void; decrement(where: Where<T>, field: FieldName<T>): void;
  sum(field: FieldName<T>, where: Where<T>): void; average(field: FieldName<T>, where: Where<T>): void;
  minimum(field: FieldName<T>, where: Where<T>): void; maximum(field: FieldName<T>, where: Where<T>): void;
  createQueryBuilder(): SelectQueryBuilder<T>; extend<U>(methods: U): this | U;
}

declare class BaseEntity {
  static find(options: FindOneOptions<this>): Promise<this[]>; static findBy(where: Where<this>): Promise<this[]>;
  static findOne(options: FindOneOptions<this>): Promise<this>; static findOneBy(where: Where<this>): Promise<this>;
  static findOneOrFail(options: FindOneOptions<this>): Promise<this>; static findOneByOrFail(where: Where<this>): Promise<this>;
  static findAndCount(options: FindOneOptions<this>): Promise<[this[], number]>;
  static count(options: FindOneOptions<this>): void; static countBy(where: Where<this>): void;
  static create(values: FieldsOf<this>): this; static insert(values: FieldsOf<this>): void;
  static update(where: Where<this>, values: FieldsOf<this>): void; static delete(where: Where<this>): void;
  static createQueryBuilder(): SelectQueryBuilder<this>; static getRepository(): Repository<this>;
  save(values: FieldsOf<this>): Promise<this>;
}

declare class EntityManager {
  connection: DataSource;
  getRepository<T>(entity: Entity<T>): Repository<T>; getTreeRepository<T>(entity: Entity<T>): Repository<T>;
  withRepository<R>(repository: R): R; transaction<R>(work: (manager: EntityManager) => R, second: (manager: EntityManager) => R): R;
  createQueryBuilder<T>(entity: Entity<T>): SelectQueryBuilder<T>;
  find<T>(entity: Entity<T>, options: FindOneOptions<T>): Promise<T[]>; findBy<T>(entity: Entity<T>, where: Where<T>): Promise<T[]>;
  findOne<T>(entity: Entity<T>, options: FindOneOptions<T>): Promise<T>; findOneBy<T>(entity: Entity<T>, where: Where<T>): Promise<T>;
  findOneOrFail<T>(entity: Entity<T>, options: FindOneOptions<T>): Promise<T>;
  findOneByOrFail<T>(entity: Entity<T>, where: Where<T>): Promise<T>;
  findAndCount<T>(entity: Entity<T>, options: FindOneOptions<T>): Promise<[T[], number]>;
  count<T>(entity: Entity<T>, options: FindOneOptions<T>): void; countBy<T>(entity: Entity<T>, where: Where<T>): void;
  exists<T>(entity: Entity<T>, options: FindOneOptions<T>): void; existsBy<T>(entity: Entity<T>, where: Where<T>): void;
  create<T>(entity: Entity<T>, values: FieldsOf<T>): T; save<T>(entity: Entity<T>, values: FieldsOf<T>): Promise<T>;
  insert<T>(entity: Entity<T>, values: FieldsOf<T>): void; upsert<T>(entity: Entity<T>, values: FieldsOf<T>): void;
  update<T>(entity: Entity<T>, where: Where<T>, values: FieldsOf<T>): void; delete<T>(entity: Entity<T>, where: Where<T>): void;
  softDelete<T>(entity: Entity<T>, where: Where<T>): void;
}
declare class DataSource extends EntityManager {
  manager: EntityManager; createQueryRunner(): QueryRunner; initialize(): Promise<this>;
}
interface QueryRunner { manager: EntityManager; connection: DataSource }
declare function getRepository<T>(entity: Entity<T>): Repository<T>;
declare function getManager(): EntityManager;
declare function getConnection(): DataSource;

// `_entity` is what the builder's first alias stands for.
declare class SelectQueryBuilder<T> {
  _entity: T;
  getOne(): Promise<T>; getOneOrFail(): Promise<T>; getMany(): Promise<T[]>; getManyAndCount(): Promise<[T[], number]>;
  where(where: Where<T>): this; andWhere(where: Where<T>): this; orWhere(where: Where<T>): this; whereInIds(): this;
  select(): this; addSelect(): this; distinct(): this; distinctOn(): this; having(): this; andHaving(): this;
  leftJoin(): this; innerJoin(): this; leftJoinAndSelect(): this; innerJoinAndSelect(): this; loadRelationCountAndMap(): this;
  leftJoinAndMapOne(): this; leftJoinAndMapMany(): this; innerJoinAndMapOne(): this; innerJoinAndMapMany(): this;
  orderBy(): this; addOrderBy(): this; groupBy(): this; addGroupBy(): this; skip(): this; take(): this; limit(): this; offset(): this;
  setParameter(): this; setParameters(): this; setLock(): this; withDeleted(): this; cache(): this; clone(): this;
  insert(): this; delete(): this; softDelete(): this; set(values: FieldsOf<T>): this; values(values: FieldsOf<T>): this;
  update<E extends T>(entity: Entity<E>): SelectQueryBuilder<E>; into<E>(entity: Entity<E>): SelectQueryBuilder<E>;
  from<E>(entity: Entity<E>): SelectQueryBuilder<E>;
}
