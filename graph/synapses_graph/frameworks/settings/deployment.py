"""The files that set variables of the environment: examples, Dockerfiles, compose files, workflows and manifests."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.settings._documents import ITEM, Entry, entries_of
from synapses_graph.frameworks.settings._environment import NAME, Rank
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import ENVIRONMENT, ScannedFile

# The index has such a file only if its name marks it as an example.
_is_example = re.compile(r"(?:^|[._-])(?:dot)?env(?:rc)?(?:[._-]|$)(?!.*(?:ya?ml|json|toml|md|rst|html|txt)$)").search
_is_dockerfile = re.compile(r"(?:^|\.)(?:docker|container)file(?!.*\.(?:md|rst)$)").search
_is_workflow = re.compile(r"\.github/|\.gitlab|\.circleci/|\.woodpecker|\.drone|azure-pipelines|\.travis").search
_JSON_FILES = ("app.json", "launchsettings.json", "devcontainer.json", "launch.json", "vercel.json")
_is_table = re.compile(r"env|environment|environmentVariables|(?:extra|container|remote)Env\w*|envVars").fullmatch
# A value is skipped, since a part of it that looks like an assignment may be a part of a secret.
_QUOTED = r"""(?:"(?:[^"\\]|\\[\s\S])*+"|'[^']*+')"""
_QUOTED_LINES = rf"(?:[ \t]*{_QUOTED}(?=[ \t]*(?:#|\r?$)))"
_ASSIGNMENT = re.compile(rf"({NAME})(?:=|$)")


def _scan(file: ScannedFile) -> None:
    if file.family != "text":
        return
    if _is_dockerfile(file.name):
        _add_dockerfile(file)
    elif _is_example(file.name):
        # An example shows an optional variable as a comment.
        for found in file.find(
            rf"^[ \t]*(?:#+ ?(?=[A-Z][A-Z0-9_]+=|[A-Z]+__))?(?:export )?({NAME})[ \t]*={_QUOTED_LINES}?"
        ):
            file.add(found.start(1), ENVIRONMENT, found[1], Role.DEFINES, rank=Rank.EXAMPLE)
    elif file.name in _JSON_FILES or (file.name.endswith((".yml", ".yaml")) and _may_set_variables(file)):
        is_workflow = _is_workflow(file.path) or file.name == "launch.json"
        role, rank = (Role.SETS, Rank.SET) if is_workflow else (Role.DEFINES, Rank.DEPLOYMENT)
        for line, name in _variables(file, entries_of(file)):
            # A workflow's `VERSION` or `TAG` is as local as a script's variable.
            file.add_on_line(line, ENVIRONMENT, name, role, rank=0 if is_workflow and "_" not in name else rank)


def _may_set_variables(file: ScannedFile) -> bool:
    return file.has("env:", "environment:", "nvVars:", "Env:", "ConfigMap") or ".gitlab" in file.path


def _variables(file: ScannedFile, entries: list[Entry]) -> Iterator[tuple[int, str]]:
    """A table is a mapping, a list of `NAME=value`, or a list of mappings with a `name`."""
    has_config_map, is_gitlab = "kind: ConfigMap" in file.text, ".gitlab" in file.path
    for entry in entries:
        is_named = entry.path[-2:] in ((ITEM, "name"), (ITEM, "key"))
        *above, key = entry.path[:-1] if is_named else entry.path
        if not above or not (found := _ASSIGNMENT.match((entry.value or "") if key == ITEM else key)):
            continue
        # Compose files share a table by an anchor under a key such as `x-app-environment`.
        is_shared = len(above) == 1 and above[0].startswith("x-") and "env" in above[0]
        is_table = _is_table(above[-1]) or is_shared or (is_gitlab and above[-1] == "variables")
        if (is_table or (has_config_map and above == ["data"])) and (found[1].isupper() or "__" in found[1]):
            yield entry.line, found[1]


def _add_dockerfile(file: ScannedFile) -> None:
    for instruction in file.find(r"^[ \t]*ENV[ \t](?:.*\\\n)*.*"):
        for found in file.find(rf"ENV[ \t]+({NAME})[ \t](?s:.*)|\s({NAME})=|{_QUOTED}", instruction.span()):
            if group := found.lastindex:
                file.add(found.start(group), ENVIRONMENT, found[group], Role.DEFINES, rank=Rank.IMAGE)


FRAMEWORK = Framework(name="Deployment", scan_settings=_scan)
