// A table and one of its rows have the same type here, since both have the columns as members.

declare class Table {
  $inferSelect: this; $inferInsert: this; _query: Query<this>;
  findMany(query: Find<this>): Query<this>; findFirst(query: Find<this>): Promise<this>;
}

interface Find<T> { columns: T; with: RelationsOf<T>; where: Clause<T> | T; orderBy: Clause<T> | T; extras: Clause<T> }
type Clause<T> = (columns: T) => void;
interface RelationsOf<T> { _nested: Find<T> }

interface Query<T> extends Promise<T[]> {
  values(rows: FieldsOf<T>): this; set(row: T): this; returning<R extends T>(columns: R): Query<R>;
  onConflictDoUpdate(options: { set: T }): this; onDuplicateKeyUpdate(options: { set: T }): this; onConflictDoNothing(): this;
  where(): this; orderBy(): this; groupBy(): this; having(): this; limit(): this; offset(): this; for(): this; $dynamic(): this;
  innerJoin(): this; leftJoin(): this; rightJoin(): this; fullJoin(): this;
  prepare(): this; execute(): this; all(): T[]; get(): T;
}

declare function getTableColumns<T>(table: T): T;
declare function alias<T>(table: T): T;
interface Schema<T> { _output: T; shape: T; parse(): T; pick(mask: T): this; omit(mask: T): this; partial(): this; extend(shape: T): this }
declare function createSchema<T>(table: T, refinements: T): Schema<T>;
