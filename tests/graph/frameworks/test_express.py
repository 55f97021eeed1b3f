APPLICATION = """
#- app.js
const express = require("express");
const { Router } = require("express");
const { API } = require("./paths");
const { audit, requireUser } = require("./middleware");
const users = require("./users");
const app = express();
const admin = express();

app.set("view engine", "ejs");
app.get("env");
app.use(audit);
app.get(["/", "/home"], (req, res) => res.render("home"));
app.get(/^\\/legacy\\/(\\d+)$/, (req, res) => res.redirect(301, `${API}/users/${req.params[0]}`));
admin.all("/jobs/:name?", function (req, res) {});
app.use("/admin", requireUser, admin);

const api = Router();
[{ path: "/users", router: users }, { path: "/people", router: users }].forEach(({ path, router }) => {
  api.use(path, router);
});
app.use(API, api);
app.use((error, req, res, next) => {});
require("./health")(app);
module.exports = app;
#- paths.js
exports.API = process.env.API_PREFIX || "/api";
#- middleware.js
exports.audit = (req, res, next) => next();
exports.requireUser = function (req, res, next) {};
exports.catchAsync = (handler) => (req, res, next) => handler(req, res).catch(next);
#- users.js
const router = require("express").Router();
const { catchAsync, requireUser } = require("./middleware");
const controller = require("./controller");
router.route("/").get(controller.list).post([requireUser, controller.create]);
router.route("/:id(\\\\d+)").get(catchAsync(async (req, res) => {}));
module.exports = router;
#- controller.js
const { catchAsync } = require("./middleware");
const list = catchAsync(async (req, res) => {});
module.exports = { list, create(req, res) {} };
#- health.js
module.exports = function (app) {
  app.get("/health", (req, res) => res.status(200).render("status/up"));
};
#- views/home.ejs
<p>Home</p>
#- views/status/up.ejs
<p>Up</p>
"""


def test_routes_of_routers_sub_applications_and_tables(wire):
    app = wire(APPLICATION)
    by_id = "users.js::get /:id(\\\\d+) handler after audit, catchAsync"
    assert app.routes(steps=True) == [
        "* /admin/jobs/:name? -> app.js::all /jobs/:name? handler after audit, requireUser",
        "GET / -> app.js::get [ / /home ] handler after audit",
        "GET /api/people -> controller.js::list after audit, catchAsync",
        f"GET /api/people/:id(\\d+) -> {by_id}",
        "GET /api/users -> controller.js::list after audit, catchAsync",
        f"GET /api/users/:id(\\d+) -> {by_id}",
        "GET /health -> health.js::default.get /health handler after audit",
        "GET /home -> app.js::get [ / /home ] handler after audit",
        "GET /legacy/(\\d+) -> app.js::get /^\\/legacy\\/(\\d+)$/ handler after audit",
        "POST /api/people -> controller.js::create after audit, requireUser",
        "POST /api/users -> controller.js::create after audit, requireUser",
    ]
    assert app.requests() == ["app.js::get /^\\/legacy\\/(\\d+)$/ handler -> GET /api/users/:id(\\d+) (likely)"]
    assert app.renders() == [
        "app.js::get [ / /home ] handler -> views/home.ejs (likely)",
        "health.js::default.get /health handler -> views/status/up.ejs (likely)",
    ]


def test_routers_in_fields_of_classes(wire):
    app = wire("""
#- src/paths.ts
export enum Paths { Users = "/users" }
export const VERSIONS = { first: "/v1" } as const;
#- src/index.ts
export * from "./paths";
#- src/users.ts
import { Router } from "express";
import { Paths } from "./index";
class UserController {
  list = async () => {};
  async read() {}
}
export class UserRoutes {
  public path = Paths.Users;
  public router = Router();
  constructor(private readonly controller: UserController = new UserController()) {
    this.addRoutes();
  }
  private addRoutes() {
    this.router.get(`${this.path}`, this.controller.list);
    this.router.get(`${this.path}/:id`, this.controller.read.bind(this.controller));
  }
}
#- src/app.ts
import express from "express";
import { VERSIONS } from "./index";
interface Routes { router: express.Router }
export class App {
  public app: express.Application;
  constructor(routes: Routes[]) {
    this.app = express();
    this.mount(routes);
  }
  private mount(routes: Routes[]) {
    routes.forEach((route) => {
      this.app.use(VERSIONS.first, route.router);
    });
  }
}
#- src/server.ts
import { App } from "./app";
import { UserRoutes } from "./users";
const app = new App([new UserRoutes()]);
""")
    assert app.routes() == [
        "GET /v1/users -> src/users.ts::UserController.list",
        "GET /v1/users/:id -> src/users.ts::UserController.read",
    ]


