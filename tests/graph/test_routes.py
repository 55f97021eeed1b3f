"""Routes and templates in each kind of reply. The frameworks have their own tests."""

import json

import pytest

from synapses import SynapsesError
from workspace import ids

APP = """
#- shop/auth.py
def login_required(view): return view
#- shop/feeds.py
from flask import Blueprint, render_template
from shop.auth import login_required
feeds = Blueprint("feeds", __name__, url_prefix="/feeds")

def load(id): return id

@feeds.get("/<int:id>")
@login_required
def show(id):
    return render_template("feed.html", feed=load(id))

@feeds.post("/<int:id>")
def update(id): ...

@feeds.get("/latest")
def latest(): ...
#- shop/users.py
from flask import Blueprint
users = Blueprint("users", __name__)
@users.get("/users/me")
def me(): ...
@users.get("/users/<name>")
def profile(name): ...
#- shop/app.py
from flask import Flask
from shop.feeds import feeds
from shop.users import users
VERSION = "/v1"
app = Flask(__name__)
app.register_blueprint(feeds, url_prefix=VERSION + "/feeds")
app.register_blueprint(users)
#- shop/templates/feed.html
<form method="post" action="/v1/feeds/{{ feed.id }}"><button>Save</button></form>
#- web/feeds.js
export function save(id) { return fetch(`/v1/feeds/${id}`, {method: "POST"}) }
export function whoami() { return fetch("/users/me") }
#- tests/test_feeds.py
def test_show(client): client.get("/v1/feeds/12")
def test_update(client): client.post("/v1/feeds/12")
"""
SHOW, UPDATE = "shop/feeds.py::GET /v1/feeds/<int:id>", "shop/feeds.py::POST /v1/feeds/<int:id>"


@pytest.fixture
def app(project):
    return project.load(APP).commit()


def edit(project, path, old, new):
    text = (project.root / path).read_text()
    assert old in text
    project.write(path, text.replace(old, new))


def broken(project):
    return {item["id"]: item["why"] for item in project.impact().data["broken"]}


def test_routes_lists_each_with_its_handler_and_middleware(app):
    first, *others = json.loads(app.run("routes", "--json").stdout)["routes"]
    assert first | {"handler": first["handler"]["id"]} == {
        "id": SHOW,
        "method": "GET",
        "pattern": "/v1/feeds/<int:id>",
        "name": "feeds.show",
        "path": "shop/feeds.py",
        "line": 7,
        "handler": "shop/feeds.py::show",
        "middleware": ["login_required"],
    }
    assert len(others) == 4
    assert "- 7: GET /v1/feeds/<int:id> -> show, named feeds.show, after login_required\n" in app.routes().markdown


@pytest.mark.parametrize(
    ("text", "handlers"),
    [
        ("POST /v1/feeds/12", ["update"]),
        ("/v1/feeds/12", ["show", "update"]),
        ("users", ["me", "profile"]),
        ("get LATEST", ["latest"]),
        ("login_required", ["show"]),
        ("invoices", []),
    ],
)
def test_routes_takes_a_url_or_words(app, text, handlers):
    assert [route["handler"]["name"] for route in app.routes(text).data["routes"]] == handlers


def test_routes_keeps_to_its_budget_and_scope(app):
    reply = app.routes(budget=100)
    assert reply.data["tokens"] <= 100
    assert len(reply.data["routes"]) + reply.data["omitted"][0]["count"] == 5
    assert len(app.routes(scope="shop/users.py").data["routes"]) == 2


@pytest.mark.parametrize(
    "written",
    [
        SHOW,
        "GET /v1/feeds/12",
        "get /v1/feeds/12/?page=2",
        "GET /v1/feeds/<int:id>",
        "GET /v1/feeds/{id}",
        "GET /v1/feeds/:id",
        "GET https://feeds.example.org/v1/feeds/12",
        "feeds.show",
    ],
)
def test_a_route_can_be_named_in_many_ways(app, written):
    assert "shop/feeds.py::show" in ids(app.show(written))[:2]
    assert "tests/test_feeds.py::test_show" in [test["id"] for test in app.impact(written).data["tests"]]


def test_a_url_that_no_route_answers_is_an_error_that_names_the_other_methods(app):
    with pytest.raises(SynapsesError, match=r"no route answers 'DELETE /v1/feeds/12'; nearest: GET /v1/feeds/<int:id>"):
        app.show("DELETE /v1/feeds/12")
    with pytest.raises(SynapsesError, match="no route answers '/invoices'"):
        app.impact("/invoices")


@pytest.mark.parametrize(
    ("task", "handler"),
    [
        ("POST /v1/feeds/12", "update"),
        ("Why is /v1/feeds/12 so slow?", "show"),
        ("The page (https://example.org/v1/feeds/latest) is empty.", "latest"),
        ('10.0.0.7 - - [12/Mar/2026:10:00:01] "POST /v1/feeds/12?x=1 HTTP/1.1" 500 291', "update"),
        ('at=error method=POST path="/v1/feeds/7" status=503', "update"),
        ('{"method": "POST", "url": "/v1/feeds/7", "status": 500}', "update"),
        ("GET /users/me", "me"),
        ("GET /users/ann", "profile"),
    ],
)
def test_a_url_in_a_task_finds_its_handler(app, task, handler):
    first = app.context(task).data["entities"][0]
    assert (first["name"], "source" in first) == (handler, True)


