from synapses_graph.languages.rust.new_syntax import rewrite


def test_modules_use_and_workspaces(check):
    check("""
#- kit/Cargo.toml
[package]
name = "my-kit"
#- kit/src/lib.rs
mod parse;
// ^ imports kit/src/parse.rs
pub mod net;
pub use parse::parse;
pub(crate) fn root() {}
#- kit/src/parse.rs
pub fn parse() {}
#- kit/src/net/mod.rs
pub mod tcp;
pub use self::tcp::*;
fn shared() {}
#- kit/src/net/tcp.rs
use crate::{root, parse::{self as p}};
pub fn connect() { root(); super::shared(); p::parse(); }
// ^ calls kit/src/lib.rs::root, kit/src/net/mod.rs::shared, kit/src/parse.rs::parse
mod inner { fn f() { connect(); } }
// ^ nothing
#- app/src/main.rs
use my_kit::{net, parse};
fn main() { parse(); net::connect(); std::net::connect(); }
// ^ calls kit/src/parse.rs::parse, kit/src/net/tcp.rs::connect
""")


def test_associated_functions_receivers_and_wrappers(check):
    check("""
#- src/lib.rs
struct Job { db: std::sync::Arc<std::sync::Mutex<Db>> }
struct Pool;
struct Db;
type Result<T> = std::result::Result<T, String>;
enum Source { Near(Db), Far { pool: Pool } }
impl Job { fn new() -> Result<Self> { todo!() } fn db(&self) {} }
impl Pool { fn new() -> Self { Pool } fn get(&self) {} }
impl Db { fn get(&self) {} }
fn f(d: &Db, all: Vec<Option<Pool>>, source: Source) -> Result<()> {
    d.get();
    // ^ calls Db.get
    let job = Job::new()?;
    // ^ calls Job.new
    job.db.lock().unwrap().get();
    // ^ calls Db.get
    all.iter().flatten().for_each(|pool| pool.get());
    // ^ calls Pool.get
    match source { Source::Near(x) => x.get(), _ => {} }
    // ^ calls Db.get
    if let Source::Far { pool } = unknown() { pool.get() }
    // ^ calls Pool.get
    let d = Pool::new(); d.get();
    // ^ calls Pool.new, Pool.get
}
""")


def test_traits(check):
    check("""
#- src/lib.rs
mod other;
pub trait Run { fn run(&self); fn twice(&self) { self.run() } }
// ^ calls Run.run
pub struct Job;
// ^ implements Run
struct Wrapper(Job);
impl std::ops::Deref for Wrapper { type Target = Job; fn deref(&self) -> &Job { &self.0 } }
impl From<Job> for Wrapper { fn from(job: Job) -> Self { Wrapper(job) } }
impl From<&str> for Wrapper { fn from(name: &str) -> Self { todo!() } }
fn f<R>(job: Job, any: &dyn Run, generic: R) where R: Run {
    job.run(); job.twice();
    // ^ calls src/other.rs::Job.run, Run.twice
    any.run(); generic.run();
    // ^ calls Run.run
    Run::run(&job);
    // ^ calls src/other.rs::Job.run
    Wrapper::from("a").run();
    // ^ calls Wrapper.from#2, src/other.rs::Job.run
}
#- src/other.rs
use super::*;
impl Run for Job { fn run(&self) {} }
// ^ overrides src/lib.rs::Run.run
""")


def test_code_inside_macros(check):
    check("""
#- src/lib.rs
fn size() -> usize { 1 }
macro_rules! twice { () => { $crate::size() * 2 }; }
// ^ calls size
cfg_net! { pub fn listen() {} }
fn f() {
    assert_eq!(vec![size()].len(), format!("{}", twice!()));
    // ^ calls size, twice
    println!("size()"); listen();
    // ^ calls listen
}
""")


def test_conditional_imports_reach_both_platforms(check):
    check("""
#- src/lib.rs
#[cfg(windows)]
#[path = "windows.rs"]
mod imp;
#[cfg(unix)]
#[path = "unix.rs"]
mod imp;
fn f() { imp::lock() }
// ^ calls src/unix.rs::lock
// ^ possibly calls src/windows.rs::lock
#- src/unix.rs
pub fn lock() {}
#- src/windows.rs
pub fn lock() {}
""")


