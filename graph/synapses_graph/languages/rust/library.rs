// This stub tells the resolver how values pass through the standard wrappers and iterators. The Rust adapter reads it,
// and it serves all modules. A slice is modelled as a `Vec`, and a trait takes its associated type as a type argument.
// `_unwrapped` is what `?` returns, and `_awaited` is what `.await` returns.

// Most types derive these methods, or get them from a blanket impl.
trait Any {
    fn clone(&self) -> Self; fn to_owned(&self) -> Self; fn default() -> Self; fn from() -> Self; fn to_string(&self) -> String;
    fn try_from() -> Result<Self>; fn by_ref(&self) -> Self;
    // These come from the pin-project crate, whose pinned fields are treated as plain ones.
    fn project(self) -> Self; fn as_mut(self) -> Self;
}
struct Tuple<T>;

enum Option<T> { Some(T), None }
trait Unwrap<T> {
    const _unwrapped: T;
    fn unwrap(self) -> T; fn expect(self) -> T; fn unwrap_or(self) -> T; fn unwrap_or_default(self) -> T;
    fn unwrap_or_else(self) -> T; fn unwrap_unchecked(self) -> T;
    fn as_ref(self) -> Self; fn as_mut(self) -> Self; fn as_deref(self) -> Self; fn as_deref_mut(self) -> Self;
    fn cloned(self) -> Self; fn copied(self) -> Self; fn or(self) -> Self; fn or_else(self) -> Self;
    fn map_or<U>(self, or: U, f: fn(T) -> U) -> U; fn map_or_else<U>(self, or: fn() -> U, f: fn(T) -> U) -> U;
    fn and_then<U>(self, f: fn(T) -> U) -> U; fn inspect(self, f: fn(T)) -> Self;
    fn iter(self) -> Iterator<T>; fn iter_mut(self) -> Iterator<T>; fn into_iter(self) -> Iterator<T>;
    // These come from the anyhow and eyre crates, which most programs use.
    fn context(self) -> Result<T>; fn with_context(self) -> Result<T>; fn wrap_err(self) -> Result<T>;
}
impl<T> Unwrap<T> for Option<T> {}
impl<T> Option<T> {
    fn map<U>(self, f: fn(T) -> U) -> Option<U>; fn filter(self, f: fn(T)) -> Self; fn is_some_and(self, f: fn(T));
    fn is_none_or(self, f: fn(T));
    fn take(self) -> Self; fn replace(self) -> Self; fn flatten(self) -> T; fn as_pin_mut(self) -> Self;
    fn insert(self) -> T; fn get_or_insert(self) -> T; fn get_or_insert_with(self) -> T;
    fn ok_or(self) -> Result<T>; fn ok_or_else(self) -> Result<T>;
}
enum Result<T, E> { Ok(T), Err(E) }
impl<T, E> Unwrap<T> for Result<T, E> {}
impl<T, E> Result<T, E> {
    fn map<U>(self, f: fn(T) -> U) -> Result<U, E>; fn map_err<F>(self, f: fn(E) -> F) -> Result<T, F>;
    fn unwrap_or_else(self, f: fn(E)) -> T; fn or_else(self, f: fn(E)) -> Self; fn is_ok_and(self, f: fn(T));
    fn optional(self) -> Result<Option<T>>; fn ok(self) -> Option<T>; fn err(self) -> Option<E>; fn unwrap_err(self) -> E;
}
enum Poll<T> { Ready(T), Pending }
fn Some<T>(value: T) -> Option<T>;
fn Ok<T>(value: T) -> Result<T>;
trait Future<T> { const _awaited: T; }

