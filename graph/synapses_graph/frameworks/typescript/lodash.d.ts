type Iteratee<T> = ((item: T) => void) | FieldName<T> | FieldsOf<T>;

declare function cloneDeep<T>(value: T): T;
declare function merge<T>(target: T, source: T): T;
declare function pick<T>(value: T, ...fields: FieldName<T>[]): T;
declare function get<T>(value: T, path: FieldName<T>): void;
declare function filter<T>(items: Iterable<T>, by: Iteratee<T>): T[];
declare function find<T>(items: Iterable<T>, by: Iteratee<T>): T;
declare function map<T>(items: Iterable<T>, by: Iteratee<T>): void;
declare function groupBy<T>(items: Iterable<T>, by: Iteratee<T>): Record<string, T[]>;
declare function keyBy<T>(items: Iterable<T>, by: Iteratee<T>): Record<string, T>;
declare function chunk<T>(items: T[]): T[][];
