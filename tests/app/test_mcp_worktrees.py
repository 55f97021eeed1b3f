"""Which checkout the server answers for, when its settings name the main one."""

import pytest
from mcp import types

from mcp_session import data_of, with_client
from workspace import Workspace

pytestmark = pytest.mark.slow


@pytest.fixture
def main(project):
    project.load("#- app/where.py\ndef marker_main(): ...\n")
    return project.commit()


def add_worktree(repository, folder):
    repository.git("worktree", "add", "--quiet", str(folder))
    Workspace(folder).write("app/where.py", f"def marker_{folder.name}(): ...\n")
    return folder


async def served(client, **arguments):
    (found,) = (await data_of(client, "search", query="marker_", mode="exact", **arguments))["results"]
    return found["name"].removeprefix("marker_")


def expect(pinned, name, **options):
    async def scenario(client):
        assert await served(client) == name

    with_client(Workspace(pinned), scenario, **options)


@pytest.mark.parametrize("place", ["../tree", ".claude/worktrees/tree"])
def test_server_started_in_a_worktree_serves_it_and_root_still_names_the_main_checkout(main, place):
    tree = add_worktree(main, (main.root / place).resolve())

    async def scenario(client):
        assert (await served(client), await served(client, root=str(main.root))) == ("tree", "main")

    with_client(main, scenario, cwd=tree / "app")
    expect(main.root / "app", "tree", cwd=tree)
    assert "marker_main" in main.run("search", "marker_", "--mode=exact", "--path", str(main.root), cwd=tree).stdout


def test_path_holds_elsewhere_and_when_it_names_a_linked_worktree(main, tmp_path):
    one, two = (add_worktree(main, tmp_path / name) for name in ("one", "two"))
    stranger = Workspace(tmp_path / "stranger").commit().worktree("strange")
    expect(main.root, "main", cwd=stranger.root)
    expect(one, "one", cwd=main.root)
    expect(one, "one", cwd=two)


def test_worktrees_of_a_bare_repository_each_get_their_own(main, tmp_path):
    main.git("clone", "--quiet", "--bare", ".", str(tmp_path / "bare"))
    one, two = (add_worktree(Workspace(tmp_path / "bare"), tmp_path / name) for name in ("one", "two"))
    expect(one, "two", cwd=two)


@pytest.mark.filterwarnings("ignore:.*roots capability is deprecated")
def test_client_that_starts_the_server_elsewhere_is_followed_by_its_roots(main, tmp_path):
    tree = add_worktree(main, tmp_path / "tree")
    folders = [tree]

    async def list_roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri()) for folder in folders])

    async def scenario(client):
        assert (await served(client), await served(client, root=str(main.root))) == ("tree", "main")
        folders.append(main.root)
        await client.send_roots_list_changed()
        assert await served(client) == "main"

    with_client(main, scenario, cwd=tmp_path, mode="legacy", list_roots_callback=list_roots)
    expect(main.root, "tree", cwd=tree, list_roots_callback=list_roots)
