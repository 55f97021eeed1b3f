declare function useSWR<T>(key: unknown, options: { fallbackData: T }): { data: T; mutate(data: T): void };
declare function useSWRInfinite<T>(): { data: T[] };

type SetState<T> = (state: T | ((previous: T) => T)) => void;
type StateCreator<T> = (set: SetState<T>, get: () => T) => T;
// A store is called with a selector or with nothing.
interface Store<T> { (select: (state: T) => void): T; getState(): T; setState: SetState<T> }
declare function create<T>(creator: StateCreator<T>): Store<T>;
