// The rarer LINQ methods, options, Identity, and the methods whose type argument is their result.
// One definition may serve several names, so its parameters are those that give types to lambdas.

IQueryable<T> Filter<T>(this IEnumerable<T> all, Action<T> f = null, object o = null);
IQueryable<T> FilterBy<T>(this IEnumerable<T> all, object others, Action<T> f);
T Pick<T>(this IEnumerable<T> all, Action<T> f);
void Measure<T>(this IEnumerable<T> all, Action<T> f = null);
IEnumerable<T> AsEnumerable<T>(this IEnumerable<T> all);
HashSet<T> ToHashSet<T>(this IEnumerable<T> all, object comparer = null);
ImmutableArray<T> ToImmutableArray<T>(this IEnumerable<T> all);
ImmutableList<T> ToImmutableList<T>(this IEnumerable<T> all);
ILookup<K, T> ToLookup<T, K>(this IEnumerable<T> all, Func<T, K> key);
ILookup<K, V> ToLookup<T, K, V>(this IEnumerable<T> all, Func<T, K> key, Func<T, V> value);
IQueryable<R> Join<T, U, R>(this IEnumerable<T> all, IEnumerable<U> others, Action<T> f, Action<U> g, Func<T, U, R> h);
IQueryable<R> GroupJoin<T, U, R>(this IEnumerable<T> all, IEnumerable<U> others, Action<T> f, Action<U> g, Func<T, IEnumerable<U>, R> h);
IEnumerable<R> Zip<T, U, R>(this IEnumerable<T> all, IEnumerable<U> others, Func<T, U, R> f);
IEnumerable<(T First, U Second)> Zip<T, U>(this IEnumerable<T> all, IEnumerable<U> others);
T Aggregate<T>(this IEnumerable<T> all, Action<T, T> f);
A Aggregate<T, A>(this IEnumerable<T> all, A seed, Action<A, T> f);
IEnumerable<T[]> Chunk<T>(this IEnumerable<T> all, int size);
IEnumerable<KeyValuePair<K, int>> CountBy<T, K>(this IEnumerable<T> all, Func<T, K> key);
IEnumerable<T> Repeat<T>(T item, int count);
IEnumerable<int> Range(int start, int count);

void ForEach<T>(IEnumerable<T> all, params Action<T>[] bodies);
Func<T, bool> Combine<T>(this Func<T, bool> predicate, Action<T> other);
IList<T> ToPagedList<T>(this IEnumerable<T> all, params object[] page);
T Guarded<T>(T value, params object[] rest);
interface IMemoryCache { T GetOrCreate<T>(object key, Func<object, T> f, object options = null); T GetOrCreateAsync<T>(object key, Func<object, T> f, params object[] rest); }

T Make<T>();
Task<T> MakeLater<T>();
IEnumerable<T> MakeMany<T>();
OptionsBuilder<T> Configure<T>(params Action<T>[] all);

class OptionsBuilder<T> { OptionsBuilder<T> _Any(params Action<T>[] all); }
interface IOptions<T> { T Value; T CurrentValue; T Get(string name); void OnChange(Action<T> f); }
class UserManager<T> {
    IQueryable<T> Users; IQueryable<T> Roles; Task<IList<T>> GetUsersInRoleAsync(string role);
    Task<T> GetUserAsync(); Task<T> FindByIdAsync(); Task<T> FindByNameAsync(); Task<T> FindByEmailAsync(); Task<T> FindByLoginAsync();
    void CreateAsync(T user, string password = null);
}
class SignInManager<T> { UserManager<T> UserManager; Task<T> GetTwoFactorAuthenticationUserAsync(); }
