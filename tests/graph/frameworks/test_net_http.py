def test_patterns_have_methods_wildcards_and_subtrees(wire):
    app = wire("""
#- main.go
package main
import "net/http"
func main() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /posts/{$}", list)
	mux.HandleFunc("GET /posts/{id}", show)
	mux.HandleFunc(http.MethodPut+" /files/{path...}", upload)
	mux.Handle("example.org/static/", http.FileServer(http.Dir("static")))
	http.HandleFunc("/ping", func(w http.ResponseWriter, r *http.Request) {})
}
func list(w http.ResponseWriter, r *http.Request) {}
func show(w http.ResponseWriter, r *http.Request) {}
func upload(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/posts/", http.StatusFound) }
#- main_test.go
package main
import ("fmt"; "net/http/httptest"; "testing")
func TestShow(t *testing.T) { httptest.NewRequest("GET", fmt.Sprintf("/posts/%d?x=1", id), nil) }
func TestUpload(t *testing.T) { httptest.NewRequest("PUT", "http://example.com/files/a/b", nil) }
func TestStatic(t *testing.T) { httptest.NewRequest("GET", "/static/css/a.css", nil) }
func TestMissing(t *testing.T) { httptest.NewRequest("GET", "/posts/1/2", nil) }
""")
    assert app.routes() == [
        "* /ping -> main.go::main.HandleFunc /ping handler",
        "* /static/ -> ?",
        "GET /posts/{$} -> main.go::list",
        "GET /posts/{id} -> main.go::show",
        "PUT /files/{path...} -> main.go::upload",
    ]
    assert app.requests() == [
        "main.go::upload -> GET /posts/{$}",
        "main_test.go::TestShow -> GET /posts/{id}",
        "main_test.go::TestStatic -> * /static/",
        "main_test.go::TestUpload -> PUT /files/{path...}",
    ]


def test_inner_mux_gets_a_prefix_only_if_it_is_stripped(wire):
    app = wire("""
#- main.go
package main
import ("net/http"; "os")
func main() {
	root := http.NewServeMux()
	root.Handle("/v1/", api())
	root.Handle("/admin/", http.StripPrefix("/admin", guard("staff")(admin())))
	root.HandleFunc(os.Getenv("PROBE")+"/live", users)
	server := &http.Server{Handler: logged(root)}
	server.ListenAndServe()
}
func api() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/users", users)
	return cors(mux)
}
func admin() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /users", users)
	return mux
}
func users(w http.ResponseWriter, r *http.Request) {}
func logged(next http.Handler) http.Handler { return next }
func cors(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, r) })
}
func guard(role string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler { return cors(next) }
}
""")
    assert app.routes(steps=True) == [
        "* /{?os.Getenv}/live -> main.go::users after logged",
        "GET /admin/users -> main.go::users after logged, guard",
        "GET /v1/users -> main.go::users after logged, cors",
    ]


def test_handlers_are_found_behind_types_factories_and_wrappers(wire):
    app = wire("""
#- main.go
package main
import "net/http"
type counter struct{ n int }
func (c *counter) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
func newCounter() *counter { return &counter{} }
type fallible func(w http.ResponseWriter, r *http.Request) error
func (f fallible) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
func save(w http.ResponseWriter, r *http.Request) error { return nil }
func clean(s string) string { return s }
func page(filter func(string) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {}
}
func links(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {}
}
func main() {
	http.Handle("/a", &counter{n: 1})
	http.Handle("/b", newCounter())
	http.Handle("/c", fallible(save))
	http.Handle("/d", page(clean))
	http.Handle("/e", links(http.DefaultServeMux))
	http.Handle("/f", http.TimeoutHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {}), 1, ""))
}
""")
    assert app.routes(steps=True) == [
        "* /a -> main.go::counter.ServeHTTP",
        "* /b -> main.go::counter.ServeHTTP",
        "* /c -> main.go::save after fallible",
        "* /d -> main.go::page",
        "* /e -> main.go::links",
        "* /f -> main.go::main.Handle /f handler after http.TimeoutHandler",
    ]


def test_tables_of_routes(wire):
    app = wire("""
#- types.go
package main
import "net/http"
type Route struct { Method, Path string; Handler http.HandlerFunc }
type Routes []Route
const Login = "/login"
func a(w http.ResponseWriter, r *http.Request) {}
func b(w http.ResponseWriter, r *http.Request) {}
#- main.go
package main
import ("net/http"; "path"; "strings")
var table = Routes{Route{"GET", "/a", a}, {Method: "POST", Path: "/b", Handler: b}}
func main() {
	for _, route := range table { http.Handle(route.Method+" "+route.Path, route.Handler) }
	for url, handler := range map[string]http.HandlerFunc{Login: a, "/logout": b} { http.Handle(url, handler) }
	var more []struct{ name string; serve http.HandlerFunc }
	more = append(more, struct{ name string; serve http.HandlerFunc }{"c", a})
	for i := range more { http.Handle(path.Join(strings.TrimSuffix("/x/", "/"), more[i].name), more[i].serve) }
}
""")
    assert app.routes() == [
        "* /login -> types.go::a",
        "* /logout -> types.go::b",
        "* /x/c -> types.go::a",
        "GET /a -> types.go::a",
        "POST /b -> types.go::b",
    ]


def test_only_requests_to_the_application_are_edges(wire):
    app = wire("""
#- main.go
package main
import "net/http"
func routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", home)
	mux.HandleFunc("GET /users", home)
	mux.HandleFunc("POST /users", home)
	return mux
}
func home(w http.ResponseWriter, r *http.Request) { http.Get("https://api.github.com/users") }
#- main_test.go
package main
import ("net/http"; "net/http/httptest"; "net/url"; "testing")
func send(method, path string) {
	request, _ := http.NewRequest(method, path, nil)
	routes().ServeHTTP(httptest.NewRecorder(), request)
}
func TestHelper(t *testing.T) { send(http.MethodPost, "/users") }
func TestServer(t *testing.T) {
	server := httptest.NewServer(routes())
	address, _ := url.JoinPath(server.URL, "users")
	server.Client().Get(address)
}
func TestLiteral(t *testing.T) {
	address, _ := url.Parse("http://localhost:8080")
	address.Path = "/users"
	http.DefaultClient.Do(&http.Request{Method: "POST", URL: address})
}
func TestHome(t *testing.T) { routes().ServeHTTP(nil, httptest.NewRequest("GET", "/", nil)) }
func TestDirect(t *testing.T) { home(nil, httptest.NewRequest("GET", "/", nil)) }
func TestMock(t *testing.T) {
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {}))
	http.Get(mock.URL + "/users")
}
""")
    assert app.requests() == [
        "main_test.go::TestHelper -> POST /users",
        "main_test.go::TestHome -> GET /{$}",
        "main_test.go::TestLiteral -> POST /users",
        "main_test.go::TestServer -> GET /users",
    ]


def test_chain_of_middleware_is_shown_link_by_link(wire):
    app = wire("""
#- main.go
package main
import ("net/http"; "github.com/justinas/alice")
type app struct{}
func (a *app) routes() {
	dynamic := alice.New(a.session)
	http.Handle("POST /logout", dynamic.Append(a.auth).ThenFunc(a.logout))
}
func (a *app) session(next http.Handler) http.Handler { return next }
func (a *app) auth(next http.Handler) http.Handler { return next }
func (a *app) logout(w http.ResponseWriter, r *http.Request) {}
""")
    assert app.routes(steps=True) == ["POST /logout -> main.go::app.logout after session, auth"]
