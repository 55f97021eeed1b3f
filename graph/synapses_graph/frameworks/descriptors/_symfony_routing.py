"""What Symfony's route files and attributes have in common, and the keys under which settings are published."""

from typing import Final

from msgspec import Struct, json

IMPORTS_KEY: Final = "Symfony's route imports"


def parameter_key(name: str) -> str:
    return f"Symfony parameter {name}"


def service_key(service_id: str) -> str:
    return f"Symfony service {service_id}"


class Routing(Struct, kw_only=True, omit_defaults=True):
    """A route, or what a class or an import adds to each of its routes."""

    name: str = ""  # For a class or an import, this and the paths are prefixes.
    paths: dict[str, str] = {}  # The key is a locale, or empty.
    methods: tuple[str, ...] = ()
    requirements: dict[str, str] = {}
    defaults: tuple[str, ...] = ()  # These parameters have a default value.
    controller: str = ""
    has_priority: bool = False
    aliases: tuple[str, ...] = ()
    keeps_root_slash: bool = True

    def encoded(self) -> str:
        return json.encode(self).decode()


class RouteImport(Routing, kw_only=True):
    importer: str
    position: int  # Of two imports that give a route one name, the later counts.
    resource: str
    type: str = ""
    excluded: tuple[str, ...] = ()
