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
