// This stub tells the resolver how values pass through Kotlin's standard functions, coroutines and Compose's state.
// A type that it lacks is looked up in Java's stub, so that both languages have the same `String` and `List`.
// A function that is called with other parameters than it has here is still chosen if nothing else fits.

typealias Any = Object
typealias Nothing = _
typealias Int = Integer
typealias Char = Character
typealias ByteArray = Array<Byte>
typealias CharArray = Array<Char>
typealias ShortArray = Array<Short>
typealias IntArray = Array<Int>
typealias LongArray = Array<Long>
typealias FloatArray = Array<Float>
typealias DoubleArray = Array<Double>
typealias BooleanArray = Array<Boolean>
typealias MutableIterator<T> = Iterator<T>
typealias MutableIterable<T> = Iterable<T>
typealias MutableCollection<T> = Collection<T>
typealias MutableList<T> = List<T>
typealias MutableSet<T> = Set<T>
typealias MutableMap<K, V> = Map<K, V>
class Unit
class Pair<A, B>(val first: A, val second: B)
data class Triple<A, B, C>(val first: A, val second: B, val third: C)
data class IndexedValue<T>(val index: Int, val value: T)
interface KClass<T>
interface Lazy<T>
interface Result<T>
interface Sequence<T> : Iterable<T>
interface IntRange : Iterable<Int>
interface SequenceScope<T>
class Regex
fun interface ReadOnlyProperty<R, T> {
    fun getValue(owner: R, property: Any): T
}
interface ReadWriteProperty<R, T> : ReadOnlyProperty<R, T>
object Delegates {
    fun <T> observable(initial: T, changed: (Any, T, T) -> Unit): ReadWriteProperty<Any, T>
    fun <T> vetoable(initial: T, changed: (Any, T, T) -> Boolean): ReadWriteProperty<Any, T>
    fun <T> notNull(): ReadWriteProperty<Any, T>
}

// Scope functions and others that take any value.
fun <T> T.apply(block: T.() -> Unit): T
fun <T> T.also(block: (T) -> Unit): T
fun <T, R> T.let(block: (T) -> R): R
fun <T, R> T.run(block: T.() -> R): R
fun <T, R> T.use(block: (T) -> R): R
fun <T> T.takeIf(test: (T) -> Boolean): T
fun <T> T.takeUnless(test: (T) -> Boolean): T
fun <A, B> A.to(other: B): Pair<A, B>
external fun Any.toString(): String
fun Any.hashCode(): Int
fun Any.equals(other: Any): Boolean
val <T> T.javaClass: Class<T>
fun <R> run(block: () -> R): R
fun <T, R> with(receiver: T, block: T.() -> R): R
fun repeat(times: Int, block: (Int) -> Unit)
fun <R> synchronized(lock: Any, block: () -> R): R
fun <R> Lock.withLock(block: () -> R): R
fun <T> requireNotNull(value: T, message: () -> Any = _): T
fun <T> checkNotNull(value: T, message: () -> Any = _): T
fun <T> assertNotNull(value: T, message: Any = _): T
fun require(value: Boolean, message: () -> Any = _)
fun check(value: Boolean, message: () -> Any = _)
fun error(message: Any)
fun TODO(message: Any = _)
fun <T> minOf(a: T, vararg b: T): T
fun <T> maxOf(a: T, vararg b: T): T
fun <T> enumValueOf(name: String): T
fun <T> enumValues(): Array<T>
fun <T> lazy(mode: Any = _, block: () -> T): Lazy<T>
fun <T> Lazy<T>.getValue(owner: Any, property: Any): T
val <T> Lazy<T>.value: T
fun <R> runCatching(block: () -> R): Result<R>
fun <T, R> T.runCatching(block: T.() -> R): Result<R>
fun <T> Result<T>.getOrNull(): T
fun <T> Result<T>.getOrThrow(): T
fun <T> Result<T>.getOrDefault(value: T): T
fun <T> Result<T>.getOrElse(block: (Throwable) -> T): T
fun <T> Result<T>.onSuccess(block: (T) -> Unit): Result<T>
fun <T> Result<T>.onFailure(block: (Throwable) -> Unit): Result<T>
fun <T, R> Result<T>.map(block: (T) -> R): Result<R>
fun <T, R> Result<T>.fold(onSuccess: (T) -> R, onFailure: (Throwable) -> R): R
fun <A, B> Pair<A, B>.component1(): A
fun <A, B> Pair<A, B>.component2(): B
val <T> KClass<T>.java: Class<T>
val KClass<*>.simpleName: String
val KClass<*>.qualifiedName: String
val <T> Class<T>.kotlin: KClass<T>
val Enum.name: String
val Enum.ordinal: Int
fun <T> Optional<T>.getOrNull(): T

