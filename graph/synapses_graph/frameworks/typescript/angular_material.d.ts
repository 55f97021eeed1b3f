import { Observable } from "stub:rxjs";

declare class MatDialog { open<T, D, R>(component: new () => T, options: { data: D }): MatDialogRef<T, R> }
declare class MatDialogRef<T, R> { componentInstance: T; close(result: R): void; afterClosed(): Observable<R> }
