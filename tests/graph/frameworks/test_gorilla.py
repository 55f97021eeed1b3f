def test_chains_subrouters_and_names(wire):
    app = wire("""
#- go.mod
module shop
#- main.go
package main
import ("net/http"; "github.com/gorilla/mux"; "shop/api")
func routes(base string) *mux.Router {
	router := mux.NewRouter().StrictSlash(true)
	if base != "" { router = router.PathPrefix(base).Subrouter() }
	api.Serve(router)
	router.PathPrefix("/static/").Handler(http.FileServer(http.Dir(".")))
	return router
}
#- api/api.go
package api
import ("net/http"; "github.com/gorilla/mux")
func Serve(router *mux.Router) {
	v1 := router.PathPrefix("/v1").Subrouter()
	v1.Use(auth)
	v1.HandleFunc("/carts/{id:[0-9]+}", show).Methods("GET", http.MethodHead).Name("cart")
	v1.Methods("DELETE").Path("/carts/{id}").Name("drop").HandlerFunc(drop)
	v1.Methods("POST").Subrouter().HandleFunc("/carts", drop)
	for _, route := range []struct{ method string; handler http.HandlerFunc }{{"GET", show}, {"PUT", drop}} {
		v1.Handle("/me", route.handler).Methods(route.method)
	}
}
func auth(next http.Handler) http.Handler { return next }
func show(w http.ResponseWriter, r *http.Request) { r.Header.Get("cart") }
func drop(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, pathOf(router, "cart"), 302) }
var router *mux.Router
func pathOf(router *mux.Router, name string) string {
	url, _ := router.Get(name).URLPath()
	return url.String()
}
""")
    assert app.routes(names=True, steps=True) == [
        "* /static/ -> ?",
        "DELETE /v1/carts/{id} -> api/api.go::drop named drop after auth",
        "GET /v1/carts/{id:[0-9]+} -> api/api.go::show named cart after auth",
        "GET /v1/me -> api/api.go::show after auth",
        "HEAD /v1/carts/{id:[0-9]+} -> api/api.go::show named cart after auth",
        "POST /v1/carts -> api/api.go::drop after auth",
        "PUT /v1/me -> api/api.go::drop after auth",
    ]
    assert app.requests() == ["api/api.go::drop -> GET /v1/carts/{id:[0-9]+}"]


def test_vendored_router_is_still_the_framework(wire):
    app = wire("""
#- go.mod
module shop
#- vendor/github.com/gorilla/mux/mux.go
package mux
import "net/http"
type Router struct{}
type Route struct{}
func NewRouter() *Router { return &Router{} }
func (r *Router) HandleFunc(path string, f http.HandlerFunc) *Route { return nil }
func init() { http.HandleFunc("/debug", nil) }
#- main.go
package main
import ("net/http"; "github.com/gorilla/mux")
type App struct{ Router *mux.Router }
func (a *App) Get(path string, f http.HandlerFunc) { a.Router.HandleFunc(path, f).Methods("GET") }
func (a *App) routes() { a.Get("/a", home) }
type Embedding struct{ *mux.Router }
func (e Embedding) routes() { e.HandleFunc("/b", home) }
func main() { mux.NewRouter().HandleFunc("/c", home) }
func home(w http.ResponseWriter, r *http.Request) {}
""")
    assert app.routes() == ["* /b -> main.go::home", "* /c -> main.go::home", "GET /a -> main.go::home"]
