"""What the map says beside the parts, and what it must not say."""

SERVICE = """
#- pyproject.toml
[project.scripts]
ledger = "ledger.cli:main"
[project]
dependencies = ["django", "pytest"]
#- ledger/__init__.py
#- ledger/app.py
from flask import Flask
app = Flask(__name__)
@app.get("/api/v1/invoices")
def invoices(): ...
@app.post("/api/v1/invoices")
def add_invoice(): ...
@app.get("/health")
def health(): ...
#- ledger/cli.py
import click
@click.command("close-month")
def main(): ...
if __name__ == "__main__":
    main()
#- ledger/models.py
from sqlalchemy import Column, Integer
from sqlalchemy.orm import DeclarativeBase
class Base(DeclarativeBase): ...
class Invoice(Base):
    __tablename__ = "invoices"
    id = Column(Integer, primary_key=True)
#- ledger/tasks.py
from celery import shared_task
@shared_task
def send_reminders(): ...
#- examples/demo.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/demo")
def demo(): ...
#- tests/test_app.py
import pytest
from starlette.applications import Starlette
app = Starlette()
def test_nothing(): ...
#- agent/go.mod
module acme.dev/agent
#- agent/main.go
package main
import "github.com/spf13/cobra"
var sync = &cobra.Command{Use: "sync [folder]"}
func main() {}
#- agent/main_test.go
package main
import "testing"
func TestSync(t *testing.T) {}
"""


def named(overview, field):
    return [(place["kind"], place["name"], f"{place['path']}:{place['line']}") for place in overview.data[field]]


def test_map_of_an_application_has_what_its_own_code_declares(project):
    project.load(SERVICE)
    overview = project.map()
    assert [language["name"] for language in overview.data["languages"]] == ["Python", "Go"]
    assert [used["name"] for used in overview.data["frameworks"]] == ["Celery", "Click", "Cobra", "Flask", "SQLAlchemy"]
    assert named(overview, "entry_points") == [
        ("application", "Flask", "ledger/app.py:2"),
        ("script", "ledger", "pyproject.toml:2"),
        ("main", "", "agent/main.go:4"),
        ("main", "", "ledger/cli.py:4"),
        ("command", "sync", "agent/main.go:3"),
        ("command", "close-month", "ledger/cli.py:3"),
        ("worker", "send_reminders", "ledger/tasks.py:3"),
    ]
    assert "\n## Routes: 3\n- in ledger/app.py: /api/v1/invoices x2, /health x1\n" in overview.markdown
    assert named(overview, "models") == [("model", "Invoice", "ledger/models.py:4")]
    assert sorted(command["cwd"] for command in overview.data["commands"]) == [".", "agent"]
    assert overview.data["omitted"] == []


def test_scope_limits_every_section(project):
    project.load(SERVICE)
    overview = project.map(scope="agent")
    assert [used["name"] for used in overview.data["frameworks"]] == ["Cobra"]
    assert overview.data["commands"] == [{"cwd": "agent", "argv": ["go", "test", "./..."]}]
    assert "ledger" not in overview.markdown
    assert project.map(scope="examples").data["routes"] == [
        {"prefix": "/demo", "count": 1, "paths": ["examples/demo.py"]}
    ]


def test_small_map_keeps_its_budget_and_counts_the_rest(project):
    project.load(SERVICE)
    for budget in range(100, 400, 23):
        overview = project.map(budget=budget)
        cut = {entry["what"]: entry["count"] for entry in overview.data["omitted"]}
        assert len(overview.markdown.encode()) / 3.5 <= budget
        assert "Frameworks: Celery" in overview.markdown
        assert len(overview.data["entry_points"]) + cut.get("entry_points", 0) == 7
        assert sum(group["count"] for group in overview.data["routes"]) + cut.get("routes", 0) == 3


def test_library_is_not_said_to_use_itself_or_to_be_an_application(project):
    project.load('''
#- flask/__init__.py
class Flask: ...
#- flask/helpers.py
from flask import Flask
def make():
    app = Flask(__name__)
#- flask/compat.py
from quart import Quart
def wrap():
    """Wrap it:

    app = Quart(__name__)
    """
def main(): ...
#- package.json
{"bin": 7
#- setup.cfg
[metadata]
name = flask
''')
    head, _, parts = project.map().markdown.partition("\n## Parts\n")
    assert head.splitlines()[1:] == ["Languages: Python 100%", "Frameworks: Quart (1 file)"]
    assert "flask/helpers.py" in parts


def test_tables_without_an_orm_are_those_that_the_migrations_leave(project):
    project.load("""
#- migrations/001.sql
CREATE TABLE feeds (id int);
CREATE TABLE drafts (id int);
#- migrations/002.sql
DROP TABLE drafts;
#- probe.py
def probe(db): db.execute("CREATE TABLE scratch (id int)")
""")
    assert named(project.map(), "models") == [("table", "feeds", "migrations/001.sql:1")]


def test_a_view_model_that_embeds_a_stored_struct_is_no_data_model(project):
    project.load("""
#- go.mod
module shop
#- models.go
package shop
import "gorm.io/gorm"
type Summary struct {
    ID uint `gorm:"primary_key"`
}
type SummaryViewModel struct {
    *Summary
    Title string
}
func Load(db *gorm.DB) { db.Find(&Summary{}) }
""")
    assert [model["name"] for model in project.map().data["models"]] == ["Summary"]
