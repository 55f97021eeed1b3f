"""The checks of `doctor`. Each tries the real thing, and says what to do if it fails. Its name is shown to the user."""

import importlib.util
import os
import sys
import time
from contextlib import closing, suppress
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from synapses.ask import explorer_tools
from synapses.config.settings import load_settings, user_file
from synapses.hooks import setup
from synapses.models.survey import MachineSurvey
from synapses.project import Project
from synapses.setup.clients.catalog import CLIENTS
from synapses.setup.clients.entries import ServerEntry
from synapses.setup.clients.launch import why_not_started
from synapses.watched_project import SharedWatcher
from synapses_brain.deadline import Deadline
from synapses_brain.explorer import tool
from synapses_brain.programs import try_run_command
from synapses_brain.runtime.fit import FIT, ModelRequirements
from synapses_brain.runtime.managed_server import ManagedModel
from synapses_brain.sandbox.execution import run_sandboxed
from synapses_brain.sandbox.policy import judge_command
from synapses_brain.sandbox.spec import build_sandbox_spec
from synapses_graph.context.reply import count_noun
from synapses_graph.errors import quoted
from synapses_graph.sources.git import git_common_dir
from synapses_graph.text import one_line, quote_unless_plain

# An optional part that is not set up has the status `off`, which is not a failure.
OK: Final = "ok"
OFF: Final = "off"
WARNING: Final = "warning"
FAILED: Final = "failed"


class HealthCheckResult(Struct, frozen=True):
    status: str
    detail: str
    fix: str | None = None


def check_settings(project: Project) -> HealthCheckResult:
    load_settings(project.root)
    files = [str(file) for file in (user_file(), project.root / "synapses.json") if file.exists()]
    return HealthCheckResult(OK, " and ".join(files) or "the defaults")


def check_index(project: Project) -> HealthCheckResult:
    data = project.index().data
    detail = f"{count_noun(data['files'], 'file')}, {count_noun(data['symbols'], 'symbol')}, up to date"
    if not data["files"]:
        fix = "check --path, and `include` and `exclude` in the settings"
        return HealthCheckResult(WARNING, "it holds no file", fix)
    skipped = len(data["skipped"])
    return HealthCheckResult(OK, f"{detail}; {skipped:,} skipped, which `status` lists" if skipped else detail)


def check_watcher(project: Project) -> HealthCheckResult:
    with closing(SharedWatcher(project.root)) as watch:
        watch.open().index()
        if watch.is_polling:
            fix = "raise the fs.inotify sysctls, or add large folders to `exclude`"
            return HealthCheckResult(WARNING, "changes cannot be watched, so servers poll for them", fix)
    return HealthCheckResult(OK, "changes can be watched")


def check_hook(project: Project) -> HealthCheckResult:
    if git_common_dir(project.root) is None:
        return HealthCheckResult(OFF, "this is not a git repository", "run `git init`, then `synapses hook install`")
    is_installed, error = setup.installation_status(project.root)
    if not is_installed:
        return HealthCheckResult(OFF, "not installed", "run `synapses hook install`")
    return HealthCheckResult(FAILED, *error) if error else HealthCheckResult(OK, "installed")


def check_agents(project: Project) -> HealthCheckResult:
    root = project.root
    entries = {
        client: entry for client in CLIENTS.values() if (entry := ServerEntry(client, root).read_entry()) is not None
    }
    for client, entry in entries.items():
        if error := why_not_started(entry, root):
            return HealthCheckResult(FAILED, f"{client.path} {error}", f"run `synapses connect {client.name}`")
    if not entries:
        return HealthCheckResult(OFF, "no agent's settings in this project name Synapses", "run `synapses init`")
    return HealthCheckResult(OK, ", ".join(client.name for client in entries))


def check_model(project: Project) -> HealthCheckResult:
    survey = MachineSurvey(project.root)
    if survey.brain.enabled is False:
        return HealthCheckResult(OFF, "brain.enabled is false", "set it to true")
    chat = survey.model_in_use()
    if isinstance(chat, str):
        fix = "run `synapses model setup`, or start your server and check brain.url and brain.model"
        return HealthCheckResult(FAILED if survey.brain.enabled else OFF, chat.partition(": `synapses")[0], fix)
    if isinstance(chat, ManagedModel) and not (started := try_run_command(chat.config.program, "--version"))[0]:
        fix = "run `synapses model setup --backend cpu`"
        return HealthCheckResult(FAILED, f"{chat.config.program} does not start: {started[1]}", fix)
    for fit in survey.ranked_fits(ModelRequirements()):
        if chat.name in (fit.profile.id, fit.profile.ollama) and fit.is_installed and fit.status != FIT:
            detail = f"{quote_unless_plain(chat.name)}: {'; '.join(fit.warnings or fit.reasons[-1:])}"
            return HealthCheckResult(WARNING, detail, "choose another from `synapses model list`")
    return HealthCheckResult(OK, f"{quote_unless_plain(chat.name)}, with a context of {chat.context_tokens:,} tokens")


def check_tools(project: Project) -> HealthCheckResult:
    by_name = {known.name: known for known in explorer_tools(project, load_settings(project.root))}
    for name in ("list_directory", "project_map", *(["git_status"] if git_common_dir(project.root) else [])):
        by_name[name].call(
            {}, tool.MAX_TOOL_RESULT_BYTES, Deadline(2 * tool.MAX_TOOL_SECONDS, time.monotonic(), "doctor's")
        )
    return HealthCheckResult(OK, f"`ask` has {len(by_name)}, and those that were tried work")


def check_sandbox(project: Project) -> HealthCheckResult:
    configured = load_settings(project.root).sandbox
    decision = judge_command(
        "true", project.root, project.root, replace(configured, allow=(), deny=(), writable_roots=())
    )
    if decision.backend is None:
        fix = ("install bubblewrap and allow user namespaces, or " if sys.platform == "linux" else "") + "start Docker"
        is_required = configured.ask_may_run or configured.backend != "auto"
        return HealthCheckResult(FAILED if is_required else OFF, decision.refusals[-1], fix)
    if decision.is_on_host:
        return HealthCheckResult(WARNING, "commands run on the host, with no isolation", "install bubblewrap or Docker")
    output = bytearray()
    if run_sandboxed(decision, output.extend, output.extend).exit_code:
        detail = f"{decision.backend.name} fails: {one_line(output.decode(errors='replace'))}"
        return HealthCheckResult(FAILED, detail, "check the folders in the `sandbox` settings")
    build_sandbox_spec(project.root, project.root, configured)  # This raises if a folder leads out of the project.
    for folder in configured.readable_roots:
        if not os.path.exists(project.root / os.path.expanduser(folder)):
            return HealthCheckResult(WARNING, f"there is no {quoted(folder)}", "correct it in sandbox.readable_roots")
    return HealthCheckResult(OK, f"{decision.backend.name} ran a command")


def check_tracing(_: Project) -> HealthCheckResult:
    with suppress(ImportError):
        if all(map(importlib.util.find_spec, ("opentelemetry.sdk", "opentelemetry.exporter.otlp.proto.http"))):
            return HealthCheckResult(OK, "`ask --trace` can be used")
    return HealthCheckResult(OFF, "not installed", "add the `tracing` extra")
