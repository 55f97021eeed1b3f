// This stub gives the results of samber/lo's commonest functions. It has no package clause, as it is no package.

func Same[S any](collection S) S
func Map[T any, R any](collection []T, f func(T) R) []R
func Find[T any](collection []T) (T, bool)
func MaxBy[T any](collection []T) T
func KeyBy[T any](collection []T) map[any]T
func GroupBy[T any](collection []T) map[any][]T
func Values[V any](m map[any]V) []V
func Ternary[T any](condition bool, a T) T
