def test_attribute_routes_get_the_prefix_of_each_scope(wire):
    app = wire("""
#- src/main.rs
use actix_web::{web, App, HttpServer};
mod users;
fn main() {
    HttpServer::new(|| {
        App::new()
            .service(web::scope("/api").service(users::get).service((users::save, users::files)))
            .service(web::scope("/old/").service(users::get))
    });
}
#- src/users.rs
use actix_web::{get, route};
/// Show a user.
#[get("/users/{id:\\\\d+}", name = "user")]
#[tracing::instrument(name = "show")]
pub async fn get() {}
#[route("/users", method = "POST", method = "PUT", guard = "is_json", wrap = "middleware::Logger::default()")]
pub async fn save() {}
#[actix_web::delete("/files/{path}*")]
pub async fn files() {}
""")
    assert app.routes(names=True, steps=True) == [
        "DELETE /api/files/{path}* -> src/users.rs::files named files",
        "GET /api/users/{id:\\d+} -> src/users.rs::get named user",
        "GET /old/users/{id:\\d+} -> src/users.rs::get named user",
        "POST /api/users -> src/users.rs::save named save after Logger, is_json",
        "PUT /api/users -> src/users.rs::save named save after Logger, is_json",
    ]


def test_bare_attribute_counts_only_in_a_package_that_uses_actix(wire):
    app = wire("""
#- a/Cargo.toml
[package]
name = "a"
[dependencies]
actix-web = "4"
#- a/src/main.rs
use actix_web::*;
#[get("/actix")]
async fn index() {}
fn main() { App::new().service(web::scope("/a").service(index)); }
#- b/Cargo.toml
[package]
name = "b"
[dependencies]
rocket = "0.5"
#- b/src/main.rs
#[macro_use] extern crate rocket;
#[get("/rocket/<id>")]
fn index() {}
""")
    assert app.routes() == ["GET /a/actix -> a/src/main.rs::index"]


def test_configuration_is_followed_through_functions_and_closures(wire):
    app = wire("""
#- src/main.rs
use actix_web::{web, App};
mod api;
fn main() {
    let app = App::new().configure(|c| api::limited(c, &limits));
    app.service(web::scope("/v1").configure(api::config))
        .service(web::scope("/v2").configure(|c| { c.route("/inline", web::get().to(|| async {})); }))
        .service(api::items("/books"))
        .service(api::items("/films"))
        .default_service(web::to(api::show));
}
#- src/api.rs
use actix_web::{web::*, Scope};
pub async fn show() {}
pub fn config(c: &mut ServiceConfig) {
    c.route("", get().to(show)).route("/", post().to(show));
    more(c);
}
fn more(c: &mut ServiceConfig) { c.service(resource("more").to(show)); }
pub fn limited(c: &mut ServiceConfig, limits: &Limits) { c.service(scope("/limited").route("/a", put().to(show))); }
pub fn items(prefix: &str) -> Scope { scope(prefix).route("/{id}", get().to(show)) }
""")
    assert app.routes() == [
        "* /v1/more -> src/api.rs::show",
        "* /{tail}* -> src/api.rs::show",
        "GET /books/{id} -> src/api.rs::show",
        "GET /films/{id} -> src/api.rs::show",
        "GET /v1 -> src/api.rs::show",
        "GET /v2/inline -> src/main.rs::main.get /inline handler",
        "POST /v1/ -> src/api.rs::show",
        "PUT /limited/a -> src/api.rs::show",
    ]


def test_resources_have_names_guards_and_several_patterns(wire):
    app = wire("""
#- src/main.rs
use actix_web::{guard, http::Method, web, App};
async fn show() {}
fn main() {
    App::new()
        .service(web::resource("/a").route(web::get().to(show)).name("a").delete(show))
        .service(web::resource(["/b", "/c"]).guard(guard::Any(guard::Put()).or(guard::Patch())).to(show))
        .route("/d", web::method(Method::HEAD).guard(guard::Header("x", "y")).to(show))
        .route("/e", web::route().guard(guard::Post()).to(show))
        .service(actix_files::Files::new("/static", ".").show_files_listing())
        .service(web::redirect("/old", "/a"));
}
""")
    assert app.routes(names=True, steps=True) == [
        "* /old -> ?",
        "DELETE /a -> src/main.rs::show named a",
        "GET /a -> src/main.rs::show named a",
        "GET /static/{tail}* -> ?",
        "HEAD /d -> src/main.rs::show after Header",
        "PATCH /b -> src/main.rs::show",
        "PATCH /c -> src/main.rs::show",
        "POST /e -> src/main.rs::show",
        "PUT /b -> src/main.rs::show",
        "PUT /c -> src/main.rs::show",
    ]
    assert app.requests() == ["src/main.rs::main -> GET /a (likely)"]


def test_wrap_covers_a_whole_scope_and_the_last_runs_first(wire):
    app = wire("""
#- src/main.rs
use actix_web::{middleware::{from_fn, Compress, Logger}, web, App};
async fn show() {}
async fn auth() {}
struct Limit;
fn main() {
    App::new()
        .wrap(Compress::default())
        .route("/open", web::get().to(show))
        .service(web::scope("/admin").route("/a", web::get().to(show).wrap(Limit)).wrap(from_fn(auth)))
        .wrap(Logger::default());
}
""")
    assert app.routes(steps=True) == [
        "GET /admin/a -> src/main.rs::show after Logger, Compress, auth, Limit",
        "GET /open -> src/main.rs::show after Logger, Compress",
    ]


def test_requests_of_tests_names_and_location_headers(wire):
    app = wire("""
#- src/lib.rs
use actix_web::{get, http::header, post, HttpRequest, HttpResponse};
#[get("/")]
async fn index(req: HttpRequest) { req.url_for("show", ["1"]); }
#[get("/users/{id:[0-9]+}")]
async fn show() { HttpResponse::Ok().insert_header(("x-path", "/")); }
#[post("/users")]
async fn create() { HttpResponse::SeeOther().insert_header((header::LOCATION, format!("/users/{}", id))); }
#- tests/api.rs
use actix_web::{http::Method, test};
async fn creates() { test::TestRequest::post().uri("/users").set_json(&user).to_request(); }
async fn shows() { test::TestRequest::with_uri("/users/1").method(Method::GET).send_request(&app).await; }
async fn opens() { test::TestRequest::default().to_request(); }
async fn misses() { test::TestRequest::get().uri("/users/me").to_request(); }
async fn calls_directly() { test::TestRequest::post().uri("/users").to_http_request(); }
""")
    assert app.requests() == [
        "src/lib.rs::create -> GET /users/{id:[0-9]+}",
        "src/lib.rs::index -> GET /users/{id:[0-9]+}",
        "tests/api.rs::creates -> POST /users",
        "tests/api.rs::opens -> GET /",
        "tests/api.rs::shows -> GET /users/{id:[0-9]+}",
    ]


def test_edited_scope_moves_the_attribute_routes_of_other_files(wire, project):
    main = 'mod users;\nfn main() { actix_web::App::new().service(actix_web::web::scope("/v1").service(users::all)); }'
    app = wire(f"""
#- src/main.rs
{main}
#- src/users.rs
#[actix_web::get("/users")]
pub async fn all() {{}}
""")
    project.write("src/main.rs", main.replace("/v1", "/v2"))
    project.update()
    assert app.routes() == ["GET /v2/users -> src/users.rs::all"]
    assert project.dump() == project.rebuilt().dump()