// Numbers and text.
// `external` marks a member, which is nearer than the project's extensions.
class IntegerLiteral : Int
external fun <T : Primitive> T.plus(other: Primitive): T
external fun Int.plus(other: Long): Long
external fun <T : Primitive> T.minus(other: Primitive): T
external fun Int.minus(other: Long): Long
external fun <T : Primitive> T.times(other: Primitive): T
external fun Int.times(other: Long): Long
external fun <T : Primitive> T.div(other: Primitive): T
external fun <T : Primitive> T.rem(other: Primitive): T
external fun Char.minus(other: Char): Int
external fun Int.times(other: Float): Float
external fun Int.and(other: Int): Int
external fun Long.and(other: Long): Long
external fun Int.or(other: Int): Int
external fun Long.or(other: Long): Long
external fun Int.xor(other: Int): Int
external fun Long.xor(other: Long): Long
external fun Int.shl(bits: Int): Int
external fun Long.shl(bits: Int): Long
external fun Int.shr(bits: Int): Int
external fun Long.shr(bits: Int): Long
external fun Int.ushr(bits: Int): Int
external fun Long.ushr(bits: Int): Long
fun <T : Primitive> T.coerceAtLeast(other: Primitive): T
fun <T : Primitive> T.coerceAtMost(other: Primitive): T
fun Any.toInt(radix: Int = _): Int
fun Any.toLong(radix: Int = _): Long
fun Any.toShort(radix: Int = _): Short
fun Any.toByte(radix: Int = _): Byte
fun Any.toChar(radix: Int = _): Char
fun Any.toFloat(radix: Int = _): Float
fun Any.toDouble(radix: Int = _): Double
external fun Int.rangeTo(last: Int): IntRange
fun Int.rangeUntil(end: Int): IntRange
fun Int.until(end: Int): IntRange
fun Int.downTo(last: Int): IntRange
fun IntRange.step(step: Int): IntRange
val Char.code: Int
val CharSequence.length: Int
val CharSequence.indices: IntRange
external fun CharSequence.get(index: Int): Char
fun CharSequence.iterator(): Iterator<Char>
fun CharSequence.split(vararg separators: Any, limit: Int = _): List<String>
fun CharSequence.lines(): List<String>
fun CharSequence.toRegex(option: Any = _): Regex
fun CharSequence.ifEmpty(block: () -> Any): String
fun CharSequence.ifBlank(block: () -> Any): String
fun CharSequence.forEach(block: (Char) -> Unit)
fun CharSequence.any(test: (Char) -> Boolean): Boolean
fun CharSequence.all(test: (Char) -> Boolean): Boolean
fun String.toByteArray(charset: Any = _): ByteArray
fun buildString(capacity: Int = _, block: StringBuilder.() -> Unit): String
external fun String.plus(vararg any: Any): String
fun String.orEmpty(vararg any: Any): String
fun String.format(vararg any: Any): String
fun String.substring(vararg any: Any): String
fun String.substringBefore(vararg any: Any): String
fun String.substringAfter(vararg any: Any): String
fun String.substringBeforeLast(vararg any: Any): String
fun String.substringAfterLast(vararg any: Any): String
fun String.replace(vararg any: Any): String
fun String.replaceFirstChar(vararg any: Any): String
fun String.removePrefix(vararg any: Any): String
fun String.removeSuffix(vararg any: Any): String
fun String.trim(vararg any: Any): String
fun String.trimStart(vararg any: Any): String
fun String.trimEnd(vararg any: Any): String
fun String.trimIndent(vararg any: Any): String
fun String.trimMargin(vararg any: Any): String
fun String.lowercase(vararg any: Any): String
fun String.uppercase(vararg any: Any): String
fun String.padStart(vararg any: Any): String
fun String.padEnd(vararg any: Any): String
fun String.repeat(vararg any: Any): String
fun String.take(vararg any: Any): String
fun String.drop(vararg any: Any): String
fun String.dropLast(vararg any: Any): String

