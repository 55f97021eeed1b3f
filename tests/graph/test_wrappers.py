import pytest

from synapses import SynapsesError
from wiring import Wiring

APP = """
#- server.py
from acme import web
@web.endpoint("/users/:id", verb="PUT")
def update(id): ...
def page(): return web.show("profile")
#- rpc.py
def send(name): return transport.call(name)
#- test_server.py
from rpc import send
def test_update(): send("users/7")
#- views/profile.mustache
Hello
"""
WRAPPERS = [
    {"call": "acme.web.endpoint", "kind": "route", "prefix": "/api", "method_argument": "verb"},
    {"call": "rpc.py::send", "kind": "request", "prefix": "/api/", "method": "PUT"},
    {"call": "show", "kind": "render", "suffix": ".mustache"},
]


def test_a_project_describes_its_wrappers_as_data(wire):
    app = wire(APP)
    assert (app.routes(), app.requests(), app.renders()) == ([], [], [])
    app.project.configure(wrappers=WRAPPERS)
    assert app.routes() == ["PUT /api/users/:id -> server.py::update"]
    assert app.requests() == ["test_server.py::test_update -> PUT /api/users/:id"]
    assert app.renders() == ["server.py::page -> views/profile.mustache"]
    assert app.project.dump() == app.project.rebuilt().dump()
    app.project.configure()
    assert app.routes() == []


def test_a_diff_is_read_with_the_wrappers(project):
    project.load(APP).configure(wrappers=WRAPPERS)
    project.commit().write("server.py", (project.root / "server.py").read_text().replace("/users/", "/people/"))
    assert [item["id"] for item in project.impact().data["broken"]] == ["test_server.py::test_update"]
    assert Wiring(project).routes() == ["PUT /api/people/:id -> server.py::update"]


@pytest.mark.parametrize(
    ("wrapper", "key"),
    [
        ({"call": "a.{b,c}", "kind": "route"}, "call"),
        ({"call": "send", "kind": "job"}, "kind"),
        ({"call": "send", "kind": "request", "path": "first one"}, "path"),
    ],
)
def test_a_bad_wrapper_is_refused_by_name(project, wrapper, key):
    project.load(APP).configure(wrappers=[wrapper])
    with pytest.raises(SynapsesError, match=rf"wrappers\[0\]\.{key}"):
        project.routes()
