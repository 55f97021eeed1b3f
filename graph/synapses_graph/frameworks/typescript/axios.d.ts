interface AxiosResponse<T> { data: T }
type Reply<T> = Promise<AxiosResponse<T>>;

interface AxiosInstance { get<T>(): Reply<T>; post<T>(): Reply<T>; put<T>(): Reply<T>; patch<T>(): Reply<T>; delete<T>(): Reply<T> }

declare function create(): AxiosInstance;
declare function get<T>(): Reply<T>;
declare function post<T>(): Reply<T>;
declare function put<T>(): Reply<T>;
declare function patch<T>(): Reply<T>;
