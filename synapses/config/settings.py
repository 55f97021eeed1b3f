"""Read the settings: the user's own file, the project's over it, and the user's block for this project over both."""

import difflib
import json
import logging
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, fields, replace

from synapses.config.roots import SETTINGS_FILE, worktrees_of
from synapses.config.rule import Rule
from synapses.files.settings_file import Layer, read_layer
from synapses_brain.sandbox.settings import LIMITS, SandboxSettings
from synapses_brain.settings import (
    CEILINGS,
    KEYS_THAT_SEND,
    USERS_OWN_KEYS,
    BrainSettings,
    Profile,
    RerankerSettings,
    is_local,
)
from synapses_graph.context.intents import DEFAULT_INTENT, INTENTS, WalkSettings, Weight
from synapses_graph.context.reply import DEFAULT_BUDGET, MIN_BUDGET
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.languages import is_manifest, is_supported
from synapses_graph.model import Json
from synapses_graph.sources.selection import PathTest, selector
from synapses_graph.sources.snapshot import Limits
from synapses_graph.sources.working_tree import WorkingTree

_PASSWORD = re.compile(r'://[^/:"]*:[^"]*@|password=')
_LISTS_OF_BLOCKS: dict[str, type[Struct]] = {"rules": Rule, "profiles": Profile}
_log = logging.getLogger("synapses")


class ContextSettings(Struct, frozen=True):
    token_budget: Annotated[int, Meta(ge=MIN_BUDGET)] = DEFAULT_BUDGET
    intent: str = DEFAULT_INTENT
    disabled_signals: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.intent not in INTENTS:
            raise ValueError(f"unknown intent {quoted(self.intent)}: choose from {', '.join(INTENTS)}")


class EdgeWeights(Struct, frozen=True):
    understand: WalkSettings = WalkSettings()
    debug: WalkSettings = WalkSettings()
    modify: WalkSettings = WalkSettings()
    add: WalkSettings = WalkSettings()
    review: WalkSettings = WalkSettings()
    plan: WalkSettings = WalkSettings()


class LimitSettings(Limits, frozen=True):
    # Most MCP clients give up on a call after 60 seconds.
    call_wait_seconds: Annotated[float, Meta(gt=0)] = 45
    hook_seconds: Annotated[float, Meta(gt=0, le=3600)] | None = None


class AdrSettings(Struct, frozen=True):
    folder: str = ""
    format: Literal["auto", "nygard", "madr2", "madr", "log4brains"] = "auto"


class AgentSettings(Struct, frozen=True):
    may_weaken_rules: bool = False


class StateSettings(Struct, frozen=True):
    url: str = ""
    project: Annotated[str, Meta(max_length=200, pattern=r"\A[^\x00-\x1f\ud800-\udfff]*\Z")] = ""


