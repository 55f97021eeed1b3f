from users_api import USERS_API


def test_fetch_takes_its_method_from_options_or_from_a_request(wire):
    fixture = """
#- web/users.js
export const list = () => fetch("/api/users?page=1")
export const create = (body) => window.fetch("/api/users", { method: "post", body })
export const remove = (id) => fetch(new Request(`/api/users/${id}`, { method: "DELETE" }))
export const either = (init) => fetch("/api/users", { cache: "no-store", ...init })
export function later() {
  const options = {}
  options.method = "POST"
  return fetch(new URL("/api/users", "http://localhost:5000/app/").toString(), options)
}
export const elsewhere = () => fetch("https://github.com/api/users")
export const alsoElsewhere = () => fetch(new URL("/api/users", "https://github.com"))
"""
    app = wire(USERS_API + fixture)
    assert app.requests() == [
        "web/users.js::create -> POST /api/users",
        "web/users.js::either -> GET /api/users (possible)",
        "web/users.js::either -> POST /api/users (possible)",
        "web/users.js::later -> POST /api/users (likely)",
        "web/users.js::list -> GET /api/users",
        "web/users.js::remove -> DELETE /api/users/<int:id>",
    ]


def test_other_ways_in_which_a_page_reaches_a_url(wire):
    fixture = """
#- web/page.jsx
function old() { const xhr = new XMLHttpRequest(); xhr.open("POST", "/api/users") }
function events() { return new EventSource("/api/users") }
function socket() { return new WebSocket(`ws://${location.host}/api/users`) }
function beacon() { navigator.sendBeacon("/api/users", "") }
function assigned() { window.location.href = "/api/users" }
function replaced() { location.replace("/api/users") }
function Links() { return <p><a href="/api/users">All</a></p> }
function Relative() { return <a href="api/users">All</a> }
function Form() { return <form method="post" action="/api/users" /> }
"""
    app = wire(USERS_API + fixture)
    assert app.requests() == [
        "web/page.jsx::Form -> POST /api/users",
        "web/page.jsx::Links -> GET /api/users",
        "web/page.jsx::assigned -> GET /api/users",
        "web/page.jsx::beacon -> POST /api/users",
        "web/page.jsx::events -> GET /api/users",
        "web/page.jsx::old -> POST /api/users",
        "web/page.jsx::replaced -> GET /api/users",
        "web/page.jsx::socket -> GET /api/users (likely)",
    ]


def test_wrapper_follows_an_edit_of_its_base_url(wire, project):
    fixture = """
#- web/base.ts
export const BASE = "/old"
#- web/send.ts
import { BASE } from "./base"
export const send = (path: string, init?: RequestInit) => fetch(BASE + path, { ...init })
#- web/users.ts
import { send } from "./send"
export const list = () => send("/users")
export const create = () => send("/users", { method: "POST" })
"""
    app = wire(USERS_API + fixture)
    assert app.requests() == []
    project.write("web/base.ts", 'export const BASE = "/api"')
    project.update()
    assert app.requests() == ["web/users.ts::create -> POST /api/users", "web/users.ts::list -> GET /api/users"]
    assert project.dump() == project.rebuilt().dump()


def test_components_of_a_library_and_wrappers_around_them_are_links(wire):
    fixture = """
#- web/page.jsx
import { Button } from "@mui/material"
import { Link as RouterLink } from "react-router"
const TextLink = ({ children, ...props }) => <RouterLink {...props}>{children}</RouterLink>
const Library = () => <Button href="/api/users" />
const Wrapped = () => <TextLink to="/api/users" />
const Below = ({ match }) => <a href={`${match.url}/users`} />
const Stylesheet = () => <link href="/api/users" />
"""
    assert wire(USERS_API + fixture).requests() == [
        "web/page.jsx::Below -> GET /api/users (possible)",
        "web/page.jsx::Library -> GET /api/users (likely)",
        "web/page.jsx::Wrapped -> GET /api/users",
    ]


def test_default_options_of_a_wrapper_apply_only_where_none_are_given(wire):
    fixture = """
#- web/users.js
function send(url, options) {
  if (options === undefined) { options = { method: "GET" } }
  return fetch(url, options)
}
const list = () => send("/api/users")
const create = () => send("/api/users", { method: "POST" })
"""
    assert wire(USERS_API + fixture).requests() == [
        "web/users.js::create -> POST /api/users",
        "web/users.js::list -> GET /api/users",
    ]


def test_unknown_base_is_ambiguous_if_two_prefixes_fit(wire):
    fixture = """
@app.get("/users")
def page(): ...
@app.post("/teams/<team>/users")
def join(team): ...
#- web/users.js
const list = (base) => fetch(`${base}/users`)
const create = (base) => fetch(`${base}/users`, { method: "POST" })
"""
    assert wire(USERS_API + fixture).requests() == [
        "web/users.js::create -> POST /api/users (likely)",
        "web/users.js::list -> GET /api/users (possible)",
        "web/users.js::list -> GET /users (possible)",
    ]