trait Pointer<T> {
    fn deref(&self) -> T; fn as_ref(&self) -> T; fn as_mut(&self) -> T; fn borrow(&self) -> T; fn borrow_mut(&self) -> T;
    fn new<U>(value: U) -> Box<U>; fn pin<U>(value: U) -> Box<U>; fn clone<U>(pointer: U) -> Self;
}
struct Box<T>; impl<T> Pointer<T> for Box<T> {}
struct Rc<T>; impl<T> Pointer<T> for Rc<T> {}
type Arc<T> = Rc<T>; type Cow<T> = Box<T>; type ManuallyDrop<T> = Box<T>; type Ref<T> = Box<T>; type RefMut<T> = Box<T>;
type MutexGuard<T> = Box<T>; type RwLockReadGuard<T> = Box<T>; type RwLockWriteGuard<T> = Box<T>; type LazyLock<T> = Box<T>;
struct Pin<T>;
impl<T> Pin<T> {
    fn new(p: T) -> Self; fn new_unchecked(p: T) -> Self; fn deref(&self) -> T; fn as_ref(&self) -> Self; fn as_mut(&self) -> Self;
    fn get_ref(self) -> T; fn get_mut(self) -> T; fn get_unchecked_mut(self) -> T;
}
struct NonNull<T>; impl<T> NonNull<T> { fn as_ref(&self) -> T; fn as_mut(&self) -> T; fn as_ptr(&self) -> T; fn from(p: T) -> Self; }
struct Weak<T>; impl<T> Weak<T> { fn upgrade(&self) -> Option<Rc<T>>; }
struct RefCell<T>;
impl<T> RefCell<T> {
    fn new(value: T) -> Self; fn borrow(&self) -> T; fn borrow_mut(&self) -> T; fn get(&self) -> T; fn get_mut(&self) -> T;
    fn take(&self) -> T; fn replace(&self) -> T; fn into_inner(self) -> T;
}
type Cell<T> = RefCell<T>; type UnsafeCell<T> = RefCell<T>;
struct OnceCell<T>; impl<T> OnceCell<T> { fn get(&self) -> Option<T>; fn get_or_init(&self) -> T; }
type OnceLock<T> = OnceCell<T>;
struct Mutex<T>;
impl<T> Mutex<T> {
    fn new(value: T) -> Self; fn lock(&self) -> Result<Box<T>>; fn try_lock(&self) -> Result<Box<T>>;
    fn read(&self) -> Result<Box<T>>; fn write(&self) -> Result<Box<T>>; fn get_mut(&self) -> Result<T>;
}
type RwLock<T> = Mutex<T>;
fn take<T>(place: T) -> T;
fn replace<T>(place: T) -> T;
fn once<T>(value: T) -> Iterator<T>;

trait Into<T> { fn into(self) -> T; }
trait TryInto<T> { fn try_into(self) -> Result<T>; }
trait AsRef<T> { fn as_ref(&self) -> T; }
trait AsMut<T> { fn as_mut(&self) -> T; }
trait Borrow<T> { fn borrow(&self) -> T; }
trait IntoIterator<T> { fn into_iter(self) -> Iterator<T>; }
trait Iterator<T>: IntoIterator<T> {
    fn next(self) -> Option<T>; fn next_back(self) -> Option<T>; fn peek(self) -> Option<T>; fn last(self) -> Option<T>;
    fn nth(self) -> Option<T>; fn max(self) -> Option<T>; fn min(self) -> Option<T>;
    fn rev(self) -> Iterator<T>; fn cloned(self) -> Iterator<T>; fn copied(self) -> Iterator<T>; fn chain(self) -> Iterator<T>;
    fn skip(self) -> Iterator<T>; fn take(self) -> Iterator<T>; fn peekable(self) -> Iterator<T>; fn step_by(self) -> Iterator<T>;
    fn filter(self, f: fn(T)) -> Iterator<T>; fn skip_while(self, f: fn(T)) -> Iterator<T>;
    fn take_while(self, f: fn(T)) -> Iterator<T>; fn inspect(self, f: fn(T)) -> Iterator<T>;
    fn find(self, f: fn(T)) -> Option<T>; fn max_by_key(self, f: fn(T)) -> Option<T>; fn min_by_key(self, f: fn(T)) -> Option<T>;
    fn any(self, f: fn(T)); fn all(self, f: fn(T)); fn position(self, f: fn(T)); fn for_each(self, f: fn(T)); fn try_for_each(self, f: fn(T));
    fn map<U>(self, f: fn(T) -> U) -> Iterator<U>; fn filter_map<U>(self, f: fn(T) -> Option<U>) -> Iterator<U>;
    fn flat_map<U>(self, f: fn(T) -> IntoIterator<U>) -> Iterator<U>; fn find_map<U>(self, f: fn(T) -> U) -> U;
    fn flatten<U>(self: Iterator<IntoIterator<U>>) -> Iterator<U>;
    fn fold<U>(self, first: U, f: fn(U, T)) -> U; fn enumerate(self) -> Iterator<(usize, T)>;
    fn zip<U>(self, other: IntoIterator<U>) -> Iterator<(T, U)>; fn partition(self, f: fn(T)) -> (Vec<T>, Vec<T>);
    fn collect(self) -> Vec<T>;
}
type DoubleEndedIterator<T> = Iterator<T>; type ExactSizeIterator<T> = Iterator<T>; type Iter<T> = Iterator<T>;
type IterMut<T> = Iterator<T>; type IntoIter<T> = Iterator<T>; type Peekable<T> = T;
impl<T> IntoIterator<T> for Option<T> {}

