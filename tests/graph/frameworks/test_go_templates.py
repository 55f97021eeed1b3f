def test_files_are_rendered_by_their_own_or_a_defined_name(wire):
    app = wire("""
#- main.go
package main
import ("html/template"; "net/http"; "github.com/gin-gonic/gin"; "github.com/labstack/echo/v4")
var wiki = template.Must(template.ParseFiles("./views/edit.html", "./views/view.html"))
var cache map[string]*template.Template
func render(w http.ResponseWriter, name string) { wiki.ExecuteTemplate(w, name+".html", nil) }
func edit(w http.ResponseWriter, r *http.Request) { render(w, "edit") }
func page(w http.ResponseWriter, name string) {
	set, _ := cache[name]
	set.ExecuteTemplate(w, "base", nil)
}
func home(w http.ResponseWriter, r *http.Request) { page(w, "home.tmpl") }
func ginPage(c *gin.Context) { c.HTML(200, "view.html", nil) }
func echoPage(c echo.Context) error { return c.Render(200, "nav", nil) }
func inline(w http.ResponseWriter) { template.Must(template.New("nav").Parse("x")).Execute(w, nil) }
#- views/edit.html
{{.Title}} {{/* {{template "nav"}} */}}
#- views/view.html
{{template "edit.html" .}}
#- views/base.tmpl
{{define "base"}}{{template "nav" .}}{{block "aside" .}}{{end}}{{end}}
#- views/nav.tmpl
{{- define "nav" -}}{{end}}
#- views/home.tmpl
{{define "aside"}}{{end}}
""")
    assert app.renders() == [
        "main.go::echoPage -> views/nav.tmpl",
        "main.go::edit -> views/edit.html",
        "main.go::ginPage -> views/view.html",
        "main.go::home -> views/home.tmpl (likely)",
        "main.go::page -> views/base.tmpl",
        "main.go::wiki -> views/edit.html",
        "main.go::wiki -> views/view.html",
        "views/base.tmpl -> views/nav.tmpl",
        "views/view.html -> views/edit.html",
    ]


def test_templates_call_functions_and_build_urls(wire):
    app = wire("""
#- main.go
package main
import ("html/template"; "net/http"; "github.com/gorilla/mux")
func functions() template.FuncMap { return template.FuncMap{"date": humanDate, "Title": title} }
func humanDate() string { return "" }
func title() string { return "" }
func money() string { return "" }
func show(w http.ResponseWriter, r *http.Request) {}
func main() {
	template.New("").Funcs(map[string]any{"money": money}).ParseGlob("views/*.html")
	r := mux.NewRouter()
	r.HandleFunc("/posts/{id}", show).Methods("GET").Name("post")
	r.HandleFunc("/posts/{id}", show).Methods("POST")
}
#- render.go
package main
import "html/template"
func parse(t *template.Template) { t.Funcs(functions()).ExecuteTemplate(nil, "post.html", nil) }
func again(t *template.Template) { t.ExecuteTemplate(nil, "post.html", nil) }
#- views/post.html
{{ .Created | date }} {{ .Title }} {{ print "Title" }} {{ money 3 }}
<a href="{{ route "post" "id" .ID }}">Post</a>
<form method="post" action="{{ printf "/posts/%d" .ID }}"></form>
#- views/jinja.html
{{ date }} {{ post.title }}
""")
    assert [edge for edge in app.edges("calls") if edge.startswith("views")] == [
        "views/post.html -> main.go::humanDate",
        "views/post.html -> main.go::money",
    ]
    assert app.requests() == [
        "views/post.html -> GET /posts/{id} (likely)",
        "views/post.html -> POST /posts/{id} (likely)",
    ]
    assert app.renders() == ["render.go::again -> views/post.html", "render.go::parse -> views/post.html"]
