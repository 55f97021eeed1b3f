// `_output` is what a schema parses to, and what `z.infer` gives.

declare class ZodType<T> {
  _output: T; shape: T;
  parse(value: T): T; parseAsync(value: T): Promise<T>; safeParse(value: T): Parsed<T>; safeParseAsync(value: T): Promise<Parsed<T>>;
  optional(): this; nullable(): this; nullish(): this; default(value: T): this; prefault(value: T): this; catch(value: T): this;
  partial(mask: T): this; required(mask: T): this; pick(mask: T): this; omit(mask: T): this; deepPartial(): this;
  strict(): this; strip(): this; passthrough(): this; loose(): this; readonly(): this; describe(): this; meta(): this; openapi(): this;
  min(): this; max(): this; length(): this; nonempty(): this; brand(): this; unwrap(): this;
  refine(check: (value: T) => void, options: { path: FieldName<T> }): this; superRefine(check: (value: T) => void): this;
  transform<R>(convert: (value: T) => R): ZodType<R>; array(): ZodType<T[]>;
  extend<U>(shape: U): ZodType<U | T>; safeExtend<U>(shape: U): ZodType<U | T>;
  merge<U>(other: ZodType<U>): ZodType<U | T>; and<U>(other: ZodType<U>): ZodType<T | U>; or<U>(other: ZodType<U>): ZodType<T | U>;
}
interface Parsed<T> { data: T }

declare function object<T>(shape: T): ZodType<T>;
declare function array<T>(item: ZodType<T>): ZodType<T[]>;
declare function record<T>(key: string, value: ZodType<T>): ZodType<Record<string, T>>;
declare function union<T>(options: ZodType<T>[]): ZodType<T>;
declare function discriminatedUnion<T>(key: string, options: ZodType<T>[]): ZodType<T>;
declare function intersection<T>(left: ZodType<T>, right: ZodType<T>): ZodType<T>;
declare function optional<T>(inner: ZodType<T>): ZodType<T>;
declare function nullable<T>(inner: ZodType<T>): ZodType<T>;
declare function lazy<T>(make: () => ZodType<T>): ZodType<T>;
declare function preprocess<T>(convert: unknown, inner: ZodType<T>): ZodType<T>;
