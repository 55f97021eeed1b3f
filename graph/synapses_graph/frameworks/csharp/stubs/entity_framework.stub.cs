// Entity Framework's queries and model builders, and the specifications that are often put over them.

class DbSet<T> : IQueryable<T> {
    IEnumerable<T> Local; T Find(); Task<T> FindAsync(); void AddRange(params T[] all); void AddRangeAsync(params T[] all);
    EntityEntry<T> Add(T entity); EntityEntry<T> Attach(T entity); EntityEntry<T> Update(T entity); EntityEntry<T> Remove(T entity);
    Task<EntityEntry<T>> AddAsync(T entity, object token = null);
}
class DbContext { DbSet<T> Set<T>(); EntityEntry<T> Entry<T>(T entity); EntityEntry<T> Add<T>(T entity); }
class EntityEntry<T> {
    T Entity; Navigation<P> Reference<P>(Func<T, P> f); Navigation<P> Collection<P>(Func<T, IEnumerable<P>> f); void Property(Action<T> f);
}
class Navigation<T> { IQueryable<T> Query(); }
DbSet<T> Set<T>();
T Find<T>();
Task<T> FindAsync<T>();
IEnumerable<EntityEntry<T>> Entries<T>();
IQueryable<T> SqlQuery<T>();

// `P` is the navigation that was included last.
interface IIncludableQueryable<T, P> : IQueryable<T> {}
class Included<T, P> { IIncludableQueryable<T, Q> ThenInclude<Q>(Func<P, Q> f); }
IIncludableQueryable<T, P> Include<T, P>(this IEnumerable<T> all, Func<T, P> f, object condition = null);
IQueryable<T> Same<T>(this IEnumerable<T> all, params Action<T>[] arguments);
Task<T> One<T>(this IEnumerable<T> all, Action<T> f = null, object token = null);
void Test<T>(this IEnumerable<T> all, Action<T> f = null, object token = null);
Task<R> Extreme<T, R>(this IEnumerable<T> all, Func<T, R> f, object token = null);
Task<List<T>> ToListAsync<T>(this IEnumerable<T> all, object token = null);
Task<T[]> ToArrayAsync<T>(this IEnumerable<T> all, object token = null);
Task<HashSet<T>> ToHashSetAsync<T>(this IEnumerable<T> all, object token = null);
Task<Dictionary<K, T>> ToDictionaryAsync<T, K>(this IEnumerable<T> all, Func<T, K> key, CancellationToken token = null);
Task<Dictionary<K, V>> ToDictionaryAsync<T, K, V>(this IEnumerable<T> all, Func<T, K> key, Func<T, V> value, object token = null);
void ExecuteUpdate<T>(this IEnumerable<T> all, Action<Setters<T>> f, object token = null);
class Setters<T> { Setters<T> SetProperty(Action<T> property, Action<T> value); }

EntityTypeBuilder<T> Entity<T>(params Action<EntityTypeBuilder<T>>[] all);
class EntityTypeBuilder<T> {
    PropertyBuilder<T, P> Property<P>(Func<T, P> f); Relation<P, T> HasOne<P>(Func<T, P> f = null, string name = null);
    Relation<P, T> HasMany<P>(Func<T, IEnumerable<P>> f = null, string name = null);
    EntityTypeBuilder<P> OwnsOne<P>(Func<T, P> f); EntityTypeBuilder<T> OwnsOne<P>(Func<T, P> f, Action<EntityTypeBuilder<P>> g);
    EntityTypeBuilder<T> OwnsOne<P>(string type, string name, Action<EntityTypeBuilder<P>> g);
    EntityTypeBuilder<P> OwnsMany<P>(Func<T, IEnumerable<P>> f);
    EntityTypeBuilder<T> OwnsMany<P>(Func<T, IEnumerable<P>> f, Action<EntityTypeBuilder<P>> g);
    EntityTypeBuilder<T> OwnsMany<P>(string type, string name, Action<EntityTypeBuilder<P>> g);
    EntityTypeBuilder<P> ComplexProperty<P>(Func<T, P> f); EntityTypeBuilder<T> ComplexProperty<P>(Func<T, P> f, Action<EntityTypeBuilder<P>> g);
    void HasData(params T[] all); EntityTypeBuilder<T> _Any(params Action<T>[] all);
}
class PropertyBuilder<T, P> {
    PropertyBuilder<T, P> HasConversion(Action<P> toStore = null, object fromStore = null); PropertyBuilder<T, P> _Any(params object[] all);
}
// The first type is the one that the relation leads to.
class Relation<P, T> { ForeignKey<P, T> WithOne(Action<P> f = null); ForeignKey<T, P> WithMany(Action<P> f = null); }
// The first type holds the key. Where either may, the call has it as a type argument.
class ForeignKey<D, P> {
    ForeignKey<D, P> HasForeignKey(Action<D> f); ForeignKey<D, P> HasForeignKey<X>(Action<X> f, params object[] names);
    ForeignKey<D, P> HasPrincipalKey(Action<P> f); ForeignKey<D, P> HasPrincipalKey<X>(Action<X> f, params object[] names);
    EntityTypeBuilder<J> UsingEntity<J>(params Action<EntityTypeBuilder<J>>[] all); ForeignKey<D, P> _Any(params object[] all);
}

class Specification<T> { IQueryable<T> Query; IEnumerable<T> Evaluate(); }
interface IRepositoryBase<T> {
    Task<T> GetByIdAsync(); Task<T> GetBySpecAsync(); Task<T> FirstOrDefaultAsync(); Task<T> SingleOrDefaultAsync();
    Task<List<T>> ListAsync(); Task<T> AddAsync(T entity);
}
