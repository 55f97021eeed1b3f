def test_attributes_name_functions_and_fields(wire):
    app = wire("""
#- src/lib.rs
mod hex { pub fn serialize() {} pub fn deserialize() {} pub fn other() {} }
fn port() {}
fn long() {}
struct Conf {
    #[serde(default = "port", rename = "long")]
    a: u16,
    #[cfg_attr(feature = "port", serde(with = "crate::hex"))]
    b: u16,
    #[validate(custom(function = "port"), must_match(other = "a"))]
    c: u16,
    #[arg(long, value_parser = port)]
    d: u16,
}
enum Failure {
    #[error("no {user}")]
    Missing { user: u8 },
}
#[tracing::instrument(skip(long), fields(port = %conf.b))]
fn run(conf: Conf) {}
#[rstest]
fn checks(port: u8, #[case] long: u8, #[from(hex::other)] renamed: u8) {}
""")
    assert [use.replace("src/lib.rs::", "").removeprefix("src/lib.rs:") for use in app.uses()] == [
        "5 -> port",
        "7 -> hex.deserialize",
        "7 -> hex.serialize",
        "9 -> Conf.a",
        "9 -> port",
        "11 -> port",
        "15 -> Failure.Missing.user",
        "18 -> Conf.b",
        "19 -> Conf",
        "21 -> hex.other",
        "21 -> port",
    ]


def test_derives_add_members(wire):
    app = wire("""
#- src/lib.rs
#[derive(clap::Parser, bon::Builder)]
struct Options { port: Option<u16> }
#[derive(derive_more::Deref)]
struct Shared(std::sync::Arc<Options>);
struct Plain { port: u16 }
fn run(shared: Shared) {
    Options::parse().port;
    shared.port;
    Options::builder()
        .maybe_port(None)
        .build()
        .port;
    Plain::builder().port(1);
}
""")
    assert app.uses(".port") == [f"src/lib.rs:{line} -> src/lib.rs::Options.port" for line in (7, 8, 10, 12)]


def test_only_the_impls_of_foreign_traits_are_entry_points(wire):
    app = wire("""
#- src/lib.rs
struct Guard;
trait Own { fn own(&self); }
impl Own for Guard { fn own(&self) {} }
impl Guard { fn drop(&self) {} }
impl Drop for Guard { fn drop(&mut self) {} }
impl axum::response::IntoResponse for Guard { fn into_response(self) {} }
""")
    assert app.entry_points() == [
        "src/lib.rs::Guard.drop#2: Rust when the value is dropped",
        "src/lib.rs::Guard.into_response: code that uses the trait IntoResponse",
    ]


def test_diesel_and_sqlx(wire, project):
    app = wire("""
#- src/schema.rs
diesel::table! {
    use diesel::sql_types::*;
    users (id) {
        /// The key.
        id -> Int4,
        #[sql_name = "type"]
        kind -> Nullable<Text>,
    }
}
#- src/lib.rs
mod schema;
use schema::users;
#[derive(Insertable)]
#[diesel(table_name = users)]
struct User { id: i32, #[diesel(column_name = kind)] role: String }
async fn run() {
    users::table.filter(users::kind.eq("a"));
    use schema::users::dsl::*;
    users.order(id);
    sql_query("SELECT type FROM users");
    let found = sqlx::query_as!(User, r#"SELECT lower(type) AS "role!"
        FROM accounts WHERE id = $1"#, 1).fetch_one(db).await?;
    found.id;
    sqlx::query_as::<_, User>("DELETE FROM accounts RETURNING role");
}
""")
    assert app.uses("users.kind") == [f"src/lib.rs:{line} -> src/schema.rs::users.kind" for line in (5, 7, 10)]
    assert app.uses("users.id") == [f"src/lib.rs:{line} -> src/schema.rs::users.id" for line in (5, 9)]
    assert app.uses("User.role") == [f"src/lib.rs:{line} -> src/lib.rs::User.role" for line in (11, 14)]
    assert app.uses("User.id") == ["src/lib.rs:13 -> src/lib.rs::User.id"]
    project.write("src/schema.rs", "table! { users { kind -> Text } }\n")
    project.update()
    assert app.uses("users.kind") == [f"src/lib.rs:{line} -> src/schema.rs::users.kind" for line in (5, 7)]
    assert project.dump() == project.rebuilt().dump()
