def test_groups_names_and_trailing_middleware(wire):
    app = wire("""
#- main.go
package main
import "github.com/labstack/echo/v4"
const home = "home"
type Handler struct{ e *echo.Echo }
func main() {
	e := echo.New()
	e.GET("/", show).Name = home
	e.POST("/inline", func(c echo.Context) error { return nil }, auth)
	h := &Handler{e: e}
	h.Register(e.Group("/api", auth))
	e.Static("/static", "assets")
}
func (h *Handler) Register(g *echo.Group) {
	g.Add("DELETE", "/users/:id", auth(show))
	route := g.GET("/users/:id", show)
	route.Name = "user"
	h.e.Any("/files/*", show)
}
func auth(next echo.HandlerFunc) echo.HandlerFunc { return next }
func show(c echo.Context) error { return c.Redirect(302, c.Echo().Reverse(home)) }
""")
    assert app.routes(names=True, steps=True) == [
        "* /files/* -> main.go::show",
        "DELETE /api/users/:id -> main.go::show after auth",
        "GET / -> main.go::show named home",
        "GET /api/users/:id -> main.go::show named user after auth",
        "GET /static/* -> ?",
        "POST /inline -> main.go::main.POST /inline handler after auth",
    ]
    assert app.requests() == ["main.go::show -> GET /"]


def test_file_that_imports_no_framework_passes_a_group_on(wire):
    app = wire("""
#- main.go
package main
func main() {
	v1 := newServer().Group("/api")
	attach(v1)
}
#- server.go
package main
import "github.com/labstack/echo/v4"
func newServer() *echo.Echo { return echo.New() }
func attach(g *echo.Group) { g.GET("/tags", tags) }
func tags(c echo.Context) error { return nil }
""")
    assert app.routes() == ["GET /api/tags -> server.go::tags"]