// Collections.
fun <T> Array(size: Int, element: (Int) -> T): Array<T>
fun <T> List(size: Int, element: (Int) -> T): List<T>
fun <T> MutableList(size: Int, element: (Int) -> T): List<T>
fun <T> listOf(vararg elements: T): List<T>
fun <T> mutableListOf(vararg elements: T): List<T>
fun <T> arrayListOf(vararg elements: T): ArrayList<T>
fun <T> listOfNotNull(vararg elements: T): List<T>
fun <T> emptyList(vararg elements: T): List<T>
fun <T> setOf(vararg elements: T): Set<T>
fun <T> mutableSetOf(vararg elements: T): Set<T>
fun <T> hashSetOf(vararg elements: T): HashSet<T>
fun <T> linkedSetOf(vararg elements: T): LinkedHashSet<T>
fun <T> emptySet(vararg elements: T): Set<T>
fun <T> arrayOf(vararg elements: T): Array<T>
fun <T> emptyArray(vararg elements: T): Array<T>
fun <T> sequenceOf(vararg elements: T): Sequence<T>
fun <K, V> mapOf(vararg pairs: Pair<K, V>): Map<K, V>
fun <K, V> mutableMapOf(vararg pairs: Pair<K, V>): Map<K, V>
fun <K, V> hashMapOf(vararg pairs: Pair<K, V>): HashMap<K, V>
fun <K, V> linkedMapOf(vararg pairs: Pair<K, V>): LinkedHashMap<K, V>
fun <K, V> emptyMap(vararg pairs: Pair<K, V>): Map<K, V>
fun <T> arrayOfNulls(size: Int): Array<T>
fun byteArrayOf(vararg elements: Any): ByteArray
fun intArrayOf(vararg elements: Any): IntArray
fun <T> buildList(capacity: Int = _, block: List<T>.() -> Unit): List<T>
fun <T> buildSet(capacity: Int = _, block: Set<T>.() -> Unit): Set<T>
fun <K, V> buildMap(capacity: Int = _, block: Map<K, V>.() -> Unit): Map<K, V>
fun <T> sequence(block: SequenceScope<T>.() -> Unit): Sequence<T>
fun <T> generateSequence(seed: T, next: (T) -> T): Sequence<T>
fun <T> generateSequence(next: () -> T): Sequence<T>
fun <T> compareBy(vararg keys: (T) -> Any): Comparator<T>
fun <T> compareByDescending(key: (T) -> Any): Comparator<T>
fun <T> Comparator<T>.thenBy(key: (T) -> Any): Comparator<T>
fun <T> Iterator<T>.iterator(): Iterator<T>
fun <T> Iterator<T>.asSequence(): Sequence<T>
fun <T> Iterator<T>.forEach(block: (T) -> Unit)
val Collection<*>.size: Int
val Collection<*>.indices: IntRange
val Collection<*>.lastIndex: Int
fun <T : Iterable<*>> T.orEmpty(): T
fun <T : Iterable<*>> T.ifEmpty(block: () -> Any): T
fun <T> Set<T>.plus(other: Any): Set<T>
fun <T> Set<T>.minus(other: Any): Set<T>
fun <T> List<T>.getOrElse(index: Int, block: (Int) -> T): T
fun <T> List<T>.component1(): T
fun <T> List<T>.component2(): T
fun <T> List<T>.component3(): T
fun <T> Iterable<T>.first(test: (T) -> Any = _): T
fun <T> Iterable<T>.firstOrNull(test: (T) -> Any = _): T
fun <T> Iterable<T>.last(test: (T) -> Any = _): T
fun <T> Iterable<T>.lastOrNull(test: (T) -> Any = _): T
fun <T> Iterable<T>.single(test: (T) -> Any = _): T
fun <T> Iterable<T>.singleOrNull(test: (T) -> Any = _): T
fun <T> Iterable<T>.find(test: (T) -> Any = _): T
fun <T> Iterable<T>.findLast(test: (T) -> Any = _): T
fun <T> Iterable<T>.maxBy(test: (T) -> Any = _): T
fun <T> Iterable<T>.maxByOrNull(test: (T) -> Any = _): T
fun <T> Iterable<T>.minBy(test: (T) -> Any = _): T
fun <T> Iterable<T>.minByOrNull(test: (T) -> Any = _): T
fun <T> Iterable<T>.getOrNull(index: Int): T
fun <T> Iterable<T>.elementAt(index: Int): T
fun <T> Iterable<T>.elementAtOrNull(index: Int): T
fun <T> Iterable<T>.removeAt(index: Int): T
fun <T> Iterable<T>.random(): T
fun <T> Iterable<T>.maxOrNull(): T
fun <T> Iterable<T>.minOrNull(): T
fun <T> Iterable<T>.removeFirst(): T
fun <T> Iterable<T>.removeLast(): T
fun <T> Iterable<T>.removeFirstOrNull(): T
fun <T> Iterable<T>.removeLastOrNull(): T
fun <T> Iterable<T>.any(test: (T) -> Any = _): Boolean
fun <T> Iterable<T>.all(test: (T) -> Any = _): Boolean
fun <T> Iterable<T>.none(test: (T) -> Any = _): Boolean
fun <T> Iterable<T>.removeAll(test: (T) -> Any = _): Boolean
fun <T> Iterable<T>.retainAll(test: (T) -> Any = _): Boolean
fun <T> Iterable<T>.count(test: (T) -> Any = _): Int
fun <T> Iterable<T>.indexOfFirst(test: (T) -> Any = _): Int
fun <T> Iterable<T>.indexOfLast(test: (T) -> Any = _): Int
fun <T> Iterable<T>.forEach(block: (T) -> Any)
fun <T> Iterable<T>.sortBy(block: (T) -> Any)
fun <T> Iterable<T>.sortByDescending(block: (T) -> Any)
fun <T> Iterable<T>.forEachIndexed(block: (Int, T) -> Any)
fun <T> Iterable<T>.filter(block: (T) -> Any): List<T>
fun <T> Iterable<T>.filterNot(block: (T) -> Any): List<T>
fun <T> Iterable<T>.onEach(block: (T) -> Any): List<T>
fun <T> Iterable<T>.takeWhile(block: (T) -> Any): List<T>
fun <T> Iterable<T>.takeLastWhile(block: (T) -> Any): List<T>
fun <T> Iterable<T>.dropWhile(block: (T) -> Any): List<T>
fun <T> Iterable<T>.dropLastWhile(block: (T) -> Any): List<T>
fun <T> Iterable<T>.sortedBy(block: (T) -> Any): List<T>
fun <T> Iterable<T>.sortedByDescending(block: (T) -> Any): List<T>
fun <T> Iterable<T>.distinctBy(block: (T) -> Any): List<T>
fun <T> Iterable<T>.filterIndexed(block: (Int, T) -> Any): List<T>
fun <T> Iterable<T>.onEachIndexed(block: (Int, T) -> Any): List<T>
fun <T> Iterable<T>.sortedWith(order: Comparator<T>): List<T>
fun <T> Iterable<T>.sortWith(order: Comparator<T>): List<T>
fun <T> Iterable<T>.maxWithOrNull(order: Comparator<T>): T
fun <T> Iterable<T>.minWithOrNull(order: Comparator<T>): T
fun <T> Iterable<T>.toList(): List<T>
fun <T> Iterable<T>.toMutableList(): List<T>
fun <T> Iterable<T>.asIterable(): List<T>
fun <T> Iterable<T>.filterNotNull(): List<T>
fun <T> Iterable<T>.distinct(): List<T>
fun <T> Iterable<T>.sorted(): List<T>
fun <T> Iterable<T>.sortedDescending(): List<T>
fun <T> Iterable<T>.reversed(): List<T>
fun <T> Iterable<T>.asReversed(): List<T>
fun <T> Iterable<T>.shuffled(): List<T>
fun <T> Iterable<T>.plus(other: Any): List<T>
fun <T> Iterable<T>.minus(other: Any): List<T>
fun <T> Iterable<T>.take(other: Any): List<T>
fun <T> Iterable<T>.takeLast(other: Any): List<T>
fun <T> Iterable<T>.drop(other: Any): List<T>
fun <T> Iterable<T>.dropLast(other: Any): List<T>
fun <T> Iterable<T>.slice(other: Any): List<T>
fun <T> Iterable<T>.toSet(): Set<T>
fun <T> Iterable<T>.toMutableSet(): Set<T>
fun <T> Iterable<T>.toHashSet(): Set<T>
fun <T> Iterable<T>.toSortedSet(): Set<T>
fun <T> Iterable<T>.union(other: Any): Set<T>
fun <T> Iterable<T>.intersect(other: Any): Set<T>
fun <T> Iterable<T>.subtract(other: Any): Set<T>
fun <T> Iterable<T>.toTypedArray(): Array<T>
fun <T> Iterable<T>.asSequence(): Sequence<T>
fun <T> Iterable<T>.withIndex(): List<IndexedValue<T>>
fun <T> Iterable<T>.chunked(size: Int): List<List<T>>
fun <T> Iterable<T>.windowed(size: Int): List<List<T>>
fun <T> Iterable<T>.partition(test: (T) -> Any): Pair<List<T>, List<T>>
fun <T> Iterable<T>.zipWithNext(): List<Pair<T, T>>
fun <T> Iterable<T>.sumBy(block: (T) -> Int): Int
fun <T, R> Iterable<T>.toCollection(target: R): R
fun <T, R> Iterable<T>.foldIndexed(initial: R, block: (Int, R, T) -> R): R
fun <T, R> Iterable<T>.flatMapIndexed(block: (Int, T) -> Iterable<R>): List<R>
fun <T, R> Iterable<T>.groupingBy(key: (T) -> R): Any
fun <T> Iterable<T>.reduce(block: (T, T) -> T): T
fun <T> Iterable<T>.joinToString(separator: Any = _, prefix: Any = _, postfix: Any = _, limit: Int = _, transform: (T) -> Any = _): String
fun <T> Iterable<Iterable<T>>.flatten(): List<T>
fun <T> Iterable<*>.filterIsInstance(type: Class<T> = _): List<T>
fun <T, R> Iterable<T>.map(block: (T) -> R): List<R>
fun <T, R> Iterable<T>.mapNotNull(block: (T) -> R): List<R>
fun <T, R> Iterable<T>.mapIndexed(block: (Int, T) -> R): List<R>
fun <T, R> Iterable<T>.mapIndexedNotNull(block: (Int, T) -> R): List<R>
fun <T, R> Iterable<T>.flatMap(block: (T) -> Iterable<R>): List<R>
fun <T, R> Iterable<T>.mapTo(target: R, block: (T) -> Any): R
fun <T, R> Iterable<T>.mapNotNullTo(target: R, block: (T) -> Any): R
fun <T, R> Iterable<T>.flatMapTo(target: R, block: (T) -> Any): R
fun <T, R> Iterable<T>.filterTo(target: R, block: (T) -> Any): R
fun <T, R> Iterable<T>.sumOf(block: (T) -> R): R
fun <T, R> Iterable<T>.maxOf(block: (T) -> R): R
fun <T, R> Iterable<T>.minOf(block: (T) -> R): R
fun <T, R> Iterable<T>.maxOfOrNull(block: (T) -> R): R
fun <T, R> Iterable<T>.minOfOrNull(block: (T) -> R): R
fun <T, R> Iterable<T>.firstNotNullOf(block: (T) -> R): R
fun <T, R> Iterable<T>.firstNotNullOfOrNull(block: (T) -> R): R
fun <T, R> Iterable<T>.fold(initial: R, block: (R, T) -> R): R
fun <T, R> Iterable<T>.zip(other: Iterable<R>): List<Pair<T, R>>
fun <T, R> Iterable<T>.groupBy(key: (T) -> R): Map<R, List<T>>
fun <T, R> Iterable<T>.associateBy(key: (T) -> R): Map<R, T>
fun <T, R> Iterable<T>.associateWith(value: (T) -> R): Map<T, R>
fun <T, R, V> Iterable<T>.zip(other: Iterable<R>, block: (T, R) -> V): List<V>
fun <T, K, V> Iterable<T>.associate(block: (T) -> Pair<K, V>): Map<K, V>
fun <T, K, V> Iterable<T>.associateBy(key: (T) -> K, value: (T) -> V): Map<K, V>
fun <T, K, V> Iterable<T>.groupBy(key: (T) -> K, value: (T) -> V): Map<K, List<V>>
fun <K, V> Iterable<Pair<K, V>>.toMap(): Map<K, V>
fun <T> Sequence<T>.filter(test: (T) -> Any): Sequence<T>
fun <T> Sequence<T>.filterNot(test: (T) -> Any): Sequence<T>
fun <T> Sequence<T>.takeWhile(test: (T) -> Any): Sequence<T>
fun <T, R> Sequence<T>.map(block: (T) -> R): Sequence<R>
fun <T, R> Sequence<T>.mapNotNull(block: (T) -> R): Sequence<R>
fun <T, R> Sequence<T>.flatMap(block: (T) -> Iterable<R>): Sequence<R>

