def test_routers_are_nested_and_merged_across_files(wire):
    app = wire("""
#- src/main.rs
use axum::{routing::get, Router};
mod paths;
mod users;
async fn health() {}
fn api() -> Router<Db> { Router::new().nest(paths::USERS, users::routes()) }
async fn main() {
    let app = Router::new().route("/health/", get(health)).nest(&format!("/api/{}", paths::VERSION), api());
    let app = app.merge(users::files()).with_state(db).fallback(health);
    axum::serve(listener, app).await.unwrap();
}
#- src/paths.rs
pub const USERS: &str = concat!("/", "users");
pub static VERSION: &str = "v1";
#- src/users.rs
use axum::routing::{self, any, on, MethodFilter};
pub fn routes() -> axum::Router<Db> {
    axum::Router::<Db>::new()
        .route("/", routing::get(list).post(self::create::<Json>))
        .route("/{id}", on(MethodFilter::PUT.or(MethodFilter::PATCH), Users::update))
        .route("/:id/legacy", any(list))
}
pub fn files() -> axum::Router<Db> {
    axum::Router::default().route("/files/{*path}", routing::get(list)).nest_service("/assets", ServeDir::new("a"))
}
async fn list() {}
async fn create<T>() {}
struct Users;
impl Users { async fn update() {} }
""")
    assert app.routes() == [
        "* /api/v1/users/:id/legacy -> src/users.rs::list",
        "* /assets/{*rest} -> ?",
        "* /{*rest} -> src/main.rs::health",
        "GET /api/v1/users -> src/users.rs::list",
        "GET /files/{*path} -> src/users.rs::list",
        "GET /health/ -> src/main.rs::health",
        "PATCH /api/v1/users/{id} -> src/users.rs::Users.update",
        "POST /api/v1/users -> src/users.rs::create",
        "PUT /api/v1/users/{id} -> src/users.rs::Users.update",
    ]


def test_layer_covers_only_the_routes_before_it(wire):
    app = wire("""
#- src/main.rs
use axum::{handler::Handler, middleware, routing::get, Router};
use tower::ServiceBuilder;
use tower_http::{cors::CorsLayer, trace::TraceLayer};
async fn show() {}
async fn auth() {}
async fn audit() {}
fn app() -> Router {
    let common = ServiceBuilder::new().layer(TraceLayer::new_for_http().on_request(())).layer(CorsLayer::new());
    Router::new()
        .route("/private", get(show).layer(middleware::from_fn(audit)).post(show))
        .route_layer(middleware::from_fn_with_state(state, auth))
        .route("/public", get(show.layer(middleware::from_fn(audit))))
        .layer(common)
        .route("/bare", get(show))
}
""")
    assert app.routes(steps=True) == [
        "GET /bare -> src/main.rs::show",
        "GET /private -> src/main.rs::show after TraceLayer, CorsLayer, auth, audit",
        "GET /public -> src/main.rs::show after TraceLayer, CorsLayer, audit",
        "POST /private -> src/main.rs::show after TraceLayer, CorsLayer, auth",
    ]


def test_router_is_followed_through_parameters_fields_and_loops(wire):
    app = wire("""
#- src/main.rs
use axum::{middleware::from_fn, routing::{get, post, MethodRouter}, Router};
async fn a() {}
async fn b() {}
async fn auth() {}
fn with_status(r: Router) -> Router {
    let r = r.route("/status", get(a));
    r
}
fn guarded(r: Router) -> Router { r.layer(from_fn(auth)) }
fn single(path: &str, methods: MethodRouter) -> Router { Router::new().route(path, methods) }
struct Api { inner: Router }
impl Api {
    fn new() -> Self { Self { inner: Router::new().route("/field", get(a)) } }
    fn finish(self) -> Router { self.inner }
}
fn main() {
    let mut app = Router::new()
        .nest("/one", guarded(Router::new().route("/a", get(a))))
        .nest("/two", guarded(Router::new().route("/b", get(b))))
        .nest("/three", with_status(Router::new()))
        .nest("/four", Api::new().finish())
        .merge(single("/single", post(b)));
    for (path, methods) in [("/x", get(a)), ("/y", post(b))] {
        app = app.route(path, methods);
    }
    if debug {
        app = app.route("/debug", get(a));
    }
    let app = ["/p", "/q"].iter().fold(app, |all, path| all.route(path, get(b)));
    axum::serve(listener, Router::new().nest("/v1", app));
}
""")
    assert app.routes(steps=True) == [
        "GET /v1/debug -> src/main.rs::a",
        "GET /v1/four/field -> src/main.rs::a",
        "GET /v1/one/a -> src/main.rs::a after auth",
        "GET /v1/p -> src/main.rs::b",
        "GET /v1/q -> src/main.rs::b",
        "GET /v1/three/status -> src/main.rs::a",
        "GET /v1/two/b -> src/main.rs::b after auth",
        "GET /v1/x -> src/main.rs::a",
        "POST /v1/single -> src/main.rs::b",
        "POST /v1/y -> src/main.rs::b",
    ]


