"""Decide whether a command may run, on which back end, and whether the user has to approve it first.

Invariant: the policy fails closed. A command is refused if it cannot be parsed or no back end works.
"""

import glob
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct

from synapses_brain.sandbox import risk
from synapses_brain.sandbox.bubblewrap import BubblewrapBackend
from synapses_brain.sandbox.docker import DockerBackend
from synapses_brain.sandbox.host import HostBackend
from synapses_brain.sandbox.risk import CommandRisk
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_brain.sandbox.shell_parser import ShellCommand, ShellParseError, parse_command_line
from synapses_brain.sandbox.spec import SandboxBackend, SandboxSpec, build_sandbox_spec
from synapses_graph.errors import quoted

_MAX_GLOB_MATCHES = 10_000


class SandboxSelection(Struct, frozen=True):
    backend: SandboxBackend | None
    errors_by_backend: dict[str, str]  # Each back end that was tried and failed maps to its reason.


class SandboxDecision(Struct):
    spec: SandboxSpec
    backend: SandboxBackend | None
    refusals: list[str] = []
    script: str | None = None  # This is None if the command could not be parsed.
    risk: CommandRisk = CommandRisk.HIGH
    writes: bool = False
    approval_reason: str | None = None  # This says why approval is needed, or is None.

    @property
    def has_network(self) -> bool:
        return self.spec.settings.network_mode != "none" or self.is_on_host

    @property
    def is_on_host(self) -> bool:
        return self.backend is not None and not self.backend.is_isolated


def choose_backend(settings: SandboxSettings) -> SandboxSelection:
    errors: dict[str, str] = {}
    backends: tuple[SandboxBackend, ...] = (BubblewrapBackend(), DockerBackend(), HostBackend())
    for backend in (backend for backend in backends if settings.backend in ("auto", backend.name)):
        if (error := backend.why_unavailable(settings)) is None:
            return SandboxSelection(backend, errors)
        errors[backend.name] = error
    return SandboxSelection(None, errors)


def judge_command(
    line: str, root: Path, folder: Path, settings: SandboxSettings, *, is_from_model: bool = False
) -> SandboxDecision:
    choice = choose_backend(settings)
    decision = SandboxDecision(build_sandbox_spec(root, folder, settings), choice.backend)
    try:
        script = parse_command_line(line)
        commands = list(risk.expand_wrapped_commands(script.commands))
    except ShellParseError as error:
        decision.refusals.append(f"it cannot be parsed: {error}")
    else:
        decision.script, decision.risk = script.text, max(map(risk.risk_of, commands))
        decision.writes = any(map(risk.command_may_write, commands))
        decision.refusals += dict.fromkeys(_policy_violations(script.commands, commands, decision.spec))
        decision.approval_reason = None if settings.allow else _why_approval_is_needed(decision, is_from_model)
    if not decision.spec.folder.is_relative_to(root):
        decision.refusals.append(f"the working directory, {decision.spec.folder}, is outside the project")
    elif not os.path.isdir(decision.spec.folder):
        decision.refusals.append(f"the working directory, {decision.spec.folder}, is not a folder")
    if choice.backend is None:
        reasons = "; ".join(f"{name}: {error}" for name, error in choice.errors_by_backend.items())
        decision.refusals.append(f"no sandbox can be used here ({reasons})")
    return decision


def _policy_violations(written: list[ShellCommand], implied: list[ShellCommand], spec: SandboxSpec) -> Iterator[str]:
    settings = spec.settings
    expanded = [[*command.words, *_expand_globs(command.words, spec.folder)] for command in implied if settings.deny]
    for pattern in settings.deny:
        if any(risk.matches_command_pattern(words, pattern) for words in expanded):
            yield f"sandbox.deny has {quoted(pattern)}"
    for command in written if settings.allow else ():
        if not any(risk.command_starts_with(command, pattern) for pattern in settings.allow):
            what = " ".join([*command.assignments, *command.words, *(f"> {file}" for file in command.output_files)])
            yield f"{quoted(what)} is not in sandbox.allow"


def _expand_globs(words: list[str], folder: Path) -> Iterator[str]:
    for word in words:
        if glob.escape(word) != word and not os.path.isabs(word) and ".." not in word:
            yield from islice(glob.iglob(word, root_dir=folder), _MAX_GLOB_MATCHES)


def _why_approval_is_needed(decision: SandboxDecision, is_from_model: bool) -> str | None:
    if decision.risk is CommandRisk.HIGH:
        return "its risk is high"
    # On the host, even `cat` can read any secret.
    if decision.is_on_host and (is_from_model or decision.risk > CommandRisk.LOW):
        return "it would run on the host"
    if is_from_model and decision.risk > CommandRisk.LOW and (decision.has_network or decision.spec.writable):
        return "a model chose it, and it could " + ("use the network" if decision.has_network else "write")
    return None
