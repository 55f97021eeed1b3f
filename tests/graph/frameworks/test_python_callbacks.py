"""The Python code that a framework calls: by a dotted path, as a task, a receiver, a command or a dependency."""


def edges(app, *kinds):
    """Return the edges to symbols as `file:line kind name`."""
    found = [edge for edge in app.project.dump() if edge["type"] == "edge" and edge["kind"] in kinds]
    found = [edge for edge in found if edge["confidence"] != "possible"]
    places = {(e["source"].partition("::")[0], e["line"], e["target"].rpartition("::")[2]) for e in found}
    return [f"{path}:{line} {target}" for path, line, target in sorted(places)]


def test_settings_name_code_by_its_whole_dotted_path(wire):
    app = wire("""
#- shop/__init__.py
#- shop/apps.py
from django.apps import AppConfig
class ShopConfig(AppConfig):
    def ready(self): ...
#- shop/hooks.py
class Timing:
    def tick(self): ...
def site(request): ...
#- settings.py
INSTALLED_APPS = ["django.contrib.auth", "shop"]
MIDDLEWARE = [
    "shop.hooks.Timing",
    "shop.hooks.Missing", "other.hooks.Timing",
]
TEMPLATES = [{"OPTIONS": {"context_processors": ["shop.hooks.site"]}}]
LOGGING = {"loggers": {"shop.hooks": {}}, "filters": {"t": {"()": "shop.hooks.Timing.tick"}}}
MIDDLEWARE.append("shop.hooks.site")
title = "shop.hooks.site"
NOTE = "see shop.hooks.site"
#- test_it.py
from django.test import override_settings
@override_settings(MIDDLEWARE=["shop.hooks.Timing"])
def test_it(): ...
""")
    assert [edge for edge in edges(app, "references", "imports") if "MIDDLEWARE" not in edge] == [
        "settings.py:1 ShopConfig",
        "settings.py:1 shop/__init__.py",
        "settings.py:3 Timing",
        "settings.py:6 site",
        "settings.py:7 Timing",
        "settings.py:7 Timing.tick",
        "settings.py:8 site",
        "test_it.py:2 Timing",
    ]
    assert app.entry_points() == ["shop/apps.py::ShopConfig.ready: Django, when it starts"]


def test_a_mock_imports_what_it_replaces_and_does_not_run_it(wire):
    app = wire("""
#- mail.py
def send(): ...
class Client:
    def post(self): ...
#- views.py
from mail import send
#- test_views.py
from unittest import mock
@mock.patch("views.send.delay")
def test_it(fake, monkeypatch, client):
    monkeypatch.setattr(
        "mail.Client.post", None)
    client.patch("/mail.send")
    with mock.patch("requests.get"), mock.patch("mail.missing"): ...
""")
    assert app.edges("imports") == [
        "test_views.py::test_it -> mail.py::Client",
        "test_views.py::test_it -> mail.py::Client.post",
        "test_views.py::test_it -> mail.py::send",
        "views.py -> mail.py",
    ]
    assert app.uses() == []


def test_packaging_and_deployment_files_name_entry_points(wire):
    app = wire("""
#- src/shop/__init__.py
#- src/shop/cli.py
def main(): ...
app = object()
#- src/shop/management/commands/prune.py
class Command:
    def handle(self): ...
#- pyproject.toml
[project]
name = "shop"
description = "shop.cli.main"
[project.scripts]
shop = "shop.cli:main"
#- setup.cfg
[options.entry_points]
console_scripts =
    shop = shop.cli:main
#- setup.py
from setuptools import setup
setup(entry_points={"console_scripts": ["shop = shop.cli:main"]})
#- Procfile
web: gunicorn -b localhost:8000 shop.cli:app
# old: gunicorn shop.cli:main
release: python manage.py prune
#- Dockerfile
FROM python:slim
CMD ["uvicorn", "shop.cli:app"]
""")
    assert edges(app, "references", "calls") == [
        "Dockerfile:2 app",
        "Procfile:1 app",
        "Procfile:3 Command.handle",
        "pyproject.toml:5 main",
        "setup.cfg:3 main",
        "setup.py:2 main",
    ]


