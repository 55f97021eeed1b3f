"""`impact NAME` gives every line that a rename has to change, and not only the calls."""


def lines(reply, field):
    return [f"{item['path']}:{line['line']}" for item in reply.data[field] for line in item["lines"]]


def test_imports_and_the_helpers_of_tests_are_listed_with_their_lines(project):
    reply = project.load("""
#- tax.py
def vat(net): ...
def other(): ...
#- cart.py
from tax import (
    other,
    vat,
)
def total(net):
    rates = [vat]
    return vat(net)
#- unused.py
from tax import vat
#- elsewhere.py
from rates import vat
#- test_tax.py
from tax import vat
def taxed(): return vat(1)
def test_helper(): taxed()
def test_direct(): vat(2)
""").impact("vat")
    assert lines(reply, "callers") == ["cart.py:6", "cart.py:7"]
    assert lines(reply, "imports") == ["cart.py:3", "unused.py:1"]
    assert lines(reply, "tests") == ["test_tax.py:4"]
    assert lines(reply, "test_users") == ["test_tax.py:2", "test_tax.py:1"]
    assert [mention["path"] for mention in reply.data["mentions"]] == ["elsewhere.py"]


def test_a_method_that_is_passed_from_a_receiver_of_unknown_type_is_a_possible_use(project):
    reply = project.load("""
#- job.py
class Job:
    def flush(self): ...
#- boot.py
def boot(job, loop):
    # job.flush runs later.
    loop.call_soon(job.flush)
def other(stream, loop): loop.call_soon(stream.flush)
""").impact("Job.flush")
    assert lines(reply, "possible_callers") == ["boot.py:3"]


def test_a_field_is_used_by_its_accessors_and_by_their_callers(project):
    reply = project.load("""
#- Book.java
class Book {
    private String title;
    String getTitle() {
        return title;
    }
    String describe() { return title; }
}
#- Shelf.java
class Shelf {
    String label(Book book) { return book.getTitle(); }
    String list(Book book) { return book.describe(); }
}
""").impact("Book.title")
    assert lines(reply, "callers") == ["Book.java:3", "Book.java:4", "Book.java:6", "Shelf.java:2"]


def test_a_function_that_calls_itself_has_that_line_and_still_no_known_callers(project):
    reply = project.load("#- a.py\ndef walk(node):\n    walk(node.next)\n").impact("walk")
    assert lines(reply, "callers") == ["a.py:2"]
    assert "No known callers of walk but itself" in reply.markdown


def mentions(reply):
    return sorted(f"{mention['path']}:{mention['line']}" for mention in reply.data["mentions"])


def test_a_route_is_mentioned_where_its_path_stands_without_an_edge(project):
    project.load("""
#- app.py
from flask import Flask
app = Flask(__name__)
@app.get("/user/setting")
def page(): ...
@app.post("/user/setting")
def save(): ...
@app.get("/items/<int:id>/edit")
def edit(id): ...
OPEN = ["/user/setting"]
OTHERS = ["/user/settings", "/user/setting/mail", "lib/items/a"]
#- README.md
Open https://example.com/user/setting.
Then go to `/items/7/edit`.
""").commit()
    assert mentions(project.impact("GET /user/setting")) == ["README.md:1", "app.py:9"]
    assert mentions(project.impact("GET /items/7/edit")) == ["README.md:2"]
    project.write("app.py", (project.root / "app.py").read_text().replace('t("/user/setting")', 't("/me")'))
    assert mentions(project.impact()) == ["README.md:1", "app.py:9"]


def test_a_field_is_mentioned_as_columns_and_keys_spell_it_but_not_as_a_variable(project):
    reply = project.load("""
#- user.go
package p
type User struct {
    LastSeen int
}
func Load() {
    last_seen := 1
    order("last_seen DESC")
}
#- web/app.json
{"lastSeen": 3}
""").impact("User.LastSeen")
    assert mentions(reply) == ["user.go:7", "web/app.json:1"]


def test_the_comment_above_a_definition_is_listed_however_common_its_name_is(project):
    project.write("notes.md", "Execute it.\n" * 40)
    reply = project.load("#- a.go\npackage p\ntype T struct{}\n// Execute runs.\nfunc (T) Execute() {}\n").impact(
        "Execute"
    )
    assert mentions(reply) == ["a.go:3"]


def test_a_queued_task_is_checked_against_its_new_parameters(project):
    source = "#- jobs.py\nfrom celery import shared_task\n@shared_task\ndef job(a): ...\ndef start(): job.delay(1)\n"
    project.load(source).commit().load(source.replace("job(a)", "job(a, b)"))
    assert [item["why"] for item in project.impact().data["broken"]] == ["calls job, which needs `b`"]


def test_a_parameter_is_not_djangos_settings_and_a_comment_only_describes_a_variable(project):
    project.load("""
#- site/settings.py
import os
PAGE_SIZE = os.environ["PAGE_SIZE"]
#- shop.py
from django.conf import settings
def own(): return settings.PAGE_SIZE
def other(settings): return settings.PAGE_SIZE
#- run.sh
# PAGE_SIZE=3
""").commit()
    assert [line for line in lines(project.impact("site/settings.py::PAGE_SIZE"), "callers") if "shop" in line] == [
        "shop.py:2"
    ]
    project.write("site/settings.py", "PAGE_SIZE = 3\n")
    reply = project.impact().data
    assert [item["why"].split()[0] for item in reply["broken"] + reply["callers"] if item["path"] == "run.sh"] == [
        "describes"
    ]


def test_an_overload_that_calls_another_has_that_line(project):
    reply = project.load("""
#- Session.java
class Session {
    int user() {
        return user(1);
    }
    int user(int id) { return id; }
}
""").impact("Session.user")
    assert lines(reply, "callers") == ["Session.java:3"]


def test_a_call_of_several_lines_has_the_line_of_its_handler_or_its_url(project):
    project.load("""
#- views.py
def token(request): ...
#- urls.py
from django.urls import path
import views
urlpatterns = [
    path(
        "auth/token",
        views.token,
    ),
]
#- test_token.py
def test_token(client):
    client.post(
        "/auth/token",
    )
    client.get("/auth/token")
    print("/auth/token")
""")
    assert lines(project.impact("views.token"), "callers") == ["urls.py:4", "urls.py:6"]
    reply = project.impact("/auth/token")
    assert lines(reply, "tests") == ["test_token.py:2", "test_token.py:3", "test_token.py:5"]
    assert mentions(reply) == ["test_token.py:6", "urls.py:5"]


def test_a_route_is_mentioned_without_the_base_of_its_api_and_as_a_relative_url(project):
    project.load("""
#- app.py
from flask import Flask
app = Flask(__name__)
@app.post("/api/v1/auth/login")
def enter(): ...
@app.get("/basePath")
def base(): ...
#- notes.yml
- /auth/login
- /admin/auth/login
- /login
- load("basePath")
- the basePath
- /auth/login/{provider}
""")
    assert mentions(project.impact("POST /api/v1/auth/login")) == ["notes.yml:1"]
    assert mentions(project.impact("GET /basePath")) == ["notes.yml:4"]


def test_a_common_column_is_mentioned_beside_what_its_class_stands_for(project):
    reply = project.load("""
#- a.go
package p
type NoteDTO struct { Modified string }
func notes() string { return " ORDER BY note.modified" }
#- b.go
package p
func files() string { return " ORDER BY modified" }
""").impact("NoteDTO.Modified")
    assert mentions(reply) == ["a.go:3"]
