def test_groups_and_the_order_of_middleware(wire):
    app = wire("""
#- main.go
package main
import ("net/http"; "github.com/gin-gonic/gin")
func setup() *gin.Engine {
	r := gin.Default()
	r.GET("version", func(c *gin.Context) {})
	r.Use(auth())
	v1 := r.Group("/v1", limit)
	users(v1.Group("users"))
	r.Handle(http.MethodPut, "/raw/*rest", gin.WrapF(raw))
	r.Match([]string{"GET", "HEAD"}, "/health", show)
	r.Static("/assets", "./assets")
	return r
}
func users(g *gin.RouterGroup) {
	g.GET("", show).POST("/:id", limit, show)
	g.Any("/", show)
}
func auth() gin.HandlerFunc { return func(c *gin.Context) {} }
func limit(c *gin.Context) { c.Get("/v1/users") }
func show(c *gin.Context) { c.Redirect(302, "/version") }
func raw(w http.ResponseWriter, r *http.Request) {}
#- main_test.go
package main
import ("net/http"; "testing")
func TestTable(t *testing.T) {
	for _, c := range []struct{ method, url string }{{"POST", "/v1/users/7"}, {"PUT", "/raw/a/b"}} {
		request, _ := http.NewRequest(c.method, c.url, nil)
		setup().ServeHTTP(nil, request)
	}
}
""")
    assert app.routes(steps=True) == [
        "* /v1/users/ -> main.go::show after auth, limit",
        "GET /assets/*filepath -> ? after auth",
        "GET /health -> main.go::show after auth",
        "GET /v1/users -> main.go::show after auth, limit",
        "GET /version -> main.go::setup.GET version handler",
        "HEAD /health -> main.go::show after auth",
        "POST /v1/users/:id -> main.go::show after auth, limit",
        "PUT /raw/*rest -> main.go::raw after auth",
    ]
    assert app.requests() == [
        "main.go::show -> GET /version",
        "main_test.go::TestTable -> POST /v1/users/:id",
        "main_test.go::TestTable -> PUT /raw/*rest",
    ]


def test_switch_on_a_tables_method_registers_each_route_once(wire):
    app = wire("""
#- main.go
package main
import ("net/http"; "github.com/gin-gonic/gin")
type Route struct { Method, Pattern string; Handler gin.HandlerFunc }
func table() []Route { return []Route{{http.MethodGet, "/pets", list}, {"POST", "/pets/:id", save}} }
func register(router *gin.Engine) {
	for _, route := range table() {
		switch route.Method {
		case http.MethodGet:
			router.GET(route.Pattern, route.Handler)
		case http.MethodPost:
			router.POST(route.Pattern, route.Handler)
		case http.MethodPut:
			router.PUT(route.Pattern, route.Handler)
		}
	}
}
func list(c *gin.Context) {}
func save(c *gin.Context) {}
""")
    assert app.routes() == ["GET /pets -> main.go::list", "POST /pets/:id -> main.go::save"]