val Array<*>.size: Int
val Array<*>.indices: IntRange
external fun <T> Array<T>.get(index: Int): T
fun <T> Array<T>.getOrNull(index: Int): T
fun <T> Array<T>.first(test: (T) -> Any = _): T
fun <T> Array<T>.firstOrNull(test: (T) -> Any = _): T
fun <T> Array<T>.last(test: (T) -> Any = _): T
fun <T> Array<T>.lastOrNull(test: (T) -> Any = _): T
fun <T> Array<T>.single(test: (T) -> Any = _): T
fun <T> Array<T>.find(test: (T) -> Any = _): T
fun <T> Array<T>.any(test: (T) -> Any = _): Boolean
fun <T> Array<T>.all(test: (T) -> Any = _): Boolean
fun <T> Array<T>.none(test: (T) -> Any = _): Boolean
fun <T> Array<T>.forEach(block: (T) -> Any)
fun <T> Array<T>.forEachIndexed(block: (Int, T) -> Any)
fun <T> Array<T>.filter(block: (T) -> Any): List<T>
fun <T> Array<T>.sortedBy(block: (T) -> Any): List<T>
fun <T> Array<T>.toList(): List<T>
fun <T> Array<T>.toMutableList(): List<T>
fun <T> Array<T>.asList(): List<T>
fun <T> Array<T>.asIterable(): List<T>
fun <T> Array<T>.toSet(): Set<T>
fun <T> Array<T>.asSequence(): Sequence<T>
fun <T> Array<T>.copyOf(vararg any: Any): Array<T>
fun <T> Array<T>.copyOfRange(vararg any: Any): Array<T>
fun <T> Array<T>.plus(vararg any: Any): Array<T>
fun <T> Array<T>.withIndex(): List<IndexedValue<T>>
fun <T> Array<T>.joinToString(separator: Any = _, prefix: Any = _, postfix: Any = _, limit: Int = _, transform: (T) -> Any = _): String
fun <T, R> Array<T>.map(block: (T) -> R): List<R>
fun <T, R> Array<T>.mapNotNull(block: (T) -> R): List<R>
fun <T, R> Array<T>.flatMap(block: (T) -> Iterable<R>): List<R>
fun <T, R> Array<T>.associateBy(key: (T) -> R): Map<R, T>

