"""Downloads and their faults, installing llama.cpp, and removing both."""

import json
import random
import shutil
from types import SimpleNamespace

import msgspec
import pytest
from filelock import FileLock

from scripted_hub import COMMIT, ScriptedHub, sha256
from synapses import SynapsesError
from synapses_brain.errors import BrainError
from synapses_brain.explorer.model_speed import speed_verdict
from synapses_brain.runtime import hub_download as downloads
from synapses_brain.runtime import storage
from synapses_brain.settings import ModelProfile

DATA = random.Random(0).randbytes(400_000)


@pytest.fixture
def hub(monkeypatch, users, tmp_path):
    with ScriptedHub(DATA) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_TOKEN", "hf_a-token")
        monkeypatch.setenv("SYNAPSES_DATA", str(tmp_path / "data"))
        monkeypatch.setattr(downloads, "RETRY_PAUSE_SECONDS", (0, 0))
        users({"profiles": [server.profile()]})
        yield server


def download(hub, progress=lambda *_: None, **fields):
    profile = msgspec.convert(hub.profile(**fields), ModelProfile)
    downloads.download_model(profile, progress)
    return storage.find_weights(profile).read_bytes()


def kept():
    return sorted(file.name for file in storage.models_folder().rglob("model.*"))


def test_hash_and_commit_come_from_the_hub_and_the_token_stays_with_it(hub):
    assert download(hub, repository="maker/renamed") == DATA
    source = json.loads((storage.models_folder() / "tiny/source.json").read_text())
    assert (source["commit"], source["sha256"]) == (COMMIT, sha256(DATA))
    tokens = {path: headers["Authorization"] for method, path, headers in hub.requests if method == "GET"}
    assert (tokens[f"/maker/tiny/resolve/{COMMIT}/tiny.gguf"], tokens["/store"]) == ("Bearer hf_a-token", None)


def test_dropped_connections_are_retried_from_where_they_stopped(hub):
    hub.faults = [0.25, 503, 0.5, 0.5, 0.5]
    assert download(hub) == DATA
    assert hub.ranges == [None, *(f"bytes={start}-" for start in (100_000, 100_000, 250_000, 325_000, 362_500))]


def test_interrupted_download_goes_on_in_the_next_run_at_the_same_commit(hub):
    def interrupt(done, _total):
        if done > 100_000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download(hub, interrupt)
    had = (storage.models_folder() / "tiny/model.part").stat().st_size
    assert (kept(), 0 < had < len(DATA)) == (["model.part"], True)
    hub.requests.clear()
    assert download(hub) == DATA
    assert (hub.ranges, [path for _, path, _ in hub.requests if "main" in path]) == ([f"bytes={had}-"], [])


def test_server_that_ignores_the_range_or_keeps_failing(hub):
    hub.faults = [0.5, 500, 500]
    with pytest.raises(BrainError, match=r"keeps failing \(HTTP 500\)"):
        download(hub)
    hub.faults = ["ignore range"]
    assert download(hub) == DATA


@pytest.mark.parametrize("served", [DATA[:-1] + b"!", DATA + b"more"], ids=["changed", "longer"])
def test_corrupt_download_is_deleted(hub, served):
    hub.data = served
    with pytest.raises(BrainError, match=r"does not have the SHA-256 .* and was deleted"):
        download(hub)
    assert kept() == []


def test_file_that_went_bad_on_disk_is_fetched_again(hub):
    download(hub)
    (storage.models_folder() / "tiny/model.gguf").write_bytes(bytes(len(DATA)))
    assert download(hub) == DATA


def test_pinned_hash_is_checked_before_and_after(hub):
    with pytest.raises(BrainError, match="and the profile wants 0000"):
        download(hub, sha256="0" * 64)
    assert hub.ranges == []
    hub.stated = "not a hash"
    with pytest.raises(BrainError, match="cannot be checked"):
        download(hub)
    assert download(hub, sha256=sha256(DATA)) == DATA


