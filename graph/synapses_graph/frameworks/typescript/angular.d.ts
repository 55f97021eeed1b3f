// `_held` is the value in a signal. `_observer` is a listener of an output, as it is of an observable.
import { Observable, Subject } from "stub:rxjs";

interface Signal<T> { (): T; _held: T }
interface WritableSignal<T> extends Signal<T> { set(value: T): void; update(f: (value: T) => T): void; asReadonly(): Signal<T> }
interface ModelSignal<T> extends WritableSignal<T> { _observer: (value: T) => void; subscribe(f: (value: T) => void): void }
interface OutputEmitterRef<T> { _observer: (value: T) => void; emit(value: T): void; subscribe(f: (value: T) => void): void }
declare class EventEmitter<T> extends Subject<T> { emit(value: T): void }
interface KeyValue<K, V> { key: K; value: V }

declare function signal<T>(value: T): WritableSignal<T>;
declare function computed<T>(f: () => T): Signal<T>;
declare function linkedSignal<T>(f: (() => T) | { computation: () => T }): WritableSignal<T>;
declare function untracked<T>(f: () => T): T;
declare function input<T>(value: T): Signal<T>;
input.required = function <T>(): Signal<T> {};
declare function model<T>(value: T): ModelSignal<T>;
model.required = function <T>(): ModelSignal<T> {};
declare function output<T>(): OutputEmitterRef<T>;
declare function outputFromObservable<T>(source: Observable<T>): OutputEmitterRef<T>;
declare function toSignal<T>(source: Observable<T>): Signal<T>;
declare function toObservable<T>(source: Signal<T>): Observable<T>;

interface Resource<T> { value: WritableSignal<T>; set(value: T): void; update(f: (value: T) => T): void; asReadonly(): Resource<T> }
interface Loader<T> { loader: () => Promise<T> }
interface StreamLoader<T> { stream: () => Observable<T>; loader: () => Observable<T> }
declare function resource<T>(options: Loader<T>): Resource<T>;
declare function rxResource<T>(options: StreamLoader<T>): Resource<T>;
declare function httpResource<T>(): Resource<T>;

declare class QueryList<T> extends Array<T> { first: T; last: T; get(): T; toArray(): T[] }
declare function viewChild<T>(locator: new () => T): Signal<T>;
viewChild.required = function <T>(locator: new () => T): Signal<T> {};
declare function viewChildren<T>(locator: new () => T): Signal<T[]>;

declare class InjectionToken<T> {}
declare function inject<T>(token: InjectionToken<T> | (new () => T)): T;
declare class ComponentRef<T> { instance: T }
declare class ComponentFixture<T> { componentInstance: T; componentRef: ComponentRef<T> }
declare class TestBed {
  static inject<T>(token: InjectionToken<T> | (new () => T)): T;
  static createComponent<T>(component: new () => T): ComponentFixture<T>;
}
