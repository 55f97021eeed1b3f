import json
import os
import shutil
import socket
from pathlib import Path

import pytest

from synapses_graph.sources import working_tree
from workspace import Workspace

pytest.register_assert_rewrite("carets")


@pytest.fixture(autouse=True)
def _no_user_files(tmp_path_factory, monkeypatch):
    """Keep the developer's own settings, caches and git config out of every test."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SYNAPSES_CONFIG", str(home / "synapses.json"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{home}/no-engine")
    for name in ("STATE_URL", "AGENT", "TOKEN", "DATA", "LLAMA_SERVER", "OLLAMA_CONTEXT_LENGTH"):
        monkeypatch.delenv(f"SYNAPSES_{name}", raising=False)
    monkeypatch.delenv("OLLAMA_CONTEXT_LENGTH", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")


@pytest.fixture
def users():
    """Write the user's own settings. Their model server is a port of ours at which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))

        def write(brain=(), **settings):
            brain = {"url": f"http://127.0.0.1:{closed.getsockname()[1]}", **dict(brain)}
            Path(os.environ["SYNAPSES_CONFIG"]).write_text(json.dumps({"brain": brain, **settings}))

        write()
        yield write


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder, for what looks for agents there."""
    (folder := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Leave only git on PATH, and add shell scripts by name."""
    (folder := tmp_path / "programs").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))

    def add(name, script):
        (folder / name).write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")
        (folder / name).chmod(0o755)
        return folder / name

    return add


@pytest.fixture
def settled(monkeypatch):
    """Trust stamps at once, as if every file had been saved a while ago."""
    monkeypatch.setattr(working_tree, "SETTLING_NANOSECONDS", -1)


@pytest.fixture
def project(tmp_path):
    return Workspace(tmp_path / "project")


@pytest.fixture
def shop(project):
    from shop_fixture import SHOP

    return project.load(SHOP)


@pytest.fixture
def check(project):
    from carets import check_carets

    return lambda fixture: check_carets(project, fixture)


@pytest.fixture
def wire(project):
    from wiring import Wiring

    return lambda fixture: Wiring(project.load(fixture))


@pytest.fixture(scope="session")
def postgres_server():
    from postgres_server import PostgresServer

    with PostgresServer() as server:
        yield server


@pytest.fixture
def postgres(postgres_server, monkeypatch):
    """A new database, which every project of the test is set to use."""
    monkeypatch.setenv("SYNAPSES_STATE_URL", url := postgres_server.new_database())
    return url


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def team(request, shop):
    """The shop in git, with its state in each kind of database."""
    if request.param == "postgres":
        request.getfixturevalue("postgres")
    return shop.commit()
