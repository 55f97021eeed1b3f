"""The checks. Each tries the real thing, and says what to do if it did not work."""

import importlib.util
import os
import sys
import time
from contextlib import closing, suppress
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from synapses.ask import tools_for
from synapses.config.settings import load_settings, user_file
from synapses.hooks import setup
from synapses.models.survey import Survey
from synapses.project import Project
from synapses.setup.clients.catalog import CLIENTS
from synapses.setup.clients.launch import why_not_started
from synapses.setup.clients.parts import Server
from synapses.watched_project import Watch
from synapses_brain.deadline import Deadline
from synapses_brain.explorer import tool
from synapses_brain.programs import probe
from synapses_brain.runtime.fit import FIT, Needs
from synapses_brain.runtime.managed import ManagedModel
from synapses_brain.sandbox.policy import decide
from synapses_brain.sandbox.running import run
from synapses_brain.sandbox.spec import cell_for
from synapses_graph.context.reply import counted
from synapses_graph.errors import quoted
from synapses_graph.sources.git import common_directory
from synapses_graph.text import as_name, one_line

# What is optional and not set up is `off`, and no fault.
OK: Final = "ok"
OFF: Final = "off"
WARNING: Final = "warning"
FAILED: Final = "failed"


class Finding(Struct, frozen=True):
    status: str
    detail: str
    fix: str | None = None


def settings(project: Project) -> Finding:
    load_settings(project.root)
    files = [str(file) for file in (user_file(), project.root / "synapses.json") if file.exists()]
    return Finding(OK, " and ".join(files) or "the defaults")


def index(project: Project) -> Finding:
    data = project.index().data
    detail = f"{counted(data['files'], 'file')}, {counted(data['symbols'], 'symbol')}, up to date"
    if not data["files"]:
        return Finding(WARNING, "it holds no file", "check --path, and `include` and `exclude` in the settings")
    skipped = len(data["skipped"])
    return Finding(OK, f"{detail}; {skipped:,} skipped, which `status` lists" if skipped else detail)


def watcher(project: Project) -> Finding:
    with closing(Watch(project.root)) as watch:
        watch.open().index()
        if watch.is_polling:
            fix = "raise the fs.inotify sysctls, or add large folders to `exclude`"
            return Finding(WARNING, "changes cannot be watched, so servers poll for them", fix)
    return Finding(OK, "changes can be watched")


def hook(project: Project) -> Finding:
    if common_directory(project.root) is None:
        return Finding(OFF, "this is not a git repository", "run `git init`, then `synapses hook install`")
    is_installed, fault = setup.condition(project.root)
    if not is_installed:
        return Finding(OFF, "not installed", "run `synapses hook install`")
    return Finding(FAILED, *fault) if fault else Finding(OK, "installed")


def agents(project: Project) -> Finding:
    root = project.root
    entries = {client: entry for client in CLIENTS.values() if (entry := Server(client, root).entry()) is not None}
    for client, entry in entries.items():
        if fault := why_not_started(entry, root):
            return Finding(FAILED, f"{client.path} {fault}", f"run `synapses connect {client.name}`")
    if not entries:
        return Finding(OFF, "no agent's settings in this project name Synapses", "run `synapses init`")
    return Finding(OK, ", ".join(client.name for client in entries))


def model(project: Project) -> Finding:
    survey = Survey(project.root)
    if survey.brain.enabled is False:
        return Finding(OFF, "brain.enabled is false", "set it to true")
    chat = survey.model_in_use()
    if isinstance(chat, str):
        fix = "run `synapses model setup`, or start your server and check brain.url and brain.model"
        return Finding(FAILED if survey.brain.enabled else OFF, chat.partition(": `synapses")[0], fix)
    if isinstance(chat, ManagedModel) and not (started := probe(chat.plan.program, "--version"))[0]:
        fix = "run `synapses model setup --backend cpu`"
        return Finding(FAILED, f"{chat.plan.program} does not start: {started[1]}", fix)
    for fit in survey.fits(Needs()):
        if chat.name in (fit.profile.id, fit.profile.ollama) and fit.is_installed and fit.status != FIT:
            detail = f"{as_name(chat.name)}: {'; '.join(fit.warnings or fit.reasons[-1:])}"
            return Finding(WARNING, detail, "choose another from `synapses model list`")
    return Finding(OK, f"{as_name(chat.name)}, with a context of {chat.context_tokens:,} tokens")


def tools(project: Project) -> Finding:
    by_name = {each.name: each for each in tools_for(project, load_settings(project.root))}
    for name in ("list_directory", "project_map", *(["git_status"] if common_directory(project.root) else [])):
        by_name[name].call({}, tool.MAX_CHARS, Deadline(2 * tool.SECONDS, time.monotonic(), "doctor's"))
    return Finding(OK, f"`ask` has {len(by_name)}, and those that were tried work")


def sandbox(project: Project) -> Finding:
    wanted = load_settings(project.root).sandbox
    decision = decide("true", project.root, project.root, replace(wanted, allow=(), deny=(), writable_roots=()))
    if decision.backend is None:
        fix = ("install bubblewrap and allow user namespaces, or " if sys.platform == "linux" else "") + "start Docker"
        return Finding(FAILED if wanted.ask_may_run or wanted.backend != "auto" else OFF, decision.refusals[-1], fix)
    if decision.is_on_host:
        return Finding(WARNING, "commands run on the host, with no isolation", "install bubblewrap or Docker")
    complaint = bytearray()
    if run(decision, complaint.extend, complaint.extend).exit_code:
        detail = f"{decision.backend.name} fails: {one_line(complaint.decode(errors='replace'))}"
        return Finding(FAILED, detail, "check the folders in the `sandbox` settings")
    cell_for(project.root, project.root, wanted)  # It refuses a root that leads out.
    for folder in wanted.readable_roots:
        if not os.path.exists(project.root / os.path.expanduser(folder)):
            return Finding(WARNING, f"there is no {quoted(folder)}", "correct it in sandbox.readable_roots")
    return Finding(OK, f"{decision.backend.name} ran a command")


def tracing(_: Project) -> Finding:
    with suppress(ImportError):
        if all(map(importlib.util.find_spec, ("opentelemetry.sdk", "opentelemetry.exporter.otlp.proto.http"))):
            return Finding(OK, "`ask --trace` can be used")
    return Finding(OFF, "not installed", "add the `tracing` extra")
