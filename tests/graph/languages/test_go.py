from synapses_graph.languages.go.new_syntax import rewrite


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


def test_every_way_to_name_a_field(check):
    check("""
#- a.go
package p
type Item struct{ Name string; Tags []Tag }
type Tag struct{ Label string }
type Items []*Item
type Config struct {
	Server struct{ Port int; TLS *struct{ Cert string } }
	Mirrors []struct{ Host string }
}
var flags struct{ Debug bool }
const Name = "a"
func Load[T any](id int) (*T, error) { return nil, nil }
func Each(yield func(int, Tag) bool) {}
func (c Config) Items() func(func(Item) bool) { return nil }
#- b.go
package p
import ("database/sql"; "net/http"; "slices")
func use(c Config, rows *sql.Rows) {
	_ = Items{{
		Name: "a",
		// ^ references a.go::Item.Name
		Tags: []Tag{{Label: "b"}},
		// ^ references a.go::Item.Tags, a.go::Tag, a.go::Tag.Label
	}}
	_ = map[Tag]map[string]*Item{
		{Label: "a"}: {Name: {}},
		// ^ references a.go::Tag.Label, a.go::Name
		{}: {"b": {Name: "c"}},
		// ^ references a.go::Item.Name
	}
	_ = []http.Cookie{{Name: Name}}
	// ^ references a.go::Name
	rows.Scan(&c.Server.TLS.Cert,
	// ^ references a.go::Config.Server, a.go::Config.Server.TLS, a.go::Config.Server.TLS.Cert
		&flags.Debug)
		// ^ references a.go::flags, a.go::flags.Debug
	item, _ := Load[Item](1)
	_ = item.Name + c.Mirrors[0].Host
	// ^ references a.go::Item.Name, a.go::Config.Mirrors, a.go::Config.Mirrors.Host
	for _, tag := range Each { _ = tag.Label }
	// ^ references a.go::Each, a.go::Tag.Label
	for item := range c.Items() { _ = item.Name }
	// ^ references a.go::Item.Name
	for _, tag := range slices.Backward(item.Tags) { _ = tag.Label }
	// ^ references a.go::Item.Tags, a.go::Tag.Label
	_ = c.Server.
	// ^ references a.go::Config.Server
		Port
		// ^ references a.go::Config.Server.Port
	_, _ = c.Items, (*Config).Items
	// ^ references a.go::Config, a.go::Config.Items
}
""")


def test_a_promoted_method_implements_the_interfaces_of_its_embedders(project, check):
    check("""
#- base.go
package p
type base struct{}
func (base) Flush() {}
// ^ overrides store.go::Store.Flush
func (base) Name() string { return "" }
// ^ overrides
#- store.go
package p
type Store interface { Flush(); Name() string; Size() }
type middle struct{ *base }
func (Disk) Size() {}
type Disk struct{ middle }
func (Disk) Name() string { return "" }
// ^ overrides Store.Name
""")
    project.write("store.go", "package p\ntype Store interface { Flush(); Size() }\ntype Disk struct{ base }\n")
    project.update()
    assert project.dump() == project.rebuilt().dump()


def test_syntax_that_is_newer_than_the_grammar(project, check):
    check("""
#- a.go
package p
type Item struct{ Base; Size int }
type Base struct{ ID int }
type Set[T comparable] = map[T]Item
type List[T any] struct{}
func limit(n int) Item { return Item{ID: n} }
// ^ references Item, Base.ID
func (l *List[T]) Fold[U any, V ~[]U](first U) U { return first }
func use(l List[int], item Item, set Set[int]) {
	_, _, _ = new([]Item), new(map[string]struct{}), new("a" + "b")
	_ = new(limit(3)).Size
	// ^ calls limit
	// ^ references Item.Size
	_ = l.Fold(item).Size + l.Fold[Base](set[1].Base).ID
	// ^ calls List.Fold
	// ^ references Item.Size, Base, Base.ID
}
#- b.go
package p
func other(item Item) { _, _ = new(item.Size), new(item).ID }
// ^ references a.go::Item, a.go::Item.Size, a.go::Base.ID
""")
    assert project.status().data["partly_parsed"] == []


def test_a_methods_type_parameters_keep_their_lines(project):
    project.write("a.go", "package a\ntype Set struct{}\nfunc (s Set) Map[\n\tT any,\n](t T) {}\nfunc After() {}\n")
    assert project.symbols()["a.go::After"]["start_line"] == 6


def test_rewriting_new_syntax_leaves_strings_and_comments_alone():
    text = b'"new(2)\\"new(3)" + `\nfunc (s S) Map[T any](new(4))` + \'"\' /* new(5) */ // it\'s new(6)\n'
    assert rewrite(text + b"new(7)") == text + b"neW(7)"
