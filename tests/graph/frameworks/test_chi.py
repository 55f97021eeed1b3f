SHOP = """
#- go.mod
module shop
#- paths/paths.go
package paths
const Admin = "/admin"
#- main.go
package main
import ("net/http"; "github.com/go-chi/chi/v5"; "github.com/go-chi/chi/v5/middleware"; "shop/admin"; "shop/paths")
func main() {
	r := chi.NewRouter()
	r.Use(middleware.Logger)
	r.Route("/carts", func(r chi.Router) {
		r.With(paged).Get("/", list)
		r.Route("/{id:[0-9]+}", cartRoutes)
		r.Group(func(r chi.Router) {
			r.Use(auth)
			r.Method(http.MethodPost, "/", http.HandlerFunc(list))
		})
	})
	resource, _ := admin.New()
	r.Mount(paths.Admin, resource.Routes())
	r.Mount("/debug", middleware.Profiler())
	{
		r := r.With(auth)
		r.HandleFunc("PUT /files/*", list)
	}
}
func cartRoutes(r chi.Router) { r.Delete("/", list) }
func list(w http.ResponseWriter, r *http.Request) { r.URL.Query().Get("/page") }
func paged(next http.Handler) http.Handler { return next }
func auth(next http.Handler) http.Handler { return next }
#- admin/admin.go
package admin
import ("net/http"; "github.com/go-chi/chi/v5")
type Resource struct{}
func New() (*Resource, error) { return &Resource{}, nil }
func (rs *Resource) Routes() http.Handler {
	r := chi.NewRouter()
	r.Get("/users", rs.users)
	return r
}
func (rs *Resource) users(w http.ResponseWriter, r *http.Request) {}
"""


def test_routes_groups_and_mounts(wire):
    assert wire(SHOP).routes(steps=True) == [
        "* /debug/* -> ? after middleware.Logger",
        "DELETE /carts/{id:[0-9]+}/ -> main.go::list after middleware.Logger",
        "GET /admin/users -> admin/admin.go::Resource.users after middleware.Logger",
        "GET /carts/ -> main.go::list after middleware.Logger, paged",
        "POST /carts/ -> main.go::list after middleware.Logger, auth",
        "PUT /files/* -> main.go::list after middleware.Logger, auth",
    ]


def test_edited_prefix_moves_the_routes_of_other_files(wire):
    app = wire(SHOP)
    app.routes()
    app.project.write("paths/paths.go", 'package paths\nconst Admin = "/staff"\n')
    app.project.update()
    assert "GET /staff/users -> admin/admin.go::Resource.users" in app.routes()
    assert app.project.dump() == app.project.rebuilt().dump()


def test_routers_in_fields(wire):
    app = wire("""
#- types.go
package main
import ("net/http"; "github.com/go-chi/chi")
type Server struct{ router chi.Router }
type Embedding struct{ *chi.Mux }
type Section struct{ r chi.Router }
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }
func (s *Server) routes() { s.router.Get("/a", home) }
func (e *Embedding) routes() { e.Get("/b", home) }
func (s *Section) routes() { s.r.Get("/c", home) }
func home(w http.ResponseWriter, r *http.Request) {}
#- main.go
package main
import "github.com/go-chi/chi"
func newServer() *Server {
	s := &Server{}
	s.router = chi.NewRouter()
	s.routes()
	return s
}
func newSection(r chi.Router) *Section { return &Section{r: r} }
func main() {
	root := chi.NewRouter()
	root.Mount("/server", newServer())
	e := &Embedding{Mux: chi.NewRouter()}
	e.routes()
	root.Mount("/embedding", e)
	root.Route("/section", func(r chi.Router) { newSection(r).routes() })
}
""")
    assert app.routes() == [
        "GET /embedding/b -> types.go::home",
        "GET /section/c -> types.go::home",
        "GET /server/a -> types.go::home",
    ]


def test_routes_registered_through_an_interface(wire):
    app = wire("""
#- main.go
package main
import ("net/http"; "github.com/go-chi/chi/v5")
type Module interface{ Register(r chi.Router) }
type Plugin interface{ Attach(r chi.Router) }
type users struct{}
func (users) Register(r chi.Router) { r.Get("/users", home) }
type admin struct{}
func (admin) Register(r chi.Router) { r.Get("/staff", home) }
type hooks struct{}
func (hooks) Attach(r chi.Router) { r.Post("/hook", home) }
func home(w http.ResponseWriter, r *http.Request) {}
func serve(modules []Module, public, private Plugin) {
	root := chi.NewRouter()
	root.Route("/v1", func(r chi.Router) {
		for _, module := range modules { module.Register(r) }
		public.Attach(r)
	})
	root.Route("/admin", func(r chi.Router) {
		admin{}.Register(r)
		private.Attach(r)
	})
}
""")
    assert app.routes() == [
        "GET /admin/staff -> main.go::home",
        "GET /v1/users -> main.go::home",
        "POST /{?}/hook -> main.go::home",
    ]
