APPLICATION = """
#- package.json
{"devDependencies": {"@sveltejs/kit": "2"}}
#- src/routes/+page.svelte
<h1>Home</h1>
#- src/routes/(auth)/login/+page@.svelte
<form method="POST"></form>
#- src/routes/(auth)/login/+page.server.ts
import { redirect } from "@sveltejs/kit"
export const load = async () => {}
export const actions = {
  login: async () => { redirect(303, "/") },
  async register() {},
} satisfies Actions
#- src/routes/logout/+page.server.js
export function load() {}
export const actions = { default: () => {} }
#- src/routes/[[lang]]/docs/[...path]/+page.svelte
<p>Docs</p>
#- src/routes/api/items/[id=integer]/+server.ts
export const GET: RequestHandler = async () => {}
export function fallback() {}
#- src/lib/+page.svelte
<p>This is not under the routes.</p>
#- src/lib/actions.ts
import { goto } from "$app/navigation"
import { base, resolve } from "$app/paths"
export const openDocs = () => goto(`${base}/docs/a/b`)
export const openLogin = () => goto(resolve("/(auth)/login"))
export const register = () => fetch(`${base}/login?/register`, { method: "POST" })
export const load = ({ fetch, params }) => fetch(`${base}/api/items/${params.id}`)
"""


def test_pages_endpoints_and_actions(wire):
    app = wire(APPLICATION)
    assert app.routes() == [
        "* /api/items/[id=integer] -> src/routes/api/items/[id=integer]/+server.ts::fallback",
        "GET / -> src/routes/+page.svelte",
        "GET /[[lang]]/docs/[...path] -> src/routes/[[lang]]/docs/[...path]/+page.svelte",
        "GET /api/items/[id=integer] -> src/routes/api/items/[id=integer]/+server.ts::GET",
        "GET /login -> src/routes/(auth)/login/+page@.svelte",
        "GET /logout -> src/routes/logout/+page.server.js::load",
        "POST /login?/login -> src/routes/(auth)/login/+page.server.ts::actions.login",
        "POST /login?/register -> src/routes/(auth)/login/+page.server.ts::actions.register",
        "POST /logout -> src/routes/logout/+page.server.js::actions.default",
    ]
    assert app.requests() == [
        "src/lib/actions.ts::load -> GET /api/items/[id=integer] (likely)",
        "src/lib/actions.ts::openDocs -> GET /[[lang]]/docs/[...path]",
        "src/lib/actions.ts::openLogin -> GET /login",
        "src/lib/actions.ts::register -> POST /login?/register",
        "src/routes/(auth)/login/+page.server.ts::actions.login -> GET /",
    ]


def test_new_base_path_hook_and_component_reach_the_routes(wire, project):
    app = wire(APPLICATION)
    project.write("svelte.config.js", 'const config = { kit: { paths: { base: "/app" } } }\nexport default config')
    project.write("src/hooks.server.ts", "export const handle = async () => {}")
    project.write("src/routes/logout/+page.svelte", "<p>Bye</p>")
    project.update()
    assert [route for route in app.routes(steps=True) if "logout" in route] == [
        "GET /app/logout -> src/routes/logout/+page.svelte after handle",
        "POST /app/logout -> src/routes/logout/+page.server.js::actions.default after handle",
    ]
    assert "src/lib/actions.ts::openLogin -> GET /app/login" in app.requests()
    assert project.dump() == project.rebuilt().dump()
