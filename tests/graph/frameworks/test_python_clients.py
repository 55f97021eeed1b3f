import pytest

SERVER = """
#- server.py
from flask import Flask
app = Flask(__name__)

@app.route("/api/users/<name>", methods=["GET", "POST"])
def user(name): ...

@app.get("/api/status")
def status(): ...
"""
IMPORTS = """
import os, urllib.request
from urllib.parse import urljoin
import aiohttp, httpx, pytest, requests, responses
"""
USER, STATUS = "/api/users/<name>", "GET /api/status"


def requested(wire, code):
    app = wire(f"{SERVER}#- test_api.py{IMPORTS}{code}\n")
    return [edge.partition(" -> ")[2] for edge in app.requests()]


@pytest.mark.parametrize(
    ("call", "route"),
    [
        ('requests.post("http://localhost:5000/api/users/ann")', f"POST {USER}"),
        ('requests.Session().request("GET", url="http://localhost/api/status")', STATUS),
        ('httpx.AsyncClient(base_url="http://localhost/api").get("status")', STATUS),
        ('aiohttp.ClientSession("http://localhost").get("/api/status")', STATUS),
        ('urllib.request.urlopen("http://localhost/api/users/ann", data=b"x")', f"POST {USER}"),
        ('requests.get("/api/{}/{name}".format("users", name=name))', f"GET {USER}"),
        ('requests.get("/%s/users/%d" % ("api", number))', f"GET {USER}"),
        ('requests.get("/api/%(page)s" % {"page": "status"})', STATUS),
        ('requests.get("/".join(["", "api", "/status/".strip("/")]))', STATUS),
        ('requests.get(urljoin("http://localhost/api/index", "status"))', STATUS),
        ('requests.get(os.getenv("API", "http://localhost/api") + str("/status"))', STATUS),
        ('requests.get({"a": "/api/status"}.get("a"))', STATUS),
        ('getattr(requests, "post")("/api/users/ann")', f"POST {USER}"),
        ('admin.get("/api/status")', f"{STATUS} (likely)"),
    ],
)
def test_a_request_reaches_its_route(wire, call, route):
    assert requested(wire, f"def test_it(admin, name, number):\n    {call}") == [route]


def test_mocks_dictionaries_and_other_hosts_are_no_requests(wire):
    code = """
def test_it(requests_mock, paths, spec):
    requests.get("https://example.com/api/status")
    httpx.Client(base_url="https://example.com").get("/api/status")
    requests.get(os.environ.get("API", "https://example.com") + "/api/status")
    responses.get("http://localhost/api/status")
    requests_mock.post("/api/users/ann")
    paths.get("/api/status")
    spec["paths"].get("/api/status")
    {"/api/status": 1}.get("/api/status")
"""
    assert requested(wire, code) == []


def test_a_parametrized_test_requests_each_row(wire):
    code = """
@pytest.mark.parametrize("method, url", [("GET", "/api/status"), pytest.param("POST", "/api/users/ann", id="x")])
def test_it(method, url):
    requests.request(method, url)
"""
    assert requested(wire, code) == [STATUS, f"POST {USER}"]


def test_a_loop_over_a_dictionary_requests_each_key(wire):
    code = """
def test_it():
    for number, (url, code) in enumerate({"/api/status": 200, "/api/users/ann": 404}.items()):
        requests.get(url)
"""
    assert requested(wire, code) == [STATUS, f"GET {USER}"]


def test_a_template_that_is_read_from_its_file(wire):
    app = wire("""
#- mail.py
from pathlib import Path
def load(name):
    return (Path(__file__).parent / "emails" / name).read_text()
def welcome():
    return load("welcome.html")
def licence():
    return (Path(__file__).parent / "emails" / "notes.txt").read_text()
#- emails/welcome.html
Welcome
#- emails/reset.html
Reset
#- emails/notes.txt
Notes
""")
    assert app.renders() == ["mail.py::welcome -> emails/welcome.html (likely)"]


def test_a_lambda_whose_body_is_a_comprehension_does_not_lose_the_file(wire):
    code = 'requests.get("/api/status", hooks=lambda responses: [each.url for each in responses])'
    assert requested(wire, code) == [STATUS]
