"""Declare and load the settings: the user's file, the project's over it, and the user's project block over both."""

import json
import logging
import os
import re
from collections import Counter
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from msgspec import Meta, Struct, defstruct

from synapses.config.roots import SETTINGS_FILE, root_and_main_checkout
from synapses.config.rule import Rule
from synapses.files.settings_file import SettingsLayer, read_layer
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_brain.settings import BrainSettings, OneLine, is_local_url
from synapses_graph.context.intents import DEFAULT_INTENT, INTENTS, WalkSettings
from synapses_graph.context.reply import DEFAULT_BUDGET, MIN_BUDGET
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.languages import is_indexable, is_manifest
from synapses_graph.model import Json
from synapses_graph.setting import ProjectMay, Setting
from synapses_graph.sources.selection import PathPredicate, path_selector
from synapses_graph.sources.snapshot import FileLimits
from synapses_graph.sources.working_tree import WorkingTree
from synapses_graph.wiring.wrapper_settings import Wrapper

if TYPE_CHECKING:
    from synapses_graph.sources.overlay import RevisionOverlay

_URL_PASSWORD = re.compile(r'://[^/:"]*:[^"]*@|password=')
_log = logging.getLogger("synapses")

Strings = tuple[str, ...]
CommitHookTimeout = Annotated[float, Meta(gt=0, le=3600)]
if TYPE_CHECKING:
    EdgeWeights = Struct
else:
    EdgeWeights = defstruct("EdgeWeights", [(name, WalkSettings, WalkSettings()) for name in INTENTS], frozen=True)


class ContextSettings(Struct, frozen=True):
    token_budget: Annotated[
        int, Meta(ge=MIN_BUDGET), Setting("The size in tokens of a packet whose call gives no budget.", ProjectMay.SET)
    ] = DEFAULT_BUDGET
    intent: Annotated[str, Setting("The intent when a call gives none.", ProjectMay.SET)] = DEFAULT_INTENT
    disabled_signals: Annotated[
        Strings, Setting("The [ranking signals](benchmarks.md#ranking) to switch off.", ProjectMay.SET)
    ] = ()

    def __post_init__(self) -> None:
        if self.intent not in INTENTS:
            raise ValueError(f"unknown intent {quoted(self.intent)}: choose from {', '.join(INTENTS)}")


class LimitSettings(FileLimits, frozen=True):
    # Most MCP clients give up on a call after 60 seconds.
    call_wait_seconds: Annotated[
        float, Meta(gt=0), Setting("An MCP call waits this long for indexing, then reports progress.", ProjectMay.SET)
    ] = 45
    hook_seconds: Annotated[
        CommitHookTimeout | None,
        Setting("The commit hook's time limit. Unset, it is 10, or 60 if a rule can refuse commits.", ProjectMay.SET),
    ] = None


class AdrSettings(Struct, frozen=True):
    folder: Annotated[str, Setting("The folder of the records. By default it is searched for.", ProjectMay.SET)] = ""
    format: Annotated[
        Literal["auto", "nygard", "madr2", "madr", "log4brains"], Setting("The format of new records.", ProjectMay.SET)
    ] = "auto"


class AgentSettings(Struct, frozen=True):
    may_weaken_rules: Annotated[bool, Setting("Whether a rule may be deleted or weakened over MCP.")] = False


class StateSettings(Struct, frozen=True):
    url: Annotated[str, Setting("A PostgreSQL server to use in place of SQLite.", ProjectMay.SET_IF_UNSET)] = ""
    project: Annotated[
        OneLine,
        Meta(max_length=200),
        Setting("The project's key in PostgreSQL. By default it is the first commit.", ProjectMay.SET),
    ] = ""


