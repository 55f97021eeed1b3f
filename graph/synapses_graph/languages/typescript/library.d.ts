// This stub tells the resolver how values pass through the standard containers. The TypeScript adapter reads it.
// `_element` is what a loop yields, `_awaited` is what `await` returns, and `_proven` is what a type guard narrows to.

type Partial<T> = T; type Required<T> = T; type Readonly<T> = T; type NonNullable<T> = T;
declare function structuredClone<T>(value: T): T;
type Pick<T> = T; type Omit<T> = T; type Exclude<T> = T; type Extract<T> = T;
interface Guard<T> { _proven: T }
interface Record<K, V> { [key: string]: V; _element: V }

interface Iterable<T> { _element: T }
interface Iterator<T> extends Iterable<T> { next(): { value: T } }
type IterableIterator<T> = Iterator<T>; type Generator<T> = Iterator<T>;
type AsyncIterable<T> = Iterable<T>; type AsyncIterableIterator<T> = Iterable<T>; type AsyncGenerator<T> = Iterable<T>;

declare class Array<T> implements Iterable<T> {
  [index: number]: T;
  static from<E>(items: Iterable<E>): Array<E>;
  at(): T; pop(): T; shift(): T; slice(): T[]; splice(): T[]; concat(items: T[]): T[]; reverse(): T[]; toReversed(): T[]; flat(): T[];
  values(): Iterator<T>; entries(): Iterator<[number, T]>; join(): string;
  push(...items: T[]): number; unshift(...items: T[]): number;
  sort(f: (a: T, b: T) => void): T[]; toSorted(f: (a: T, b: T) => void): T[]; filter(f: (t: T) => void): T[];
  find(f: (t: T) => void): T; findLast(f: (t: T) => void): T; findIndex(f: (t: T) => void): number;
  forEach(f: (t: T) => void): void; some(f: (t: T) => void): void; every(f: (t: T) => void): void;
  map<R>(f: (t: T) => R): R[]; flatMap<R>(f: (t: T) => R[]): R[]; reduce<R>(f: (sum: R, t: T) => void, first: R): R;
}
type ReadonlyArray<T> = T[]; type ArrayLike<T> = T[];
declare class Tuple<T> extends Array<T> {}

declare class Set<T> implements Iterable<T> {
  constructor(items: Iterable<T>);
  add(item: T): this; forEach(f: (t: T) => void): void; values(): Iterator<T>; keys(): Iterator<T>;
}
declare class Map<K, V> implements Iterable<[K, V]> {
  set(key: K, value: V): this;
  get(): V; forEach(f: (v: V, k: K) => void): void; keys(): Iterator<K>; values(): Iterator<V>; entries(): Iterator<[K, V]>;
}
type ReadonlySet<T> = Set<T>; type ReadonlyMap<K, V> = Map<K, V>;
declare class WeakMap<K, V> { get(): V }
declare class WeakRef<T> { constructor(target: T); deref(): T }

declare class Promise<T> {
  _awaited: T;
  static resolve<R>(value: R): Promise<R>;
  static all<R>(promises: Iterable<Promise<R>>): Promise<R[]>;
  then<R>(f: (t: T) => R): Promise<R>; catch(): Promise<T>; finally(): Promise<T>;
}
type PromiseLike<T> = Promise<T>;

declare class Object {
  static freeze<T>(value: T): T; static assign<T, U>(target: T, source: U): T | U; static create<T>(base: T): T;
  static keys(): string[]; static values<V>(table: Record<string, V>): V[];
  static entries<V>(table: Record<string, V>): [string, V][];
}
declare class String {
  split(): string[]; trim(): string; slice(): string; substring(): string; replace(): string; toLowerCase(): string;
}

// A query's options are typed with these two. `frameworks/typescript/field_names.py` gives them their meaning.
interface FieldsOf<T> { _element: this }
interface FieldName<T> { _element: this }
