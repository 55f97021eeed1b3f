type FC<P> = (props: P) => void; type PropsWithChildren<P> = P; type SetStateAction<S> = S | ((previous: S) => S);
type Dispatch<A> = (action: A) => void;
interface RefObject<T> { current: T }
interface Context<T> { Provider: FC<{ value: T }> }

declare class Component<P, S> { props: P; state: S; setState(state: SetStateAction<S>): void }

declare function useState<S>(initial: S): [S, Dispatch<SetStateAction<S>>];
declare function useRef<T>(initial: T): RefObject<T>;
declare function useMemo<T>(compute: () => T): T;
declare function createContext<T>(initial: T): Context<T>;
declare function useContext<T>(context: Context<T>): T;
declare function forwardRef<R, P>(render: FC<P>): void;
