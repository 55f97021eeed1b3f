"""Python's settings modules, which Django and Flask load by a name that is given at run time."""

import re

from synapses_graph.frameworks.settings._environment import UPPER_NAME, Rank
from synapses_graph.frameworks.settings._wrappers import PASSED_NAME, bind_passed_name
from synapses_graph.frameworks.templates._markup import JINJA_COMMENT
from synapses_graph.languages.paths import folder_of
from synapses_graph.languages.python.settings import is_base_settings, setting_definitions
from synapses_graph.model import CALLABLE_KINDS, Confidence
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import PYTHON, ScannedFile

_IMPORT = r"from django\.conf import (?:\([^)]*?|[^\n(]*?)\bsettings\b(?: as (\w+))?"
_ARGUMENT = rf"""\s*(?:["'](?P<name>{UPPER_NAME})["']|{PASSED_NAME})"""
_KEYWORD = rf"""[(,{{]\s*(?:#.*\n\s*)*(?:({UPPER_NAME})\s*=(?!=)|["']({UPPER_NAME})["']\s*:)"""
_TEMPLATE_ELEMENT = rf"{JINJA_COMMENT}|(?P<tag>\{{[{{%].*?[%}}]\}})"
_is_assigned = re.compile(r"""["']?\]?\s*=(?!=)""").match
# `app.config` and `current_app.config` are Flask's. Any other `config` may be a plain dictionary.
_is_application = re.compile(r"(?:app|application)\.$").search
_takes_name = re.compile(r"(?:(getattr|hasattr)|setattr|delattr|patch\.object)\(\s*$").search


def _scan(file: ScannedFile) -> None:
    if file.family == "python":
        names = _names_of_django_settings(file)
        if not names:  # A module that reads Django's settings has an application's defaults, and is not one of them.
            _add_definitions(file)
        _add_django_uses(file, names)
        if file.has("config[", "config.", "app.config"):
            _add_flask_uses(file)
    elif file.family == "text" and file.name.endswith((".html", ".txt", ".j2", ".jinja", ".jinja2")):
        tags = file.find(_TEMPLATE_ELEMENT) if file.has("settings.", "config.", "config[") else ()
        for tag in (element for element in tags if element["tag"]):
            for found in file.find(
                rf"""\b(?:settings\.|config(?:\.get\(["']|\.|\[["']))({UPPER_NAME})\b""", tag.span()
            ):
                file.add(found.start(1), PYTHON, found[1], confidence=Confidence.LIKELY)


def _add_definitions(file: ScannedFile) -> None:
    """The settings in `site/settings/base.py` or `site/settings.py` are for the project around `site/`."""
    package = file.folder.removesuffix("settings/")
    scope = package if file.is_test and "test" in package else folder_of(package.rstrip("/"))
    for ordinal, definition in setting_definitions(file.path, file.text, file.definitions):
        is_base = is_base_settings(file.path, file.definitions[definition.parent].name if definition.parent else "")
        details = {"owner": ordinal, "rank": 1 if is_base else 2, "scope": scope, "is_variable": True}
        file.add_on_line(definition.name_line, PYTHON, definition.name, Role.DEFINES, **details)


def _names_of_django_settings(file: ScannedFile) -> list[str]:
    return sorted({found[1] or "settings" for found in file.find(_IMPORT)}) if "django.conf" in file.text else []


def _add_django_uses(file: ScannedFile, names: list[str]) -> None:
    if "settings" not in file.text:
        return
    # pytest-django passes the settings as a fixture.
    has_fixture = file.is_test and not names and re.search(r"def \w+\([^)]*\bsettings\b", file.text)
    for name in ["settings"] if has_fixture or (not names and "conf.settings." in file.text) else names:
        for found in file.find_in_code(rf"{name}(?<!\w{name})\.({UPPER_NAME})\b"):
            if file.is_in_message(found.start()):
                file.add(found.start(1), PYTHON, found[1], Role.NAMES, confidence=Confidence.LIKELY)
            elif _is_djangos(file, name, found.start()):
                _add_use(file, found.start(1), found[1], is_set=bool(_is_assigned(file.text, found.end())))
        for found in file.find_in_code(rf"{name},{_ARGUMENT}"):
            if (call := _takes_name(file.before(found.start(), 40))) is None:
                continue
            if found["name"]:
                _add_use(file, found.start("name"), found["name"], is_set=not call[1])
            else:
                bind_passed_name(file, found, PYTHON)
    for found in file.find(r"settings(?:\.configure)?\("):
        if file.before(found.start(), 9).endswith(("override_", "modify_", "self.", "cls.")) or "." in found[0]:
            _add_keywords(file, found.end() - 1)
    for found in file.find(rf"""\.settings\.({UPPER_NAME})["']""") if file.is_test else ():  # `patch` is given these.
        file.add(found.start(1), PYTHON, found[1], Role.SETS, confidence=Confidence.LIKELY)


def _is_djangos(file: ScannedFile, name: str, offset: int) -> bool:
    """Rule out another object's attribute, and a parameter of that name. In a test, the parameter is the fixture."""
    if (before := file.before(offset, 5)).endswith("."):
        return before == "conf."
    around = file.definition_at(offset)
    is_parameter = around.kind in CALLABLE_KINDS and re.search(rf"[(,]\s*{name}\s*[:,)]", around.signature)
    return file.is_test or not is_parameter


def _add_flask_uses(file: ScannedFile) -> None:
    for found in file.find_in_code(rf"config(?:\[|\.(?:get|pop|(?P<default>setdefault))\(){_ARGUMENT}"):
        before = file.before(found.start(), 12)
        is_sure = _is_application(before)
        if not is_sure and re.search(r"\w$", before):
            continue
        if not found["name"]:
            if (
                is_sure
                and not found["default"]
                and not re.match(r"\s*=(?!=)", file.text[found.end() : found.end() + 4])
            ):
                bind_passed_name(file, found, PYTHON)
        elif is_sure:
            is_set = bool(found["default"] or _is_assigned(file.text, found.end()))
            _add_use(file, found.start("name"), found["name"], is_set=is_set, rank=Rank.SET if is_set else Rank.SET + 1)
        else:
            file.add(found.start("name"), PYTHON, found["name"], confidence=Confidence.LIKELY)
    for found in file.find_in_code(r"\.config\.(?:update|from_mapping)\("):
        _add_keywords(file, found.end() - 1, Rank.SET if _is_application(file.before(found.start() + 1)) else 0)
    for found in (
        file.find(rf"""["']({UPPER_NAME})["'] (?:not )?in \w*app\.config""") if "app.config" in file.text else ()
    ):
        _add_use(file, found.start(1), found[1], is_set=False)


def _add_keywords(file: ScannedFile, opening: int, rank: int = 0) -> None:
    """Add a call's keywords, or the keys of the one dictionary that it is given. Keys in their values are data."""
    start, end = file.bracketed(opening)
    is_dictionary = file.text[start:end].lstrip(" \n*").startswith("{")
    depth, counted = 0, opening
    for found in file.find(_KEYWORD, (opening, end)):
        written, counted = file.text[counted : found.end()], found.end()
        depth += sum(map(written.count, "([{")) - sum(map(written.count, ")]}"))
        if depth == 1 + is_dictionary:
            _add_use(file, found.end() - 1, found[1] or found[2], is_set=True, rank=rank)


def _add_use(file: ScannedFile, offset: int, name: str, *, is_set: bool, rank: int = 0) -> None:
    file.add(offset, PYTHON, name, Role.SETS if is_set else Role.READS, rank=rank)


FRAMEWORK = Framework(name="Python settings", scan_settings=_scan)
