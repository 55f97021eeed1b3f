// This stub tells the resolver how values pass through the standard containers, and gives the types that choose an
// overload. The Java adapter reads it, and it serves all packages. An external type that is not listed may implement
// any interface here, but extends none of the classes. `_promoted` is the type of an arithmetic result.

class Object { String toString(); boolean equals(Object o); int hashCode(); Class getClass(); }
class Class<T> { String getName(); String getSimpleName(); T cast(Object o); T newInstance(); }
interface Comparable<T> {}
interface Serializable {}
interface Cloneable {}
interface Appendable {}
class Enum { // `Self` is the receiver's own type.
    String name(); int ordinal(); <Self> Self[] values(); <Self> Self valueOf(String s); }

// A numeric type inherits from the types that it widens to.
class Primitive implements Comparable, Serializable {}
class Boolean extends Primitive { Boolean _promoted; Boolean valueOf(Object o); boolean parseBoolean(String s); }
interface Number {}
class Double extends Primitive implements Number { Double _promoted; Double valueOf(Object o); double parseDouble(String s); }
class Float extends Double { Float _promoted; Float valueOf(Object o); float parseFloat(String s); }
class Long extends Float { Long _promoted; Long valueOf(Object o); long parseLong(String s); }
class Integer extends Long { Integer _promoted; int MAX_VALUE; int MIN_VALUE; Integer valueOf(Object o); int parseInt(String s); }
class Short extends Integer {}
class Byte extends Short {}
class Character extends Integer { Character valueOf(char c); char toLowerCase(char c); char toUpperCase(char c); char[] toChars(int c); }
class Math { <T> T min(T a, T b); <T> T max(T a, T b); <T> T abs(T a); }

interface CharSequence { int length(); char charAt(int i); String toString(); CharSequence subSequence(int a, int b); }
class String implements CharSequence, Comparable, Serializable {
    String _promoted;
    String substring(); String trim(); String strip(); String toLowerCase(); String toUpperCase(); String intern();
    String replace(); String replaceAll(); String replaceFirst(); String concat(); String repeat();
    String format(); String valueOf(); String join(); String[] split(); char[] toCharArray(); byte[] getBytes();
    int indexOf(); int lastIndexOf(); int codePointAt(); int compareTo();
    boolean isEmpty(); boolean contains(); boolean startsWith(); boolean endsWith(); boolean equalsIgnoreCase();
}
class StringBuilder implements CharSequence, Appendable { StringBuilder append(); StringBuilder insert(); String substring(); }

interface Runnable { void run(); }
interface Callable<T> { T call(); }
interface Supplier<T> { T get(); }
interface Consumer<T> { void accept(T t); }
interface Predicate<T> { boolean test(T t); }
interface Function<T, R> { R apply(T t); }
interface UnaryOperator<T> extends Function<T, T> {}
interface ToIntFunction<T> { int applyAsInt(T t); }
interface BiConsumer<T, U> { void accept(T t, U u); }
interface BiPredicate<T, U> { boolean test(T t, U u); }
interface BiFunction<T, U, R> { R apply(T t, U u); }
interface Comparator<T> {
    int compare(T a, T b);
    static <E> Comparator<E> comparing(Consumer<E> key) {} static <E> Comparator<E> comparingInt(Consumer<E> key) {}
    static <E> Comparator<E> comparingLong(Consumer<E> key) {} static <E> Comparator<E> comparingDouble(Consumer<E> key) {}
}

interface Iterator<T> { T next(); boolean hasNext(); }
interface ListIterator<T> extends Iterator<T> { T previous(); int nextIndex(); }
interface Enumeration<T> { T nextElement(); boolean hasMoreElements(); }
interface Iterable<T> { Iterator<T> iterator(); void forEach(Consumer<T> c); }
class Array<T> { int length; T _element(); Iterator<T> iterator(); T[] clone(); }
interface Collection<T> extends Iterable<T> {
    int size(); boolean isEmpty(); boolean contains(Object o); boolean add(T t); boolean remove(Object o);
    void clear(); boolean removeIf(Predicate<T> p); Stream<T> stream(); Stream<T> parallelStream(); <A> A toArray(A a);
}
interface List<T> extends Collection<T> {
    T get(int i); T set(int i, T t); T remove(int i); void add(int i, T t); int indexOf(Object o); T getFirst(); T getLast();
    List<T> subList(int a, int b); ListIterator<T> listIterator(); void sort(Comparator<T> c);
    <E> List<E> of(E... e); <E> List<E> copyOf(Collection<E> c);
}
interface Set<T> extends Collection<T> { <E> Set<E> of(E... e); <E> Set<E> copyOf(Collection<E> c); }
interface Queue<T> extends Collection<T> { T poll(); T peek(); T take(); T remove(); T element(); }
interface Deque<T> extends Queue<T> {
    T pop(); T getFirst(); T getLast(); T peekFirst(); T peekLast(); T pollFirst(); T pollLast(); T removeFirst(); T removeLast();
}
interface BlockingQueue<T> extends Queue<T> {}
interface SortedSet<T> extends Set<T> { T first(); T last(); }
class AbstractList<T> implements List<T> {}
class ArrayList<T> extends AbstractList<T> { ArrayList(Collection<T> c) {} }
class CopyOnWriteArrayList<T> implements List<T> {}
class LinkedList<T> implements List<T>, Deque<T> {}
class Vector<T> implements List<T> { T elementAt(int i); }
class Stack<T> extends Vector<T> { T pop(); T peek(); }
class ArrayDeque<T> implements Deque<T> {}
class PriorityQueue<T> implements Queue<T> {}
class HashSet<T> implements Set<T> { HashSet(Collection<T> c) {} }
class LinkedHashSet<T> extends HashSet<T> {}
class TreeSet<T> implements SortedSet<T> {}
class EnumSet<T> implements Set<T> {}

