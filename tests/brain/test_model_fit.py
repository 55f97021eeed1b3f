"""Which model suits which computer, and which is used when none is named."""

import json
import platform
import sys

import pytest

from synapses import SynapsesError
from synapses.models import reports
from synapses.models.survey import MachineSurvey
from synapses_brain.runtime import hardware, provider
from synapses_brain.runtime.fit import LLAMA_CPP, OLLAMA, ModelRequirements, context_size
from synapses_brain.runtime.hardware import Gpu, Hardware
from synapses_brain.settings import BrainSettings

pytestmark = pytest.mark.usefixtures("users")


def computer(ram, gpu=0, is_apple=False):
    return Hardware("Test", 8, ram, (Gpu("card", gpu),) if gpu else (), is_apple)


@pytest.fixture
def having(monkeypatch):
    def pretend(*facts):
        for module in (provider, reports):
            monkeypatch.setattr(module, "detect_hardware", lambda: computer(*facts))

    return pretend


def listed(project, **needs):
    return {
        row["id"]: row
        for row in reports.model_list_report(MachineSurvey(project.root), ModelRequirements(**needs)).data["profiles"]
    }


def holding(model, **sizes_gb):
    tags = [{"name": name, "size": int(size * 1e9)} for name, size in sizes_gb.items()]
    model.routes["/api/tags"] = 200, {"models": tags}
    return tags


@pytest.mark.parametrize("has_ollama", [False, True])
@pytest.mark.parametrize(
    ("facts", "tier", "proposed", "is_warned"),
    [
        ((15.5,), "minimum", "qwen3.5-4b", False),
        ((27.0,), "minimum", "qwen3.5-4b", False),
        ((11.6,), "minimum", "qwen3.5-4b", True),
        ((7.7,), "minimum", "qwen3.5-4b", True),
        ((1.9,), "minimum", "qwen3.5-4b", True),
        ((31.2,), "more-ram", "qwen3.6-35b-a3b", False),
        ((15.5, 4), "minimum", "qwen3.5-4b", False),
        ((15.5, 6), "gpu", "qwen3.5-4b", False),
        ((15.5, 8), "gpu", "qwen3.5-9b", False),
        ((31.2, 8), "gpu", "qwen3.6-35b-a3b", False),
        ((15.5, 24), "gpu", "qwen3.6-35b-a3b", False),
        ((8, 0, True), "gpu", "qwen3.5-4b", True),
        ((16, 0, True), "gpu", "qwen3.5-9b", False),
        ((36, 0, True), "gpu", "qwen3.6-35b-a3b", False),
    ],
)
def test_each_computer_gets_its_tier_and_model(project, having, facts, tier, proposed, is_warned, has_ollama):
    having(*facts)
    survey = MachineSurvey(project.root)
    survey.has_ollama = has_ollama
    data = reports.hardware_report(survey).data
    assert (data["tier"], data["proposed"], bool(data["warnings"])) == (tier, proposed, is_warned)


def test_gpus_are_read_from_nvidia_smi_and_a_broken_one_means_none(programs):
    programs("nvidia-smi", "printf 'RTX 4090, 24564\\nOdd, card, 8192\\nUnified, [N/A]\\n'")
    found = hardware.detect_hardware.__wrapped__()
    assert (found.gpus, found.gpu_memory_gib) == ((Gpu("RTX 4090", 24), Gpu("Odd, card", 8)), 32)
    programs("nvidia-smi", "echo 'Driver mismatch, 18'; exit 18")
    assert hardware.detect_hardware.__wrapped__().gpus == ()


def test_apple_silicon_and_a_containers_limit_are_seen(monkeypatch, tmp_path):
    (limit := tmp_path / "memory.max").write_text(f"{2**30}\n")
    monkeypatch.setattr(hardware, "_CGROUP_MEMORY_LIMIT_FILE", limit)
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    found = hardware.detect_hardware.__wrapped__()
    assert (found.has_unified_memory, found.ram_gib, found.gpu_backend) == (True, 1, "metal")


