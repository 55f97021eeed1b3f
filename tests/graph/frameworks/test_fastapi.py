API = """
#- config.py
class Settings:
    API: str = "/api/v1"
settings = Settings()
#- deps.py
from typing import Annotated
from fastapi import Depends
from fastapi.security import OAuth2PasswordBearer

bearer = OAuth2PasswordBearer(tokenUrl="/login")
class User: ...
class Paging:
    def __init__(self, page: int = 1): ...
def get_db(): ...
def current_user(db=Depends(get_db), token: str = Depends(bearer)): ...
def audit(): ...
def has_role(role):
    return lambda: role
CurrentUser = Annotated[User, Depends(current_user)]
#- items.py
from typing import Annotated
from fastapi import APIRouter, Depends, Query
from deps import CurrentUser, Paging, get_db, has_role

router = APIRouter(prefix="/items")

@router.get("/")
def index(paging: Annotated[Paging, Depends()], q: str = Query("")): ...

@router.put("/{id}", dependencies=[Depends(has_role("editor"))])
def update(id: int, user: CurrentUser): ...

@router.websocket("/live")
async def live(db=Depends(get_db)): ...

def download(name: str): ...
router.add_api_route("/files/{name:path}", download, methods=["GET", "HEAD"])
#- app.py
from fastapi import Depends, FastAPI
import items
from config import settings
from deps import audit

def add_health(app):
    @app.get("/health")
    def health(): ...

app, admin = FastAPI(), FastAPI(dependencies=[Depends(audit)])
app.include_router(items.router, prefix=settings.API)
add_health(admin)
app.mount("/admin", admin)
"""


def test_routers_mounts_and_dependencies(wire):
    assert wire(API).routes(steps=True) == [
        "GET /admin/health -> app.py::add_health.health after audit",
        "GET /api/v1/items/ -> items.py::index after Paging",
        "GET /api/v1/items/files/{name:path} -> items.py::download",
        "HEAD /api/v1/items/files/{name:path} -> items.py::download",
        "PUT /api/v1/items/{id} -> items.py::update after has_role, get_db, OAuth2PasswordBearer, current_user",
        "WS /api/v1/items/live -> items.py::live after get_db",
    ]


def test_the_test_client(wire):
    app = wire(f"""{API}
#- test_items.py
from unittest import mock
from fastapi.testclient import TestClient
from httpx import ASGITransport, AsyncClient
from app import app
from config import settings

def test_file(client: TestClient):
    client.get(f"{{settings.API}}/items/files/a/b.txt")

def test_live():
    with TestClient(app, base_url="http://shop.example/api/v1") as client:
        client.websocket_connect("/items/live")

@mock.patch("/admin/health")
async def test_update():
    async with AsyncClient(transport=ASGITransport(app=app), base_url="http://shop.example") as client:
        await client.request("PUT", app.url_path_for("update", id=1))
""")
    assert app.requests() == [
        "test_items.py::test_file -> GET /api/v1/items/files/{name:path}",
        "test_items.py::test_live -> WS /api/v1/items/live",
        "test_items.py::test_update -> PUT /api/v1/items/{id}",
    ]


def test_an_edit_to_the_prefix_updates_the_routes_as_a_rebuild_would(wire, project):
    app = wire(API)
    app.routes()
    project.write("config.py", 'class Settings:\n    API: str = "/v2"\nsettings = Settings()\n')
    project.update()
    assert "GET /v2/items/ -> items.py::index" in app.routes()
    assert project.dump() == project.rebuilt().dump()


def test_an_earlier_route_takes_the_request_of_a_more_specific_one(wire):
    app = wire("""
#- main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/users/{id}")
def by_id(id): ...
@app.get("/users/me")
def me(): ...
#- test_main.py
def test_me(client): client.get("/users/me")
""")
    assert app.requests() == [
        "test_main.py::test_me -> GET /users/me (possible)",
        "test_main.py::test_me -> GET /users/{id} (likely)",
    ]


def test_a_router_that_nothing_mounts_has_an_unknown_prefix(wire):
    app = wire("""
#- main.py
from fastapi import APIRouter, FastAPI
app, unused = FastAPI(), APIRouter(prefix="/old")
@unused.get("/items")
def items(): ...
""")
    assert app.routes() == ["GET /{?}/old/items -> main.py::items"]


def test_another_local_port_is_probably_another_program(wire):
    app = wire("""
#- main.py
import httpx
from fastapi import FastAPI
app = FastAPI()
@app.post("/api/chat")
def chat(): ...
#- model.py
import httpx
def complete(): httpx.post("http://localhost:11434/api/chat")
def try_out(): httpx.post("http://localhost:8000/api/chat")
""")
    assert app.requests() == [
        "model.py::complete -> POST /api/chat (possible)",
        "model.py::try_out -> POST /api/chat (likely)",
    ]


def test_an_unknown_prefix_stands_for_the_mounts_past_the_limit(wire):
    mounts = "".join(f'app.include_router(pages, prefix="/v{n}")\n' for n in range(70))
    routes = wire(f"""
#- main.py
from fastapi import APIRouter, FastAPI
app, pages = FastAPI(), APIRouter()
@pages.get("/a")
def a(): ...
{mounts}""").routes()
    assert (len(routes), routes[-1]) == (65, "GET /{?}/a -> main.py::a")
