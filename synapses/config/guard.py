"""Hold a project's synapses.json to what each setting's declaration allows, as a cloned repository is not trusted."""

from typing import Any

from msgspec import Struct, convert

from synapses.config.keys import setting_keys_of
from synapses_graph.model import Json
from synapses_graph.setting import ProjectMay


def drop_forbidden_keys(block_type: type[Struct], project: Json, user: Json, *, is_remote: bool) -> list[str]:
    """Delete the keys that the project may not set, and return the names of those that differ from the user's value.

    `is_remote` says that prompts may leave the machine. A project may still switch the brain off then.
    """
    ignored = []
    for name, key in setting_keys_of(block_type).items() if project else ():
        if name not in project:
            continue
        user_value = user.get(name, key.default)
        could_send_code = is_remote and key.setting.routes_prompts and project[name] is not False
        if could_send_code or key.setting.project_access is ProjectMay.NOT_SET:
            if convert(project.pop(name), key.annotation) != convert(user_value, key.annotation):
                ignored.append(name)
        elif inner_type := key.declared_block_type:
            user_block = user_value if isinstance(user_value, dict) else {}
            for block in key.nested_objects_in(project[name]):
                inner_names = drop_forbidden_keys(inner_type, block, user_block, is_remote=is_remote)
                ignored += [f"{name}.{inner_name}" for inner_name in inner_names]
    return ignored


def apply_user_bounds(block_type: type[Struct], merged: Json, project: Json, user: Json) -> Json:
    """Return the merged values, corrected for the keys where the project may only tighten what the user has."""
    bounded = dict(merged)
    for name in project.keys() & setting_keys_of(block_type).keys():
        key = setting_keys_of(block_type)[name]
        match key.setting.project_access:
            case ProjectMay.LOWER:
                bounded[name] = _min_ignoring_none(user.get(name, key.default), project[name])
            case ProjectMay.ADD:
                bounded[name] = [*user.get(name, key.default), *project[name]]
            case ProjectMay.SET_UP_TO_USERS:
                bounded[name] = _min_ignoring_none(user.get(name), merged[name])
            case ProjectMay.SET_IF_UNSET:
                bounded[name] = user.get(name) or merged[name]
            case _ if key.block_type and isinstance(project[name], dict) and isinstance(merged[name], dict):
                user_block = user[name] if isinstance(user.get(name), dict) else {}
                bounded[name] = apply_user_bounds(key.block_type, merged[name], project[name], user_block)
    return bounded


def _min_ignoring_none(*values: Any) -> Any:
    return min((value for value in values if value is not None), default=None)
