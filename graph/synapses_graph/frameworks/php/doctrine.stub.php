<?php
// This stub says how entities pass through Doctrine's repositories, queries and collections.

/**
 * @template K
 * @template V
 * @extends \IteratorAggregate<K, V>
 * @extends \ArrayAccess<K, V>
 */
interface Collection extends \IteratorAggregate, \ArrayAccess {
    /** @return V */ function first() {}
    /** @return V */ function last() {}
    /** @return V */ function current() {}
    /** @return V */ function next() {}
    /** @return V */ function get() {}
    /** @return V */ function remove() {}
    /** @return V[] */ function toArray() {}
    /** @return V[] */ function getValues() {}
    /** @return V[] */ function slice() {}
    /** @return Collection<K, V> */ function matching() {}
    /**
     * @param callable(V): bool $test
     * @return Collection<K, V>
     */
    function filter($test) {}
    /**
     * @template R
     * @param callable(V): R $convert
     * @return Collection<K, R>
     */
    function map($convert) {}
    /**
     * @param callable(K, V): bool $test
     * @return V
     */
    function findFirst($test) {}
    /** @param callable(K, V): bool $test */ function exists($test) {}
    /** @param callable(K, V): bool $test */ function forAll($test) {}
}

/**
 * @template K
 * @template V
 * @implements Collection<K, V>
 */
class ArrayCollection implements Collection {
    /** @param array<K, V> $elements */ function __construct($elements) {}
}

/** @template T */
class EntityRepository {
    /** @return T */ function find() {}
    /** @return T */ function findOneBy() {}
    /** @return T[] */ function findAll() {}
    /** @return T[] */ function findBy() {}
    /** @return Collection<int, T> */ function matching() {}
    /** @return QueryBuilder<T> */ function createQueryBuilder() {}
    function getEntityManager(): EntityManagerInterface {}
    /** @var EntityManagerInterface */ public $_em;
}

interface EntityManagerInterface {
    /**
     * @template T
     * @param class-string<T> $class
     * @return EntityRepository<T>
     */
    function getRepository($class) {}
    /**
     * @template T
     * @param class-string<T> $class
     * @return T
     */
    function find($class) {}
    /**
     * @template T
     * @param class-string<T> $class
     * @return T
     */
    function getReference($class) {}
    function createQueryBuilder(): QueryBuilder {}
}

interface ManagerRegistry {
    /**
     * @template T
     * @param class-string<T> $class
     * @return EntityRepository<T>
     */
    function getRepository($class) {}
    function getManager(): EntityManagerInterface {}
    function getManagerForClass(): EntityManagerInterface {}
}

/** @template T */
class QueryBuilder {
    /**
     * @template E
     * @param class-string<E> $class
     * @return QueryBuilder<E>
     */
    function from($class) {}
    /** @return Query<T> */ function getQuery() {}
    /** @return $this */ function select() {}
    /** @return $this */ function addSelect() {}
    /** @return $this */ function distinct() {}
    /** @return $this */ function join() {}
    /** @return $this */ function innerJoin() {}
    /** @return $this */ function leftJoin() {}
    /** @return $this */ function where() {}
    /** @return $this */ function andWhere() {}
    /** @return $this */ function orWhere() {}
    /** @return $this */ function groupBy() {}
    /** @return $this */ function addGroupBy() {}
    /** @return $this */ function having() {}
    /** @return $this */ function andHaving() {}
    /** @return $this */ function orderBy() {}
    /** @return $this */ function addOrderBy() {}
    /** @return $this */ function indexBy() {}
    /** @return $this */ function addCriteria() {}
    /** @return $this */ function setParameter() {}
    /** @return $this */ function setParameters() {}
    /** @return $this */ function setFirstResult() {}
    /** @return $this */ function setMaxResults() {}
    /** @return $this */ function setCacheable() {}
}

/** @template T */
class Query {
    /** @return T[] */ function getResult() {}
    /** @return T[] */ function execute() {}
    /** @return T[] */ function toIterable() {}
    /** @return T */ function getSingleResult() {}
    /** @return T */ function getOneOrNullResult() {}
    /** @return $this */ function setParameter() {}
    /** @return $this */ function setParameters() {}
    /** @return $this */ function setFirstResult() {}
    /** @return $this */ function setMaxResults() {}
    /** @return $this */ function setHint() {}
    /** @return $this */ function setLockMode() {}
    /** @return $this */ function enableResultCache() {}
}
