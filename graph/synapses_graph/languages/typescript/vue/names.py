"""The names under which a component and an application keep what templates look up."""

import re
from typing import Final

# Each component has these two members. They hold its props and its events, with those of its mixins.
PROPS: Final = "$props"
EVENTS: Final = "_events"
INSTANCE: Final = "_instance"  # An object of options has this member, which is an instance of its component.
GLOBAL_MIXINS: Final = "mixins"
# A file is listed under this key if it registers components by names that it computes.
COMPUTED_REGISTRATIONS_KEY: Final = "vue computed registrations"
COMPONENT_FILES_KEY: Final = "vue components"
STORE_PREFIX: Final = "vuex "
_AFTER_HYPHEN = re.compile(r"-(\w)")


def camel_case(name: str) -> str:
    return _AFTER_HYPHEN.sub(lambda found: found[1].upper(), name) if "-" in name else name


def pascal_case(name: str) -> str:
    return camel_case(name[:1].upper() + name[1:])


def registered(kind: str, name: str) -> str:
    """Return the member that stands for a `component`, a `directive` or a `filter`, however its name is spelt."""
    return f"{kind}:{pascal_case(name)}"


def in_store(group: str, name: str) -> str:
    """Return the name that stands for one of the `actions`, `mutations` or `getters` of Vuex."""
    return f"{STORE_PREFIX}{group} {name}"


def global_key(member: str) -> str:
    return f"vue global {member}"


def export_key(name: str) -> str:
    """Return the key of the scripts that export a name, among which an automatic import chooses."""
    return f"js export {name}"
