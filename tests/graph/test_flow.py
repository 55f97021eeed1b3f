"""A question about an event gets its main line, from the entry down, and any other task only a small section."""

import pytest

from synapses_graph.context.flow.question import flow_question
from synapses_graph.search.task import parse_task_text
from workspace import ids

ACCOUNTS = """
#- site/web.py
from flask import Flask, render_template, request
from site.accounts import register_account
from site.log import log
app = Flask(__name__)
@app.get("/signup")
def signup_form():
    return render_template("form.html")
@app.post("/signup")
def submit():
    log("signing up")
    try:
        account = register_account(request.form["email"])
    except ValueError:
        report_problem(request)
    return render_template("welcome.html", name=account.display_name())
@app.post("/invite")
def invite():
    register_account(request.form["friend"])
def report_problem(request):
    kind = request.headers["accept"]
    body = request.form
    size = len(body)
    return kind, size
#- site/accounts.py
from django.dispatch import Signal, receiver
from site.log import log
from site.store import Account, Store
from site.tasks import mail_greeting
joined = Signal()
def register_account(email, store: Store = None) -> Account:
    log("registering")
    account = Account(email)
    store.put(account)
    joined.send(sender=Account, account=account)
    return account
@receiver(joined)
def on_joined(account, **rest):
    mail_greeting.delay(account.email)
#- site/store.py
class Account:
    def __init__(self, email):
        self.email = email
    def display_name(self):
        return self.email
class Store:
    def put(self, account):
        raise NotImplementedError
class SqlStore(Store):
    def put(self, account):
        self.db.execute("INSERT INTO accounts VALUES (?)", account.email)
#- site/tasks.py
from celery import shared_task
@shared_task
def mail_greeting(address):
    smtp.sendmail(address)
#- site/log.py
def log(text):
    stream.send(text)
#- site/templates/form.html
<form></form>
#- site/templates/welcome.html
<p>Hello {{ name }}</p>
#- tests/test_accounts.py
from site.store import Store
class FakeStore(Store):
    def put(self, account):
        self.db.execute("INSERT INTO accounts VALUES (?)", account.email)
""".replace("site", "club")
MAIN_LINE = ["POST /signup", "submit", "register_account", "SqlStore.put", "on_joined", "mail_greeting", "welcome.html"]


def steps(packet):
    return [step["id"].partition("::")[2] or step["id"].rpartition("/")[2] for step in packet.data["flow"]]


def test_flow_runs_from_the_route_to_the_store_the_queue_and_the_template(project):
    project.load(ACCOUNTS)
    for task in ("What happens when a user signs up?", "what happens on POST /signup", "Trace POST /signup"):
        assert [name for name in steps(project.context(task)) if name != "report_problem"] == MAIN_LINE
    packet = project.context("What happens when a user signs up?")
    assert packet.markdown.index("## Flow") < packet.markdown.index("## club/web.py")
    assert "SqlStore.put (club/store.py:10-11), likely called by 3 through Store.put\n  9\tstore.put(account)\n" in (
        packet.markdown
    )
    assert packet.data["flow"][2] == {
        "id": "club/accounts.py::register_account",
        "calls": ["club/store.py::SqlStore.put", "club/accounts.py::on_joined"],
        "step": 3,
        "path": "club/accounts.py",
        "line": 6,
        "from": {
            "id": "club/web.py::submit",
            "line": 12,
            "text": 'account = register_account(request.form["email"])',
            "confidence": "exact",
        },
    }
    assert ids(packet)[: len(packet.data["flow"])] == [step["id"] for step in packet.data["flow"]]
    assert "club/log.py::log" not in ids(packet)


def test_entry_is_found_from_a_hit_in_the_middle_and_the_others_are_named(project):
    project.load(ACCOUNTS)
    packet = project.context("What happens when the greeting is mailed?")
    assert steps(packet)[0].startswith("POST /")
    assert steps(packet)[2:6] == MAIN_LINE[2:6]
    others = [entry["id"].partition("::")[2] for entry in packet.data["other_entries"]]
    assert sorted([steps(packet)[0], *others]) == ["POST /invite", "POST /signup"]


def test_named_function_starts_the_flow_and_scope_limits_it(project):
    project.load(ACCOUNTS)
    packet = project.context("What happens when register_account() is called?")
    assert steps(packet) == MAIN_LINE[2:6]
    assert "reached from club/web.py::invite, club/web.py::submit\n" in packet.markdown
    scoped = project.context("What happens when register_account() is called?", scope="club/accounts.py")
    assert steps(scoped) == ["register_account", "on_joined"]


def test_larger_budget_gives_more_steps_and_source_and_none_is_exceeded(project):
    padding = "".join(f"    total = total + weight[{n}]\n" for n in range(12))
    stages = "".join(f"def stage{n}(total):\n{padding}    db.save(total)\n" for n in range(30))
    calls = "".join(f"    stage{n}(0)\n" for n in range(30))
    project.write("jobs.py", f"from celery import shared_task\n@shared_task\ndef close_month():\n{calls}{stages}")
    sizes = []
    for budget in (100, 250, 1000, 4000, 12_000):
        packet = project.context("What happens when the month is closed?", budget=budget)
        assert len(packet.markdown.encode()) / 3.5 <= budget
        listed = packet.data.get("flow", [])
        assert [step["line"] for step in listed] == sorted(step["line"] for step in listed)
        assert len(listed) == 31 or packet.data["omitted"]
        sizes.append((len(listed), sum("source" in entity for entity in packet.data["entities"])))
    assert sizes == sorted(set(sizes))
    assert sizes[-1] == (31, 31)


