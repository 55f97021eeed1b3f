"""Symfony's container parameters, its `%env()%` placeholders, and the keys of texts that its options hold."""

import re

from synapses_graph.frameworks.settings._documents import yaml_entries
from synapses_graph.frameworks.settings._environment import NAME, Rank, add_variable
from synapses_graph.frameworks.settings._keys import BASE_RANK, PROFILE_RANK
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import ENVIRONMENT, TRANSLATION, ScannedFile

PARAMETERS = "container parameter"
_KEY = r"[A-Za-z_][\w.-]*+"
_is_configuration = re.compile(r"(?:^|/)[cC]onfig/.*\.(?:ya?ml|xml)(?:\.dist)?$|\.services\.yml$").search
_PLACEHOLDER = rf"%%|%(?:env\((?P<processors>(?:[\w.\\-]*+:)*+)(?P<variable>{NAME})\)|(?P<key>{_KEY}))%"
_PARAMETER_CALL = (
    r"(?:->(?P<verb>get|has|set)Parameter\(|(?i:param(?:eter)?(?:s|bag))(?:\(\))?\s*->(?P<bag>get|has|set)\("
    rf"""|\bparam[(:]\s*)\s*["'](?P<key>{_KEY})["']"""
)
_TEXT_OPTION = (
    r"""(?:["'](?:label|help|placeholder|title|\w*[mM]essage)["']\s*=>|\b(?:label|\w*[mM]essage)\s*[:=]"""
    r"""|(?:TranslatableMessage|buildViolation|addViolation)\(|(?:addFlash|getFlashBag\(\)->add)\([^,()]+,)"""
    r"""\s*["'](\w[\w./-]*)["']\s*[,)\];]"""
)


def _scan(file: ScannedFile) -> None:
    if file.family == "php":
        _scan_code(file)
    elif file.name.endswith(".twig"):
        for found in file.find(r"\{%-?\s*trans\b[^%]*%\}\s*(\w[\w./-]*)\s*\{%") if "endtrans" in file.text else ():
            file.add(found.start(1), TRANSLATION, found[1])
    elif file.family == "text" and file.has("%", "parameter") and _is_configuration(file.path):
        _add_definitions(file)
        _add_placeholders(file)


def _add_definitions(file: ScannedFile) -> None:
    """`env(NAME)` gives a variable of the environment its default."""
    if ".xml" in file.name:
        found = file.find(r'<parameter\s+key="([^"]+)"') if "schema/dic/services" in file.text else ()
        keys = [(key[1], file.line_at(key.start()), 0, False) for key in found]
    else:
        entries = yaml_entries(file.text) if "parameters:" in file.text else []
        own = (
            e for e in entries if e.path[-2:-1] == ("parameters",) and len(e.path) == 2 + e.path[0].startswith("when@")
        )
        keys = [(entry.path[-1], entry.line, entry.end_line, len(entry.path) > 2) for entry in own]
    scope = re.split(r"(?<![^/])(?:app/|Resources/)?[cC]onfig/", file.path)[0]
    for key, line, end_line, is_conditional in keys:
        if variable := re.fullmatch(rf"env\(({NAME})\)", key):
            file.add_on_line(line, ENVIRONMENT, variable[1], Role.SETS, rank=Rank.SCHEMA)
        elif re.fullmatch(_KEY, key):
            is_override = is_conditional or re.search(r"[/_](?:dev|test|prod)[/.]", file.path)
            rank = PROFILE_RANK if is_override else BASE_RANK
            file.add_on_line(line, PARAMETERS, key, Role.DEFINES, rank=rank, scope=scope, end_line=end_line)


def _add_placeholders(file: ScannedFile) -> None:
    for found in file.find(_PLACEHOLDER):
        is_code = file.family == "php"
        if not is_code and re.search(r"(?:^|\s)#", file.before(found.start(), 200).rpartition("\n")[2]):
            continue
        if found["variable"] and not (is_code and file.is_in_comment(found.start())):
            add_variable(file, found.start(), found["variable"])
            if fallback := re.search(rf"default:({_KEY}):", found["processors"]):
                file.add(found.start(), PARAMETERS, fallback[1])
        # In code, `%name%` is more often a text's placeholder or a pattern of SQL.
        elif found["key"] and (not is_code or re.search(r"Autowire|Route\(|Configurator", file.text)):
            is_key_of_array = is_code and re.match(r"""["']\s*=>""", file.text[found.end() : found.end() + 8])
            if not is_key_of_array:
                file.add(found.start(), PARAMETERS, found["key"])


def _scan_code(file: ScannedFile) -> None:
    if not file.has("Symfony\\", "Parameter("):
        return
    _add_placeholders(file)
    for found in file.find_in_code(_PARAMETER_CALL) if "aram" in file.text else ():
        if re.search(r"(?i)(?:query\w*|qb)(?:\(\))?\s*$", file.before(found.start(), 40)):  # It is Doctrine's.
            continue
        if "set" not in (found["verb"], found["bag"]):
            file.add(found.start("key"), PARAMETERS, found["key"])
        elif found["bag"] or re.search(r"(?i)container(?:builder)?(?:\(\))?\s*$", file.before(found.start(), 40)):
            file.add(found.start("key"), PARAMETERS, found["key"], Role.SETS, rank=PROFILE_RANK + 1)
    for found in file.find_in_code(rf"""(?:\benv:\s*["'](?:[\w.]*:)*|\benv\(["'](?:[\w.]*:)+)({NAME})["']"""):
        if found[1].isupper():
            add_variable(file, found.start(1), found[1])
    for found in file.find(_TEXT_OPTION):
        file.add(found.start(1), TRANSLATION, found[1])


FRAMEWORK = Framework(name="Symfony's parameters", scan_settings=_scan)
