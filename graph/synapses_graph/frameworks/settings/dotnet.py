""".NET's `appsettings.json`, and the code that reads its keys or binds its sections to classes."""

import re

from synapses_graph.frameworks.settings._documents import json_entries
from synapses_graph.frameworks.settings._environment import UPPER_NAME, add_variable
from synapses_graph.frameworks.settings._keys import (
    BASE_RANK,
    FALLBACK_RANK,
    PROFILE_RANK,
    add_definitions,
    add_fields_of_options,
    type_binding,
)
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import DOTNET, OVERRIDDEN_BY_ENVIRONMENT, ScannedFile

_FILE_NAME = re.compile(r"appsettings(\.[\w.-]+)?\.json")
_KEY = r"[\w.:-]+"
_STEP = re.compile(
    r"\s*[?!]?(?:\.\s*(?P<method>Get(?:Required)?(?:Section|Value|ConnectionString)|BindConfiguration|Bind)"
    rf'(?:<[^()]*>)?\(|\[)\s*(?:"(?P<key>{_KEY})"|nameof\((?P<named>\w+)\)|(?P<constant>(?:\w+\.)*[A-Z]\w*))\s*(?:[)\]]|,[^()]*\))?'
)
_WORDS_OF_READS = ("uration[", "onfig[", "Section(", "Value(", "Value<", "ConnectionString(", ".Bind", "Configure<")
_BOUND_TYPE = re.compile(r"(?:Configure|AddOptions\w*|\.Get)<([\w.]+)>")
_is_section_constant = re.compile(r"(?i)section|config|key|name|position|path|settings|options").search


def _scan(file: ScannedFile) -> None:
    if file.family == "c#":
        bound = _add_reads(file) if "onfig" in file.text and file.has(*_WORDS_OF_READS) else set()
        _add_constants(file)
        add_fields_of_options(file, ":", str.lower, bound)
        # Tests and hosts set keys in a dictionary or by a call.
        for found in file.find(r'(?:UseSetting\(|\[|\{|new\()\s*"(\w+(?::[\w.]+)+)"\s*(?:,|\]\s*=(?!=))'):
            file.add(found.start(1), DOTNET, found[1].lower(), Role.SETS, confidence=Confidence.LIKELY)
    elif file.name.endswith((".cshtml", ".razor")) and "onfig" in file.text:
        _add_reads(file)
    elif file.name.endswith(".md"):
        for found in file.find(r'[`"]([A-Z]\w*(?::\w+)+)[`"]'):
            file.add(found.start(1), DOTNET, found[1].lower(), Role.NAMES, confidence=Confidence.LIKELY)
    elif name := _FILE_NAME.fullmatch(file.name):
        scope, rank = file.folder.removesuffix("wwwroot/"), PROFILE_RANK if name[1] else BASE_RANK
        add_definitions(file, json_entries(file.text), DOTNET, ":", str.lower, scope=scope, rank=rank)
        file.bind(OVERRIDDEN_BY_ENVIRONMENT, DOTNET)


def _add_reads(file: ScannedFile) -> set[str]:
    """Follow each chain of sections, also through variables. Return the classes that are bound to one."""
    sections: dict[str, tuple[str, str]] = {}  # It maps a variable to a constant's binding and the keys after it.
    bound, done = set[str](), 0
    for start in file.find(r"\b(\w++)(?:\(\))?(?=\s*[?!]?(?:\.\s*(?:Get|Bind)|\[))|\)(?=\s*\.BindConfiguration)"):
        via, prefix = sections.get(start[1], ("", ""))
        is_root = not start[1] or re.search(r"(?i)(?:config(?:uration)?(?:root)?|^cfg)$", start[1])
        if start.start() < done or not (is_root or start[1] in sections) or file.is_in_comment(start.start()):
            continue
        done = start.end()
        while step := _STEP.match(file.text, done):
            (via, prefix), done = _add_step(file, step, via, prefix), step.end()
        if not (via or prefix):
            continue
        before = re.split(r"[;{}]", file.before(start.start(), 300))[-1]
        after = file.text[done : done + 200].partition(";")[0]
        if (variable := re.search(r"(\w+)\s*=\s*[\w.]*$", before)) and not after.strip():
            sections[variable[1]] = via, prefix
        elif name := _bound_type(file, before, after, file.text[start.end() : done]):
            file.bind(type_binding(file, name), DOTNET, prefix, via=via)
            bound.add(name)
    for found in file.find_in_code(r"Configure<([\w.]+)>\((?:(\w+)|[\w.]*Configuration)\)"):
        via, prefix = sections.get(found[2], ("", ""))
        if via or prefix or not found[2] or "onfig" in found[2]:
            file.bind(type_binding(file, found[1]), DOTNET, prefix, via=via)
    return bound


def _add_step(file: ScannedFile, step: re.Match[str], via: str, prefix: str) -> tuple[str, str]:
    method, written = step["method"] or "", step["key"] or step["named"]
    offset = step.start("key" if step["key"] else "named" if written else "constant")
    if method.endswith("ConnectionString"):
        prefix += "connectionstrings:"
    if not written:
        if via or prefix:
            return "unknown", ""
        *owners, name = step["constant"].split(".")
        owner = owners[-1] if owners else next(iter(file.definition_at(offset).qualified_name.split(".")[-2:]))
        via = f"c# constant {owner}.{name}"
        file.bind(f"{via} is a key", DOTNET)
        file.add(offset, DOTNET, "", via=via)
        return via, ""
    if not (via or prefix) and "_" in written and re.fullmatch(UPPER_NAME, written):
        add_variable(file, offset, written)
        return "unknown", ""
    key = prefix + written.lower()
    is_value = not via and not prefix and method in ("", "GetValue", "GetRequiredValue")
    role = Role.SETS if re.match(r"\s*=(?![=>])", file.text[step.end() : step.end() + 4]) else Role.READS
    file.add(
        offset, DOTNET, key, role, via=via, name=written if is_value else "", rank=FALLBACK_RANK if is_value else 0
    )
    return via, f"{key}:"


def _bound_type(file: ScannedFile, before: str, after: str, chain: str) -> str:
    if typed := _BOUND_TYPE.match(after.strip()) or next(reversed(list(_BOUND_TYPE.finditer(before))), None):
        return typed[1]
    if target := re.match(r"\s*\.Bind\((\w+)", after) or re.search(r"\.Bind\([^,()]+,\s*(\w+)\)", chain):
        made = re.search(rf"\b{target[1]} = new (\w+)|(\w+) {target[1]} = new\(", file.text)
        return made[1] or made[2] if made else ""
    return ""


def _add_constants(file: ScannedFile) -> None:
    """A class of options often has its section's name as a constant."""
    for found in (
        file.find(rf'const string (\w+) = (?:"({_KEY})"|nameof\((\w+)\))') if "const string" in file.text else ()
    ):
        constant, key = file.definition_at(found.start()), (found[2] or found[3]).lower()
        if constant.kind is SymbolKind.VARIABLE and (_is_section_constant(found[1]) or found[1].lower() == key):
            name = f"c# constant {file.definitions[constant.parent].name}.{found[1]}"
            file.bind(name, DOTNET, f"{key}:")
            file.add(found.start(), DOTNET, key, via=f"{name} is a key")


FRAMEWORK = Framework(name=".NET configuration", scan_settings=_scan)
