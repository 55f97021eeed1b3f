"""adr-tools and log4brains can still use their folders after Synapses writes in them."""

import csv
import subprocess

import pytest

from workspace import needs_program


@pytest.fixture
def tool(project, monkeypatch):
    for name, value in (("EDITOR", "true"), ("VISUAL", "true"), ("NEXT_TELEMETRY_DISABLED", "1")):
        monkeypatch.setenv(name, value)
    project.commit().git("config", "user.name", "Test")

    def run(program, *arguments):
        command = [needs_program(program), *arguments]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8", "timeout": 120}
        return subprocess.run(command, cwd=project.root, check=True, **options).stdout

    return run


def statuses(project):
    return {adr["title"]: adr["status"] for adr in project.adrs.list().data["adrs"]}


def test_adr_tools(project, tool):
    tool("adr", "init", "notes/why")
    tool("adr", "new", "Use MySQL")
    tool("adr", "new", "-s", "2", "Use PostgreSQL")
    project.adrs.upsert("Use SQLite: less to run", supersedes="3", decision="One file.\n\n## Status\n\nOdd.")
    project.adrs.upsert("Use PostgreSQL", context="Locks.", linked_files="db/")
    project.adrs.upsert("使用连接池", status="accepted")
    tool("adr", "new", "-s", "4", "Use DuckDB")
    assert tool("adr", "list").split() == [adr["path"] for adr in project.adrs.list().data["adrs"]]
    assert list(statuses(project).values()) == ["accepted", *["superseded"] * 3, "accepted", "accepted"]
    assert "* [4. Use SQLite: less to run](0004-use-sqlite-less-to-run.md)" in tool("adr", "generate", "toc")
    assert '_4 -> _3 [label="Supersedes"' in tool("adr", "generate", "graph")


@pytest.mark.slow
def test_log4brains(project, tool):
    tool("log4brains", "init", "--defaults")
    slug = tool("log4brains", "adr", "new", "--quiet", "Use PostgreSQL").strip()
    project.adrs.upsert("Use SQLite: less to run", supersedes=slug, decision="One file.", linked_files="db/")
    project.adrs.upsert("使用连接池", context="Slow.")
    rows = csv.reader(tool("log4brains", "adr", "list", "--raw").splitlines())
    assert {title: status.lower() for _, status, _, title in rows} == statuses(project)
    assert sorted(statuses(project).values()) == [*["accepted"] * 3, "proposed", "superseded"]
