from users_api import USERS_API


def test_requests_of_the_global_and_of_the_module(wire):
    fixture = """
#- static/users.js
function list() { $.getJSON("/api/users", function (users) {}) }
function create() { jQuery.ajax({ url: "/api/users", type: "post" }) }
function load() { $("#users").load("/api/users") }
function onLoad() { $("img").load(function () {}) }
#- web/users.js
import $ from "jquery"
export function remove(id) { $.ajax("/api/users/" + id, { method: "DELETE" }) }
"""
    app = wire(USERS_API + fixture)
    assert app.requests() == [
        "static/users.js::create -> POST /api/users",
        "static/users.js::list -> GET /api/users",
        "static/users.js::load -> GET /api/users",
        "web/users.js::remove -> DELETE /api/users/<int:id>",
    ]