struct Vec<T>;
impl<T> IntoIterator<T> for Vec<T> {}
impl<T> Vec<T> {
    fn new() -> Self; fn with_capacity() -> Self; fn index(&self) -> T; fn remove(&self) -> T; fn swap_remove(&self) -> T;
    fn iter(&self) -> Iterator<T>; fn iter_mut(&self) -> Iterator<T>; fn drain(&self) -> Iterator<T>;
    fn get(&self) -> Option<T>; fn get_mut(&self) -> Option<T>; fn first(&self) -> Option<T>; fn last(&self) -> Option<T>;
    fn first_mut(&self) -> Option<T>; fn last_mut(&self) -> Option<T>; fn pop(&self) -> Option<T>; fn peek(&self) -> Option<T>;
    fn front(&self) -> Option<T>; fn back(&self) -> Option<T>; fn pop_front(&self) -> Option<T>; fn pop_back(&self) -> Option<T>;
    fn as_slice(&self) -> Self; fn as_ref(&self) -> Self; fn to_vec(&self) -> Self; fn split_off(&self) -> Self;
    fn windows(&self) -> Iterator<Self>; fn chunks(&self) -> Iterator<Self>; fn split_first(&self) -> Option<(T, Self)>;
    fn retain(&self, f: fn(T)); fn sort_by_key(&self, f: fn(T)); fn sort_by(&self, f: fn(T, T)); fn binary_search_by(&self, f: fn(T));
    fn sort_by_cached_key(&self, f: fn(T)); fn dedup_by_key(&self, f: fn(T)); fn push(&self, item: T);
    fn sort_unstable_by_key(&self, f: fn(T)); fn sort_unstable_by(&self, f: fn(T, T));
}
type VecDeque<T> = Vec<T>; type LinkedList<T> = Vec<T>; type BinaryHeap<T> = Vec<T>; type HashSet<T> = Vec<T>; type BTreeSet<T> = Vec<T>;

struct HashMap<K, V>;
impl<K, V> IntoIterator<(K, V)> for HashMap<K, V> {}
impl<K, V> HashMap<K, V> {
    fn new() -> Self; fn index(&self) -> V; fn entry(&self) -> Entry<K, V>;
    fn get(&self) -> Option<V>; fn get_mut(&self) -> Option<V>; fn remove(&self) -> Option<V>; fn insert(&self) -> Option<V>;
    fn iter(&self) -> Iterator<(K, V)>; fn iter_mut(&self) -> Iterator<(K, V)>; fn drain(&self) -> Iterator<(K, V)>;
    fn keys(&self) -> Iterator<K>; fn values(&self) -> Iterator<V>; fn values_mut(&self) -> Iterator<V>; fn into_values(self) -> Iterator<V>;
    fn retain(&self, f: fn(K, V));
}
type BTreeMap<K, V> = HashMap<K, V>;
struct Entry<K, V>;
impl<K, V> Entry<K, V> { fn or_insert(self) -> V; fn or_insert_with(self) -> V; fn or_default(self) -> V; }

struct str;
trait FromStr {}
// `std::str` is also a module, whose members are found here.
impl str { type FromStr = FromStr; fn parse<T>(&self) -> Result<T>; fn to_owned(&self) -> String; fn trim(&self) -> str; }
struct String;
impl String { fn new() -> String; fn deref(&self) -> str; fn as_str(&self) -> str; }
