import { Observable } from "stub:rxjs";
import { Signal } from "@angular/core";

declare class Store<T> extends Observable<T> {
  select<R>(selector: (state: T) => R): Observable<R>; selectSignal<R>(selector: (state: T) => R): Signal<R>;
}
declare class ComponentStore<T> {
  state$: Observable<T>; state: Signal<T>; get(): T;
  select<R>(selector: (state: T) => R): Observable<R>; selectSignal<R>(selector: (state: T) => R): Signal<R>;
}
declare function createFeatureSelector<T>(): () => T;
