"""Connecting a client harms nothing of the user's, and disconnecting gives back every byte."""

import json
import os
import random
import shutil
import tomllib
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from mcp_session import text_of
from synapses import SynapsesError
from synapses.files import jsonc
from synapses.setup.clients.catalog import CLIENTS
from synapses.setup.clients.connection import connect_client, disconnect_client
from workspace import Workspace

pytestmark = pytest.mark.usefixtures("home")

PLACES = {
    "claude": (".mcp.json", "mcpServers", "CLAUDE.md"),
    "cursor": (".cursor/mcp.json", "mcpServers", "AGENTS.md"),
    "vscode": (".vscode/mcp.json", "servers", "AGENTS.md"),
    "codex": (".codex/config.toml", "mcp_servers", "AGENTS.md"),
    "gemini": (".gemini/settings.json", "mcpServers", "GEMINI.md"),
    "windsurf": ("~/.codeium/windsurf/mcp_config.json", "mcpServers", "AGENTS.md"),
    "zed": (".zed/settings.json", "context_servers", "AGENTS.md"),
}
JSON_FILES = [
    "",
    "{}",
    "// only a comment",
    '{"KEY":{}}',
    '{\n\t// mine\n\t"KEY": {\n\t\t"other": {"command": "x"}, // keep\n\t},\n\t"é": 1.50\n}',
    '\ufeff{\r\n  "theme": "dark" /* why */\r\n}\r\n',
]
TOML_FILES = [
    "",
    '# mine\nmodel = "x"  # why',
    '[mcp_servers.other]\r\ncommand = "x"\r\n\r\n# about tui\r\n[tui]\r\na = 1\r\n',
    'mcp_servers = { other = { command = "x" } }\n',
    'mcp_servers.other.command = "x"\n[tui]\na = nan\n',
]


def file_of(project, name):
    return project.root / os.path.expanduser(PLACES[name][0])


def settings_of(project, name):
    text = file_of(project, name).read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if name == "codex" else jsonc.parse(text)


def servers_of(project, name):
    return settings_of(project, name)[PLACES[name][1]]


def on(project, name, **options):
    return connect_client(project.root, CLIENTS[name], **options)


def off(project, name, **options):
    return disconnect_client(project.root, CLIENTS[name], **options)


@pytest.mark.parametrize("name", CLIENTS)
def test_new_files_are_made_once_and_removed_with_their_folders(shop, home, name):
    before = shop.contents()
    assert on(shop, name, dry_run=True).data["changed"]
    assert (shop.contents(), list(home.iterdir())) == (before, [])
    on(shop, name)
    assert servers_of(shop, name)["synapses"]["args"][-3:] == ["mcp", "--path", str(shop.root)]
    assert ("type" in servers_of(shop, name)["synapses"]) == (name == "vscode")
    assert "`get_context`" in (shop.root / PLACES[name][2]).read_text()
    assert not on(shop, name).data["changed"]
    off(shop, name)
    assert (shop.contents(), list(home.iterdir())) == (before, [])
    assert "was not connected" in off(shop, name).markdown


@pytest.mark.parametrize(
    ("name", "text"),
    [*((name, text) for name in ("zed", "windsurf") for text in JSON_FILES), *(("codex", text) for text in TOML_FILES)],
)
def test_existing_file_keeps_all_that_it_had(shop, name, text):
    (file := file_of(shop, name)).parent.mkdir(parents=True)
    file.write_bytes(original := text.replace("KEY", PLACES[name][1]).encode())
    file.chmod(0o600)
    shop.write("AGENTS.md", notes := b"# Ours\r\nNo final newline")
    before = settings_of(shop, name)
    on(shop, name)
    after, rest = settings_of(shop, name), iter(file.read_bytes())
    assert after[PLACES[name][1]].pop("synapses")
    assert repr(sorted(after.items())) == repr(sorted(({PLACES[name][1]: {}} | before).items()))
    assert all(byte in rest for byte in original)
    off(shop, name)
    assert (file.read_bytes(), file.stat().st_mode & 0o777, shop.contents()["AGENTS.md"]) == (original, 0o600, notes)


def test_entry_starts_a_server_for_the_project_from_any_folder(shop, tmp_path):
    assert shop.run("connect", "Claude").returncode == 0

    async def scenario():
        started = StdioServerParameters(**servers_of(shop, "claude")["synapses"], cwd=tmp_path, env=dict(os.environ))
        async with Client(started) as client:
            assert "shop/tax.py::vat" in await text_of(client, "search", {"query": "vat"})

    anyio.run(scenario)


