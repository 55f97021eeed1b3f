APPLICATION = """
#- app.js
const path = require("node:path");
const autoload = require("@fastify/autoload");
const { session } = require("./session");
module.exports = function build() {
  const app = require("fastify")();
  app.register(session, { prefix: "/ignored" });
  app.register(require("./users"), { prefix: "/users" });
  app.register(async (admin) => {
    admin.route({ method: ["GET", "POST"], url: "/jobs", async handler(request, reply) {} });
  }, { prefix: "admin" });
  app.register(autoload, {
    dir: path.join(__dirname, "routes"),
    options: { prefix: "/api" },
    autoHooks: true,
    routeParams: true,
  });
  return app;
};
#- session.js
const fp = require("fastify-plugin");
async function readSession() {}
async function logResponse() {}
const session = fp(async (fastify) => {
  fastify.addHook("onRequest", readSession);
  fastify.addHook("onResponse", logResponse);
  fastify.get("/logout", (request, reply) => reply.redirect("/users/me"));
});
module.exports = { session };
#- users.js
async function requireUser() {}
async function update() {}
module.exports = async function users(fastify, options) {
  fastify.get("/me", { preHandler: [requireUser] }, async (request, reply) => reply.view("me"));
  fastify.put("/:id(^\\\\d+$)", { schema: {}, handler: update });
};
#- routes/carts/_cart/items.js
module.exports = async (fastify) => {
  fastify.get("/items", async () => {});
};
#- routes/orders/index.js
module.exports = async (fastify) => {
  fastify.post("/", async () => {});
};
#- routes/orders/autohooks.js
async function requireBuyer() {}
module.exports = async (fastify) => {
  fastify.addHook("preHandler", requireBuyer);
};
#- routes/status.js
module.exports = async (fastify) => {
  fastify.get("/", async () => {});
};
module.exports.autoPrefix = "/health";
#- views/me.hbs
<p>Me</p>
#- test/app.test.js
const build = require("../app");
test("updates", () => build().inject({ method: "PUT", url: "/users/7" }));
test("reads", (t) => t.context.app.inject("/api/carts/3/items"));
test("orders", () => build().inject().post("/api/orders"));
"""


def test_plugins_hooks_and_autoload(wire):
    app = wire(APPLICATION)
    assert app.routes(steps=True) == [
        "GET /admin/jobs -> app.js::build.handler after readSession",
        "GET /api/carts/:cart/items -> routes/carts/_cart/items.js::default.get /items handler after readSession",
        "GET /api/health -> routes/status.js::default.get / handler after readSession",
        "GET /logout -> session.js::session.get /logout handler after readSession",
        "GET /users/me -> users.js::users.get /me handler after readSession, requireUser",
        "POST /admin/jobs -> app.js::build.handler after readSession",
        "POST /api/orders -> routes/orders/index.js::default.post / handler after readSession, requireBuyer",
        "PUT /users/:id(^\\d+$) -> users.js::update after readSession",
    ]
    assert app.requests() == [
        "session.js::session.get /logout handler -> GET /users/me (likely)",
        "test/app.test.js::orders -> POST /api/orders",
        "test/app.test.js::reads -> GET /api/carts/:cart/items (likely)",
        "test/app.test.js::updates -> PUT /users/:id(^\\d+$)",
    ]
    assert app.renders() == ["users.js::users.get /me handler -> views/me.hbs (likely)"]


def test_typed_plugins_that_are_imported_by_name_or_dynamically(wire):
    app = wire("""
#- server.ts
import Fastify from "fastify";
import { cats, session } from "./cats";
const server = Fastify().withTypeProvider<Provider>();
await server.register(import("./dogs"), { prefix: "/dogs" }).register(cats, { prefix: "/cats" });
server.register(async (scope) => scope.register(session), { prefix: "/auth" });
navigator.serviceWorker.register("/worker.js");
#- cats.ts
import type { FastifyPluginAsync } from "fastify";
import fp from "fastify-plugin";
export const cats: FastifyPluginAsync = async (pets) => {
  pets.withTypeProvider<Provider>().get<{ Params: Cat }>("/:id", async () => {});
};
export const session = fp(async (fastify) => {
  fastify.post("/login", async () => {});
});
#- dogs.ts
import { FastifyInstance } from "fastify";
export default async function dogs(kennel: FastifyInstance) {
  kennel.delete("/*", async () => {});
}
""")
    assert app.routes() == [
        "DELETE /dogs/* -> dogs.ts::dogs.delete /* handler",
        "GET /cats/:id -> cats.ts::cats.get /:id handler",
        "POST /auth/login -> cats.ts::session.post /login handler",
    ]


def test_a_new_file_in_an_autoloaded_folder_gets_its_prefix(wire):
    app = wire(APPLICATION)
    app.project.write("routes/tags/list.js", 'module.exports = async (app) => { app.get("/all", () => {}); };\n')
    app.project.update()
    assert "GET /api/tags/all -> routes/tags/list.js::default.get /all handler" in app.routes()
    assert app.project.dump() == app.project.rebuilt().dump()


PLUGINS = """
#- app.js
const app = require("fastify")();
app.register(async (api) => { api.get("/one", async () => 1); }, { prefix: "/v1" });
async function named(f) { f.get("/two", async () => 1); }
app.register(named, { prefix: "/v2" });
app.register(require("./outer"), { prefix: "/v3" });
#- outer.js
module.exports = async (o) => {
  o.register(async (scope) => { scope.get("/three", async () => 1); }).register(require("./inner"));
};
#- inner.js
module.exports = async (i) => { i.post("/four", { handler: require("library").handler }); };
#- spare.js
module.exports = async (s) => { s.get("/five", async () => 1); };
#- other.js
registry.register((table) => { table.get("/key", () => 1); });
"""


def test_a_plugin_may_give_its_parameter_any_name(wire):
    app = wire(PLUGINS)
    assert app.routes() == [
        "GET /v1/one -> app.js::get /one handler",
        "GET /v2/two -> app.js::named.get /two handler",
        "GET /v3/three -> outer.js::default.get /three handler",
        "POST /v3/four -> ?",
    ]
    assert app.requests() == []


def test_registering_a_plugin_adds_the_routes_of_its_unchanged_file(wire):
    app = wire(PLUGINS)
    app.project.write("outer.js", 'module.exports = async (o) => { o.register(require("./spare")); };\n')
    app.project.update()
    assert "GET /v3/five -> spare.js::default.get /five handler" in app.routes()
    assert app.project.dump() == app.project.rebuilt().dump()
