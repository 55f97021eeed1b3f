from users_api import USERS_API


def test_requests_of_tests_but_not_their_mocks(wire):
    fixture = """
#- e2e/users.spec.ts
import request from "supertest"
import { test } from "@playwright/test"
let agent
beforeAll(() => { agent = request.agent(app) })
it("lists", () => request(app).get("/api/users").expect(200))
it("removes", () => agent.del(`/api/users/${user.id}`))
it("leaves", () => request("https://github.com").get("/api/users"))
test("opens", async ({ page }) => { await page.goto("/api/users") })
test("posts", async ({ request }) => { await request.post("/api/users", { data: {} }) })
test("mocks", async ({ page }) => { await page.route("/api/users", (route) => route.abort()) })
it("visits", () => cy.visit("/api/users"))
it("sends", () => cy.request("POST", "/api/users"))
it("configures", () => cy.request({ method: "DELETE", url: "/api/users/1" }))
it("intercepts", () => cy.intercept("GET", "/api/users"))
"""
    app = wire(USERS_API + fixture)
    assert app.requests() == [
        "e2e/users.spec.ts::configures -> DELETE /api/users/<int:id>",
        "e2e/users.spec.ts::lists -> GET /api/users",
        "e2e/users.spec.ts::opens -> GET /api/users (likely)",
        "e2e/users.spec.ts::posts -> POST /api/users (likely)",
        "e2e/users.spec.ts::removes -> DELETE /api/users/<int:id>",
        "e2e/users.spec.ts::sends -> POST /api/users",
        "e2e/users.spec.ts::visits -> GET /api/users",
    ]
