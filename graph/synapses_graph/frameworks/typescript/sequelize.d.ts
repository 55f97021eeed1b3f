type InferAttributes<T> = T; type WhereOptions<T> = FieldsOf<T>;

interface FindOptions<T> {
  where: FieldsOf<T>; defaults: FieldsOf<T>; attributes: FieldName<T> | { exclude: FieldName<T> };
  fields: FieldName<T>; order: FieldName<T>; group: FieldName<T>; include: Include<T>;
}
// `as` names an association of the outer model. The adapter gives the other options to the model beside them.
interface Include<T> { _element: this; as: FieldName<T>; association: FieldName<T> }

interface Counted<T> { rows: T[] }

declare class Model {
  constructor(values: FieldsOf<this>);
  static _included: FindOptions<this>;
  static init(columns: FieldsOf<this>): void; static scope(): this; static unscoped(): this;
  static findAll(options: FindOptions<this>): Promise<this[]>; static findOne(options: FindOptions<this>): Promise<this>;
  static findByPk(key: unknown, options: FindOptions<this>): Promise<this>;
  static findAndCountAll(options: FindOptions<this>): Promise<Counted<this>>;
  static findOrCreate(options: FindOptions<this>): Promise<[this, boolean]>;
  static findOrBuild(options: FindOptions<this>): Promise<[this, boolean]>;
  static count(options: FindOptions<this>): void; static sum(field: FieldName<this>, options: FindOptions<this>): void;
  static min(field: FieldName<this>, options: FindOptions<this>): void; static max(field: FieldName<this>, options: FindOptions<this>): void;
  static build(values: FieldsOf<this>): this; static create(values: FieldsOf<this>, options: FindOptions<this>): Promise<this>;
  static bulkCreate(values: FieldsOf<this>): Promise<this[]>; static upsert(values: FieldsOf<this>): Promise<[this, boolean]>;
  update(values: FieldsOf<this>, options: FindOptions<this>): Promise<this>; destroy(options: FindOptions<this>): void;
  increment(fields: FieldName<this> | FieldsOf<this>, options: FindOptions<this>): void;
  decrement(fields: FieldName<this> | FieldsOf<this>, options: FindOptions<this>): void;
  save(options: FindOptions<this>): Promise<this>; reload(options: FindOptions<this>): Promise<this>;
  set(values: FieldsOf<this>): this; get(): this; toJSON(): this; dataValues: this;
  changed(field: FieldName<this>): void; previous(field: FieldName<this>): void;
  getDataValue(field: FieldName<this>): void; setDataValue(field: FieldName<this>): void;
}

declare class Sequelize { transaction<R>(work: () => R): R }