def test_external_wrappers_may_pass_calls_on(check):
    check("""
#- src/lib.rs
use axum::extract::State;
struct Db;
impl Db { fn ping(&self) {} }
fn a(State(db): State<std::sync::Arc<Db>>) { db.ping(); }
// ^ likely calls Db.ping
fn b(db: actix_web::web::Data<Db>) { db.ping(); }
// ^ possibly calls Db.ping
""")


def test_implementations_for_a_type_and_a_reference_to_it_are_both_reached(check):
    check("""
#- src/lib.rs
trait Run { fn run(self); }
struct Job;
impl Run for Job { fn run(self) {} }
impl Run for &Job { fn run(self) {} }
fn f(job: &Job) { job.run() }
// ^ likely calls Job.run
// ^ possibly calls Job.run#2
""")


def test_glob_of_an_external_crate_in_a_block_may_hide_a_function(check):
    check("""
#- Cargo.toml
[package]
name = "app"
[dependencies]
ext = "1"
#- src/lib.rs
use ext::prelude::*;
fn go() {}
fn hidden() { use ext::tools::*; go(); }
// ^ possibly calls go
fn variants() { use ext::Colour::*; go(); }
// ^ calls go
fn standard() { use std::io::prelude::*; go(); }
// ^ calls go
fn plain() { go(); }
// ^ calls go
""")


def test_every_way_to_name_a_field(check):
    check("""
#- src/lib.rs
#[derive(Default)]
pub struct User { name: String, age: u8 }
pub enum Event { Joined { name: String } }
const LIMIT: u8 = 1;
fn name() {}
fn load() -> anyhow::Result<User> { todo!() }
fn all(user: User, event: Event, age: u8) {
    let _ = User {
        name: String::new(),
        // ^ references User.name
        age,
        // ^ references User.age
        ..user
    };
    let User { name: _, age, .. } = user;
    // ^ references User, User.name, User.age
    if let Event::Joined { name } = event { }
    // ^ references Event, Event.Joined, Event.Joined.name
    assert_eq!(user.name, "a");
    // ^ references User.name
    println!("{LIMIT} {{LIMIT}}");
    // ^ references LIMIT
    info!(user.age = %user.name, "hello");
    // ^ references User.name
    json!({
        "years": user.age.min(3),
        // ^ references User.age
        "others": others.map(|user| user.name),
        // ^ references
    });
    user.name
    // ^ references User.name
        .len();
        // ^ references
    load()?.age;
    // ^ references User.age
    unknown().load::<User>(conn)?[0].age;
    // ^ likely references User.age
    // ^ references User
}
""")


def test_conversions_reach_the_impl_for_both_types(project, check):
    check("""
#- src/types.rs
pub struct Raw; pub struct Other; pub struct Neat; pub struct Port; pub struct Low; pub struct High;
impl From<Raw> for Neat { fn from(_: Raw) -> Self { Neat } }
impl From<Other> for Neat { fn from(_: Other) -> Self { Neat } }
impl From<Port> for String { fn from(_: Port) -> Self { todo!() } }
impl TryFrom<Raw> for Port { type Error = Low; fn try_from(_: Raw) -> Result<Self, Low> { todo!() } }
impl std::str::FromStr for Port { type Err = Low; fn from_str(_: &str) -> Result<Self, Low> { todo!() } }
impl From<Low> for High { fn from(_: Low) -> Self { High } }
#- src/lib.rs
mod types;
use types::*;
fn low() -> Result<u8, Low> { todo!() }
fn all(raw: Raw, other: Other, neat: Neat, port: Port, text: &str) -> Result<Neat, High> {
    let _: Neat = raw.into();
    // ^ calls src/types.rs::Neat.from
    let _: Neat = neat.into();
    // ^ nothing
    let _: Neat = unknown().into();
    // ^ possibly calls src/types.rs::Neat.from, src/types.rs::Neat.from#2
    let _: String = unknown().into();
    // ^ nothing
    String::from(text);
    // ^ nothing
    String::from(port);
    // ^ calls src/types.rs::String.from
    let _: Port = raw.try_into().map_err(drop)?;
    // ^ calls src/types.rs::Port.try_from
    let later = other.into();
    // ^ likely calls src/types.rs::Neat.from#2
    let _: Port = text.parse().unwrap();
    // ^ calls src/types.rs::Port.from_str
    text.parse::<Port>();
    // ^ calls src/types.rs::Port.from_str
    low()?;
    // ^ references src/types.rs::High.from
    unknown()?;
    // ^ references
    match 1 { _ => if true { Ok(other.into()) } else { todo!() } }
    // ^ calls src/types.rs::Neat.from#2
}
""")
    project.write("src/types.rs", "pub struct Raw; pub struct Neat;\nimpl From<Raw> for Neat { fn from(_: Raw) {} }\n")
    project.update()
    assert project.dump() == project.rebuilt().dump()