def test_factories_and_functions_that_are_given_a_router(wire):
    app = wire("""
#- src/auth.ts
import { Router } from "express";
const route = Router();
export default (app: Router) => {
  app.use("/auth", route);
  route.post("/login", async () => {});
};
#- src/crud.ts
import express from "express";
export function crud(name: string, list: express.RequestHandler) {
  const router = express.Router();
  router.get(`/${name}`, list);
  return router;
}
#- src/api.ts
import { Router } from "express";
import auth from "./auth";
import { crud } from "./crud";
function listCats() {}
function listDogs() {}
export default () => {
  const app = Router();
  auth(app);
  app.use("/indoor", crud("cats", listCats));
  app.use("/outdoor", crud("dogs", listDogs));
  return app;
};
#- src/config.ts
export default { api: { prefix: "/api" } };
#- src/load.ts
import express from "express";
import routes from "./api";
import config from "./config";
export default ({ app }: { app: express.Application }) => {
  app.get("/files{/:name}", () => {});
  app.use(config.api.prefix, routes());
};
""")
    assert app.routes() == [
        "GET /api/indoor/cats -> src/api.ts::listCats",
        "GET /api/outdoor/dogs -> src/api.ts::listDogs",
        "GET /files -> src/load.ts::default.get /files{/:name} handler",
        "GET /files/:name -> src/load.ts::default.get /files{/:name} handler",
        "POST /api/auth/login -> src/auth.ts::default.post /login handler",
    ]


def test_unknown_prefixes_are_marked(wire):
    app = wire("""
#- app.js
const express = require("express");
const app = express();
const hooks = express.Router();
hooks.post("/paid", function paid() {});
app.use(process.env.HOOKS_PATH, hooks);
for (const name of require("fs").readdirSync("routes")) app.use(`/${name}`, require(`./routes/${name}`));
#- routes/carts.js
const router = require("express").Router();
function list() {}
router.get("/all", list);
module.exports = router;
""")
    assert app.routes() == [
        "GET /{?}/all -> routes/carts.js::list",
        "POST /{?process.env.HOOKS_PATH}/paid -> app.js::post /paid handler",
    ]


def test_clients_tables_and_mocks_declare_no_routes(wire):
    app = wire("""
#- client.js
import { http } from "msw";
import nock from "nock";
import { createServer } from "miragejs";
import request from "request";
http.get("/mocked", () => {});
nock("http://localhost").get("/nocked", () => true);
request.get("/called-back", (error, response) => {});
const server = createServer({});
server.get("/mirage", () => []);
export function read(cache, api, done) {
  cache.get("/key", () => 1);
  api.get("/users", function (error, users) {});
}
""")
    assert app.routes() == []


def test_an_edited_prefix_updates_the_routes_of_other_files(wire):
    app = wire(APPLICATION)
    app.project.write("paths.js", 'exports.API = "/v2";\n')
    app.project.update()
    assert "POST /v2/users -> controller.js::create" in app.routes()
    assert app.project.dump() == app.project.rebuilt().dump()


def test_a_table_that_cannot_be_read_gives_an_unknown_route(wire):
    app = wire("""
#- app.js
const app = require("express")();
for (const r of load()) app[r.method](r.path, r.handler);
function ping() {}
app[process.env.VERB]("/ping", ping);
app[process.env.LISTEN]("mount", ping);
function add(method, path, handler) { app[method](path, handler); }
add("put", "/added", ping);
""")
    assert app.routes() == ["* /ping -> app.js::ping", "* /{?load.path} -> ?", "PUT /added -> app.js::ping"]


def test_a_computed_mount_puts_no_middleware_on_other_routes(wire):
    app = wire("""
#- app.js
const app = require("express")();
function guard(req, res, next) {}
function search() {}
require("fs").readdirSync("routes").forEach((f) => app.use("/" + f, guard, require("./routes/" + f)));
app.use(require(process.env.EXTRA));
app.use("/search", require(`./${process.env.ENGINE}`).router);
app.get("/search", search);
""")
    assert app.routes(steps=True) == ["GET /search -> app.js::search"]


def test_a_function_without_next_is_a_route_under_its_path(wire):
    app = wire("""
#- app.js
const app = require("express")();
function guard(req, res, next) {}
function query(req, res) { res.render("query"); }
app.use("/status", (req, res) => res.send("up"));
app.use("/graphql", guard, query);
app.use("/private", guard);
app.use("/open", require("cors")((req, callback) => {}));
app.use((req, res) => {});
function send() { return fetch("/graphql", { method: "POST" }); }
""")
    assert app.routes(steps=True) == [
        "* /graphql -> app.js::query after guard",
        "* /graphql/* -> app.js::query after guard",
        "* /status -> ?",
        "* /status/* -> ?",
    ]
    assert app.requests() == ["app.js::send -> * /graphql"]
