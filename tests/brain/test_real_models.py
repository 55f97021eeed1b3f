"""Set-up, the managed server and `ask`, on the real llama-server and Ollama."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import httpx2
import psutil
import pytest

import model_servers
from scripted_hub import ScriptedHub
from synapses_brain.runtime import hub_download as downloads
from synapses_brain.runtime import managed_server, storage
from synapses_brain.settings import ModelProfile
from workspace import COMMAND, PATIENCE, eventually, has_ended

pytestmark = pytest.mark.models

ARGUMENTS = ["--threads", "1", "--override-kv", "tokenizer.ggml.pre=str:smollm"]
PATIENT = {"ask_seconds": 900, "timeout_seconds": 600, "ask_steps": 4}


@pytest.fixture
def hub(ollama, monkeypatch):
    with ScriptedHub(Path(ollama[1]).read_bytes()) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server


@pytest.fixture
def llama_cpp(ollama, users, monkeypatch):
    """The user has llama.cpp, a model of their own, and no Ollama."""
    monkeypatch.setenv("SYNAPSES_LLAMA_SERVER", str(model_servers.installed() / "llama/bin/llama-server"))
    users(PATIENT | {"profiles": [{"id": "own", "size_gib": 0.2, "file": ollama[1], "arguments": ARGUMENTS}]})
    yield
    managed_server.stop_all_servers()


def server_under(pid):
    (server,) = [child for child in psutil.Process(pid).children(recursive=True) if child.name() == "llama-server"]
    return server


def assert_several_valid_steps(project):
    """No packet can answer this, so the model has to look before it may answer."""
    reply = project.ask("Recent git history?").data
    actions = [step["action"] for step in reply["steps"]]
    assert (reply["fallback_reason"], actions[-1], "invalid" in actions) == (None, "answer", False)
    assert (len(actions) >= 3, "call" in actions) == (True, True), reply["steps"]


def test_llama_server_is_set_up_measured_used_and_stopped(shop, hub, llama_cpp, users):
    users(PATIENT | {"enabled": True, "profiles": [hub.profile(arguments=ARGUMENTS)], "preferred_profile": "tiny"})
    hub.faults = [0.4]
    done = shop.run("model", "setup", "--json")
    speed = json.loads(done.stdout)["speed"]
    assert (speed["model"], len(hub.ranges), speed["verdict"] in ("quick", "usable", "slow")) == ("tiny", 2, True)
    assert 0 < speed["later_step_seconds"] < speed["first_step_seconds"] < speed["tier_seconds"]["3"]
    assert json.loads(shop.run("model", "status", "--json").stdout)["speed"] == speed

    assert shop.context("vat", budget=500).data["models"] == ["tiny"]
    server = server_under(None)
    assert_several_valid_steps(shop.commit())
    assert server_under(None) == server
    managed_server.stop_all_servers()
    assert has_ended(server)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_served_model_is_private_and_ends_with_us(project, llama_cpp, ending):
    with subprocess.Popen([*COMMAND, "model", "serve", "--json"], cwd=project.root, stdout=subprocess.PIPE) as ours:
        try:
            told = json.loads(ours.stdout.readline())
            server, url = server_under(ours.pid), f"{told['url']}/chat/completions"
            assert {each.laddr.ip for each in server.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
            assert told["api_key"] not in " ".join(server.cmdline() + server.parent().cmdline())
            request = {"json": {"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1}, "trust_env": False}
            for key, status in (("wrong", 401), (told["api_key"], 200)):
                headers = {"Authorization": f"Bearer {key}"}
                assert httpx2.post(url, headers=headers, timeout=PATIENCE, **request).status_code == status
        finally:
            ours.send_signal(ending)
    eventually(lambda: has_ended(server))
    log = Path(told["log"])
    assert (told["api_key"] in log.read_text(), "listening" in log.read_text()) == (False, True)
    assert log.stat().st_mode & 0o777 == 0o600


def test_server_stops_when_idle_and_each_start_has_a_new_key(ollama, llama_cpp, monkeypatch):
    monkeypatch.setattr(managed_server, "MAX_IDLE_SECONDS", 0.2)
    plan = managed_server.LlamaServerConfig(
        str(model_servers.installed() / "llama/bin/llama-server"), "own", ollama[1], 1024, ()
    )
    keys = set()
    for _ in range(2):
        with managed_server.start_or_reuse_server(plan) as server:
            keys.add(server.api_key)
        eventually(lambda server=server: server.process.returncode is not None)
    assert len(keys) == 2


def test_file_that_is_no_model_is_named_with_the_log(shop, llama_cpp, users):
    users(PATIENT | {"profiles": [{"id": "own", "size_gib": 0.2, "file": sys.executable}]})
    assert f"see {storage.server_log_path()}" in shop.ask("What is vat?").data["fallback_reason"]


def test_ask_takes_several_valid_steps_on_ollama(shop, ollama, users):
    users(PATIENT | {"url": ollama[0]})
    assert_several_valid_steps(shop.commit())


def test_ollama_pulls_with_progress_and_removes(project, hub, ollama, users):
    users({"url": ollama[0]})
    name = f"127.0.0.1:{hub.server_port}/library/tiny:latest"

    def listed(*options):
        rows = json.loads(project.run("model", "list", "--json", *options).stdout)["profiles"]
        return [(row["status"], row["preferred"]) for row in rows if row["id"] == name]

    done = project.run("model", "setup", "--model", name, "--no-bench")
    assert (done.returncode, "Downloaded 100%" in done.stderr) == (0, True), done.stderr
    assert (listed()[0][1], listed("--requires-tools")[0][0]) == (True, "unavailable")
    assert (project.run("model", "remove", name).returncode, listed()) == (0, [])


def test_real_hub_resumes_and_its_hash_matches():
    model_servers.installed()
    profile = ModelProfile("real", 0.1, repository="cross-encoder/ms-marco-MiniLM-L6-v2", file="model.safetensors")
    seen = []

    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        downloads.download_model(profile, interrupt)
    source = downloads.download_model(profile, lambda done, _: seen.append(done))
    assert (seen[0] > source.size / 2, storage.find_weights(profile).stat().st_size) == (True, source.size)
