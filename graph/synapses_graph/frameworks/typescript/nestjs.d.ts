// These make a DTO's base class from other classes, whose fields it keeps.
declare function PartialType<C>(source: C): C;
declare function PickType<C>(source: C, fields: FieldName<C>): C;
declare function IntersectionType<A, B>(first: A, second: B): A | B;

declare function plainToInstance<T>(type: new () => T, plain: T): T;
