<?php
// This stub tells the resolver how values pass through the standard containers and functions. The PHP adapter reads it.
// `_Array` is the built-in array, `_Tuple` one whose items are known by position, and `$_value` is what a loop gets.

/**
 * @template K
 * @template V
 */
interface Traversable { /** @var V */ public $_value; }
/**
 * @template K
 * @template V
 * @extends Traversable<K, V>
 */
interface Iterator extends Traversable {
    /** @return V */ function current() {}
    /** @return K */ function key() {}
}
/**
 * @template K
 * @template V
 * @extends Traversable<K, V>
 */
interface IteratorAggregate extends Traversable {
    /** @return Iterator<K, V> */ function getIterator() {}
}
/**
 * @template K
 * @template V
 */
interface ArrayAccess {
    /** @return V */ function offsetGet() {}
}
/**
 * @template K
 * @template V
 * @implements Iterator<K, V>
 */
class Generator implements Iterator {
    /** @return V */ function send() {}
}
/**
 * @template K
 * @template V
 * @implements Traversable<K, V>
 * @implements ArrayAccess<K, V>
 */
class _Array implements Traversable, ArrayAccess {}
/**
 * @template V
 * @extends _Array<int, V>
 */
class _Tuple extends _Array {}
/**
 * @template K
 * @template V
 * @extends _Array<K, V>
 * @implements Iterator<K, V>
 */
class ArrayIterator extends _Array implements Iterator {
    /** @param iterable<K, V> $items */ function __construct($items) {}
    /** @return array<K, V> */ function getArrayCopy() {}
}
/**
 * @template K
 * @template V
 * @extends _Array<K, V>
 * @implements IteratorAggregate<K, V>
 */
class ArrayObject extends _Array implements IteratorAggregate {
    /** @param iterable<K, V> $items */ function __construct($items) {}
    /** @return array<K, V> */ function getArrayCopy() {}
}
/**
 * @template K
 * @template V
 * @extends _Array<K, V>
 */
class WeakMap extends _Array {}
/**
 * @template K
 * @template V
 * @implements Iterator<int, K>
 * @implements ArrayAccess<K, V>
 */
class SplObjectStorage implements Iterator, ArrayAccess {}
/**
 * @template V
 * @extends _Array<int, V>
 * @implements Iterator<int, V>
 */
class SplDoublyLinkedList extends _Array implements Iterator {
    /** @return V */ function pop() {}
    /** @return V */ function shift() {}
    /** @return V */ function top() {}
    /** @return V */ function bottom() {}
}
/**
 * @template V
 * @extends SplDoublyLinkedList<V>
 */
class SplQueue extends SplDoublyLinkedList {
    /** @return V */ function dequeue() {}
}
/**
 * @template V
 * @extends SplDoublyLinkedList<V>
 */
class SplStack extends SplDoublyLinkedList {}
/**
 * @template K
 * @template V
 * @implements Iterator<int, V>
 */
class SplPriorityQueue implements Iterator {
    /** @return V */ function extract() {}
    /** @return V */ function top() {}
}
/** @template V */
class WeakReference {
    /** @return V */ function get() {}
    /**
     * @template T
     * @param T $object
     * @return WeakReference<T>
     */
    static function create($object) {}
}
interface UnitEnum { /** @return list<static> */ static function cases(); }
interface BackedEnum extends UnitEnum { static function from(): static; static function tryFrom(): static; }

// In the functions below, each name of one capital letter is a type parameter.
/** @param iterable<V> $array
    @return V */ function reset($array) {}
/** @param iterable<V> $array
    @return V */ function end($array) {}
/** @param iterable<V> $array
    @return V */ function current($array) {}
/** @param iterable<V> $array
    @return V */ function next($array) {}
/** @param iterable<V> $array
    @return V */ function prev($array) {}
/** @param iterable<V> $array
    @return V */ function array_pop($array) {}
/** @param iterable<V> $array
    @return V */ function array_shift($array) {}
/** @param iterable<V> $array
    @return V */ function array_first($array) {}
/** @param iterable<V> $array
    @return V */ function array_last($array) {}
/** @param iterable<V> $array
    @return V */ function max($array) {}
/** @param iterable<V> $array
    @return V */ function min($array) {}
/** @param iterable<V> $array
    @return array<V> */ function array_values($array) {}
/** @param iterable<V> $array
    @return array<V> */ function array_reverse($array) {}
/** @param iterable<V> $array
    @return array<V> */ function array_slice($array) {}
/** @param iterable<V> $array
    @return array<V> */ function array_splice($array) {}
/** @param iterable<V> $array
    @return array<V> */ function array_unique($array) {}
/** @param iterable<V> $array
    @return array<V> */ function array_diff($array) {}
/** @param iterable<V> $array
    @return array<V> */ function array_diff_key($array) {}
/** @param iterable<V> $array
    @return array<V> */ function array_intersect($array) {}
/** @param iterable<V> $array
    @return array<V> */ function array_intersect_key($array) {}
/** @param iterable<V> $array
    @return array<V> */ function array_pad($array) {}
/** @param iterable<V> $array
    @return array<V> */ function iterator_to_array($array) {}
/** @param iterable<V> $array
    @param iterable<V> $other
    @return array<V> */ function array_merge($array, $other) {}
/** @param iterable<V> $array
    @param iterable<V> $other
    @return array<V> */ function array_replace($array, $other) {}
/** @param array $keys
    @param iterable<V> $array
    @return array<V> */ function array_combine($keys, $array) {}
/** @param iterable<V> $array
    @return array<array<V>> */ function array_chunk($array) {}
/** @param iterable<V> $array
    @param callable(V): bool $callback
    @return array<V> */ function array_filter($array, $callback) {}
/** @param iterable<V> $array
    @param callable(V): bool $callback
    @return array<V> */ function array_walk($array, $callback) {}
/** @param iterable<V> $array
    @param callable(V): bool $callback
    @return array<V> */ function array_any($array, $callback) {}
/** @param iterable<V> $array
    @param callable(V): bool $callback
    @return array<V> */ function array_all($array, $callback) {}
/** @param iterable<V> $array
    @param callable(V): bool $callback
    @return V */ function array_find($array, $callback) {}
/** @param iterable<V> $array
    @param callable(V, V): int $callback
    @return bool */ function usort($array, $callback) {}
/** @param iterable<V> $array
    @param callable(V, V): int $callback
    @return bool */ function uasort($array, $callback) {}
/** @param callable(V): R $callback
    @param iterable<V> $array
    @return array<R> */ function array_map($callback, $array) {}
/** @param iterable<V> $array
    @param callable(R, V): mixed $callback
    @param R $initial
    @return R */ function array_reduce($array, $callback, $initial) {}
/** @param callable(): R $callback
    @return R */ function call_user_func($callback) {}
/** @param callable(): R $callback
    @return R */ function call_user_func_array($callback) {}
/** @param V $object
    @return class-string<V> */ function get_class($object) {}
