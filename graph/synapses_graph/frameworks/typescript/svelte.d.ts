interface Readable<T> { subscribe(run: (value: T) => void): void }
interface Writable<T> extends Readable<T> { set(value: T): void; update(change: (value: T) => T): void }

declare function writable<T>(value: T): Writable<T>;
declare function readable<T>(value: T): Readable<T>;
declare function derived<S, T>(store: Readable<S>, compute: (value: S) => T): Readable<T>;
declare function get<T>(store: Readable<T>): T;
declare function getContext<T>(): T;

// The runes.
declare function same<T>(value: T): T;
declare function resultOf<T>(compute: () => T): T;
declare function state<T>(value: T): T;
declare function derive<T>(value: T): T;
state.raw = same; state.snapshot = same; derive.by = resultOf;

type SvelteMap<K, V> = Map<K, V>; type SvelteSet<T> = Set<T>;
