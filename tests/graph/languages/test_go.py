def test_packages_through_go_mod(check):
    check("""
#- go.mod
module example.com/m/v2
#- util/a.go
package util
func Do() {}
#- util/b.go
package util
func Unused() {}
#- odd-name/a.go
package helpers
func Help() {}
#- other/a.go
package other
func Do() {}
#- main.go
package main
import "example.com/m/v2/util"
// ^ imports util/a.go
import o "example.com/m/v2/other"
import "example.com/m/v2/odd-name"
func main() {
	util.Do()
	// ^ calls util/a.go::Do
	o.Do()
	// ^ calls other/a.go::Do
	helpers.Help()
	// ^ likely calls odd-name/a.go::Help
}
""")


def test_sibling_files_and_methods_declared_away_from_their_type(check):
    check("""
#- a.go
package p
func (t *T) A() { b(); t.B() }
// ^ calls b.go::b, b.go::T.B
#- b.go
package p
type T struct{}
func b() {}
func (T) B() {}
func log() {}
func f(log func()) { log() }
// ^ nothing
#- q/a.go
package q
func g() { b() }
// ^ nothing
""")


def test_type_lists_its_methods_from_other_files(project):
    project.load("#- a.go\npackage p\ntype T struct{}\n#- b.go\npackage p\n\nfunc (T) Run() {}\n")
    assert ("a.go::T", "b.go::T.Run") in project.edges("contains")
    assert "## Members\n- b.go::T.Run (3)" in project.show("T").markdown


def test_interfaces_are_satisfied_implicitly(check):
    check("""
#- api/a.go
package api
type Runner interface{ Run(n int) error }
type Stopper interface{ Stop() }
type Both interface { Runner; Stopper }
type hidden interface{ rest() }
func Use(r Both) { r.Run(1) }
// ^ calls Runner.Run
#- job/a.go
package job
type Job struct{}
// ^ implements api/a.go::Runner, api/a.go::Stopper, api/a.go::Both
func (Job) Run(count int) error { return nil }
// ^ overrides api/a.go::Runner.Run
func (Job) Stop() {}
func (Job) rest() {}
type Other struct{}
// ^ implements
func (Other) Run(n string) error { return nil }
""")


def test_standard_library_results_are_external(check):
    check("""
#- a.go
package p
import "os"
type File struct{}
func (File) Close() {}
func read(p string) { f, _ := os.Open(p); f.Close() }
// ^ nothing
""")


def test_types_flow_through_embedding_results_containers_and_switches(check):
    check("""
#- go.mod
module m
#- fs/a.go
package fs
type FS interface{ Join() }
#- a.go
package p
import "m/fs"
type Base struct{}
func (*Base) Close() {}
type Conn struct{ *Base; peers map[string][]*Conn }
type Pool[T any] struct{ items []T }
func (p *Pool[E]) Get() (E, error) { return p.items[0], nil }
type Conns []*Conn
func use(p Pool[*Conn], all Conns, x any, ch chan Conn, fs fs.FS) {
	c, _ := p.Get()
	c.Close()
	// ^ calls Base.Close
	for _, peer := range all[0].peers["a"] { peer.Base.Close() }
	// ^ calls Base.Close
	switch v := x.(type) { case *Conn: v.Close() }
	// ^ calls Base.Close
	for _, row := range []struct{ c Conn }{} { row.c.Close() }
	// ^ calls Base.Close
	fs.Join()
	// ^ calls fs/a.go::FS.Join
}
""")


def test_platform_variants_are_all_reached(check):
    check("""
#- lock_windows.go
package p
func lock() {}
#- lock_unix.go
//go:build !windows
package p
func lock() {}
#- a.go
package p
func f() { lock() }
// ^ likely calls lock_unix.go::lock
// ^ possibly calls lock_windows.go::lock
""")


def test_the_shallowest_embedded_member_wins(check):
    check("""
#- a.go
package p
import ("io"; "os"; "sync")
type base struct{}
func (base) Close() {}
func (base) reset() {}
type mid struct{ base }
type near struct{}
func (near) Close() {}
type A struct { mid; near }
type B struct { *os.File; mid }
type C struct { *os.File; base }
type D struct { sync.Mutex; mid }
type E struct { mid; io.ReadCloser }
type own struct{ base }
func (own) Close() {}
type F own
func f(a A, b B, c C, d D, e E, f F) {
	a.Close()
	// ^ calls near.Close
	b.Close()
	// ^ possibly calls base.Close
	b.reset()
	// ^ calls base.reset
	c.Close()
	// ^ calls base.Close
	d.Close()
	// ^ calls base.Close
	e.Close()
	// ^ nothing
	f.Close()
	// ^ calls base.Close
}
""")