def test_a_files_path_in_a_task_is_not_a_url(app):
    edit(app, "shop/users.py", '"/users/<name>"', '"/<path:name>"')
    assert not app.context("load fails in /srv/shop/feeds.py").data.get("routes", [])[1:]
    assert "shop/users.py::profile" not in ids(app.context("load fails in /srv/shop/feeds.py"))


def test_a_handler_is_shown_with_its_route_its_requests_and_its_tests(app):
    reply = app.show("update")
    assert set(ids(reply, "callers")) == {UPDATE, "web/feeds.js::save", "shop/templates/feed.html"}
    assert ids(reply, "tests") == ["tests/test_feeds.py::test_update"]
    assert "shop/templates/feed.html" in ids(app.show("shop/feeds.py::show"), "callees")
    assert ids(app.show("feed.html"), "callers") == ["shop/feeds.py::show"]


def test_a_path_leads_from_a_button_to_its_handler(app):
    assert ids(app.path("web/feeds.js::save", "update")) == ["web/feeds.js::save", UPDATE, "shop/feeds.py::update"]
    assert ids(app.path("GET /v1/feeds/3", "load")) == [SHOW, "shop/feeds.py::show", "shop/feeds.py::load"]


def test_a_line_with_a_route_still_belongs_to_its_function(app):
    assert ids(app.show("shop/feeds.py:7"))[0] == "shop/feeds.py::show"


def test_a_link_to_a_route_does_not_make_its_pages_tests_reach_the_handler(app):
    assert [test["id"] for test in app.impact("update").data["tests"]] == ["tests/test_feeds.py::test_update"]


def test_a_changed_prefix_breaks_the_requests_in_every_language(app):
    edit(app, "shop/app.py", '"/v1"', '"/v2"')
    assert broken(app) == {
        "shop/templates/feed.html": "requests the removed route POST /v1/feeds/<int:id>",
        "web/feeds.js::save": "requests the removed route POST /v1/feeds/<int:id>",
        "tests/test_feeds.py::test_show": "likely requests the removed route GET /v1/feeds/<int:id>",
        "tests/test_feeds.py::test_update": "likely requests the removed route POST /v1/feeds/<int:id>",
    }
    changes = {item["id"]: item["change"] for item in app.impact().data["changed"]}
    assert (changes[SHOW], changes[SHOW.replace("v1", "v2")]) == ("removed", "added")


def test_a_request_that_changes_with_its_route_is_not_broken(app):
    edit(app, "shop/users.py", '"/users/me"', '"/me"')
    edit(app, "web/feeds.js", '"/users/me"', '"/me"')
    edit(app, "shop/feeds.py", '"/<int:id>"', '"/<int:number>"')
    assert broken(app) == {}


def test_a_changed_method_breaks_its_requests(app):
    edit(app, "shop/feeds.py", "feeds.post", "feeds.put")
    assert set(broken(app)) == {"shop/templates/feed.html", "web/feeds.js::save", "tests/test_feeds.py::test_update"}


def test_a_request_that_falls_to_a_wider_route_is_broken(app):
    edit(app, "shop/users.py", '@users.get("/users/me")\n', "")
    why = "requests the removed route GET /users/me, and now reaches GET /users/<name>"
    assert broken(app) == {"web/feeds.js::whoami": why}


def test_a_removed_template_breaks_its_renderers(app):
    app.git("mv", "shop/templates/feed.html", "shop/templates/entry.html")
    assert broken(app) == {"shop/feeds.py::show": "renders the removed shop/templates/feed.html"}
    assert "tests/test_feeds.py::test_show" in [test["id"] for test in app.impact().data["tests"]]


def test_rules_do_not_count_a_request_as_an_import(app):
    app.configure(rules=[{"id": "web-is-apart", "from": "web/**", "to": "shop/**"}])
    assert ("web/feeds.js::save", UPDATE) in app.edges("requests")
    assert app.run("rules", "check").returncode == 0


def test_a_route_can_be_claimed_by_its_url(app):
    assert app.claims.claim(["/users/me"], agent="ann").data["granted"]
    assert not app.claims.claim(["shop/users.py"], agent="bob").data["granted"]


def test_a_named_request_says_which_method_is_gone(project):
    project.load("""
#- app.py
from flask import Flask
app = Flask(__name__)
@app.route("/login", methods=["GET", "POST"])
def login(): ...
#- templates/login.html
<form method="post" action="{{ url_for('login') }}"></form>
""").commit()
    edit(project, "app.py", ', "POST"', "")
    assert broken(project) == {"templates/login.html": "requests the removed route POST /login"}


def test_a_razor_page_with_a_route_is_not_called_unread(project):
    reply = project.load("#- Pages/About.cshtml\n@page\n<h1>About</h1>\n").routes().data
    assert ([route["pattern"] for route in reply["routes"]], reply["unread"]) == (["/About"], [])
