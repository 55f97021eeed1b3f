from users_api import USERS_API


def test_a_verb_with_a_url_is_a_request_unless_it_is_a_route_a_mock_or_a_table(wire):
    fixture = """
#- web/users.js
import nock from "nock"
import fetchMock from "fetch-mock"
import { http } from "msw"
const toBody = (form) => form.values
export function list(client) { return client.get("/users") }
export function create(form) { return this.$http.post("/api/users", toBody(form)) }
export function remove(id) { return Site.fetch(`/api/users/${id}`, { method: "DELETE" }) }
export function configured(client) { return client.request({ url: "/api/users", method: "POST" }) }
export function delegated(userRouter, controller) { userRouter.get("/api/users", controller.list) }
export function mocked(resolver) {
  nock("http://localhost").get("/api/users").reply(200)
  fetchMock.get("/api/users", [])
  http.get("/api/users", resolver)
}
export function lookedUp(cache) { return cache.get("/api/users") ?? new Map().get("/api/users") }
export function keyed(settings) { return settings.get("users") }
#- web/served.js
export function served(api) { api.get("/api/users/all", (req, res) => res.end()) }
"""
    app = wire(USERS_API + fixture)
    assert app.requests() == [
        "web/users.js::configured -> POST /api/users (likely)",
        "web/users.js::create -> POST /api/users (likely)",
        "web/users.js::list -> GET /api/users (likely)",
        "web/users.js::remove -> DELETE /api/users/<int:id> (likely)",
    ]
