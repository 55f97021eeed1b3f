import { Observable } from "stub:rxjs";

declare class HttpClient {
  get<T>(): Observable<T>; post<T>(): Observable<T>; put<T>(): Observable<T>; patch<T>(): Observable<T>; delete<T>(): Observable<T>;
}