class Settings(Struct, frozen=True):
    include: Annotated[Strings, Setting("If it has patterns, only files that match are indexed.", ProjectMay.SET)] = ()
    exclude: Annotated[Strings, Setting("Files that match these patterns are never indexed.", ProjectMay.SET)] = ()
    include_clones: Annotated[
        Strings,
        Setting("The folders of git clones inside the project to index, although git ignores them.", ProjectMay.SET),
    ] = ()
    wrappers: Annotated[
        tuple[Wrapper, ...],
        Meta(max_length=200),
        Setting(
            "The project's own functions that [declare routes, send requests or render](routes.md#wrappers).",
            ProjectMay.ADD,
        ),
    ] = ()
    edge_weights: Annotated[
        EdgeWeights, Setting("How each intent [follows edges](settings.md#edge-weights).", ProjectMay.SET)
    ] = EdgeWeights()
    context: Annotated[ContextSettings, Setting("The defaults for packets.", ProjectMay.SET)] = ContextSettings()
    limits: Annotated[LimitSettings, Setting("The limits on size and waiting.", ProjectMay.SET)] = LimitSettings()
    brain: Annotated[BrainSettings, Setting("The optional [local model](brain.md).", ProjectMay.SET)] = BrainSettings()
    sandbox: Annotated[SandboxSettings, Setting("What `synapses run` allows.", ProjectMay.SET)] = SandboxSettings()
    rules: Annotated[
        tuple[Rule, ...],
        Setting(
            "The [architecture rules](rules.md). If two share an id, the one in your own file wins.", ProjectMay.ADD
        ),
    ] = ()
    adr: Annotated[
        AdrSettings, Setting("Where and how [decision records](adrs.md#folders-and-formats) are kept.", ProjectMay.SET)
    ] = AdrSettings()
    agents: Annotated[AgentSettings, Setting("What agents may do over MCP.")] = AgentSettings()
    state: Annotated[
        StateSettings, Setting("Where [episodes, claims and tasks](state.md#postgresql) are kept.", ProjectMay.SET)
    ] = StateSettings()

    def __post_init__(self) -> None:
        for name, count in Counter(rule.id for rule in self.rules).most_common(1):
            if count > 1:
                raise ValueError(f"`rules`: {count} rules have the id {quoted(name)}")
        for clone in self.include_clones:
            if not clone.isprintable() or Path(clone).anchor or ".." in Path(clone).parts:
                raise ValueError(f"`include_clones`: {quoted(clone)} is not a folder inside the project")

    @property
    def selection_key(self) -> str:
        """Return a text that changes whenever the set of files to index could."""
        return ascii((self.include, self.exclude, self.include_clones, self.limits))

    @property
    def wrappers_json(self) -> str:
        return msgspec.json.encode(self.wrappers).decode() if self.wrappers else ""

    def working_tree(self, root: Path) -> WorkingTree:
        return WorkingTree(root, self.is_selected(), self.limits, self.include_clones)

    def revision_tree(self, root: Path, revision: str) -> "RevisionOverlay":
        from synapses_graph.sources.overlay import RevisionOverlay

        return RevisionOverlay(root, self.working_tree(root), revision, self.is_selected(), self.limits)

    def is_selected(self) -> PathPredicate:
        return path_selector(is_indexable, self.include, self.exclude, is_needed=is_manifest)

    def is_included(self) -> PathPredicate:
        """Return a test of the user's patterns alone, which also passes files of kinds that are never indexed."""
        return path_selector(lambda _: True, self.include, self.exclude, is_needed=is_manifest)


def user_file() -> Path:
    if named := os.environ.get("SYNAPSES_CONFIG"):
        return Path(named).expanduser()

    from platformdirs import user_config_path

    return user_config_path("synapses") / SETTINGS_FILE


def load_settings(root: Path) -> Settings:
    (user, user_block), project = user_layers(root), project_layer(root)
    for layer in (layer for layer in (user, project, user_block) if layer.values or layer.duplicates):
        from synapses.config.keys import unknown_keys

        for key in layer.duplicates:
            _log.warning("%s: duplicate key %s, of which the last counts", layer.file, quoted(key))
        for unknown in unknown_keys(Settings, layer.values):
            _log.warning("%s: %s", layer.file, unknown)
        if error := settings_error(layer.values):
            raise SynapsesError(f"{layer.file}: {error}")
    return merge_layers(root, user, project, user_block)


