"""The Python code that packaging and deployment files name: entry points, applications and management commands."""

import re
from collections.abc import Iterator
from typing import Final

from synapses_graph.model import EdgeKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import QualifiedNameRow, Row, UsesRow

MANAGEMENT_COMMANDS: Final = "management command"
_is_manifest = re.compile(r"(?:^|/)(?:pyproject\.toml|setup\.cfg|entry_points\.txt)$").search
_is_deployment = re.compile(
    r"(?:^|/)(?:Procfile|[^/]*(?:Docker|Container|Make|[jJ]ust)file|\.flaskenv|crontab)[^/]*$"
    r"|\.(?:ya?ml|ini|conf|service|toml|cfg)$"
).search
_mentions_python = re.compile(
    r"corn\b|daphne|waitress|granian|wsgi|asgi|celery|[fF]lask|FLASK_|DJANGO_|manage\.py|django-admin|python"
).search
_SECTION = re.compile(r"\s*\[+([^\[\]]+)\]+\s*$")
_lists_entry_points = re.compile(r"scripts|entry[-_]points|\bplugins\b").search
_MODULE = r"(?P<module>[A-Za-z_]\w*+(?:\.\w++)*+)"
_ENTRY_POINT = re.compile(rf"""=\s*+["']?{_MODULE}(?:\s*+:\s*+(?P<names>[\w.]++))?""")
_APPLICATION = re.compile(rf"(?<![\w./:@$-]){_MODULE}:(?P<names>[A-Za-z_][\w.]*+)(?![:/@-])")
_OPTION = r"python[\d.]* -m|celery.* (?:-A|--app)|flask.* --app|--settings|DJANGO_SETTINGS_MODULE|FLASK_APP"
_NAMED_MODULE = re.compile(rf"""(?:{_OPTION})[\s"',:=]++{_MODULE}(?![:/])(?P<names>)""")
_COMMAND = re.compile(r"""(?:manage\.py|django-admin)[\s"',]++(\w++)""")
_MAX_LINE_CHARS = 1000


def _scan(path: str, text: str) -> Iterator[Row]:
    is_manifest = bool(_is_manifest(path))
    if not is_manifest and not (_is_deployment(path) and _mentions_python(text)):
        return
    has_entry_points = False
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > _MAX_LINE_CHARS or line.lstrip().startswith(("#", ";")) or "image:" in line:
            continue
        if is_manifest and (section := _SECTION.match(line)):
            has_entry_points = bool(_lists_entry_points(section[1]))
        for pattern in (_ENTRY_POINT,) if has_entry_points else (_APPLICATION, _NAMED_MODULE):
            for found in pattern.finditer(line):
                names = found["names"].split(".") if found["names"] else []
                module, kind = found["module"].removesuffix(".py"), EdgeKind.REFERENCES if names else EdgeKind.IMPORTS
                yield QualifiedNameRow("python", module, tuple(names), kind, line=number)
        yield from (UsesRow(MANAGEMENT_COMMANDS, name, line=number) for name in _COMMAND.findall(line))


FRAMEWORK = Framework(name="Python's entry points", scan_text=_scan)
