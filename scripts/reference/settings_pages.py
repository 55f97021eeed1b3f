"""The manual's blocks that derive from the declared settings."""

import json
from collections.abc import Iterable

from msgspec import Struct, inspect

from synapses.config.keys import SettingKey, setting_keys_of
from synapses.config.schema import NestedSettingKey, all_keys
from synapses_graph.context.intents import INTENTS, WalkSettings
from synapses_graph.model import EdgeKind


def blocks() -> dict[str, dict[str, str]]:
    """Return the blocks of each page by name."""
    top = [entry for entry in all_keys() if len(entry.path) == 1]
    sections = [entry for entry in top if isinstance(entry.key.default, Struct) and entry.key.declared_block_type]
    parts = [_table([entry for entry in top if entry not in sections])]
    for section in sections:
        (name,) = section.path
        body = "[The sandbox](sandbox.md#settings) lists its keys." if name == "sandbox" else _table(_keys_in(name))
        parts += [f"### `{name}`", section.key.setting.description, body]
    return {
        "settings.md": {"keys": "\n\n".join(parts), "edge weights": _edge_weights_table()},
        "sandbox.md": {"keys": _table(_keys_in("sandbox"))},
    }


def _keys_in(block: str) -> list[NestedSettingKey]:
    """Return the keys of a block and of the blocks in it. The fields of a rule or a profile have their own pages."""
    entries = {entry.path: entry for entry in all_keys()}
    inner = [entry for path, entry in entries.items() if path[0] == block and len(path) > 1]
    return [entry for entry in inner if isinstance(entries[entry.path[:-1]].key.default, Struct)]


def _table(entries: list[NestedSettingKey]) -> str:
    rows = [
        f"| `{'.'.join(entry.path)}` | {_default(entry.key)} | {_meaning(entry.key)} | {entry.project_access_text} |"
        for entry in entries
    ]
    return "\n".join(["| Key | Default | Meaning | A project's file |", "|---|---|---|---|", *rows])


def _default(key: SettingKey) -> str:
    if key.default is None:
        return "unset"
    if key.default in ("", ()) or isinstance(key.default, Struct):
        return "empty"
    if isinstance(key.default, bool | tuple):
        return f"`{json.dumps(key.default)}`"
    return f"`{key.default}`" if isinstance(key.default, str) else f"{key.default:,}"


def _meaning(key: SettingKey) -> str:
    allowed = _allowed_values(inspect.type_info(key.annotation))
    return f"{key.setting.description} The value must be {allowed}." if allowed else key.setting.description


def _allowed_values(info: inspect.Type) -> str:
    """Return the limits of a type in words, or "" if it has none worth stating."""
    if isinstance(info, inspect.UnionType):
        return next(filter(None, map(_allowed_values, info.types)), "")
    if isinstance(info, inspect.LiteralType):
        return f"one of {_code_list(info.values)}"
    if isinstance(info, inspect.StrType) and info.max_length:
        return f"at most {info.max_length:,} characters long"
    if isinstance(info, inspect.IntType | inspect.FloatType):
        if info.ge is not None and info.le is not None:
            return f"from {info.ge:,} to {info.le:,}"
        bounds = {"at least": info.ge, "above": info.gt, "at most": info.le, "below": info.lt}
        return " and ".join(f"{words} {bound:,}" for words, bound in bounds.items() if bound is not None)
    return ""


def _edge_weights_table() -> str:
    kinds, walk_keys = [kind.label for kind in EdgeKind], setting_keys_of(WalkSettings)
    weight, depth, decay = (
        _allowed_values(inspect.type_info(walk_keys[name].annotation)) for name in (kinds[0], "depth", "decay")
    )
    return (
        f"The keys of `edge_weights` are the intents: {_code_list(INTENTS)}. Each takes these keys:\n\n"
        "| Key | Meaning |\n|---|---|\n"
        f"| {_code_list(kinds)} | The weight of that kind of edge, {weight}. "
        "Give one number, or an object with one for `in` and one for `out`. |\n"
        f"| `depth` | The number of edges that the walk may follow from a hit, {depth}. |\n"
        f"| `decay` | The share of the score that is kept at each step, {decay}. |"
    )


def _code_list(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)
