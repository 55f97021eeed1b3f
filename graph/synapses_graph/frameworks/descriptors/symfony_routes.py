"""Symfony's route files in YAML and XML. `php/symfony_routes.py` gives their routes prefixes and handlers."""

import html
import re
from collections.abc import Iterator
from typing import Any

from synapses_graph.frameworks.descriptors._symfony_routing import IMPORTS_KEY, RouteImport, Routing
from synapses_graph.frameworks.descriptors._xml import Element, parse_xml
from synapses_graph.frameworks.descriptors._yaml_tree import YamlNode, yaml_tree
from synapses_graph.frameworks.templates._markup import Lines
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import LookupRow, RequestRow, Row, WrittenNameRow
from synapses_graph.wiring.strings import url_of_route

_KEYS_TEXT = """
    resource type prefix path host schemes methods defaults requirements options condition controller name_prefix
    trailing_slash_on_root locale format utf8 exclude stateless alias deprecated <<
"""
_KEYS = frozenset(_KEYS_TEXT.split())
_is_in_route_file = re.compile(r"(?m)^\s*(?:_?controller|resource):|[{,]\s*_controller:").search
_is_conventional = re.compile(r"(?:^|/)config/rout(?:es|ing)\b|\.routing\.yml$").search


def _methods(texts: list[str]) -> tuple[str, ...]:
    return tuple(re.findall(r"[A-Z]+", " ".join(texts).upper()))


def declarations(path: str, tree: YamlNode) -> Iterator[tuple[YamlNode, Routing]]:
    """Yield each entry that is a route or an import. PHP's arrays of routes have the same keys as YAML."""
    entries = [e for e in tree if e.children and not e.is_item and _KEYS.issuperset(e.mapping())]
    renamed = [entry for entry in entries if entry["alias"].value]
    for position, entry in enumerate(entries):
        defaults = entry["defaults"].mapping() | {f"_{key}": "" for key in ("locale", "format") if entry[key].value}
        shared: dict[str, Any] = {
            "methods": _methods(entry["methods"].texts()),
            "requirements": entry["requirements"].mapping(),
            "defaults": tuple(defaults),
        }
        if resource := entry["resource"].value or entry["resource"]["path"].value:
            imported = RouteImport(
                importer=path,
                position=position,
                resource=resource,
                type=entry["type"].value,
                excluded=tuple(entry["exclude"].texts()),
                name=entry["name_prefix"].value,
                paths=_localized(entry["prefix"]),
                keeps_root_slash=entry["trailing_slash_on_root"].value != "false",
                **shared,
            )
            yield entry, imported
        elif entry["path"].key:
            named = entry["controller"].texts() or entry["defaults"]["_controller"].texts()
            paths, aliases = _localized(entry["path"]), tuple(a.key for a in renamed if a["alias"].value == entry.key)
            yield entry, Routing(name=entry.key, paths=paths, controller="::".join(named), aliases=aliases, **shared)


def _yaml_rows(path: str, text: str) -> Iterator[Row]:
    for entry, routing in declarations(path, yaml_tree(text)):
        if isinstance(routing, RouteImport):
            yield LookupRow(IMPORTS_KEY, routing.encoded())
        else:
            yield WrittenNameRow("php", "Symfony route", routing.encoded(), line=entry.line, end_line=entry.end_line)
        if (target := entry["defaults"]["route"]).value:
            yield RequestRow(url_of_route(target.value), is_link=True, line=target.line, end_line=target.line)


def _localized(node: YamlNode) -> dict[str, str]:
    return node.mapping() or {"": node.value}


def _texts_by(attribute: str, elements: list[Element]) -> dict[str, str]:
    return {e.value(attribute): html.unescape("".join(text.value for text in e.texts()).strip()) for e in elements}


def _xml_rows(path: str, text: str) -> Iterator[Row]:
    lines = Lines(text)
    for position, element in enumerate(parse_xml(text).descendants()):
        defaults = _texts_by("key", element.children("default"))
        word = "path" if element.name == "route" else "prefix"
        shared: dict[str, Any] = {
            "paths": _texts_by("locale", element.children(word)) or {"": html.unescape(element.value(word))},
            "methods": _methods([element.value("methods")]),
            "requirements": _texts_by("key", element.children("requirement")),
            "defaults": tuple(defaults),
        }
        if element.name == "import":
            nested = "".join(resource.value("path") for resource in element.children("resource"))
            imported = RouteImport(
                importer=path,
                position=position,
                resource=element.value("resource") or nested,
                type=element.value("type"),
                excluded=tuple(filter(None, [element.value("exclude")])),
                name=element.value("name-prefix"),
                keeps_root_slash=element.value("trailing-slash-on-root") != "false",
                **shared,
            )
            yield LookupRow(IMPORTS_KEY, imported.encoded())
        elif element.name == "route" and not element.value("alias"):
            controller = element.value("controller") or defaults.get("_controller", "")
            route = Routing(name=element.value("id"), controller=controller, **shared)
            first, last = lines.number(element.offset), lines.number(element.end - 1)
            yield WrittenNameRow("php", "Symfony route", route.encoded(), line=first, end_line=last)


def _scan(path: str, text: str) -> Iterator[Row]:
    if path.endswith((".yaml", ".yml")) and "rout" in path.lower():
        if _is_conventional(path) or ("config" in path and _is_in_route_file(text)):
            yield from _yaml_rows(path, text)
    elif path.endswith(".xml") and "symfony.com/schema/routing" in text:
        yield from _xml_rows(path, text)


FRAMEWORK = Framework(name="Symfony's route files", scan_text=_scan)
