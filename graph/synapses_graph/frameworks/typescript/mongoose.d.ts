type HydratedDocument<T> = T; type FilterQuery<T> = FieldsOf<T>;
type Names<T> = FieldsOf<T> | FieldName<T>;

declare class Schema<T> { constructor(fields: T); index(fields: FieldsOf<T>): this }
// A model has its schema's static methods, which the adapter adds to the schema's fields.
declare function model<T>(name: string, schema: Schema<T>): Model<T> | T;

interface Model<T> {
  new (values: FieldsOf<T>): T;
  create(values: FieldsOf<T>): Promise<T>; insertMany(values: FieldsOf<T>): Promise<T[]>;
  find(filter: FieldsOf<T>, fields: Names<T>): Query<T[], T>; findOne(filter: FieldsOf<T>, fields: Names<T>): Query<T, T>;
  findById(id: unknown, fields: Names<T>): Query<T, T>; findByIdAndDelete(): Query<T, T>;
  findByIdAndUpdate(id: unknown, update: FieldsOf<T>): Query<T, T>; findOneAndDelete(filter: FieldsOf<T>): Query<T, T>;
  findOneAndUpdate(filter: FieldsOf<T>, update: FieldsOf<T>): Query<T, T>;
  updateOne(filter: FieldsOf<T>, update: FieldsOf<T>): void; updateMany(filter: FieldsOf<T>, update: FieldsOf<T>): void;
  deleteOne(filter: FieldsOf<T>): void; deleteMany(filter: FieldsOf<T>): void; exists(filter: FieldsOf<T>): void;
  countDocuments(filter: FieldsOf<T>): void; distinct(field: FieldName<T>, filter: FieldsOf<T>): void;
}

interface Query<R, T> extends Promise<R> {
  where(filter: FieldsOf<T>): this; select(fields: Names<T>): this; sort(fields: Names<T>): this;
  populate(field: FieldName<T> | { path: FieldName<T> }): this;
  limit(): this; skip(): this; lean(): this; session(): this; orFail(): this; exec(): Promise<R>;
}