val Map<*, *>.size: Int
val <K, V> Map<K, V>.keys: Set<K>
val <K, V> Map<K, V>.values: Collection<V>
val <K, V> Map<K, V>.entries: Set<Map.Entry<K, V>>
fun <K, V> Map.Entry<K, V>.component1(): K
fun <K, V> Map.Entry<K, V>.component2(): V
fun <K, V> Map<K, V>.iterator(): Iterator<Map.Entry<K, V>>
fun <K, V> Map<K, V>.asSequence(): Sequence<Map.Entry<K, V>>
fun <K, V> Map<K, V>.getValue(key: Any, property: Any = _): V
fun <K, V> Map<K, V>.getOrPut(key: K, block: () -> V): V
fun <K, V> Map<K, V>.getOrElse(key: K, block: () -> V): V
fun <K, V> Map<K, V>.toMap(other: Any = _): Map<K, V>
fun <K, V> Map<K, V>.toMutableMap(other: Any = _): Map<K, V>
fun <K, V> Map<K, V>.toSortedMap(other: Any = _): Map<K, V>
fun <K, V> Map<K, V>.orEmpty(other: Any = _): Map<K, V>
fun <K, V> Map<K, V>.plus(other: Any = _): Map<K, V>
fun <K, V> Map<K, V>.minus(other: Any = _): Map<K, V>
fun <K, V> Map<K, V>.toList(): List<Pair<K, V>>
fun <K, V> Map<K, V>.forEach(block: (Map.Entry<K, V>) -> Any)
fun <K, V> Map<K, V>.any(block: (Map.Entry<K, V>) -> Any)
fun <K, V> Map<K, V>.all(block: (Map.Entry<K, V>) -> Any)
fun <K, V> Map<K, V>.filter(test: (Map.Entry<K, V>) -> Any): Map<K, V>
fun <K, V> Map<K, V>.filterNot(test: (Map.Entry<K, V>) -> Any): Map<K, V>
fun <K, V> Map<K, V>.filterKeys(test: (K) -> Any): Map<K, V>
fun <K, V> Map<K, V>.filterValues(test: (V) -> Any): Map<K, V>
fun <K, V, R> Map<K, V>.map(block: (Map.Entry<K, V>) -> R): List<R>
fun <K, V, R> Map<K, V>.mapNotNull(block: (Map.Entry<K, V>) -> R): List<R>
fun <K, V, R> Map<K, V>.flatMap(block: (Map.Entry<K, V>) -> Iterable<R>): List<R>
fun <K, V, R> Map<K, V>.mapValues(block: (Map.Entry<K, V>) -> R): Map<K, R>
fun <K, V, R> Map<K, V>.mapKeys(block: (Map.Entry<K, V>) -> R): Map<R, V>