interface Entry<K, V> { K getKey(); V getValue(); }
interface Map<K, V> {
    interface Entry<K, V> { K getKey(); V getValue(); }
    V get(Object k); V put(K k, V v); V remove(Object k); V getOrDefault(Object k, V v); V putIfAbsent(K k, V v);
    V computeIfAbsent(K k, Function<K, V> f); V compute(K k, BiFunction<K, V, V> f); void forEach(BiConsumer<K, V> c);
    int size(); boolean containsKey(Object k); Set<K> keySet(); Collection<V> values(); Set<Entry<K, V>> entrySet();
}
interface SortedMap<K, V> extends Map<K, V> { K firstKey(); K lastKey(); }
interface ConcurrentMap<K, V> extends Map<K, V> {}
class HashMap<K, V> implements Map<K, V> {}
class LinkedHashMap<K, V> extends HashMap<K, V> {}
class IdentityHashMap<K, V> implements Map<K, V> {}
class WeakHashMap<K, V> implements Map<K, V> {}
class EnumMap<K, V> implements Map<K, V> {}
class TreeMap<K, V> implements SortedMap<K, V> {}
class ConcurrentHashMap<K, V> implements ConcurrentMap<K, V> {}

class Optional<T> {
    T get(); T orElse(T t); T orElseGet(Supplier<T> s); T orElseThrow(Supplier s); void ifPresent(Consumer<T> c); Stream<T> stream();
    void ifPresentOrElse(Consumer<T> c, Runnable r); Optional<T> or(Supplier s);
    Optional<T> filter(Predicate<T> p); <R> Optional<R> map(Function<T, R> f); <R> Optional<R> flatMap(Function<T, Optional<R>> f);
    <E> Optional<E> of(E e); <E> Optional<E> ofNullable(E e);
}
interface Stream<T> {
    Stream<T> filter(Predicate<T> p); Stream<T> peek(Consumer<T> c); Stream<T> sorted(Comparator<T> c);
    Stream<T> distinct(); Stream<T> limit(long n); Stream<T> skip(long n);
    <R> Stream<R> map(Function<T, R> f); <R> Stream<R> flatMap(Function<T, Stream<R>> f); <E> Stream<E> of(E... e);
    void forEach(Consumer<T> c); void mapToInt(Consumer<T> c); void mapToLong(Consumer<T> c); void mapToDouble(Consumer<T> c);
    boolean anyMatch(Predicate<T> p); boolean allMatch(Predicate<T> p); boolean noneMatch(Predicate<T> p);
    Optional<T> findFirst(); Optional<T> findAny(); Optional<T> min(Comparator<T> c); Optional<T> max(Comparator<T> c);
    List<T> toList(); Iterator<T> iterator(); <R> R collect(Collector<T> c);
}
interface Collector<T> {}
class Collectors {
    <E> Collector<E> toMap(Consumer<E> key, Consumer<E> value); <E> Collector<E> groupingBy(Consumer<E> key);
    <E> Collector<E> partitioningBy(Predicate<E> p);
}
interface Future<T> { T get(); boolean isDone(); }
class CompletableFuture<T> implements Future<T> {
    T join(); <R> CompletableFuture<R> thenApply(Function<T, R> f); void thenAccept(Consumer<T> c);
    <R> CompletableFuture<R> thenCompose(Function<T, CompletableFuture<R>> f);
}
class ThreadLocal<T> { T get(); }
class AtomicReference<T> { T get(); T getAndSet(T t); }
class Reference<T> { T get(); }
class WeakReference<T> extends Reference<T> {}
class SoftReference<T> extends Reference<T> {}

class Objects { <T> T requireNonNull(T t); String toString(Object o); }
class Arrays { <T> List<T> asList(T... t); <T> Stream<T> stream(T[] t); <A> A copyOf(A a); <A> A copyOfRange(A a); }
class Collections {
    <T> List<T> singletonList(T t); <T> Set<T> singleton(T t); List emptyList(); Set emptySet(); Map emptyMap();
    <T> List<T> unmodifiableList(List<T> c); <T> Set<T> unmodifiableSet(Set<T> c); <K, V> Map<K, V> unmodifiableMap(Map<K, V> m);
    <T> void sort(List<T> list, Comparator<T> c);
}

// Programs often overload methods on these types for input, output and time.
interface Closeable {}
interface InputStream extends Closeable { int read(); }
interface OutputStream extends Closeable {}
interface Reader extends Closeable { int read(); }
interface Writer extends Closeable, Appendable {}
class FileInputStream implements InputStream {}
class ByteArrayInputStream implements InputStream {}
class BufferedInputStream implements InputStream {}
class FileOutputStream implements OutputStream {}
class ByteArrayOutputStream implements OutputStream { byte[] toByteArray(); }
class BufferedOutputStream implements OutputStream {}
class InputStreamReader implements Reader {}
class BufferedReader implements Reader { String readLine(); }
class StringReader implements Reader {}
class OutputStreamWriter implements Writer {}
class StringWriter implements Writer {}
class PrintWriter implements Writer {}
class File { Path toPath(); URI toURI(); File getParentFile(); String getName(); String getPath(); long length(); File[] listFiles(); }
interface Path { File toFile(); Path getParent(); Path getFileName(); Path resolve(Object o); }
class Paths { Path get(); }
class URI { URL toURL(); String getScheme(); }
class URL { URI toURI(); String getProtocol(); InputStream openStream(); }
class Charset { Charset forName(); Charset defaultCharset(); String name(); String displayName(); }
class StandardCharsets { Charset UTF_8; Charset US_ASCII; Charset ISO_8859_1; }
class Date { long getTime(); }
