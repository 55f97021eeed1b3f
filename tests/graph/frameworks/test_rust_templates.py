def test_attributes_and_engines_render_templates(wire):
    app = wire("""
#- src/main.rs
use askama::Template;
use tera::Tera;
#[derive(Template)]
#[template(path = "users/list.html", escape = "html")]
struct UserList;
#[derive(Template)]
#[template(source = "index.html", ext = "txt")]
struct Inline;
fn page(tera: &Tera, name: &str) { tera.render(name, &context); }
fn index(tera: web::Data<Tera>) { page(&tera, "index.html"); }
fn about(state: State) { state.env.get_template("about").unwrap().render(context! { a => 1 }); }
fn draw(widget: Widget) { widget.render(area); }
#- templates/users/list.html
<p>Users</p>
#- templates/index.html
<p>Index</p>
#- templates/about.jinja
<p>About</p>
""")
    assert app.renders() == [
        "src/main.rs::UserList -> templates/users/list.html",
        "src/main.rs::about -> templates/about.jinja (likely)",
        "src/main.rs::index -> templates/index.html",
    ]