@pytest.mark.parametrize(
    ("name", "path", "text", "cause"),
    [
        ("claude", ".mcp.json", '{"mcpServers": {', "cannot be parsed"),
        ("claude", ".mcp.json", "[]", "the whole is not an object"),
        ("claude", ".mcp.json", '{"mcpServers": []}', "'mcpServers' is not an object"),
        ("codex", ".codex/config.toml", "a = ", "cannot be parsed"),
        ("claude", "CLAUDE.md", "<!-- synapses:begin -->\nMine\n", "without the other"),
    ],
)
def test_file_that_cannot_be_merged_is_refused_and_nothing_is_written(shop, name, path, text, cause):
    shop.write(path, text)
    before, done = shop.contents(), shop.run("connect", name)
    assert (done.returncode, done.stderr.count("\n"), shop.contents()) == (2, 1, before)
    assert path in done.stderr
    assert cause in done.stderr


def test_link_out_of_the_project_is_not_written_through(shop, tmp_path):
    (shop.root / ".cursor").symlink_to(tmp_path / "home")
    with pytest.raises(SynapsesError, match="leads out of the project"):
        on(shop, "cursor")


def test_later_edits_outlive_a_disconnect(shop):
    on(shop, "claude"), on(shop, "codex")
    shop.write(".mcp.json", jsonc.with_value(file_of(shop, "claude").read_text(), ["mcpServers", "new"], {"url": "u"}))
    shop.write(".codex/config.toml", 'model = "x"\n' + file_of(shop, "codex").read_text())
    shop.write("CLAUDE.md", f"Above\n\n{(shop.root / 'CLAUDE.md').read_text()}Below\n")
    off(shop, "claude"), off(shop, "codex")
    assert (servers_of(shop, "claude"), settings_of(shop, "codex")) == ({"new": {"url": "u"}}, {"model": "x"})
    assert shop.contents()["CLAUDE.md"] == b"Above\n\nBelow\n"


@pytest.mark.parametrize("later", ["", "\n// later\n"])
def test_users_own_entry_keeps_its_other_keys_and_comes_back(shop, later):
    own = {"command": "old", "args": ["mcp"], "env": {"TOKEN": "hush"}}
    shop.write(".mcp.json", json.dumps({"mcpServers": {"synapses": own}}, indent=2))
    assert "hush" not in on(shop, "claude", dry_run=True).markdown
    on(shop, "claude")
    assert servers_of(shop, "claude")["synapses"]["env"] == own["env"]
    assert "hush" not in (shop.root / ".synapses/connections.json").read_text()
    assert (shop.root / ".synapses/connections.json").stat().st_mode & 0o777 == 0o600
    shop.write(".mcp.json", file_of(shop, "claude").read_text() + later)
    for _ in range(2):
        assert "did not make" in off(shop, "claude").markdown
        assert servers_of(shop, "claude") == {"synapses": own}


@pytest.mark.parametrize(
    "own",
    [
        {"type": "http", "url": "http://127.0.0.1:8765/mcp", "headers": {"Authorization": "Bearer hush"}},
        {"command": "synapses", "args": ["mcp"], "env": {"A": "b"}},
        {"disabled": True},
        {"command": "old"},
    ],
)
def test_no_part_of_a_users_entry_is_lost(shop, programs, own):
    programs("synapses", "true")
    shop.write(".mcp.json", json.dumps({"mcpServers": {"synapses": own}}))
    on(shop, "claude")
    shop.write(".mcp.json", file_of(shop, "claude").read_text() + "\n")
    off(shop, "claude")
    assert servers_of(shop, "claude") == {"synapses": own}


def test_entry_that_came_with_the_clone_can_be_removed(shop):
    before = shop.contents()
    on(shop, "claude", is_portable=True)
    (shop.root / ".synapses/connections.json").unlink()
    shutil.rmtree(os.environ["XDG_DATA_HOME"])  # It has a copy of the receipts.
    off(shop, "claude")
    assert shop.contents() == before


def test_comments_stay_with_their_tables(shop):
    shop.write(".codex/config.toml", own := '[mcp_servers.a]\ncommand = "x"\n\n# For CI\n[profiles.ci]\nmodel = "m"\n')
    on(shop, "codex")
    text = file_of(shop, "codex").read_text()
    assert text.startswith(own)
    shop.write(".codex/config.toml", text + (later := "\n# Mine\n[tui]\na = 1\n"))
    off(shop, "codex")
    assert file_of(shop, "codex").read_text() == own + later


def test_moved_project_is_reconnected_and_then_disconnected(shop):
    before = shop.commit().contents()
    on(shop, "cursor")
    moved = Workspace(shop.root.rename(shop.root.with_name("moved")))
    on(moved, "cursor")
    assert servers_of(moved, "cursor")["synapses"]["args"][-1] == str(moved.root)
    off(moved, "cursor")
    assert moved.contents() == before


