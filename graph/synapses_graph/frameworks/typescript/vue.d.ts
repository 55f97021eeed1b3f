// A ref also has the members of what it holds, as it does in a template or in a store. `vue.py` supplies those.
interface Ref<T> { value: T; _unref: T }
interface InjectionKey<T> { _injected: T }
type PropType<T> = T; type MaybeRef<T> = T;

declare function ref<T>(value: T): Ref<T>;
declare function computed<T>(getter: (() => T) | { get: () => T }): Ref<T>;
declare function reactive<T>(value: T): T;
declare function unref<T>(value: Ref<T>): T;
declare function inject<T>(key: InjectionKey<T>): T;
declare function watch<T>(source: Ref<T> | (() => T), callback: (value: T, old: T) => void): void;
declare function defineModel<T>(): Ref<T>;
declare function useTemplateRef<T>(): Ref<T>;

// Nuxt's composables.
interface AsyncData<T> { data: Ref<T> }
declare function useState<T>(key: string, initial: () => T): Ref<T>;
declare function useAsyncData<T>(key: string | (() => Promise<T>), load: () => Promise<T>): AsyncData<T>;
declare function useFetch<T>(): AsyncData<T>;

// VueUse.
declare function useStorage<T>(key: string, initial: T): Ref<T>;
