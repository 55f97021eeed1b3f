<?php
// How models pass through Eloquent's queries, relations, collections and factories. `_chain` stands for the many
// methods that return their receiver, which eloquent.py knows by name.

/**
 * @template K
 * @template V
 * @implements \IteratorAggregate<K, V>
 * @implements \ArrayAccess<K, V>
 * @method V firstWhere()
 * @method V get()
 * @method V find()
 * @method V pop()
 * @method V shift()
 * @method V pull()
 * @method V random()
 * @method array<K, V> all()
 * @method array<K, V> items()
 * @method Collection<K, V> getCollection()
 * @method Collection<int, Collection<K, V>> chunk()
 * @property V $each
 * @property V $map
 * @property V $filter
 * @property V $reject
 * @property V $sortBy
 */
class Collection implements \IteratorAggregate, \ArrayAccess {
    /**
     * @param callable(V, K): mixed $callback
     * @return static
     */
    function _chain($callback) {}
    /** @param callable(V, K): mixed $callback */ function _visit($callback) {}
    /**
     * @param callable(V, K): mixed $callback
     * @return V
     */
    function _find($callback) {}
    /**
     * @template R
     * @param callable(V, K): R $callback
     * @return Collection<K, R>
     */
    function map($callback) {}
    /**
     * @param callable(V, K): mixed $callback
     * @return Collection<int, Collection<K, V>>
     */
    function groupBy($callback) {}
    /** @param callable(mixed, V): mixed $callback */ function reduce($callback) {}
    /**
     * @param callable(V, V): int $callback
     * @return static
     */
    function sort($callback) {}
}
/**
 * @template V
 * @param iterable<mixed, V> $items
 * @return Collection<int, V>
 */
function collect($items) {}
/**
 * @template V
 * @param V $value
 * @param callable(V): mixed $callback
 * @return V
 */
function tap($value, $callback) {}
/**
 * @template V
 * @param V $value
 * @param callable(V): mixed $callback
 * @return V
 */
function optional($value, $callback) {}
class Cache {
    /**
     * @template V
     * @param callable(): V $callback
     * @return V
     */
    static function remember($key, $seconds, $callback) {}
    /**
     * @template V
     * @param callable(): V $callback
     * @return V
     */
    static function rememberForever($key, $callback) {}
}

/**
 * @template M
 * @method M _one()
 * @method Collection<int, M> _many()
 * @property M $_model
 */
class Builder {
    /**
     * @param callable(static): mixed $callback
     * @return static
     */
    function _chain($callback) {}
    /**
     * @param callable(static): mixed $callback
     * @param callable(static): mixed $default
     * @return static
     */
    function _when($value, $callback, $default) {}
    /** @param callable(Collection<int, M>): mixed $callback */ function _chunk($count, $callback) {}
    /** @param callable(M): mixed $callback */ function _each($callback) {}
}
/**
 * @template M
 * @extends Builder<M>
 */
class Relation extends Builder {}
/**
 * @template M
 * @extends Relation<M>
 */
class ToOne extends Relation {}
/**
 * @template M
 * @extends Relation<M>
 * @method ToOne<M> one()
 */
class ToMany extends Relation {}

/**
 * @method Builder<static> query()
 * @method Builder<static> newQuery()
 * @method Builder<static> newModelQuery()
 * @method Builder<static> newQueryWithoutScopes()
 * @method Builder<static> on()
 * @method Collection<int, static> all()
 * @method ToOne<mixed> morphTo()
 * @method static _chain()
 */
class Model {
    /**
     * @template R
     * @param class-string<R> $related
     * @return ToOne<R>
     */
    function _toOne($related) {}
    /**
     * @template R
     * @param class-string<R> $related
     * @return ToMany<R>
     */
    function _toMany($related) {}
    /** @param callable(static): mixed $listener */ static function _listen($listener) {}
}
class User extends Model {}
class Pivot extends Model {}

/**
 * @template M
 * @method M|Collection<int, M> _several()
 * @method M _one()
 * @method Collection<int, M> _many()
 */
class Factory {
    /**
     * @param callable(M): mixed $callback
     * @return static
     */
    function _chain($callback) {}
}
