// This stub tells the resolver how values pass through the standard collections and tasks, and gives the types that
// choose an overload. The C# adapter reads it, and it serves all namespaces. An external type that is not listed may
// implement any interface here, but extends none of the classes. `_awaited` is what `await` returns, and `_Count` is
// the method `Count`, which a collection's property would hide.

class Object { string ToString(); bool Equals(object o); int GetHashCode(); Type GetType(); }
class Type { string Name; string FullName; Type BaseType; Type[] GetGenericArguments(); Type GetGenericTypeDefinition(); }
interface IComparable {}
interface IConvertible {}

// A numeric type inherits from the types that it widens to.
class Primitive : IComparable, IConvertible {}
class Boolean : Primitive {}
class Decimal : Primitive {}
class Double : Primitive {}
class Single : Double {}
class UInt64 : Single {}
class Int64 : Single {}
class UInt32 : Int64 {}
class Int32 : Int64 { int Parse(); }
class UInt16 : Int32 {}
class Int16 : Int32 {}
class Byte : Int16 {}
class SByte : Int16 {}
class Char : UInt16 {}

class String : IEnumerable<char>, IComparable, IConvertible {
    int Length; string Empty; char this[int i] { get; } string[] Split(); char[] ToCharArray(); int IndexOf();
    string Substring(); string Trim(); string Replace(); string ToLower(); string ToUpper(); string ToLowerInvariant();
    string ToUpperInvariant(); string Format(); string Join(); string Concat();
}
class StringBuilder { int Length; StringBuilder Append(); StringBuilder AppendLine(); }

interface Action {}
interface Action<A> { void Invoke(A a); }
interface Action<A, B> { void Invoke(A a, B b); }
interface Action<A, B, C> { void Invoke(A a, B b, C c); }
interface Func<R> { R Invoke(); }
interface Func<A, R> { R Invoke(A a); }
interface Func<A, B, R> { R Invoke(A a, B b); }
interface Func<A, B, C, R> { R Invoke(A a, B b, C c); }
interface Predicate<A> : Func<A, bool> {}
interface Comparison<A> : Func<A, A, int> {}
interface EventHandler<A> : Action<object, A> {}

class Tuple<T> {}
class Lazy<T> { T Value; }
class Task { Task<T> FromResult<T>(T value); Task<T> Run<T>(Func<T> f); Task<T[]> WhenAll<T>(IEnumerable<T> tasks); }
class Task<T> { T _awaited; T Result; Task<T> ConfigureAwait(); Task<T> AsTask(); Task<T> WaitAsync(); Task<T> GetAwaiter(); T GetResult(); }
class ValueTask<T> : Task<T> {}
class KeyValuePair<K, V> { K Key; V Value; void Deconstruct(K k, V v); }

