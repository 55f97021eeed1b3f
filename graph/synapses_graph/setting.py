"""Declare a setting as a field of a Struct: `max_files: Annotated[int, Meta(ge=1), Setting("...")] = 100`.

The JSON Schema, the manual's tables and the guard on a project's synapses.json all derive from these fields.
"""

from enum import Enum

from msgspec import Struct


class ProjectMay(Enum):
    """What a project's synapses.json may do with a key. Each value is the wording in the manual and the schema."""

    NOT_SET = "may not set it"
    SET = "may set it"  # In a block, each key then declares its own access.
    SET_IF_UNSET = "may set it unless you do"
    SET_UP_TO_USERS = "may set it, but not above a value that you set"
    LOWER = "may only lower it"
    ADD = "may only add to it"


class Setting(Struct, frozen=True):
    description: str  # Full sentences, which may link to the manual as a page in docs/ would.
    project_access: ProjectMay = ProjectMay.NOT_SET  # So a new key is safe from a cloned repository.
    # Where the user lets prompts leave the machine, a project could use such a key to send its code on their account.
    routes_prompts: bool = False
