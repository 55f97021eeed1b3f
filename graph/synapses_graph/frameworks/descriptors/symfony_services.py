"""Symfony's configuration in YAML and XML: the classes, methods, templates and routes that it names."""

import re
from collections.abc import Iterator, Mapping

from synapses_graph.frameworks.descriptors._symfony_routing import parameter_key, service_key
from synapses_graph.frameworks.descriptors._xml import parse_xml
from synapses_graph.frameworks.descriptors._yaml_tree import YamlNode, yaml_tree
from synapses_graph.frameworks.templates._markup import Lines
from synapses_graph.languages.paths import join_path
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import (
    DECLARED,
    ContextRow,
    LookupRow,
    RenderRow,
    RequestRow,
    Row,
    TemplateRootRow,
    Variable,
    WrittenNameRow,
)
from synapses_graph.wiring.strings import url_of_route

_CONFIGURATION = re.compile(r"(.*?)(?:(?<![^/])(?:app/)?[cC]onfig/.*\.(?:ya?ml|xml)|\.services\.yml)$")
_NAMED = re.compile(
    r"(?m)(?:^|\s)#.*|<!--(?s:.*?)-->|(?<![\w\\])\\*+(?P<name>[A-Z]\w*+(?:\\++\w++)++(?!\\)(?:::\w++)?)"
    r"|(?<![\w@/.!-])(?P<template>[\w@/.!-]++(?<=\.twig))"
)
_has_section = re.compile(r"(?m)^\s*(?:services|parameters|twig|security):").search
_ROUTE_OPTIONS = ("login_path", "check_path", "default_target_path", "failure_path", "check_route", "target", "path")
_MAX_PARAMETER_CHARS = 200


def _call(service: str, method: str, line: int) -> Iterator[Row]:
    if service and method.isidentifier():
        yield WrittenNameRow("php", "Symfony name", f"{service.lstrip('@')}::{method}", line=line)


def _tag_rows(service: str, tag: Mapping[str, str], line: int) -> Iterator[Row]:
    name, event, method = tag.get("name", ""), tag.get("event", ""), tag.get("method", "")
    if name == "kernel.event_listener":
        yield WrittenNameRow("php", "Symfony listener", f"{service} {method} {event}", line=line)
    elif name == "messenger.message_handler":
        handled = f"{service} {method or '__invoke'} {tag.get('handles', '')}"
        yield WrittenNameRow("php", "Symfony handler", handled, line=line)
    else:
        yield from _call(service, method or (event if name.startswith("doctrine") else ""), line)


def _yaml_service(service: YamlNode) -> Iterator[Row]:
    if target := service["class"].value or service["alias"].value or service.value.lstrip("@"):
        yield LookupRow(service_key(service.key), target)
    own = service["class"].value or service.key
    for call in service["calls"]:
        first = next(iter(call), call)
        yield from _call(own, call["method"].value or (first.value if first.is_item else first.key), call.line)
    for node in (service["factory"], service["configurator"]):
        if len(node.children) == 2:
            owner = node.children[0].value
            yield from _call(own if owner in ("", "~", "null") else owner, node.children[1].value, node.line)
        elif node.value.startswith("@"):
            yield from _call(node.value, "__invoke", node.line)
    yield from _call(own, service["constructor"].value, service["constructor"].line)
    for tag in service["tags"]:
        is_nested = len(tag.children) == 1 and tag.children[0].children  # It is `- kernel.event_listener: {...}`.
        options = {"name": tag.children[0].key, **tag.children[0].mapping()} if is_nested else tag.mapping()
        yield from _tag_rows(own, options or {"name": tag.value}, tag["method"].line or tag.line)


def _twig_rows(project: str, twig: YamlNode) -> Iterator[Row]:
    for root in twig["paths"]:
        if root.value and not root.is_item and "vendor/" not in root.key:
            folder = join_path(project, root.key.replace("%kernel.project_dir%", "."))
            yield TemplateRootRow(f"@{root.value}/", f"{folder}/".lstrip("/"), line=root.line)
    for variable in twig["globals"]:
        if variable.value.startswith("@") and "\\" in variable.value:
            root_step = f"{DECLARED}php:" + variable.value[1:].replace("\\", ".")
            yield ContextRow((Variable(variable.key, (), (root_step,)),), scope="global", line=variable.line)


def _firewall_links(security: YamlNode) -> Iterator[Row]:
    for option in (o for firewall in security["firewalls"] for part in firewall for o in part):
        if option.key in _ROUTE_OPTIONS and re.fullmatch(r"[\w.-]+", option.value):
            yield RequestRow(url_of_route(option.value), is_link=True, line=option.line, end_line=option.line)


def _yaml_rows(project: str, text: str) -> Iterator[Row]:
    for section in yaml_tree(text):
        if section.key == "services":
            yield from (row for service in section if not service.is_item for row in _yaml_service(service))
        elif section.key == "parameters":
            short = (parameter for parameter in section if 0 < len(parameter.value) <= _MAX_PARAMETER_CHARS)
            yield from (LookupRow(parameter_key(parameter.key), parameter.value) for parameter in short)
        elif section.key == "twig":
            yield from _twig_rows(project, section)
        elif section.key == "security":
            yield from _firewall_links(section)


def _xml_rows(text: str) -> Iterator[Row]:
    lines = Lines(text)
    for element in parse_xml(text).descendants():
        if element.name == "parameter" and element.value("key") and element.texts():
            yield LookupRow(parameter_key(element.value("key")), element.texts()[0].value.strip())
        if element.name != "service":
            continue
        own = element.value("class") or element.value("alias") or element.value("id")
        if own != element.value("id"):
            yield LookupRow(service_key(element.value("id")), own)
        for part in element.children("call", "factory", "configurator", "tag"):
            line = lines.number(part.offset)
            if part.name == "tag":
                yield from _tag_rows(own, {name: part.value(name) for name in part.attributes}, line)
            else:
                yield from _call(part.value("service") or part.value("class") or own, part.value("method"), line)


def _scan(path: str, text: str) -> Iterator[Row]:
    if not path.endswith("ml") or not (configuration := _CONFIGURATION.match(path)):
        return
    lines = Lines(text)
    for found in _NAMED.finditer(text) if "\\" in text or ".twig" in text else ():
        if found["name"]:
            name = re.sub(r"\\+", r"\\", found["name"])
            yield lines.place(WrittenNameRow("php", "Symfony name", name), found.start())
        elif found["template"]:
            yield lines.place(RenderRow((found["template"],)), found.start())
    if not path.endswith(".xml"):
        yield from _yaml_rows(configuration[1], text) if _has_section(text) else ()
    elif "symfony.com/schema/dic/services" in text:
        yield from _xml_rows(text)


FRAMEWORK = Framework(name="Symfony's configuration", scan_text=_scan)