interface IEnumerator<T> { T Current; }
interface IEnumerable {}
interface IEnumerable<T> : IEnumerable {
    IEnumerator<T> GetEnumerator(); List<T> ToList(); T[] ToArray();
    T First(Action<T> f = null); T FirstOrDefault(Action<T> f = null); T Last(Action<T> f = null); T LastOrDefault(Action<T> f = null);
    T Single(Action<T> f = null); T SingleOrDefault(Action<T> f = null); T ElementAt(int i);
    bool Any(Action<T> f = null); bool All(Action<T> f); int Count(Action<T> f = null); int _Count(Action<T> f);
    R Sum<R>(Func<T, R> f); R Max<R>(Func<T, R> f); R Min<R>(Func<T, R> f); T Sum(); T Max(); T Min();
    IEnumerable<T> Where(Action<T> f); IEnumerable<T> OrderBy(Action<T> f); IEnumerable<T> OrderByDescending(Action<T> f);
    IEnumerable<T> ThenBy(Action<T> f); IEnumerable<T> Skip(int n); IEnumerable<T> Take(int n); IEnumerable<T> Distinct();
    IEnumerable<T> Concat(object o); IEnumerable<T> Union(object o); IEnumerable<T> Except(object o); IEnumerable<T> Reverse();
    IEnumerable<R> Select<R>(Func<T, R> f); IEnumerable<R> SelectMany<R>(Func<T, IEnumerable<R>> f);
    IEnumerable<R> SelectMany<C, R>(Func<T, IEnumerable<C>> f, Func<T, C, R> g);
    IEnumerable<R> OfType<R>(); IEnumerable<R> Cast<R>(); IEnumerable<IGrouping<K, T>> GroupBy<K>(Func<T, K> f);
    IEnumerable<IGrouping<K, E>> GroupBy<K, E>(Func<T, K> f, Func<T, E> g);
    IEnumerable<R> GroupBy<K, R>(Func<T, K> f, Func<K, IEnumerable<T>, R> g);
    IEnumerable<R> GroupBy<K, E, R>(Func<T, K> f, Func<T, E> g, Func<K, IEnumerable<E>, R> h);
    Dictionary<K, T> ToDictionary<K>(Func<T, K> f); Dictionary<K, V> ToDictionary<K, V>(Func<T, K> f, Func<T, V> g, object o = null);
}
interface IQueryable<T> : IEnumerable<T> {
    IQueryable<T> Where(Action<T> f); IQueryable<T> OrderBy(Action<T> f); IQueryable<T> OrderByDescending(Action<T> f);
    IQueryable<T> ThenBy(Action<T> f); IQueryable<T> Skip(int n); IQueryable<T> Take(int n); IQueryable<T> Distinct();
    IQueryable<T> Concat(object o); IQueryable<T> Union(object o); IQueryable<T> Except(object o); IQueryable<T> Reverse();
    IQueryable<R> Select<R>(Func<T, R> f); IQueryable<R> SelectMany<R>(Func<T, IEnumerable<R>> f);
    IQueryable<R> SelectMany<C, R>(Func<T, IEnumerable<C>> f, Func<T, C, R> g);
    IQueryable<R> OfType<R>(); IQueryable<R> Cast<R>(); IQueryable<IGrouping<K, T>> GroupBy<K>(Func<T, K> f);
    IQueryable<IGrouping<K, E>> GroupBy<K, E>(Func<T, K> f, Func<T, E> g);
    IQueryable<R> GroupBy<K, R>(Func<T, K> f, Func<K, IEnumerable<T>, R> g);
    IQueryable<R> GroupBy<K, E, R>(Func<T, K> f, Func<T, E> g, Func<K, IEnumerable<E>, R> h);
}
interface IOrderedEnumerable<T> : IEnumerable<T> {}
interface IOrderedQueryable<T> : IQueryable<T> {}
interface IGrouping<K, T> : IEnumerable<T> { K Key; }
interface ILookup<K, T> : IEnumerable<IGrouping<K, T>> { IEnumerable<T> this[K k] { get; } }
interface IAsyncEnumerable<T> : IEnumerable<T> { IAsyncEnumerable<T> WithCancellation(); IAsyncEnumerable<T> ConfigureAwait(); }
interface IReadOnlyCollection<T> : IEnumerable<T> { int Count; }
interface ICollection<T> : IReadOnlyCollection<T> { void Add(T item); }
interface IReadOnlyList<T> : IReadOnlyCollection<T> { T this[int i] { get; } }
interface IList<T> : ICollection<T>, IReadOnlyList<T> {}
interface ISet<T> : ICollection<T> {}
class Array<T> : IList<T> {
    int Length; U Find<U>(U[] all, Action<U> f); U[] FindAll<U>(U[] all, Action<U> f); bool Exists<U>(U[] all, Action<U> f);
    void ForEach<U>(U[] all, Action<U> f); R[] ConvertAll<U, R>(U[] all, Func<U, R> f);
}
class Span<T> : Array<T> {}
class ReadOnlySpan<T> : Array<T> {}
class List<T> : IList<T> {
    void ForEach(Action<T> f); T Find(Action<T> f); T FindLast(Action<T> f); List<T> FindAll(Action<T> f); int FindIndex(Action<T> f);
    bool Exists(Action<T> f); bool TrueForAll(Action<T> f); void RemoveAll(Action<T> f); void Sort(Action<T, T> f);
    List<R> ConvertAll<R>(Func<T, R> f); List<T> GetRange(int i, int n); ReadOnlyCollection<T> AsReadOnly();
}
class Collection<T> : IList<T> {}
class ReadOnlyCollection<T> : IList<T> {}
class ObservableCollection<T> : IList<T> {}
class ImmutableArray<T> : IList<T> {}
class ImmutableList<T> : IList<T> {}
class HashSet<T> : ISet<T> { int RemoveWhere(Action<T> f); }
class SortedSet<T> : ISet<T> {}
class ConcurrentBag<T> : IReadOnlyCollection<T> {}
class ConcurrentQueue<T> : IReadOnlyCollection<T> { bool TryDequeue(T item); }
class Stack<T> : IReadOnlyCollection<T> { T Pop(); T Peek(); }
class Queue<T> : IReadOnlyCollection<T> { T Dequeue(); T Peek(); }

interface IReadOnlyDictionary<K, V> : ICollection<KeyValuePair<K, V>> {
    V this[K k] { get; } ICollection<K> Keys; ICollection<V> Values; bool TryGetValue(K k, V v); V GetValueOrDefault(K k);
}
interface IDictionary<K, V> : IReadOnlyDictionary<K, V> { void Add(K k, V v); bool TryAdd(K k, V v); }
class Dictionary<K, V> : IDictionary<K, V> {}
class SortedDictionary<K, V> : IDictionary<K, V> {}
class ConcurrentDictionary<K, V> : IDictionary<K, V> { V GetOrAdd(K k, object o); }
