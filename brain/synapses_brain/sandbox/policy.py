"""Decide whether a command may run, where, and whether a person has to agree first.

Invariant: it fails closed. What cannot be parsed, or has no back end, is refused.
"""

import glob
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct

from synapses_brain.sandbox import risk
from synapses_brain.sandbox.bubblewrap import Bubblewrap
from synapses_brain.sandbox.docker import Docker
from synapses_brain.sandbox.host import Host
from synapses_brain.sandbox.risk import Risk
from synapses_brain.sandbox.script import Command, UnparsedError, parse
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_brain.sandbox.spec import Backend, Cell, cell_for
from synapses_graph.errors import quoted

_MAX_GLOBBED = 10_000


class Isolation(Struct, frozen=True):
    backend: Backend | None
    faults: dict[str, str]  # Of those that were tried first.

    @property
    def why_none(self) -> str:
        return "no sandbox can be used here (" + "; ".join(f"{n}: {why}" for n, why in self.faults.items()) + ")"


class Decision(Struct):
    cell: Cell
    backend: Backend | None
    refusals: list[str] = []
    script: str | None = None  # None if it could not be parsed.
    risk: Risk = Risk.HIGH
    writes: bool = False
    approval: str | None = None  # Why it is needed.

    @property
    def has_network(self) -> bool:
        return self.cell.settings.network_mode != "none" or self.is_on_host

    @property
    def is_on_host(self) -> bool:
        return self.backend is not None and not self.backend.is_isolated


def choose_isolation(settings: SandboxSettings) -> Isolation:
    faults: dict[str, str] = {}
    backends: tuple[Backend, ...] = (Bubblewrap(), Docker(), Host())
    for backend in (backend for backend in backends if settings.backend in ("auto", backend.name)):
        if (fault := backend.fault(settings)) is None:
            return Isolation(backend, faults)
        faults[backend.name] = fault
    return Isolation(None, faults)


def decide(line: str, root: Path, folder: Path, settings: SandboxSettings, *, is_a_models: bool = False) -> Decision:
    isolation = choose_isolation(settings)
    decision = Decision(cell_for(root, folder, settings), isolation.backend)
    try:
        script = parse(line)
        commands = list(risk.all_run_by(script.commands))
    except UnparsedError as error:
        decision.refusals.append(f"it cannot be parsed: {error}")
    else:
        decision.script, decision.risk = script.text, max(map(risk.risk_of, commands))
        decision.writes = any(map(risk.writes, commands))
        decision.refusals += dict.fromkeys(_against_the_lists(script.commands, commands, decision.cell))
        decision.approval = None if settings.allow else _why_approval(decision, is_a_models)
    if not decision.cell.folder.is_relative_to(root):
        decision.refusals.append(f"the working directory, {decision.cell.folder}, is outside the project")
    elif not os.path.isdir(decision.cell.folder):
        decision.refusals.append(f"the working directory, {decision.cell.folder}, is not a folder")
    if isolation.backend is None:
        decision.refusals.append(isolation.why_none)
    return decision


def _against_the_lists(written: list[Command], implied: list[Command], cell: Cell) -> Iterator[str]:
    settings = cell.settings
    expanded = [[*command.words, *_globbed(command.words, cell.folder)] for command in implied if settings.deny]
    for pattern in settings.deny:
        if any(risk.mentions(words, pattern) for words in expanded):
            yield f"sandbox.deny has {quoted(pattern)}"
    for command in written if settings.allow else ():
        if not any(risk.begins_as(command, pattern) for pattern in settings.allow):
            what = " ".join([*command.variables, *command.words, *(f"> {file}" for file in command.written)])
            yield f"{quoted(what)} is not in sandbox.allow"


def _globbed(words: list[str], folder: Path) -> Iterator[str]:
    for word in words:
        if glob.escape(word) != word and not os.path.isabs(word) and ".." not in word:
            yield from islice(glob.iglob(word, root_dir=folder), _MAX_GLOBBED)


def _why_approval(decision: Decision, is_a_models: bool) -> str | None:
    if decision.risk is Risk.HIGH:
        return "its risk is high"
    # On the host even `cat` reads any secret.
    if decision.is_on_host and (is_a_models or decision.risk > Risk.LOW):
        return "it would run on the host"
    if is_a_models and decision.risk > Risk.LOW and (decision.has_network or decision.cell.writable):
        return "a model chose it, and it could " + ("use the network" if decision.has_network else "write")
    return None
