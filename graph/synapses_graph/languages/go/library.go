// This stub gives the resolver the types of Go's containers and of parts of its standard library. The Go adapter reads
// it, and it serves all packages. `_key` and `_element` are what `range` and indexing yield.
package library

type Tuple[T any] struct{}
type Slice[T any] interface { Map[int, T]; _element() T }
type Channel[T any] interface { _key() T; _element() T }
type Map[K any, V any] interface { _key() K; _element() V }
type Seq[T any] interface{ _key() T }
type Seq2[K any, V any] interface { _key() K; _element() V }
type Pointer[T any] interface{ Load() T }

func append[S any](s S) S
func min[T any](a T) T
func max[T any](a T) T
func Clone[S any](s S) S
func Values[K any, V any](m Map[K, V]) Seq[V]
func Keys[K any, V any](m Map[K, V]) Seq[K]
func All[K any, V any](m Map[K, V]) Seq2[K, V]
func Backward[T any](s []T) Seq2[int, T]
func Chunk[S any](s S) Seq[S]
func Collect[T any](s Seq[T]) []T
func Sorted[T any](s Seq[T]) []T
func SortedFunc[T any](s Seq[T]) []T
func SortedStableFunc[T any](s Seq[T]) []T
func MaxFunc[T any](s []T) T
func MinFunc[T any](s []T) T
func AppendSeq[S any](s S) S
func Clip[S any](s S) S
func Compact[S any](s S) S
func CompactFunc[S any](s S) S
func Concat[S any](s S) S
func Delete[S any](s S) S
func DeleteFunc[S any](s S) S
func Grow[S any](s S) S
func Insert[S any](s S) S
func Or[T any](first T) T
func AsType[E any](err error) (E, bool)
func Pull[T any](s Seq[T]) (func() (T, bool), func())
func OnceValue[T any](f func() T) func() T

// An interface that embeds one of these requires its methods too.
type error interface{ Error() string }
type Stringer interface{ String() string }
type Reader interface{ Read(p []byte) (int, error) }
type Writer interface{ Write(p []byte) (int, error) }
type Closer interface{ Close() error }
type ReadCloser interface { Reader; Closer }
type WriteCloser interface { Writer; Closer }
type ReadWriter interface { Reader; Writer }
type ReadWriteCloser interface { Reader; Writer; Closer }