def test_click_leads_through_the_request_to_the_server(project):
    project.load("""
#- web/cart.ts
export async function onEmptyCart() {
  await fetch("/api/lines", { method: "DELETE" });
}
#- server/app.ts
import express from "express";
const app = express();
app.delete("/api/lines", dropLines);
function dropLines(req, res) {
  db.query("DELETE FROM lines");
  res.redirect("/api/done");
}
app.get("/api/done", function done() { db.save(); });
""")
    packet = project.context("What happens when onEmptyCart runs?")
    assert steps(packet) == ["onEmptyCart", "DELETE /api/lines", "dropLines"]
    assert "requested by web/cart.ts::onEmptyCart" in project.context("What happens on DELETE /api/lines?").markdown


def test_command_reaches_its_handler_through_a_bus_that_is_not_known(project):
    project.load("""
#- Orders.cs
using Microsoft.AspNetCore.Mvc;
public record PlaceOrderCommand(int Id);
public record CancelOrderCommand(int Id);
[ApiController] public class OrdersController(Acme.IBus bus) : ControllerBase {
    [HttpPost("/orders")] public void Create(int id) {
        bus.SendAsync(new PlaceOrderCommand(id));
    }
}
public class Placing(Db db) {
    public void HandleAsync(PlaceOrderCommand command) {
        db.SaveChanges();
    }
}
public class Cancelling(Db db) {
    public void HandleAsync(CancelOrderCommand command) {
        db.SaveChanges();
    }
}
""")
    packet = project.context("What happens when a customer places an order?")
    assert steps(packet) == ["POST /orders", "OrdersController.Create", "Placing.HandleAsync"]
    assert "Placing.HandleAsync (Orders.cs:10-12), possibly called by 2\n" in packet.markdown


def test_other_tasks_and_intents_keep_their_hits_first(project):
    project.load(ACCOUNTS)
    report = project.context("register_account fails for a long email")
    assert report.data["flow"][0] == {
        "id": "club/accounts.py::register_account",
        "calls": [
            "club/store.py::Account.__init__",
            "club/store.py::Store.put",
            "club/accounts.py::on_joined",
        ],
    }
    assert report.markdown.index("## club/accounts.py") < report.markdown.index("## Flow")
    assert "flow" not in project.context("What happens when a user signs up?", intent="debug").data
    assert "other_entries" not in (unknown := project.context("What happens when a zebra is submitted?")).data
    assert "POST /signup" not in steps(unknown)


@pytest.mark.parametrize(
    ("task", "event"),
    [
        ("Explain what happens, step by step, when a new customer checks out.", "when checkout"),
        ("When someone logs in, what happens?", "when login"),
        ("Walk me through what happens when an invoice is sent", "when an invoice is send"),
        ("How does the password reset flow work?", "when password reset"),
        ("How is POST /v1/flow handled?", "when POST /v1/flow"),
        ("What happens when a user account is closed?", "when a user account is closed"),
        ("What happens when it arrives?", None),
        ("Trace id is missing from the logs", None),
        ("Login fails\nWhat happens when I log in: a blank page", None),
        ("What happens when I save?\n" + "It crashes with a long report. " * 20, None),
        ("Add a step to the signup flow", None),
    ],
)
def test_only_a_question_about_an_event_asks_for_a_flow(task, event):
    question = flow_question(parse_task_text(task))
    assert (question.event.text if question else None) == event


def test_a_view_that_is_returned_by_name_comes_after_the_work_and_a_nested_route_is_another_event(project):
    project.load("""
#- src/main/java/Owners.java
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.PostMapping;
@Controller
class Owners {
    OwnerStore store;
    @PostMapping("/owners/new")
    String processCreationForm(String name) {
        store.insert(name);
        return "done";
    }
    @PostMapping("/owners/{id}/visits/new")
    String processNewVisitForm(Owner owner, String day) {
        owner.addVisit(day);
        return "done";
    }
}
#- src/main/java/Owner.java
class Owner {
    void addVisit(String day) { visits.add(day); }
}
#- src/main/java/OwnerStore.java
class OwnerStore {
    void insert(String row) { db.save(row); }
}
#- src/main/resources/templates/done.html
<p>Done</p>
""")
    packet = project.context("What happens when an owner is created?")
    assert steps(packet) == ["POST /owners/new", "Owners.processCreationForm", "OwnerStore.insert", "done.html"]
    assert packet.data["flow"][-1]["from"]["text"] == 'return "done";'


def test_a_class_based_view_saves_its_own_form_and_then_renders(project):
    project.load("""
#- urls.py
from django.urls import path
from views import MealAdd
urlpatterns = [path("meals/add/", MealAdd.as_view())]
#- views.py
from django.views.generic import CreateView
from forms import MealForm
class MealAdd(CreateView):
    form_class = MealForm
    template_name = "meal.html"
#- forms.py
from django import forms
class BaseForm(forms.ModelForm):
    def save(self):
        self.instance.save()
class MealForm(BaseForm):
    pass
class NapForm(BaseForm):
    def save(self):
        self.instance.nap.save()
#- templates/meal.html
<form></form>
""")
    assert steps(project.context("What happens on POST /meals/add/"))[1:] == ["MealAdd", "BaseForm.save", "meal.html"]


def test_flow_reaches_a_worker_at_the_top_of_a_file_and_remarks_only_on_the_callers_words(project):
    project.load("""
#- app.js
const { Queue } = require('bullmq');
const app = require('express')();
const queue = new Queue('mail');
function enrol(req) { return queue.add('greet', req.body); }
app.post('/signup', enrol);
#- worker.js
const { Worker } = require('bullmq');
new Worker('mail', async (job) => { smtp.send(job.data); });
""")
    packet = project.context("What happens when a user signs up?")
    assert (steps(packet), packet.data["remarks"]) == (["POST /signup", "enrol", "worker.js"], [])