def merge_layers(root: Path, *layers: SettingsLayer, is_quiet: bool = False) -> Settings:
    """Merge the user's layer, the project's and the user's block for the project. Each has to be valid."""
    user, project, user_block = (layer.values for layer in layers)
    values = users = _deep_merge(user, user_block)
    brain = project.get("brain", {})
    has_secrets = brain.get("api_key") or _URL_PASSWORD.search(json.dumps([brain, project.get("state")]))
    if project := deepcopy(project):
        from synapses.config.guard import apply_user_bounds, drop_forbidden_keys

        ignored = drop_forbidden_keys(Settings, project, users, is_remote=False)
        if brain and _can_prompts_leave(users, _deep_merge(user, project, user_block)):
            ignored += drop_forbidden_keys(Settings, project, users, is_remote=True)
        for key in () if is_quiet else ignored:
            _log.warning("%s: `%s` counts only in your own file, %s", root / SETTINGS_FILE, key, user_file())
        values = apply_user_bounds(Settings, _deep_merge(user, project, user_block), project, users)
    # The rules of all three layers apply, and a project's rule cannot replace one of the user's.
    if rules := {rule["id"]: rule for layer in (project, user, user_block) for rule in layer.get("rules", ())}:
        values["rules"] = list(rules.values())
    if state_url := _state_url_in(users):
        values["state"] = values.get("state", {}) | {"url": state_url}
    if has_secrets:  # A search would otherwise hand them to an agent.
        values["exclude"] = [*values.get("exclude", ()), f"/{SETTINGS_FILE}"]
    # The first conversion inspects every field's type, which a run with no settings is spared.
    return msgspec.convert(values, Settings) if values else Settings()


def _can_prompts_leave(users: Json, merged: Json) -> bool:
    brain = msgspec.convert(merged.get("brain", {}), BrainSettings)
    return brain.allow_remote_model or not all(map(is_local_url, _model_urls_in(users).intersection(brain.server_urls)))


def user_rule_ids(root: Path) -> set[str]:
    return {rule["id"] for layer in user_layers(root) for rule in layer.values.get("rules", ())}


def trusted_model_urls(root: Path) -> set[str]:
    """Return the servers that the user's own settings name. Only these may be on other machines."""
    return _model_urls_in(_user_values(root))


def _model_urls_in(values: Json) -> set[str]:
    return set(filter(None, msgspec.convert({"url": ""} | values.get("brain", {}), BrainSettings).server_urls))


def users_state_url(root: Path) -> str:
    return _state_url_in(_user_values(root))


def _state_url_in(users: Json) -> str:
    return os.environ.get("SYNAPSES_STATE_URL") or str(users.get("state", {}).get("url", ""))


def _user_values(root: Path) -> Json:
    return _deep_merge(*(layer.values for layer in user_layers(root)))


def user_layers(root: Path) -> tuple[SettingsLayer, SettingsLayer]:
    """Return the user's settings for all projects, and their block for this project."""
    user = read_layer(user_file())
    blocks = user.values.pop("projects", {})
    if not isinstance(blocks, dict) or not all(isinstance(block, dict) for block in blocks.values()):
        raise SynapsesError(f"{user.file}: `projects` must map each project's folder to its settings")
    by_folder = {Path(folder).expanduser().resolve(): block for folder, block in reversed(blocks.items())}
    # A linked worktree uses the block of its main checkout, unless it has its own.
    folders = [root] if root in by_folder or not by_folder else root_and_main_checkout(root)
    return user, SettingsLayer(user.file, next((by_folder[folder] for folder in folders if folder in by_folder), {}))


def project_layer(root: Path, text: str | None = None) -> SettingsLayer:
    file = root / SETTINGS_FILE
    if file.is_symlink() and not file.resolve().is_relative_to(root):
        raise SynapsesError(f"{file} is a link that leads out of the project")
    return read_layer(file, text)


def settings_error(values: Json) -> str | None:
    try:
        msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        return re.sub(r"(.*) - at `\$\.(.*)`", r"`\2`: \1", str(error))
    return None


def _deep_merge(*layers: Json) -> Json:
    merged: Json = {}
    for key, value in (item for layer in layers for item in layer.items()):
        both_blocks = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _deep_merge(merged[key], value) if both_blocks else value
    return merged
