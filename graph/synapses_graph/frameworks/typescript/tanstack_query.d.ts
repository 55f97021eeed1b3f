interface QueryOptions<T> { queryFn: () => Promise<T> }
interface MutationOptions<V> { mutationFn: (variables: V) => void }
interface QueryResult<T> { data: T }
interface MutationResult<V> { mutate(variables: V): void; mutateAsync(variables: V): void }

declare function queryOptions<T>(options: QueryOptions<T>): QueryOptions<T>;
declare function useQuery<T>(options: QueryOptions<T>): QueryResult<T>;
declare function useInfiniteQuery<T>(options: QueryOptions<T>): QueryResult<{ pages: T[] }>;
declare function useMutation<R, E, V>(options: MutationOptions<V>): MutationResult<V>;