def test_factory_with_a_parameter_makes_a_router_for_each_caller(wire):
    app = wire("""
#- src/main.rs
use axum::{routing::{get, MethodRouter}, Router};
async fn users() {}
async fn posts() {}
async fn count() {}
fn listing(list: MethodRouter) -> Router { Router::new().route("/", list).layer(Log).route("/count", get(count)) }
fn main() {
    let app = Router::new().nest("/users", listing(get(users))).nest("/posts", listing(get(posts)));
}
""")
    assert app.routes() == [
        "GET /posts -> src/main.rs::posts",
        "GET /posts/count -> src/main.rs::count",
        "GET /users -> src/main.rs::users",
        "GET /users/count -> src/main.rs::count",
    ]


def test_function_may_have_the_name_of_its_module(wire):
    app = wire("""
#- src/main.rs
use axum::{routing::get, Router};
mod web;
use web::{home, login};
fn main() { Router::new().route("/", get(home)).route("/login", get(login)).nest("/admin", web::admin()); }
#- src/web/mod.rs
mod admin;
mod home;
mod login;
pub use admin::admin;
pub use home::*;
pub use login::login;
#- src/web/admin.rs
use axum::{routing::*, *};
pub fn admin() -> Router { Router::new().route("/home", get(super::home)) }
#- src/web/home.rs
pub async fn home() {}
#- src/web/login.rs
pub async fn login() {}
""")
    assert app.routes() == [
        "GET / -> src/web/home.rs::home",
        "GET /admin/home -> src/web/home.rs::home",
        "GET /login -> src/web/login.rs::login",
    ]


def test_closure_is_a_symbol_that_owns_its_calls(wire):
    app = wire("""
#- src/main.rs
use axum::{routing::get, Router};
fn load() {}
fn main() {
    let unnamed = || async {};
    let pong = get(|| async {});
    Router::new()
        .route("/a", get(|| async { load() }).post({ let db = db.clone(); move || async {} }))
        .route("/b", get(unnamed))
        .route("/ping", pong);
    let found = cache.get(|| load());
}
""")
    assert app.routes() == [
        "GET /a -> src/main.rs::main.get /a handler",
        "GET /b -> ?",
        "GET /ping -> src/main.rs::main.get handler",
        "POST /a -> src/main.rs::main.post /a handler",
    ]
    assert app.edges("calls") == [
        "src/main.rs::main -> src/main.rs::load",
        "src/main.rs::main.get /a handler -> src/main.rs::load",
    ]


def test_unknown_parts_are_marked(wire):
    app = wire("""
#- src/main.rs
use axum::{routing::get, Router};
enum Page { Home, About }
impl Page { fn path(&self) -> &str { match self { Page::Home => "/home", Page::About => "/about" } } }
trait Plugin { fn routes(&self) -> Router; }
async fn show() {}
fn plugin_routes() -> Router { Router::new().route("/hook", get(show)) }
fn run(config: Config, plugin: &dyn Plugin) {
    let app = Router::new()
        .nest(&config.base, Router::new().route("/a", get(show)))
        .route(Page::Home.path(), get(show))
        .route("/other", other::methods())
        .nest("/plugin", plugin.routes());
    axum::serve(listener, app.into_make_service());
    mail.route("/not/a/route", show);
}
""")
    assert app.routes() == [
        "* /other -> ?",
        "GET /{?Page.Home.path} -> src/main.rs::show",
        "GET /{?config.base}/a -> src/main.rs::show",
        "GET /{?}/hook -> src/main.rs::show",
    ]


def test_utoipa_attribute_gives_the_path_and_methods(wire):
    app = wire("""
#- src/main.rs
use utoipa_axum::{router::OpenApiRouter, routes};
#[utoipa::path(get, path = "/{id}", responses((status = 200)))]
async fn show() {}
#[utoipa::path(method(put, patch), path = "/{id}")]
async fn update() {}
#[utoipa::path(get, path = "/only/documented")]
async fn unused() {}
fn main() {
    let (router, api) = OpenApiRouter::new().routes(routes!(show, update)).split_for_parts();
    axum::Router::new().nest("/pets", router);
}
""")
    assert app.routes() == [
        "GET /pets/{id} -> src/main.rs::show",
        "PATCH /pets/{id} -> src/main.rs::update",
        "PUT /pets/{id} -> src/main.rs::update",
    ]