def test_missing_file_full_disk_and_second_process_are_named(hub, monkeypatch):
    with pytest.raises(BrainError, match=r"maker/tiny/other.gguf \(HTTP 404\)"):
        download(hub, file="other.gguf")
    with FileLock(storage.models_folder() / "tiny/lock"), pytest.raises(BrainError, match="another process"):
        download(hub)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    with pytest.raises(BrainError, match="SYNAPSES_DATA"):
        download(hub)


@pytest.mark.slow
def test_llama_cpp_is_installed_only_with_leave_and_can_be_removed(project, hub, programs):
    setup = ("model", "setup", "--model", "tiny", "--backend", "vulkan", "--no-bench")
    assert "nor micromamba, conda, brew or winget" in project.run(*setup).stderr
    programs("brew", "exit 9")
    assert "brew has no vulkan build" in project.run(*setup).stderr
    programs("micromamba", 'mkdir -p "$4/bin"; echo "$@" >"$4/asked"; cp /bin/false "$4/bin/llama-server"')
    refused, prefix = project.run(*setup), storage.llama_cpp_folder("vulkan")
    assert (refused.returncode, "give --yes" in refused.stderr, prefix.exists(), kept()) == (2, True, False, [])

    done = project.run(*setup, "--yes")
    assert ("Downloaded 100%" in done.stderr, done.stdout.splitlines()[0]) == (True, "tiny is set up.")
    assert (prefix / "asked").read_text().endswith("conda-forge llama.cpp=*=vulkan*\n")
    status = json.loads(project.run("model", "status", "--json").stdout)
    assert (status["model"], status["files"][0]["sha256"]) == ("tiny", sha256(DATA))
    assert "llama-server ended with code 1" in project.ask("Why?").data["fallback_reason"]
    assert "does not start" in project.run("doctor").stdout

    for arguments in (["tiny"], ["--runtime", "vulkan"]):
        assert [project.run("model", "remove", *arguments).returncode for _ in range(2)] == [0, 2]
    assert (prefix.exists(), kept()) == (False, [])


def test_remove_deletes_nothing_of_the_users(project, users, tmp_path):
    (own := storage.models_folder() / "own/own.gguf").parent.mkdir(parents=True)
    own.write_text("weights")
    users({"profiles": [{"id": "own", "size_gib": 1, "file": str(own)}]})
    assert [project.run("model", "remove", name).returncode for name in ("own", "..", str(tmp_path))] == [2, 2, 2]
    assert (own.exists(), storage.models_folder().exists()) == (True, True)


@pytest.mark.parametrize(("variable", "cause"), [("HF_ENDPOINT", "is no URL"), ("HF_TOKEN", "no token can have")])
def test_bad_hub_variable_is_named(hub, monkeypatch, variable, cause):
    monkeypatch.setenv(variable, hub.url + "xé")
    with pytest.raises(SynapsesError, match=cause):
        download(hub)


@pytest.mark.parametrize("model", ["openai"], indirect=True)
def test_model_that_was_set_up_comes_before_a_server_and_a_wrong_name_lists_it(shop, hub, model, users, programs):
    programs("llama-server", "true")
    model.configure(model=None)
    assert shop.run("model", "setup", "tiny", "--no-bench").returncode == 0
    assert "Model: tiny" in shop.run("model", "status").stdout
    shop.configure(brain={"model": "tinny"})
    assert "'tinny' is no model that was set up; those here are tiny" in shop.ask("vat").markdown


def test_pull_that_fails_or_stops_is_no_success(shop, model):
    model.routes["/api/tags"] = 200, {"models": []}
    for last, words in (('{"error": "file does not exist"}', "file does not exist"), ("", "stopped pulling")):
        model.routes["/api/pull"] = 200, f'{{"digest": "a", "total": 10, "completed": 5}}\n{last}'.encode()
        done = shop.run("model", "setup", "--model", "some:1b")
        assert (done.returncode, "Downloaded 50%" in done.stderr, words in done.stderr) == (1, True, True)
    assert storage.last_setup_choice().profile == ""


def test_verdicts():
    assert [speed_verdict(seconds) for seconds in (15, 15.1, 60, 60.1)] == ["quick", "usable", "usable", "slow"]
