// `_piped` is what `pipe` returns if no operator changes the values. `_observer` is what an operator's callback is.
// `_mapped` and `_flattened` stand for the operators `map` and `switchMap`.
type Observer<T> = (value: T) => void;

declare class Observable<T> {
  _piped: this; _observer: Observer<T>;
  _mapped<R>(f: (value: T) => R): Observable<R>; _flattened<R>(f: (value: T) => Observable<R> | Promise<R>): Observable<R>;
  subscribe(observer: Observer<T> | { next: Observer<T> }): void; toPromise(): Promise<T>;
}
declare class Subject<T> extends Observable<T> { value: T; next(value: T): void; getValue(): T; asObservable(): Observable<T> }

declare function of<T>(value: T): Observable<T>;
declare function firstValueFrom<T>(source: Observable<T>): Promise<T>;
