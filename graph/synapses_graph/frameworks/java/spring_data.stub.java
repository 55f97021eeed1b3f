// How entities pass through Spring Data's repositories, JPA's entity manager and the criteria API.

interface Repository<T, ID> {}
interface CrudRepository<T, ID> extends Repository<T, ID> {
    T save(T entity); List<T> saveAll(Iterable<T> entities);
    Optional<T> findById(ID id); List<T> findAll(); List<T> findAllById(Iterable<ID> ids);
}
interface ListCrudRepository<T, ID> extends CrudRepository<T, ID> {}
interface PagingAndSortingRepository<T, ID> extends CrudRepository<T, ID> { Page<T> findAll(Pageable page); List<T> findAll(Sort sort); }
interface ListPagingAndSortingRepository<T, ID> extends PagingAndSortingRepository<T, ID> {}
interface JpaRepository<T, ID> extends PagingAndSortingRepository<T, ID> {
    T saveAndFlush(T entity); List<T> saveAllAndFlush(Iterable<T> entities); T getOne(ID id); T getById(ID id); T getReferenceById(ID id);
}
interface MongoRepository<T, ID> extends PagingAndSortingRepository<T, ID> { T insert(T entity); }
interface ElasticsearchRepository<T, ID> extends PagingAndSortingRepository<T, ID> {}
interface Neo4jRepository<T, ID> extends PagingAndSortingRepository<T, ID> {}
interface ReactiveCrudRepository<T, ID> extends Repository<T, ID> {}
interface ReactiveSortingRepository<T, ID> extends Repository<T, ID> {}
interface R2dbcRepository<T, ID> extends Repository<T, ID> {}
interface ReactiveMongoRepository<T, ID> extends Repository<T, ID> {}
interface JpaSpecificationExecutor<T> {
    Optional<T> findOne(Specification<T> filter); long count(Specification<T> filter); boolean exists(Specification<T> filter);
    List<T> findAll(Specification<T> filter); Page<T> findAll(Specification<T> filter, Pageable page);
    List<T> findAll(Specification<T> filter, Sort sort);
}

interface Slice<T> extends Iterable<T> {
    List<T> getContent(); List<T> toList(); Set<T> toSet(); Stream<T> stream(); Stream<T> get(); <R> Slice<R> map(Function<T, R> f);
}
interface Page<T> extends Slice<T> { <R> Page<R> map(Function<T, R> f); }
class PageImpl<T> implements Page<T> { PageImpl(List<T> content) {} }
interface Pageable { Pageable unpaged(); Pageable ofSize(int size); }
class PageRequest implements Pageable { PageRequest of(); PageRequest withSort(); }
class Sort {
    class Order { Order by(); Order asc(); Order desc(); }
    Sort by(); Sort and(); Sort ascending(); Sort descending(); Sort unsorted();
}
interface Specification<T> {
    Object toPredicate(Root<T> root, CriteriaQuery<T> query, CriteriaBuilder builder);
    default Specification<T> and(Specification<T> other) {}
    default Specification<T> or(Specification<T> other) {}
    static <E> Specification<E> where(Specification<E> filter) {}
    static <E> Specification<E> not(Specification<E> filter) {}
}

interface EntityManager {
    <T> T find(Class<T> type, Object id); <T> T getReference(Class<T> type, Object id); <T> T merge(T entity);
    <T> TypedQuery<T> createQuery(String query, Class<T> type); <T> TypedQuery<T> createQuery(CriteriaQuery<T> query);
    <T> TypedQuery<T> createNamedQuery(String name, Class<T> type); CriteriaBuilder getCriteriaBuilder();
}
interface Session extends EntityManager { <T> T get(Class<T> type, Object id); <T> T load(Class<T> type, Object id); }
interface TypedQuery<T> {
    List<T> getResultList(); List<T> list(); Stream<T> getResultStream();
    T getSingleResult(); T getSingleResultOrNull(); T uniqueResult(); Optional<T> uniqueResultOptional();
    TypedQuery<T> setParameter(); TypedQuery<T> setMaxResults(); TypedQuery<T> setFirstResult(); TypedQuery<T> setHint();
    TypedQuery<T> setLockMode();
}
interface CriteriaBuilder {
    <T> CriteriaQuery<T> createQuery(Class<T> type);
    <T> CriteriaUpdate<T> createCriteriaUpdate(Class<T> type); <T> CriteriaDelete<T> createCriteriaDelete(Class<T> type);
}
interface CriteriaQuery<T> {
    <X> Root<X> from(Class<X> type); <X> Subquery<X> subquery(Class<X> type);
    CriteriaQuery<T> select(); CriteriaQuery<T> where(); CriteriaQuery<T> orderBy(); CriteriaQuery<T> distinct();
}
interface CriteriaUpdate<T> { Root<T> from(); }
interface CriteriaDelete<T> { Root<T> from(); }
interface Subquery<T> { <X> Root<X> from(Class<X> type); }
interface Path<X> {}
interface From<Z, X> extends Path<X> {}
interface Root<X> extends From<X, X> {}
interface Join<Z, X> extends From<Z, X> {}