def test_folder_in_the_way_is_found_before_anything_is_written(shop):
    (shop.root / "AGENTS.md").mkdir()
    with pytest.raises(SynapsesError, match="is in the way"):
        on(shop, "cursor")
    assert not (shop.root / ".cursor").exists()


def test_files_that_are_not_written_stop_nothing(shop, tmp_path):
    shop.write(".claude/settings.json", "{bad")
    (tmp_path / "notes.md").write_text("Ours\n")
    (shop.root / "AGENTS.md").symlink_to(tmp_path / "notes.md")
    before = shop.contents()
    assert on(shop, "claude").data["changed"]
    off(shop, "claude")
    assert shop.contents() == before


def test_edit_hook_is_in_one_file_at_a_time(shop):
    for is_portable, file in ((False, "settings.local.json"), (True, "settings.json"), (False, "settings.json")):
        on(shop, "claude", is_portable=is_portable, with_edit_hook=True)
        assert os.listdir(shop.root / ".claude") == [file]


def test_hard_links_stay_one_file(shop):
    shop.write("AGENTS.md", "Ours\n")
    os.link(shop.root / "AGENTS.md", shop.root / "CLAUDE.md")
    on(shop, "claude")
    assert "synapses:begin" in (shop.root / "AGENTS.md").read_text()


def test_instructions_written_later_are_not_hidden_either(shop):
    on(shop, "claude")
    shop.write("AGENTS.md", "Ours\n")
    on(shop, "claude")
    shop.write("CLAUDE.md", (shop.root / "CLAUDE.md").read_text() + "Note\n")
    assert not on(shop, "claude").data["changed"]
    off(shop, "claude")
    assert shop.contents()["CLAUDE.md"] == b"@AGENTS.md\nNote\n"
    (shop.root / "AGENTS.md").unlink()
    on(shop, "cursor")
    assert "instructions are in CLAUDE.md" in (shop.root / "AGENTS.md").read_text()


def test_portable_entry_names_no_path_and_is_kept_where_it_works(shop, programs):
    on(shop, "cursor", is_portable=True), on(shop, "claude", is_portable=True, with_edit_hook=True)
    assert servers_of(shop, "cursor")["synapses"]["args"] == ["mcp", "--path", "${workspaceFolder}"]
    written = b"".join(data for data in shop.contents().values() if data is not True)
    assert (str(shop.root).encode() in written, b"/bin/" in written) == (False, False)
    assert on(shop, "claude", dry_run=True).data["changed"]
    programs("synapses", "true")
    assert not on(shop, "claude").data["changed"]


def test_projects_share_the_file_in_the_home_folder(shop, tmp_path):
    other = Workspace(tmp_path / "my shop")
    on(shop, "windsurf"), on(other, "windsurf")
    assert list(servers_of(shop, "windsurf")) == ["synapses", "synapses-my-shop"]
    off(shop, "windsurf")
    assert not on(other, "windsurf").data["changed"]
    assert [entry["args"][-1] for entry in servers_of(shop, "windsurf").values()] == [str(other.root)]


def test_guidance_hides_no_instructions_and_stays_while_a_client_reads_it(shop):
    shop.write("AGENTS.md", "Ours\n")
    shop.write(".cursorrules", "Old\n")
    for name in ("claude", "cursor", "codex", "zed"):
        on(shop, name)
    texts = {name: (shop.root / name).read_text() for name in ("AGENTS.md", "CLAUDE.md", ".cursorrules")}
    assert [text.count("synapses:begin") for text in texts.values()] == [1, 1, 1]
    assert "\n@AGENTS.md\n" in texts["CLAUDE.md"]
    off(shop, "cursor")
    assert (shop.root / "AGENTS.md").read_text() == texts["AGENTS.md"]


def test_any_order_of_connecting_and_disconnecting_ends_where_it_began(shop):
    shop.write("AGENTS.md", "Ours")
    (shop.root / "CLAUDE.md").symlink_to("AGENTS.md")
    shop.write(".claude/settings.local.json", '{"hooks": {"PreToolUse": [{"hooks": [{"command": "mine"}]}]}}')
    before, rng = shop.contents(), random.Random(0)
    for _ in range(4):
        for name in rng.choices(list(CLIENTS), k=12):
            options = {"is_portable": rng.random() < 0.5, "with_edit_hook": name == "claude"}
            off(shop, name) if rng.random() < 0.3 else on(shop, name, **options)
        for name in rng.sample(list(CLIENTS), len(CLIENTS)):
            off(shop, name)
        assert (shop.contents(), Path(shop.root / "CLAUDE.md").is_symlink()) == (before, True)
