APPLICATION = """
#- app.mjs
import { Hono } from "hono";
import books, { authors } from "./books.mjs";
import { BASE } from "./paths.mjs";
function log(c, next) {}
function requireUser(c, next) {}
const app = new Hono().basePath(BASE);
app.use(log);
app.use("/books/*", requireUser);
app.route("/books", books).route("/v2", authors);
app.on(["PUT", "PURGE"], ["/cache", "/store"], (c) => c.redirect("/api/books"));
app.all("/files/:name{.+\\\\.png}", (c) => {});
export default app;
#- paths.mjs
export const BASE = "/api";
#- books.mjs
import { Hono } from "hono";
function create(c) {}
export default new Hono()
  .get("/", (c) => c.get("user"))
  .post(create)
  .get("/:id{[0-9]+}", (c) => {});
export const authors = new Hono().basePath("/authors").get("/:name?", (c) => {});
#- app.test.mjs
import app from "./app.mjs";
test("reads", () => app.request("/api/books/12"));
test("creates", () => app.request("/api/books", { method: "POST" }));
test("misses", () => app.request("/api/books/twelve"));
"""


def test_chains_base_paths_and_requests(wire):
    app = wire(APPLICATION)
    purge = "app.mjs::[ PUT PURGE ] [ /cache /store ] handler"
    assert app.routes(steps=True) == [
        "* /api/files/:name{.+\\.png} -> app.mjs::all /files/:name{.+\\\\.png} handler after log",
        "GET /api/books -> books.mjs::get / handler after log, requireUser",
        "GET /api/books/:id{[0-9]+} -> books.mjs::get /:id{[0-9]+} handler after log, requireUser",
        "GET /api/v2/authors/:name? -> books.mjs::get /:name? handler after log",
        "POST /api/books -> books.mjs::create after log, requireUser",
        f"PURGE /api/cache -> {purge} after log",
        f"PURGE /api/store -> {purge} after log",
        f"PUT /api/cache -> {purge} after log",
        f"PUT /api/store -> {purge} after log",
    ]
    assert app.requests() == [
        f"{purge} -> GET /api/books (likely)",
        "app.test.mjs::creates -> POST /api/books",
        "app.test.mjs::reads -> GET /api/books/:id{[0-9]+}",
    ]


def test_openapi_routes_on_applications_from_a_factory(wire):
    app = wire("""
#- factory.ts
import { OpenAPIHono } from "@hono/zod-openapi";
export function createRouter() {
  return new OpenAPIHono({ strict: false });
}
#- tasks.ts
import { createRoute } from "@hono/zod-openapi";
import { createRouter } from "./factory";
function requireUser() {}
const read = createRoute({ method: "get", path: "/{id}", middleware: [requireUser] });
export default createRouter()
  .openapi(read, (c) => {})
  .openapi(createRoute({ method: "post", path: "/" }), (c) => {});
#- app.ts
import { createRouter } from "./factory";
import tasks from "./tasks";
const app = createRouter();
for (const [path, router] of Object.entries({ "/tasks": tasks })) app.route(path, router);
""")
    assert app.routes(steps=True) == [
        "GET /tasks/{id} -> tasks.ts::read handler after requireUser",
        "POST /tasks -> tasks.ts::post / handler",
    ]


def test_an_edited_base_path_updates_the_routes_of_other_files(wire):
    app = wire(APPLICATION)
    app.project.write("paths.mjs", 'export const BASE = "/v3";\n')
    app.project.update()
    assert "POST /v3/books -> books.mjs::create" in app.routes()
    assert app.requests() == []
    assert app.project.dump() == app.project.rebuilt().dump()