// Coroutines.
interface CoroutineScope
interface Deferred<T>
interface FlowCollector<T>
interface Flow<T>
interface SharedFlow<T> : Flow<T>
interface StateFlow<T> : SharedFlow<T>
class MutableSharedFlow<T> : SharedFlow<T>
class MutableStateFlow<T>(value: T) : StateFlow<T>
fun <R> runBlocking(context: Any = _, block: CoroutineScope.() -> R): R
fun <R> withContext(context: Any, block: CoroutineScope.() -> R): R
fun <R> withTimeout(time: Any, block: CoroutineScope.() -> R): R
fun <R> coroutineScope(block: CoroutineScope.() -> R): R
fun CoroutineScope.launch(context: Any = _, block: CoroutineScope.() -> Unit)
fun <R> CoroutineScope.async(context: Any = _, block: CoroutineScope.() -> R): Deferred<R>
fun <T> Deferred<T>.await(): T
fun <T> flow(block: FlowCollector<T>.() -> Unit): Flow<T>
fun <T> flowOf(vararg elements: T): Flow<T>
fun <A, B, R> combine(a: Flow<A>, b: Flow<B>, block: (A, B) -> R): Flow<R>
fun <A, B, C, R> combine(a: Flow<A>, b: Flow<B>, c: Flow<C>, block: (A, B, C) -> R): Flow<R>
val <T> StateFlow<T>.value: T
fun <T> StateFlow<T>.update(block: (T) -> T)
fun <T> Flow<T>.asStateFlow(): StateFlow<T>
fun <T> Flow<T>.stateIn(scope: Any, started: Any, initialValue: Any): StateFlow<T>
fun <T> Flow<T>.collect(block: (T) -> Any = _): T
fun <T> Flow<T>.collectLatest(block: (T) -> Any = _): T
fun <T> Flow<T>.first(block: (T) -> Any = _): T
fun <T> Flow<T>.firstOrNull(block: (T) -> Any = _): T
fun <T> Flow<T>.filter(block: (T) -> Any): Flow<T>
fun <T> Flow<T>.onEach(block: (T) -> Any): Flow<T>
fun <T> Flow<T>.asSharedFlow(any: Any = _): Flow<T>
fun <T> Flow<T>.filterNotNull(any: Any = _): Flow<T>
fun <T> Flow<T>.distinctUntilChanged(any: Any = _): Flow<T>
fun <T> Flow<T>.flowOn(any: Any = _): Flow<T>
fun <T> Flow<T>.debounce(any: Any = _): Flow<T>
fun <T> Flow<T>.catch(any: Any = _): Flow<T>
fun <T> Flow<T>.onStart(any: Any = _): Flow<T>
fun <T, R> Flow<T>.map(block: (T) -> R): Flow<R>
fun <T, R> Flow<T>.mapNotNull(block: (T) -> R): Flow<R>
fun <T, R> Flow<T>.mapLatest(block: (T) -> R): Flow<R>
fun <T, R> Flow<T>.flatMapLatest(block: (T) -> Flow<R>): Flow<R>
fun <T, B, R> Flow<T>.combine(other: Flow<B>, block: (T, B) -> R): Flow<R>

// Compose keeps the project's objects in these.
interface State<T>
fun <T> remember(vararg keys: Any, block: () -> T): T
fun <T> rememberSaveable(vararg keys: Any, saver: Any = _, block: () -> T): T
fun <T> mutableStateOf(value: T): State<T>
fun <T> rememberUpdatedState(value: T): State<T>
fun <T> derivedStateOf(block: () -> T): State<T>
fun <T> mutableStateListOf(vararg elements: T): List<T>
fun <T> Flow<T>.collectAsState(initial: Any = _): State<T>
fun <T> Flow<T>.collectAsStateWithLifecycle(initialValue: Any = _): State<T>
fun <T> State<T>.getValue(owner: Any, property: Any): T
val <T> State<T>.value: T
fun <T> items(items: List<T>, key: (T) -> Any = _, block: LazyItemScope.(T) -> Unit)
fun <T> itemsIndexed(items: List<T>, key: (Int, T) -> Any = _, block: LazyItemScope.(Int, T) -> Unit)
