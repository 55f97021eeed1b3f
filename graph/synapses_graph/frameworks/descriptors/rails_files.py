"""Rails' YAML files that name code: fixtures, with their models' attributes, and the schedules of jobs."""

import re
from collections.abc import Iterator

from synapses_graph.languages.inflections import singularize
from synapses_graph.languages.ruby.conventions import Place, fixtures_key
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import LookupRow, Row, WrittenNameRow

_FIXTURES = re.compile(r"(?:^|/)(?:test|spec)/fixtures/(?!files/)([\w/]+)\.yml$")
_SCHEDULE = re.compile(r"(?:^|/)config/\w*(?:recurring|schedule|sidekiq|cron)\w*\.ya?ml$")
_ATTRIBUTE = re.compile(r"  (\w+):")
_JOB_CLASS = re.compile(r"""\s+:?class:\s*["']?([A-Z][\w:]*)""")


def _scan(path: str, text: str) -> Iterator[Row]:
    if not path.endswith("ml"):
        return
    if fixtures := _FIXTURES.search(path):
        yield LookupRow(fixtures_key(fixtures[1].replace("/", "_")), fixtures[1])
        yield from _names(text, _ATTRIBUTE, Place.PARAMETER, f"{singularize(fixtures[1])}.")
    elif _SCHEDULE.search(path):
        yield from _names(text, _JOB_CLASS, Place.JOB)


def _names(text: str, pattern: re.Pattern[str], place: str, prefix: str = "") -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if found := pattern.match(line):
            yield WrittenNameRow("ruby", place, prefix + found[1], line=number)


FRAMEWORK = Framework(name="Rails' fixtures and schedules", scan_text=_scan)
