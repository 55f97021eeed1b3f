SERVER = """
#- src/main.rs
use axum::{routing::get, Router};
async fn show() {}
fn main() { Router::new().route("/users", get(show).post(show)).route("/users/{id}", get(show).put(show)); }
"""


def test_urls_are_built_from_macros_constants_and_conversions(wire):
    app = wire(f"""{SERVER}
#- tests/api.rs
use reqwest::{{Client, Method, Url}};
const BASE: &str = "http://127.0.0.1:3000";
static USERS: LazyLock<String> = LazyLock::new(|| format!("{{BASE}}/users"));
async fn formats(client: &Client) {{ client.put(format!("{{0}}/{{path}}/{{1}}", BASE, id, path = "users")); }}
async fn converts() {{ Client::new().post(USERS.as_str()); }}
async fn adds() {{
    let mut url = String::from(BASE) + "/users";
    url.push('/');
    url += &id.to_string();
    reqwest::blocking::get(&url);
}}
async fn joins() {{
    let client = Client::builder().timeout(second).build().unwrap();
    client.request(Method::POST, Url::parse("http://localhost/docs/")?.join("/users")?);
}}
async fn shadows() {{
    let url = "http://localhost/users";
    if let Found(url) = search() {{ reqwest::get(url); }}
}}
""")
    assert app.requests() == [
        "tests/api.rs::adds -> GET /users/{id}",
        "tests/api.rs::converts -> POST /users",
        "tests/api.rs::formats -> PUT /users/{id}",
        "tests/api.rs::joins -> POST /users",
    ]


def test_helper_keeps_its_request_when_a_caller_knows_the_host(wire):
    app = wire(f"""{SERVER}
#- tests/api.rs
struct TestApp {{ address: String, client: reqwest::Client }}
impl TestApp {{
    async fn create(&self, body: &str) {{ self.client.post(&format!("{{}}/users", &self.address)); }}
    async fn get(&self, path: &str) {{ self.client.get(format!("{{}}{{path}}", self.address)); }}
}}
async fn spawn() -> TestApp {{
    TestApp {{ address: format!("http://localhost:{{}}", port), client: reqwest::Client::new() }}
}}
async fn creates() {{ let app = spawn().await; app.create("url=a/b").await; }}
async fn shows() {{ let app = spawn().await; app.get("/users/1").await; }}
""")
    assert app.requests() == [
        "tests/api.rs::TestApp.create -> POST /users (likely)",
        "tests/api.rs::creates -> POST /users",
        "tests/api.rs::shows -> GET /users/{id}",
    ]


def test_other_hosts_mocks_and_maps_are_not_requests(wire):
    app = wire(f"""{SERVER}
#- tests/api.rs
use wiremock::{{matchers::path, Mock, MockServer}};
async fn outside() {{
    let base = std::env::var("API").unwrap_or_else(|_| "https://api.github.com".into());
    reqwest::get(format!("{{base}}/users"));
}}
async fn mocked() {{
    let server = MockServer::start().await;
    Mock::given(path("/users")).mount(&server).await;
    reqwest::get(format!("{{}}/users", server.uri()));
}}
fn looks_up(hits: HashMap<String, u32>) {{ hits.get("/users"); spec().get("/users"); }}
async fn untyped() {{ run(|client| async move {{ client.post("/users").await }}); }}
""")
    assert app.requests() == ["tests/api.rs::untyped -> POST /users (likely)"]
