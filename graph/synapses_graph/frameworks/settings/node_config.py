"""node-config's files and NestJS's `registerAs`, and the calls that read their keys."""

import re

from synapses_graph.frameworks.settings._documents import Entry, entries_of, json_entries
from synapses_graph.frameworks.settings._environment import UPPER_NAME, Rank, add_if_known, add_variable
from synapses_graph.frameworks.settings._keys import BASE_RANK, PROFILE_RANK, add_definitions
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import CONFIGURATION, ENVIRONMENT, ScannedFile

_IN_USE = "node-config"
_FILE = re.compile(
    r"(?:^|/)config/(?:(default)|(custom-environment-variables)|production|development|staging|test)"
    r"\.(?:json5?|ya?ml|toml|[cm]?[jt]s)$"
)
_READ = r"""[cC]onfig(?:uration)?(?:Service)?\s*\.(?:get|getOrThrow|has)(?:<[^()]*>)?\(\s*["'`]([\w.-]+)["'`]"""


def _scan(file: ScannedFile) -> None:
    if file.family in ("text", "typescript") and (found := _FILE.search(file.path)):
        _add_file(file, found)
    if file.family != "typescript" or not file.has("onfig", "registerAs"):
        return
    if file.has("from 'config'", 'from "config"', "require('config')", 'require("config")'):
        file.bind(_IN_USE, CONFIGURATION)
    for read in file.find_in_code(_READ):
        if not re.fullmatch(UPPER_NAME, read[1]):
            file.add(read.start(1), CONFIGURATION, read[1])
        else:
            (add_variable if file.has("ConfigService", "configService") else add_if_known)(file, read.start(1), read[1])
    for call in file.find_in_code(r"""registerAs(?:<[^()]*>)?(\()\s*["'](\w+)["']"""):
        span, line = file.bracketed(call.start(1)), file.line_at(call.start(2))
        entries = [Entry((), line, line, None)]
        for result in file.find(r"(?:return |=> \()\{", span):
            entries += _entries_of_object(file, result.end() - 1)
        named = [Entry((call[2], *entry.path), entry.line, entry.end_line, None) for entry in entries]
        add_definitions(file, named, CONFIGURATION, ".", str, rank=BASE_RANK)


def _entries_of_object(file: ScannedFile, opening: int) -> list[Entry]:
    return json_entries(file.text[opening : file.bracketed(opening)[1] + 1], file.line_at(opening))


def _add_file(file: ScannedFile, name: re.Match[str]) -> None:
    if file.family == "text":
        entries = entries_of(file)
    else:
        exported = next(file.find(r"(?:module\.exports =|export default|export =) \{"), None)
        entries = _entries_of_object(file, exported.end() - 1) if exported else []
    scope, rank = file.folder.removesuffix("config/"), BASE_RANK if name[1] else PROFILE_RANK
    add_definitions(file, entries, CONFIGURATION, ".", str, rank=rank + bool(name[2]), scope=scope, via=_IN_USE)
    for entry in entries if name[2] else ():
        if entry.value and entry.value.isupper():
            file.add_on_line(entry.line, ENVIRONMENT, entry.value, Role.READS, rank=Rank.READ)


FRAMEWORK = Framework(name="node-config and NestJS configuration", scan_settings=_scan)