def test_requests_of_tests_and_redirects(wire):
    app = wire("""
#- src/main.rs
use axum::{response::Redirect, routing::get, Router};
async fn list() { Redirect::to("/users/me"); Redirect::permanent("https://example.com/users"); }
async fn show() {}
pub fn app() -> Router {
    Router::new().route("/users", get(list).post(list)).route("/users/{id}", get(show).delete(show))
        .route("/users/me", get(show))
}
async fn main() { axum::serve(listener, app()); }
#[cfg(test)]
mod tests {
    use super::*;
    use axum::http::{self, Method, Request};
    fn request(method: Method, uri: &str) -> Request<Body> {
        Request::builder().uri(uri).header("a", "b").method(method).body(Body::empty()).unwrap()
    }
    async fn builds() { app().oneshot(Request::builder().uri("/users?page=2").body(()).unwrap()).await; }
    async fn posts() { assert!(app().oneshot(http::Request::post("/users").body(())?).await.is_ok()); }
    async fn wraps() { app().oneshot(request(Method::DELETE, &format!("/users/{id}"))).await; }
    async fn serves() {
        let server = axum_test::TestServer::new(Router::new().nest("/test", app())).unwrap();
        server.get("/users/7").await;
    }
}
""")
    assert app.routes() == [
        "DELETE /users/{id} -> src/main.rs::show",
        "GET /users -> src/main.rs::list",
        "GET /users/me -> src/main.rs::show",
        "GET /users/{id} -> src/main.rs::show",
        "POST /users -> src/main.rs::list",
    ]
    assert app.requests() == [
        "src/main.rs::list -> GET /users/me",
        "src/main.rs::tests.builds -> GET /users",
        "src/main.rs::tests.posts -> POST /users",
        "src/main.rs::tests.serves -> GET /users/{id}",
        "src/main.rs::tests.wraps -> DELETE /users/{id}",
    ]


def test_fallback_and_another_crates_wildcard_are_only_possible(wire):
    app = wire("""
#- store/src/main.rs
use axum::{routing::get, Router};
async fn read() {}
async fn missing() {}
fn main() { Router::new().route("/{key}", get(read)).fallback(missing); }
#- store/tests/api.rs
async fn reads() { http::Request::get("/a").body(()); }
async fn misses() { http::Request::get("/a/b").body(()); }
#- other/tests/api.rs
async fn elsewhere() { http::Request::get("/a").body(()); }
""")
    assert app.requests() == [
        "other/tests/api.rs::elsewhere -> GET /{key} (possible)",
        "store/tests/api.rs::misses -> * /{*rest} (possible)",
        "store/tests/api.rs::reads -> GET /{key}",
    ]


def test_long_chain_from_a_factory_keeps_its_prefix(wire):
    links = "".join(f'.route("/r{number}", get(show))' for number in range(200))
    branches = "".join(f"if flag{number} {{ app = app.layer(L{number}); }}" for number in range(25))
    app = wire(f"""
#- src/main.rs
use axum::{{routing::get, Router}};
async fn show() {{}}
fn many(state: State) -> Router {{ let mut app = Router::new(){links}; {branches} app }}
fn main() {{ Router::new().nest("/api", many(state)); }}
""")
    assert app.routes() == sorted(f"GET /api/r{number} -> src/main.rs::show" for number in range(200))


def test_edited_constant_moves_the_routes_of_other_files(wire, project):
    app = wire("""
#- src/main.rs
mod paths;
mod users;
fn main() { axum::Router::new().nest(paths::API, users::routes()); }
#- src/paths.rs
pub const API: &str = "/v1";
#- src/users.rs
async fn list() {}
pub fn routes() -> axum::Router { axum::Router::new().route("/users", axum::routing::get(list)) }
#- tests/users.rs
async fn lists() { reqwest::get("http://localhost:3000/v2/users").await; }
""")
    assert app.requests() == []
    project.write("src/paths.rs", 'pub const API: &str = "/v2";\n')
    project.update()
    assert app.requests() == ["tests/users.rs::lists -> GET /v2/users"]
    assert project.dump() == project.rebuilt().dump()