def test_queueing_a_task_calls_its_function(wire):
    app = wire("""
#- shop/tasks.py
import dramatiq
from celery import Celery, shared_task
from rq.decorators import job
app = Celery()
@app.task(name="mail")
def send(): ...
@shared_task
def prune(): ...
@dramatiq.actor
def resize(): ...
@job("low")
def export(): ...
def plain(): ...
#- shop/views.py
from . import tasks
def order(queue, timer):
    tasks.send.delay(1)
    (tasks.prune.s() | timer.s()).apply_async()
    tasks.resize.send()
    queue.enqueue_in(timer, tasks.plain)
    queue.enqueue("shop.tasks.export")
    tasks.app.send_task("mail")
    timer.delay(tasks.plain)
#- settings.py
CELERY_BEAT_SCHEDULE = {
    "nightly": {"task": "shop.tasks.prune"},
    "hourly": {"task": "mail"},
}
""")
    assert edges(app, "calls") == [
        "settings.py:2 prune",
        "settings.py:3 send",
        "shop/views.py:3 send",
        "shop/views.py:4 prune",
        "shop/views.py:5 resize",
        "shop/views.py:6 plain",
        "shop/views.py:8 send",
    ]
    assert app.uses("export") == ["shop/views.py:7 -> shop/tasks.py::export"]
    assert app.entry_points() == [
        "shop/tasks.py::export: RQ",
        "shop/tasks.py::prune: Celery",
        "shop/tasks.py::resize: Dramatiq",
        "shop/tasks.py::send: Celery",
    ]


SIGNALS = """
#- models.py
from django.db import models
from django.dispatch import Signal
paid, refunded = Signal(), Signal()
class Order(models.Model): ...
class Note(models.Model): ...
#- receivers.py
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from models import Note, Order, paid
@receiver([paid, post_save], sender=Order)
def thank(sender): ...
def log(sender): ...
paid.connect(log)
@receiver(post_delete, sender="Order")
def forget(sender): ...
#- views.py
from models import Note, Order, paid, refunded
def pay(order: Order, note: Note, socket):
    paid.send(sender=Order)
    paid.send_robust(Note)
    refunded.send(Order), socket.send(Order)
    order.save()
    order.delete()
    note.save()
"""


def test_a_django_signal_reaches_the_receivers_of_its_sender(wire):
    app = wire(SIGNALS)
    assert edges(app, "calls") == [
        "views.py:3 log",
        "views.py:3 thank",
        "views.py:4 log",
        "views.py:6 thank",
        "views.py:7 forget",
    ]
    assert app.entry_points() == [f"receivers.py::{name}: a Django signal" for name in ("forget", "log", "thank")]


def test_a_new_receiver_is_reached_from_files_that_did_not_change(wire):
    app = wire(SIGNALS)
    app.project.write(
        "notes.py",
        "from django.db.models import signals\nfrom models import Note\n"
        "def index(sender): ...\nsignals.pre_save.connect(index, sender=Note)\n",
    )
    app.project.update()
    assert "views.py:8 index" in edges(app, "calls")
    assert app.project.dump() == app.project.rebuilt().dump()


def test_blinker_signals_and_sqlalchemy_events(wire):
    app = wire("""
#- events.py
from blinker import Namespace, signal
from sqlalchemy import event
saved = Namespace().signal("saved")
class Query: ...
@saved.connect
def on_saved(sender): ...
@signal("ready").connect_via("x")
def on_ready(sender): ...
@event.listens_for(Query, "before_insert")
def stamp(mapper, connection, target): ...
#- views.py
import blinker
from events import Query, saved
def store(db, query: Query, seen):
    saved.send(query)
    blinker.signal("ready").send("x")
    db.session.add(query)
    seen.add(query)
    db.session.delete(query)
""")
    assert edges(app, "calls") == ["views.py:4 on_saved", "views.py:5 on_ready", "views.py:6 stamp"]
    assert "events.py::stamp: a SQLAlchemy event" in app.entry_points()


def test_a_blinker_namespace_has_one_signal_of_each_name(wire):
    app = wire("""
#- events.py
from blinker import Namespace
ns, other = Namespace(), Namespace()
one = ns.signal("one")
@one.connect
def on_one(sender): ...
@ns.signal("two").connect
def on_two(sender): ...
@other.signal("one").connect
def on_other(sender): ...
#- views.py
from events import ns, other
def store(row):
    ns.signal("one").send(row)
    ns.signal(name="two").send(row)
    other.signal("one").send(row)
    other.signal("two").send(row)
""")
    assert edges(app, "calls") == ["views.py:3 on_one", "views.py:4 on_two", "views.py:5 on_other"]


