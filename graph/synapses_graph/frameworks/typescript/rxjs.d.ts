// `_piped` is what `pipe` returns if no operator changes the values. `_observer` is what an operator's callback is.
type Observer<T> = (value: T) => void;

declare class Observable<T> {
  _piped: this; _observer: Observer<T>;
  subscribe(observer: Observer<T> | { next: Observer<T> }): void; toPromise(): Promise<T>;
}
declare class Subject<T> extends Observable<T> { value: T; next(value: T): void; getValue(): T; asObservable(): Observable<T> }

declare function of<T>(value: T): Observable<T>;
declare function firstValueFrom<T>(source: Observable<T>): Promise<T>;
