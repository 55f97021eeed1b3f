SERVER = """
#- server/trpc.ts
import { initTRPC } from "@trpc/server"
const t = initTRPC.context<Context>().create()
function timing(options) {}
export const { router, mergeRouters, createCallerFactory } = t
export const publicProcedure = t.procedure.use(t.middleware(timing))
export const userProcedure = publicProcedure.use(({ next }) => next())
#- server/post.ts
import { publicProcedure, router, userProcedure } from "./trpc"
function removePost() {}
export const postRouter = router({
  list: publicProcedure.input(schema).query(async () => db.query("posts")),
  admin: { remove: userProcedure.mutation(removePost) },
})
#- server/root.ts
import { createCallerFactory, mergeRouters, publicProcedure, router } from "./trpc"
import { postRouter } from "./post"
const health = publicProcedure.query(() => "ok")
export const appRouter = mergeRouters(router({ post: postRouter }), router({ health }))
export const createCaller = createCallerFactory(appRouter)
"""


def test_procedures_are_routes_under_the_adapters_endpoint(wire, project):
    app = wire(SERVER)
    assert app.routes(steps=True) == [
        "GET /health -> server/root.ts::health handler after timing",
        "GET /post.list -> server/post.ts::list after timing",
        "POST /post.admin.remove -> server/post.ts::removePost after timing, userProcedure",
    ]
    adapter = """
import { fetchRequestHandler } from "@trpc/server/adapters/fetch"
import { appRouter } from "./root"
export const serve = (req) => fetchRequestHandler({ endpoint: "/api/trpc", router: appRouter, req })
"""
    project.write("server/serve.ts", adapter)
    project.update()
    assert "GET /api/trpc/post.list -> server/post.ts::list named post.list" in app.routes(names=True)
    assert project.dump() == project.rebuilt().dump()


def test_clients_and_callers_request_procedures(wire):
    fixture = """
#- web/client.ts
import { createTRPCClient } from "@trpc/client"
import { createTRPCReact } from "@trpc/react-query"
import { createTRPCContext } from "@trpc/tanstack-react-query"
export const hooks = createTRPCReact<AppRouter>()
export const plain = createTRPCClient<AppRouter>({ links: [] })
export const { useTRPC } = createTRPCContext<AppRouter>()
#- web/Posts.tsx
import { hooks, plain, useTRPC } from "./client"
export function Posts() { return hooks.post.list.useQuery() }
export function Refresh() { const utils = hooks.useUtils(); utils.post.list.invalidate(); utils.health.fetch() }
export function Options() { const trpc = useTRPC(); return useMutation(trpc.post.admin.remove.mutationOptions()) }
export const check = () => plain.health.query()
export const passed = (context) => context.trpc.post.list.query()
export const stored = (db) => db.post.list.query()
#- server/post.test.ts
import { appRouter, createCaller } from "./root"
it("lists", async () => { const caller = createCaller({}); await caller.post.list() })
it("removes", async () => { await appRouter.createCaller({}).post.admin.remove() })
it("is passed", async ({ apiCallers }) => { await apiCallers[0].post.list() })
"""
    assert wire(SERVER + fixture).requests() == [
        "server/post.test.ts::is passed -> GET /post.list (likely)",
        "server/post.test.ts::lists -> GET /post.list",
        "server/post.test.ts::removes -> POST /post.admin.remove",
        "web/Posts.tsx::Options -> POST /post.admin.remove",
        "web/Posts.tsx::Posts -> GET /post.list",
        "web/Posts.tsx::Refresh -> GET /health",
        "web/Posts.tsx::check -> GET /health",
        "web/Posts.tsx::passed -> GET /post.list (likely)",
    ]


def test_server_mounts_the_adapter_and_a_router_is_loaded_lazily(wire):
    fixture = """
#- server/app.ts
import express from "express"
import { lazy } from "@trpc/server"
import * as adapter from "@trpc/server/adapters/express"
import { router } from "./trpc"
express().use("/rpc", adapter.createExpressMiddleware({ router: router({ old: lazy(() => import("./post")) }) }))
"""
    assert "GET /rpc/old.list -> server/post.ts::list" in wire(SERVER + fixture).routes()
