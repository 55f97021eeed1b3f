// This stub gives the methods that derive macros add to a type `T`.

struct Parser<T>;
impl<T> Parser<T> {
    fn parse() -> T; fn parse_from() -> T; fn from_args() -> T; fn try_parse() -> Result<T>; fn try_parse_from() -> Result<T>;
}

// A builder also has a setter for each field of `T`.
struct HasBuilder<T>; impl<T> HasBuilder<T> { fn builder() -> Builder<T>; }
struct Builder<T>; impl<T> Builder<T> { fn build(self) -> T; }

struct HasQuery<T>; impl<T> HasQuery<T> { fn query() -> Query<T>; }
struct Query<T>;
impl<T> Query<T> {
    fn filter(self) -> Self; fn find(self) -> Self; fn order(self) -> Self; fn order_by(self) -> Self; fn limit(self) -> Self;
    fn offset(self) -> Self; fn inner_join(self) -> Self; fn left_join(self) -> Self; fn into_boxed(self) -> Self;
    fn first(self) -> Result<T>; fn get_result(self) -> Result<T>; fn load(self) -> Result<Vec<T>>;
}
