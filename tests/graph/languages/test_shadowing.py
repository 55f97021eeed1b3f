"""Each way to declare a variable hides a function of its name, and only where the variable is in scope."""

import pytest

CSHARP = "A.cs", "class A {\n  void s() {}\n  void f(object o) { %s }\n}\n", "A.s"
CPP = "a.cpp", "int s() { return 1; }\n%s\n", "s"
C = "a.c", "int s(void) { return 1; }\n%s\n", "s"
GO = "a.go", "package p\nfunc s() {}\nfunc f(x any) { %s }\n", "s"
RUST = "a.rs", "fn s() {}\nfn f() { %s }\n", "s"
JAVA = "A.java", "class B { void go() {} }\nclass A {\n  B s;\n  void f(Object o) { %s }\n}\n", "B.go"

SHADOWED = {
    CSHARP: """
        var (s, n) = X(); s();
        var (n, (m, s)) = X(); s();
        (Action s, int n) = X(); s();
        foreach (var (n, (k, s)) in X()) s();
        foreach ((int n, Action s) in X()) s();
        if (o is var (s, n)) s();
        if (o is [_, _] s) s();
        if (o is { A: var s }) s();
        switch (o) { case var (s, n): s(); break; }
        switch (o) { case 1: Action s = null; break; case 2: s = X(); s(); break; }
        X(out var s); s();
        Action s = () => s();
        var q = from s in X() select s();
        var q = from x in X() let s = x select s();
        var q = from x in X() join s in X() on x equals s select s();
        var q = from x in X() join y in X() on x equals y into s select s();
        var q = from x in X() select x into s select s();
        X(new { s = 1 }, o with { s = 1 }, o is { s: 1 });
        s: goto s;
    """,
    CPP: """
        void f() { X([s = o]() { s(); }); }
        void f() { X([&s = o, ...t = o]() { s(); }); }
        void f() { X([s{o}] { s(); }, [n, s(std::move(o))]() { s(); }); }
        void f() { X([]<class s>() { s(); }); }
        void f() { auto [s, n] = X(); s(); }
        void f() { int (*s)() = X(); s(); }
        void f() { Fn s = [&]() { s(); }; }
        void f() { Fn s(x); s(); }
        template <auto s> void f() { s(); }
        template <int (*s)()> void f() { s(); }
        template <template <class> class s> void f() { s<int>(); }
        template <class... T> void f(T&&... s) { (s(), ...); }
        template <class T> concept F = requires(T s) { s(); };
        void f(int (K::*s)()) { X(s); }
    """,
    C: """
        void f(void) { result (*s)(void) = X(); s(); }
        void f(void) { result (*s)(item); s = X(); s(0); }
        void f(void) { int s(void) { return 2; } s(); }
        void f(void) { callback s UNUSED = X(); s(); }
        void f(callback s UNUSED) { s(); }
        void f(UNUSED callback s) { s(); }
        void f(int (CALL *s)(void)) { s(); }
        typedef void (*done)(int s);
    """,
    GO: """
        switch s := x.(type) { case func(): s() }
        select { case s := <-X(): s() }
    """,
    RUST: """
        if let Some(s) = X() && s() { s() }
        assert!(matches!(X(), Some(s) if s()));
        select! { s = X() => { s() } }
    """,
    JAVA: """
        if (o instanceof C s && s.go()) s.go();
        if (!(o instanceof C s) || s.go()) { return; } s.go();
        if (o instanceof C s) {} else throw X(); s.go();
        while (!(o instanceof C s)) {} s.go();
        X(o instanceof P(C s, int n) ? s.go() : 1);
        switch (o) { case C s when s.go(): s.go(); }
        try (C s = X()) { s.go(); }
    """,
}
NOT_SHADOWED = {
    CSHARP: """
        while (o is Action s) {} s();
        if (o != null) X(out var s); s();
        switch (o) { case Action s: break; default: s(); break; }
        var q = from s in s() select 1;
        var q = from s in X() select 1 into t select s();
        s(); } bool field = X(out var s); void g() {
    """,
    CPP: """
        void f() { X([s = s()]() {}); }
        void f() { switch (auto s = X(); 1) {} s(); }
        void f() { int s(); s(); }
        void f() { extern int s(int); s(1); }
    """,
    C: """
        void f(int (*p)(void)) { wrap(*p)(1); s(); }
    """,
    GO: """
        switch { default: s := 1; _ = s; case true: s() }
        s(); type s int
    """,
    RUST: """
        if let Some(s) = X() {} else { s() }
        let s = 1; fn inner() { s() }
        select! { s = s() => {} }
        select! { s = X() => {} t = X() => s(), }
    """,
    JAVA: """
        if (o instanceof C s) {} s.go();
        if (o instanceof C s) {} else s.go();
        if (!(o instanceof C s)) s.go();
        boolean b = o instanceof C s; s.go();
        switch (o) { case C s: break; default: s.go(); }
        switch (1) { case 1: C s = null; } s.go();
        try (C s = X()) {} finally { s.go(); }
        new B().go(); class B { void go() {} }
    """,
}


def cases(table):
    rows = [(language, line.strip()) for language, lines in table.items() for line in lines.strip().splitlines()]
    return [pytest.param(*language, code, id=f"{language[0]}: {code}") for language, code in rows]


@pytest.mark.parametrize(("path", "template", "target", "code"), cases(SHADOWED))
def test_variable_shadows_the_symbol_of_the_same_name(project, path, template, target, code):
    project.write(path, template % code)
    assert project.index().data["partly_parsed"] == []
    assert f"{path}::{target}" in project.symbols()
    assert [
        edge for edge in project.edges("calls") + project.edges("references") if edge[1] == f"{path}::{target}"
    ] == []


@pytest.mark.parametrize(("path", "template", "target", "code"), cases(NOT_SHADOWED))
def test_symbol_is_called_outside_the_variables_scope(project, path, template, target, code):
    project.write(path, template % code)
    assert len(project.callers(f"{path}::{target}")) == 1


def test_rust_variable_with_a_capital(check):
    check("""
#- a.rs
fn Run() {}
fn f(Run: fn()) { Run() }
// ^ nothing
""")


def test_deconstructed_and_captured_variables_have_types(check):
    check("""
#- A.cs
class Pen { public void Use() {} }
class A {
  (int, (Pen, int)) Pair() => default;
  void F(List<Pen> pens) {
    var (n, (pen, m)) = Pair(); pen.Use();
    // ^ calls A.Pair, Pen.Use
    var q = from p in pens select p.Use();
    // ^ calls Pen.Use
  }
}
#- a.cpp
struct Pen { void use() {} };
void f(Pen* p) { X([pen = p] { pen->use(); }); }
// ^ calls Pen.use
""")
