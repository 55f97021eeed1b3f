import pytest


def routes(wire, code):
    imports = 'import express from "express";\nimport path from "node:path";\nconst app = express();\nfunction h() {}'
    return [line.removesuffix(" -> app.ts::h") for line in wire(f"#- app.ts\n{imports}\n{code}\n").routes()]


@pytest.mark.parametrize(
    ("expression", "pattern"),
    [
        ('["", "a", "b"].join("/")', "/a/b"),
        ('"/a".concat("/", "b")', "/a/b"),
        ('"/a/{id}/{id}".replace("{id}", ":id")', "/a/:id/{id}"),
        ('"/a-b-c".replaceAll("-", "/")', "/a/b/c"),
        ('"/a//b///c".replace(/\\/+/g, "/")', "/a/b/c"),
        ('"/a/".replace(/\\/$/, "") + "/b"', "/a/b"),
        ('"/a".replace(/(\\w)+/, "b")', "/{?a.replace}"),
        ('`/${"Users".toLowerCase()}/${String(7)}/${encodeURIComponent(name)}`', "/users/7/{?name}"),
        ('path.posix.join("/a/", "./b", "../c")', "/a/c"),
        ('new URL("/b?page=2", "http://localhost/a/").pathname', "/b"),
        ('new URL("b", "http://localhost/a/c").pathname', "/a/b"),
        ('process.env.PREFIX ?? "/a"', "/a"),
        ('Object.freeze({ a: { b: "/b" } }).a["b"]', "/b"),
        ('Object.assign({ a: "/a" }, { a: "/b" }).a', "/b"),
        ('({ a: "/a", ...{ a: "/b" } } as const).a!', "/b"),
    ],
)
def test_a_string_is_worked_out(wire, expression, pattern):
    assert routes(wire, f"app.get({expression}, h);") == [f"GET {pattern}"]


@pytest.mark.parametrize(
    "code",
    [
        'for (const name of ["a", "b"]) app.get(`/${name}`, h);',
        "for (const name in { a: 1, b: 2 }) app.get(`/${name}`, h);",
        "Object.keys({ a: 1, b: 2 }).forEach(function (name) { app.get('/' + name, h); });",
        'Object.entries({ "/a": h, "/b": h }).map(([url, handler]) => app.get(url, handler));',
        'app.get(Object.values({ x: "a", y: "b" }).map((name) => `/${name}`), h);',
        'const urls = []; urls.push("/a"); if (debug) urls.push("/b"); app.get(urls, h);',
        'app.get(["/a"].concat(["/b"]).filter(Boolean), h);',
        'app.get(debug ? "/a" : "/b", h);',
        'const [, first, { second = "/b" }] = [0, "/a", {}]; app.get([first, second], h);',
        'const urls = { a: "/a" }; urls.b = "/b"; app.get([urls.a, urls.b], h);',
        'for (const r of [{ m: "get", u: "/a" }, { m: "get", u: "/b" }]) app[r.m](r.u, h);',
        'function add(...chain) { app.get(...chain); } add("/a", h); add("/b", h);',
        'enum Urls { A = "/a", B = "/b" } Object.values(Urls).forEach((url) => app.get(url, h));',
    ],
)
def test_a_table_gives_a_route_for_each_item(wire, code):
    assert routes(wire, code) == ["GET /a", "GET /b"]


def test_a_method_or_a_field_does_not_hide_a_variable_of_its_name(wire):
    assert routes(wire, 'const url = "/a"; class A { url = url; add() { app.get(this.url, h); } }') == ["GET /a"]