def test_context_follows_the_gpu_then_the_variables_then_the_setting(monkeypatch):
    def context(gpu, runtime=OLLAMA, **settings):
        return context_size(BrainSettings(**settings), computer(64, gpu), runtime)

    assert [context(gpu) for gpu in (0, 16, 23.6, 40, 47.5)] == [4096, 4096, 32_768, 32_768, 256_000]
    monkeypatch.setenv("OLLAMA_CONTEXT_LENGTH", "16384")
    assert (context(0), context(0, LLAMA_CPP)) == (16_384, 8192)
    monkeypatch.setenv("SYNAPSES_OLLAMA_CONTEXT_LENGTH", "2048")
    assert (context(0), context(0, context_tokens=5000)) == (2048, 5000)
    monkeypatch.setenv("SYNAPSES_OLLAMA_CONTEXT_LENGTH", "8k")
    with pytest.raises(SynapsesError, match="SYNAPSES_OLLAMA_CONTEXT_LENGTH must be a number"):
        context(0)


def test_needs_degrade_a_profile_or_rule_it_out(project, users, having):
    having(15.5)
    users({"profiles": [{"id": "short", "size_gib": 1, "file": "/x", "context_tokens": 8192, "supports_tools": False}]})

    def statuses(**needs):
        return [listed(project, **needs)[name]["status"] for name in ("qwen3.5-4b", "short", "qwen3.6-35b-a3b")]

    assert statuses(min_context_tokens=8192) == ["fit", "fit", "unavailable"]
    assert statuses(min_context_tokens=32_768) == ["degraded", "unavailable", "unavailable"]
    assert statuses(tool_calls=True) == ["fit", "unavailable", "unavailable"]
    assert "raise brain.context_tokens" in listed(project, min_context_tokens=32_768)["qwen3.5-4b"]["warnings"][0]


def test_users_profile_replaces_ours_and_the_preferred_leads_if_it_can_run(project, users, having):
    having(15.5)
    users({"profiles": [{"id": "qwen3.5-4b", "size_gib": 1, "file": "/x", "min_ram_gib": 99}]})
    assert listed(project)["qwen3.5-4b"]["reasons"] == ["it needs 99.0 GiB of RAM, and there is 15.5"]
    for preferred, first in (("qwen3.5-9b", "qwen3.5-9b"), ("qwen3.6-35b-a3b", "qwen3.5-4b")):
        users({"preferred_profile": preferred})
        assert next(iter(listed(project))) == first
    users({"preferred_profile": "qwen"})
    with pytest.raises(SynapsesError, match="no profile 'qwen'"):
        listed(project)


def test_repository_cannot_name_a_program_or_a_download(project, caplog):
    project.configure(brain={"llama_server": "/bin/sh", "profiles": [{"id": "x", "size_gib": 1, "file": "/x"}]})
    brain = MachineSurvey(project.root).brain
    assert (brain.llama_server, brain.profiles, caplog.text.count("counts only in your own file")) == ("", (), 2)


def test_with_no_name_the_best_installed_model_that_fits_and_works_is_used(shop, model, having, users):
    having(15.5)
    model.configure(model=None)
    avoided = {"qwen2.5-coder:7b": 4.7, "deepseek-r1:8b": 5.2, "llama3.2:1b": 1.3, "nomic-embed-text": 0.3}
    tags = holding(model, **avoided, **{"huge:70b": 42, "big:cloud": 5, "tiny:1b": 0.8, "fair:3b": 2, "far:4b": 3})
    tags[-1]["remote_host"] = "https://elsewhere.invalid"
    assert shop.context("vat").data["models"] == ["fair:3b"]
    assert (model.chats[-1]["model"], model.chats[-1]["options"]["num_ctx"]) == ("fair:3b", 4096)
    users({"preferred_profile": "tiny:1b"})
    assert shop.context("vat").data["models"] == ["tiny:1b"]
    holding(model, **avoided)
    assert "no installed model is of use" in shop.context("vat").data["tier"]["fallback_reason"]
    model.configure(model="deepseek-r1:8b")
    assert shop.context("vat").data["models"] == ["deepseek-r1:8b"]
    model.configure(model="qwen3.5-4b")
    assert shop.context("vat").data["models"] == ["qwen3.5:4b"]


def test_commands_report_from_a_home_folder_with_nothing_set_up(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.root))
    data = json.loads(project.run("model", "list", "--context", "4096", "--requires-tools", "--json").stdout)
    assert data["hardware"]["ram_gib"] > 0
    assert {"status", "score", "effective_context", "reasons", "warnings"} <= data["profiles"][0].keys()
    assert "`synapses model setup` installs one" in project.run("model", "status").stdout
    failed = project.run("model", "bench")
    assert (failed.returncode, failed.stderr.count("\n"), failed.stdout) == (1, 1, "")
