// `M` is a model. `F` has the same fields as the keys of a query, where a relation leads on to the related model's.

interface Fields { _element: this; AND: this; OR: this; NOT: this; _count: this | Arguments<this> }

// These are the options of a query, and those that a relation takes within one.
interface Arguments<F> {
  _element: this;
  where: F; select: F; include: F; omit: F; orderBy: F; cursor: F; having: F; data: F; by: FieldName<F>; distinct: FieldName<F>;
  _count: F; _sum: F; _avg: F; _min: F; _max: F; some: F; every: F; none: F; is: F; isNot: F;
  create: F; update: F | this; connect: F; disconnect: F; set: F; delete: F; deleteMany: F;
  connectOrCreate: this; createMany: this; updateMany: this; upsert: this;
}

interface Delegate<M, F> {
  fields: M;
  findMany(query: Arguments<F>): Promise<M[]>; groupBy(query: Arguments<F>): Promise<M[]>;
  findFirst(query: Arguments<F>): Promise<M>; findFirstOrThrow(query: Arguments<F>): Promise<M>;
  findUnique(query: Arguments<F>): Promise<M>; findUniqueOrThrow(query: Arguments<F>): Promise<M>;
  create(query: Arguments<F>): Promise<M>; update(query: Arguments<F>): Promise<M>;
  upsert(query: Arguments<F>): Promise<M>; delete(query: Arguments<F>): Promise<M>;
  createManyAndReturn(query: Arguments<F>): Promise<M[]>; updateManyAndReturn(query: Arguments<F>): Promise<M[]>;
  createMany(query: Arguments<F>): void; updateMany(query: Arguments<F>): void; deleteMany(query: Arguments<F>): void;
  count(query: Arguments<F>): void; aggregate(query: Arguments<F>): Promise<M>;
}

declare class Client {
  $extends(): this;
  $transaction<R>(work: (client: this) => R): R;
}

declare function validator<T>(): (value: T) => T;