def test_operators_loops_and_formatting_reach_their_traits(check):
    check("""
#- src/lib.rs
use std::{fmt, ops::*};
struct V { x: u8 }
struct Steps;
impl Add for V { fn add(self, other: V) -> V { other } }
impl Mul<f32> for V { fn mul(self, by: f32) -> V { self } }
impl Mul<V> for V { fn mul(self, by: V) -> V { self } }
impl AddAssign for V { fn add_assign(&mut self, other: V) {} }
impl Neg for V { fn neg(self) -> V { self } }
impl PartialEq for V { fn eq(&self, other: &Self) -> bool { true } }
impl Index<usize> for V { fn index(&self, at: usize) -> &u8 { &0 } }
impl Default for V { fn default() -> V { todo!() } }
impl fmt::Display for V { fn fmt(&self, f: &mut fmt::Formatter) {} }
impl fmt::Debug for V { fn fmt(&self, f: &mut fmt::Formatter) {} }
impl IntoIterator for V { type Item = u8; fn into_iter(self) -> Steps { Steps } }
impl Iterator for Steps { type Item = u8; fn next(&mut self) -> Option<u8> { None } }
fn all(mut a: V, b: V, n: u8, maybe: Option<V>) {
    a += -b;
    // ^ references V.add_assign, V.neg
    a + b; a * b; a != b; a[0];
    // ^ references V.add, V.mul#2, V.eq, V.index
    n + n; n == n;
    // ^ references
    for _ in a {}
    // ^ references V.into_iter, Steps.next
    a.to_string();
    // ^ references V.fmt
    println!("{a} {}", n);
    // ^ references V.fmt
    write!(out, "{} {:?}", n, &b);
    // ^ references V.fmt#2
    maybe.unwrap_or_default();
    // ^ references V.default
    V { ..Default::default() };
    // ^ calls V.default
    maybe.map(Steps::next);
    // ^ references Steps, Steps.next
}
""")


def test_syntax_of_the_2024_edition_and_after(project, check):
    check("""
#- src/lib.rs
struct S { a: u8 }
impl S { fn go(&self) -> bool { true } }
unsafe extern "C" {
    pub safe fn root(x: f64) -> f64;
    pub safe static LIMIT: i32;
    unsafe static STATE: u8;
}
#[unsafe(no_mangle)]
fn find<'a, T>(s: &'a S, f: impl AsyncFn(S)) -> impl Sized + use<'a, T> {
    if let Some(t) = Some(s) && t.go() && let S { #[cfg(unix)] a, .. } = t { root(LIMIT); }
    // ^ calls S.go, root
    // ^ references S, S.a, LIMIT
    let _ = async move |s: S| (&raw const s.a, const { root(1.0) }, c"text");
    // ^ calls root
    // ^ references S, S.a
    match Some(s) { Some(t) if let true = t.go() => {} }
    // ^ calls S.go
    S { a, .. } = s;
    let _ = for<'b> |s: &'b S| -> bool { s.go() };
    // ^ calls S.go
}
""")
    assert project.status().data["partly_parsed"] == []


def test_a_conversion_to_a_foreign_type_needs_the_argument_of_its_impl(check):
    check("""
#- src/lib.rs
use std::io::*;
use serde_json::Value;
pub struct Id;
impl From<Id> for u64 { fn from(_: Id) -> u64 { 0 } }
impl From<Id> for Value { fn from(_: Id) -> Value { todo!() } }
fn all(id: Id, small: u32, text: &str) {
    u64::from(small);
    // ^ nothing
    Value::from(text);
    // ^ nothing
    u64::from(id);
    // ^ calls u64.from
    Value::from(unknown());
    // ^ possibly calls Value.from
    unknown().map(u64::from);
    // ^ possibly references u64.from
}
""")


def test_rewriting_new_syntax_leaves_strings_and_comments_alone():
    text = b"""&'a "a safe fn \\" ~const"; r#"" [const] "#; '"'; /* const trait A */ // a "safe fn b\n"""
    assert rewrite(text + b'safe fn c(_: "")') == text + b'     fn c(_: "")'