class Settings(Struct, frozen=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    include_clones: tuple[str, ...] = ()
    edge_weights: EdgeWeights = EdgeWeights()
    context: ContextSettings = ContextSettings()
    limits: LimitSettings = LimitSettings()
    brain: BrainSettings = BrainSettings()
    sandbox: SandboxSettings = SandboxSettings()
    rules: tuple[Rule, ...] = ()
    adr: AdrSettings = AdrSettings()
    agents: AgentSettings = AgentSettings()
    state: StateSettings = StateSettings()

    def __post_init__(self) -> None:
        for name, count in Counter(rule.id for rule in self.rules).most_common(1):
            if count > 1:
                raise ValueError(f"`rules`: {count} rules have the id {quoted(name)}")
        for clone in self.include_clones:
            if not clone.isprintable() or Path(clone).anchor or ".." in Path(clone).parts:
                raise ValueError(f"`include_clones`: {quoted(clone)} is not a folder inside the project")

    @property
    def selection(self) -> str:
        """Differs whenever the files to index could."""
        return ascii((self.include, self.exclude, self.include_clones, self.limits))

    def working_tree(self, root: Path) -> WorkingTree:
        return WorkingTree(root, self.wanted(), self.limits, self.include_clones)

    def wanted(self) -> PathTest:
        return selector(is_supported, self.include, self.exclude, is_needed=is_manifest)


def user_file() -> Path:
    if named := os.environ.get("SYNAPSES_CONFIG"):
        return Path(named).expanduser()

    from platformdirs import user_config_path

    return user_config_path("synapses") / SETTINGS_FILE


def load_settings(root: Path) -> Settings:
    (own, block), project = user_layers(root), project_layer(root)
    for layer in (own, project, block):
        for key in layer.duplicates:
            _log.warning("%s: duplicate key %s, of which the last counts", layer.file, quoted(key))
        for unknown in unknown_keys(layer.values):
            _log.warning("%s: %s", layer.file, unknown)
        if fault := invalidity(layer.values):
            raise SynapsesError(f"{layer.file}: {fault}")
    return combined(root, own, project, block)


def combined(root: Path, *layers: Layer, is_quiet: bool = False) -> Settings:
    """Join the three layers, each of which is valid."""
    own, project, block = (deepcopy(layer.values) for layer in layers)
    users_brain, asked = _merged(own, block).get("brain", {}), project.get("brain", {})
    has_secrets = bool(asked.get("api_key") or _PASSWORD.search(json.dumps([asked, project.get("state")])))
    refused = ["agents"] * bool(project.pop("agents", None))
    refused += [f"brain.{key}" for key in USERS_OWN_KEYS if asked.pop(key, None)]
    if asked and _may_leave_the_machine(users_brain, _merged(_merged(own, project), block)["brain"]):
        sending = [key for key in KEYS_THAT_SEND if asked.get(key, False) is not False]
        refused += [f"brain.{key}" for key in sending if asked.pop(key) != users_brain.get(key)]
    tighter = project.pop("sandbox", {})
    sandbox = msgspec.convert(_merged(own, block).get("sandbox", {}), SandboxSettings)
    refused += [f"sandbox.{key}" for key in _not_for_a_project(tighter, sandbox)]
    for key in () if is_quiet else refused:
        _log.warning("%s: `%s` counts only in your own file, %s", root / SETTINGS_FILE, key, user_file())
    # A project's rules add to the user's, and cannot take their place.
    rules = {rule["id"]: rule for layer in (project, own, block) for rule in layer.get("rules", ())}
    settings = msgspec.convert(_merged(_merged(own, project), block) | {"rules": list(rules.values())}, Settings)

    # What the user turned off or capped stays so, whatever a cloned repository asks for.
    capped = _lowest(CEILINGS, asdict(settings.brain), users_brain)
    state = replace(settings.state, url=_state_url(_merged(own, block)) or settings.state.url)
    # Or a search would give them to an agent.
    exclude = settings.exclude + (f"/{SETTINGS_FILE}",) * has_secrets
    limits = _lowest(LIMITS, asdict(sandbox), tighter)
    sandbox = replace(sandbox, deny=(*sandbox.deny, *tighter.get("deny", ())), **limits)
    return replace(settings, brain=replace(settings.brain, **capped), state=state, exclude=exclude, sandbox=sandbox)


def _lowest(keys: Collection[str], settings: Json, bounds: Json) -> Json:
    return {
        key: bounds[key] if settings[key] is None else min(settings[key], bounds[key])
        for key in keys
        if bounds.get(key) is not None
    }


def _not_for_a_project(asked: Json, users: SandboxSettings) -> list[str]:
    wanted = asdict(msgspec.convert(asked, SandboxSettings))
    return [
        key for key in wanted if key in asked and key not in ("deny", *LIMITS) and wanted[key] != getattr(users, key)
    ]


def _may_leave_the_machine(users_brain: Json, merged: Json) -> bool:
    brain = msgspec.convert(merged, BrainSettings)
    used = _urls_in(users_brain).intersection(brain.urls)
    return brain.allow_remote_model or not all(map(is_local, used))


def user_rule_ids(root: Path) -> set[str]:
    return {rule["id"] for layer in _user_layers(root) for rule in layer.get("rules", ())}


def users_brain_urls(root: Path) -> set[str]:
    """Return the servers that the user's own settings name, and which may therefore be on other machines."""
    return _urls_in(_merged(*_user_layers(root)).get("brain", {}))


def _urls_in(brain: Json) -> set[str]:
    return set(filter(None, msgspec.convert({"url": ""} | brain, BrainSettings).urls))


def users_state_url(root: Path) -> str:
    return _state_url(_merged(*_user_layers(root)))


def _state_url(users: Json) -> str:
    return os.environ.get("SYNAPSES_STATE_URL") or str(users.get("state", {}).get("url", ""))


def _user_layers(root: Path) -> list[Json]:
    return [layer.values for layer in user_layers(root)]


def user_layers(root: Path) -> tuple[Layer, Layer]:
    """Return the user's settings for all projects, and for this one."""
    own = read_layer(user_file())
    blocks = own.values.pop("projects", {})
    if not isinstance(blocks, dict) or not all(isinstance(block, dict) for block in blocks.values()):
        raise SynapsesError(f"{own.file}: `projects` must map each project's folder to its settings")
    by_folder = {Path(folder).expanduser().resolve(): block for folder, block in reversed(blocks.items())}
    # A worktree has the block of the checkout that it was made from, unless it has its own.
    folders = [root] if root in by_folder or not by_folder else worktrees_of(root)
    return own, Layer(own.file, next((by_folder[folder] for folder in folders if folder in by_folder), {}))


def project_layer(root: Path, text: str | None = None) -> Layer:
    file = root / SETTINGS_FILE
    if file.is_symlink() and not file.resolve().is_relative_to(root):
        raise SynapsesError(f"{file} is a link that leads out of the project")
    return read_layer(file, text)


def invalidity(values: Json) -> str | None:
    try:
        msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        return re.sub(r"(.*) - at `\$\.(.*)`", r"`\2`: \1", str(error))
    return None


class UnknownKey(NamedTuple):
    prefix: str
    key: str
    value: object
    known: Collection[str]

    def __str__(self) -> str:
        nearest = difflib.get_close_matches(self.key, self.known, n=1, cutoff=0)[0]
        return f"unknown key {quoted(self.prefix + self.key)}; the nearest is '{self.prefix}{nearest}'"


def unknown_keys(block: Json, model: type[Struct] = Settings, prefix: str = "") -> Iterator[UnknownKey]:
    known = {field.encode_name: field.type for field in fields(model)}
    for key, value in block.items():
        if key not in known:
            if prefix + key != "$schema":
                yield UnknownKey(prefix, key, value, known)
        elif key in _LISTS_OF_BLOCKS and isinstance(value, list):
            for item in (item for item in value if isinstance(item, dict)):
                yield from unknown_keys(item, _LISTS_OF_BLOCKS[key], f"{prefix}{key}.")
        elif isinstance(value, dict):
            inner = Weight if model is WalkSettings else RerankerSettings if key == "reranker" else known[key]
            if isinstance(inner, type) and issubclass(inner, Struct):
                yield from unknown_keys(value, inner, f"{prefix}{key}.")


def _merged(under: Json, over: Json) -> Json:
    merged = dict(under)
    for key, value in over.items():
        both_blocks = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merged(merged[key], value) if both_blocks else value
    return merged
