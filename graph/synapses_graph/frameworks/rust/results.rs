// This stub gives the types of the aliases and functions through which common crates pass a project's own values.

type AnyResult<T> = Result<T>;
type QueryResult<T> = Result<T>;
fn decode<T>() -> Result<T>;

struct AsyncLock<T>;
impl<T> AsyncLock<T> { fn lock(&self) -> Box<T>; fn read(&self) -> Box<T>; fn write(&self) -> Box<T>; }

struct QueryAs<T>;
impl<T> QueryAs<T> {
    fn bind(self) -> Self; fn persistent(self) -> Self;
    fn fetch_one(self) -> Result<T>; fn fetch_optional(self) -> Result<Option<T>>; fn fetch_all(self) -> Result<Vec<T>>;
}
fn query_as<D, T>() -> QueryAs<T>;
