import pytest

ROUTES = """
app.get("/books/:id", () => {});
app.get("/books/new", () => {});
"""
CONTROLLER = """
import { Controller, Get } from "@nestjs/common";
@Controller("books")
class Books {
  @Get(":id") read() {}
  @Get("new") form() {}
}
"""
EXPRESS = 'import express from "express";\n'
KOA = 'import Koa from "koa";\nimport Router from "@koa/router";\n'
HONO = 'import { Hono } from "hono";\n'
FASTIFY = 'import Fastify from "fastify";\n'
IN_OTHER_FILE = f'import add from "./add";\nadd(app);\n#- add.js\nexport default function add(app) {{{ROUTES}}}'
SERVERS = {
    "express": (f"{EXPRESS}const app = express();{ROUTES}", True, True),
    "express, untyped": (f"{EXPRESS}const app = express();{IN_OTHER_FILE}", True, True),
    "express, sensitive": (
        f"{EXPRESS}const app = express.Router({{ caseSensitive: true }}); express().use(app);{ROUTES}",
        False,
        True,
    ),
    "koa": (f"{KOA}const app = new Router(); new Koa().use(app.routes());{ROUTES}", True, True),
    "hono": (f"{HONO}const app = new Hono();{ROUTES}", False, True),
    "hono, untyped": (f"{HONO}const app = new Hono();{IN_OTHER_FILE}", False, True),
    "fastify": (f"{FASTIFY}const app = Fastify();{ROUTES}", False, False),
    "fastify, untyped": (f"{FASTIFY}const app = Fastify();{IN_OTHER_FILE}", False, False),
    "nestjs": (CONTROLLER, True, True),
    "nestjs on fastify": (f"{CONTROLLER}NestFactory.create(Root, new FastifyAdapter());", False, False),
}


def requests(wire, server, url):
    return wire(f'\n#- server.ts\n{server}\n#- client.js\nfunction send() {{ return fetch("{url}"); }}\n').requests()


@pytest.mark.parametrize("server", SERVERS)
def test_only_some_routers_ignore_case(wire, server):
    source, ignores_case, _ = SERVERS[server]
    assert requests(wire, source, "/Books/7") == (["client.js::send -> GET /books/:id"] if ignores_case else [])


@pytest.mark.parametrize("server", SERVERS)
def test_only_some_routers_take_the_first_match(wire, server):
    source, _, takes_first_match = SERVERS[server]
    first = ["client.js::send -> GET /books/:id (likely)", "client.js::send -> GET /books/new (possible)"]
    assert requests(wire, source, "/books/new") == (
        first if takes_first_match else ["client.js::send -> GET /books/new"]
    )
