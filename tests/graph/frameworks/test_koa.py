APPLICATION = """
#- app.js
const Koa = require("koa");
const mount = require("koa-mount");
const Router = require("@koa/router");
const posts = require("./posts");
const app = new Koa();
const api = new Koa();
const forums = new Router({ prefix: "/forums" });
function requireUser(ctx, next) {}
function readForum(ctx) {
  ctx.redirect(forums.url("forum", 3));
}
forums.get("forum", "/:id", readForum);
forums.use("/:id/posts", requireUser, posts.routes(), posts.allowedMethods());
api.use(forums.routes());
app.use(mount("/api", api));
module.exports = { app, forums };
#- posts.js
const Router = require("@koa/router");
const router = new Router();
router.prefix("/v1");
router
  .get("/", async (ctx) => ctx.render("posts"))
  .del("/:post", async (ctx) => {});
function search() {}
router.register("/search", ["get", "post"], search);
module.exports = router;
#- views/posts.pug
p Posts
"""


def test_nested_routers_and_mounted_applications(wire):
    app = wire(APPLICATION)
    assert app.routes(names=True, steps=True) == [
        "DELETE /api/forums/:id/posts/v1/:post -> posts.js::del /:post handler after requireUser",
        "GET /api/forums/:id -> app.js::readForum named forum",
        "GET /api/forums/:id/posts/v1 -> posts.js::get / handler after requireUser",
        "GET /api/forums/:id/posts/v1/search -> posts.js::search after requireUser",
        "POST /api/forums/:id/posts/v1/search -> posts.js::search after requireUser",
    ]
    assert app.requests() == ["app.js::readForum -> GET /api/forums/:id (likely)"]
    assert app.renders() == ["posts.js::get / handler -> views/posts.pug (likely)"]


def test_a_router_that_may_be_mounted_by_unknown_code_has_an_unknown_prefix(wire):
    app = wire("""
#- api.ts
import Router from "koa-router";
import type Koa from "koa";
export function serve(app: Koa, plugins) {
  const router = new Router({ prefix: "/api" });
  router.post("users.list", async () => {});
  plugins.forEach((plugin) => router.use("/", plugin.routes()));
  app.use(router.routes());
}
#- plugin.ts
import Router from "koa-router";
const router = new Router();
router.post("hooks.list", async () => {});
""")
    assert app.routes() == [
        "POST /api/users.list -> api.ts::serve.post users.list handler",
        "POST /{?}/hooks.list -> plugin.ts::post hooks.list handler",
    ]


def test_an_edited_prefix_updates_the_routes_of_other_files(wire):
    app = wire(APPLICATION)
    app.project.write("app.js", (app.project.root / "app.js").read_text().replace('"/forums"', '"/boards"'))
    app.project.update()
    assert "GET /api/boards/:id/posts/v1/search -> posts.js::search" in app.routes()
    assert app.project.dump() == app.project.rebuilt().dump()