def test_huey_calls_its_hooks(wire):
    app = wire("""
#- config.py
from huey import RedisHuey
huey = RedisHuey()
#- hooks.py
from huey.contrib.djhuey import on_shutdown
from config import huey
@huey.on_startup()
def connect(): ...
@on_shutdown()
def disconnect(): ...
@huey.signal("error")
def report(signal, task): ...
@huey.pre_execute()
def start(task): ...
@huey.lock_task("sweep")
def sweep(): ...
""")
    assert app.entry_points() == [f"hooks.py::{name}: Huey" for name in ("connect", "disconnect", "report", "start")]


def test_a_command_is_reached_by_its_name(wire):
    app = wire("""
#- shop/management/commands/prune.py
from django.core.management import BaseCommand
class Command(BaseCommand):
    def handle(self): ...
#- cli.py
import click
@click.group()
def main(): ...
@main.group()
def users(): ...
@users.command("list")
def list_users(): ...
@main.command("list")
def list_all(): ...
def register(app):
    @app.cli.command()
    def init_db_command(): ...
#- test_cli.py
from django.core.management import call_command
from cli import main
def test_it(runner, chain):
    call_command("prune"), call_command("migrate")
    runner.invoke(main, ["users", "list", "--all"])
    runner.invoke(args=["init-db"])
    chain.invoke(main, ["list"])
""")
    assert [edge for edge in edges(app, "calls") if edge.startswith("test")] == [
        "test_cli.py:4 Command.handle",
        "test_cli.py:5 list_users",
        "test_cli.py:5 main",
        "test_cli.py:5 users",
        "test_cli.py:6 register.init_db_command",
    ]
    assert "shop/management/commands/prune.py::Command.handle: Django, as the command prune" in app.entry_points()


def test_depends_calls_its_dependency_wherever_it_is_written(wire):
    app = wire("""
#- deps.py
from typing import Annotated
from fastapi import Depends
def get_db(): ...
class Limit:
    def __call__(self): ...
limit = Limit()
Db = Annotated[object, Depends(get_db)]
def get_user(
    db=Depends(get_db),
    allowed: Annotated[bool, Depends(limit)] = True,
): ...
""")
    assert edges(app, "calls") == [
        "deps.py:6 Limit",
        "deps.py:7 get_db",
        "deps.py:9 get_db",
        "deps.py:10 Limit.__call__",
    ]


def test_a_channels_message_reaches_the_method_that_its_type_names(wire):
    app = wire("""
#- consumers.py
from channels.generic.websocket import AsyncWebsocketConsumer
class Chat(AsyncWebsocketConsumer):
    async def receive(self):
        await self.channel_layer.group_send(
            "room", {"type": "chat.message"})
    async def chat_message(self, event): ...
class Log:
    def chat_message(self): ...
#- views.py
from asgiref.sync import async_to_sync
def post(layer, socket):
    event = {"type": "chat.message"}
    async_to_sync(layer.group_send)("room", event)
    socket.send("room", event)
""")
    assert edges(app, "calls") == ["consumers.py:5 Chat.chat_message", "views.py:4 Chat.chat_message"]


def test_moving_a_module_breaks_the_dotted_paths_into_it(project):
    project.load("""
#- shop/jobs.py
def sweep(): ...
#- settings.py
JOBS = ["shop.jobs.sweep"]
""").commit().git("mv", "shop/jobs.py", "shop/tasks.py")
    broken = project.impact().data["broken"]
    assert [(item["path"], at["line"]) for item in broken for at in item["lines"]] == [("settings.py", 1)]


def test_dramatiqs_options_and_rqs_keyword_lead_to_the_task(wire):
    app = wire("""
#- tasks.py
import dramatiq
@dramatiq.actor
def mail(): ...
def sweep(): ...
def start(queue):
    mail.message_with_options(delay=1)
    queue.enqueue(f=sweep)
""")
    assert edges(app, "calls") == ["tasks.py:6 mail", "tasks.py:7 sweep"]


def test_a_diff_that_disconnects_a_receiver_says_so_and_lists_its_senders(project):
    head, receiver = "from blinker import signal\nsaved = signal('saved')\n", "@saved.connect\ndef index(sender): ...\n"
    project.load(f"#- events.py\n{head}{receiver}#- views.py\nfrom events import saved\ndef store(): saved.send(1)\n")
    project.commit()
    for rest in ("", receiver.partition("\n")[2]):
        project.write("events.py", head + rest)
        reply = project.impact().data
        assert reply["remarks"][0].startswith("index is no longer called by ")
        assert [(item["id"], item["why"]) for item in reply["callers"]] == [
            ("views.py::store", "no longer reaches index")
        ]
        assert reply["broken"] == []
    project.write("events.py", head + receiver.replace("index", "reindex"))
    assert "no longer" not in project.impact().markdown
