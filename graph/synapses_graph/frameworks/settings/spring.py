"""Spring Boot's `application.properties` and YAML, and the code that reads or overrides their keys."""

import re
from itertools import groupby
from operator import attrgetter

from synapses_graph.frameworks.settings._documents import entries_of
from synapses_graph.frameworks.settings._environment import add_variable
from synapses_graph.frameworks.settings._keys import (
    BASE_RANK,
    FALLBACK_RANK,
    PROFILE_RANK,
    add_definitions,
    add_fields_of_options,
    type_binding,
)
from synapses_graph.model import CLASS_KINDS, Confidence, SymbolKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import ENVIRONMENT, OVERRIDDEN_BY_ENVIRONMENT, SPRING, ScannedFile

_FILE_NAME = re.compile(r"(?:application|bootstrap)(-[\w-]+)?\.(?:properties|ya?ml)")
_PROFILE_KEYS = ("spring.config.activate.on-profile", "spring.profiles")  # They restrict one document of a file.
_KEY = r"[A-Za-z][\w.-]*"
_READERS = r"get(?:Required)?Property|containsProperty|getOptionalValue|\.bind|ConfigProperty"
_READ = rf"(?:{_READERS})\((?:\s*name\s*=)?"
_OVERRIDES = r"(?:PropertySource|Test|TestPropertyValues\s*\.of|withPropertyValues|\.properties|\.run)\("


def _fold(key: str) -> str:
    """Binding is relaxed, so `max-size`, `maxSize` and `max_size` are one key."""
    return key.lower().replace("-", "").replace("_", "")


def _scan(file: ScannedFile) -> None:
    if file.family == "java":
        _add_code(file)
    elif file.family == "text" and (found := _FILE_NAME.fullmatch(file.name)):
        scope = re.split(r"(?:^|(?<=/))(?:src/\w+/resources/|config/$)", file.folder)[0]
        entries = entries_of(file)
        profiles = {entry.document for entry in entries if ".".join(entry.path) in _PROFILE_KEYS and entry.value}
        for document, part in groupby(entries, attrgetter("document")):
            rank = PROFILE_RANK if found[1] or document in profiles else BASE_RANK
            add_definitions(file, part, SPRING, ".", _fold, scope=scope, rank=rank)
        file.bind(OVERRIDDEN_BY_ENVIRONMENT, SPRING)
        for line in file.find(r"^[ \t]*[^#!\s].*\$\{.*"):
            _add_placeholders(file, line.span(), 0)
    elif file.name.endswith(".xml") and file.has("<springProperty", "springframework.org/schema"):
        for found in file.find(rf'(?:\$\{{|<springProperty [^>]*source=")([a-z]{_KEY})'):
            _add_use(file, found.start(1), found[1])
    elif file.name.endswith((".md", ".adoc", ".sh", ".yml", ".yaml", "dockerfile")):
        role = Role.NAMES if file.name.endswith((".md", ".adoc")) else Role.SETS
        for found in file.find(r"[`-](?:(?<=-)[-D]|(?<=`))([a-z][\w-]*(?:\.[\w-]+)+)[`=]"):
            file.add(found.start(1), SPRING, _fold(found[1]), role, confidence=Confidence.LIKELY)


def _add_placeholders(file: ScannedFile, span: tuple[int, int], rank: int) -> None:
    for found in file.find(rf"\$\{{({_KEY})[:}}]", span):
        if found[1].isupper():
            add_variable(file, found.start(1), found[1])
        else:
            _add_use(file, found.start(1), found[1], rank=rank)


def _add_use(file: ScannedFile, offset: int, key: str, role: Role = Role.READS, rank: int = 0) -> None:
    file.add(offset, SPRING, _fold(key), role, name=key, rank=rank)


def _add_code(file: ScannedFile) -> None:
    for annotation in file.find_in_code(r"@(\w+)\((?=[^@;]{0,400}?\$\{)") if "${" in file.text else ():
        # The `${...}` of a query or of a message is no property.
        if not re.fullmatch(r"Select|Update|Insert|Delete|Query|Size|Min|Max|Pattern|\w*Source", annotation[1]):
            _add_placeholders(file, file.bracketed(annotation.end() - 1), FALLBACK_RANK * (annotation[1] == "Value"))
    if file.has("Propert", ".bind(", "getOptionalValue", "properties"):
        _add_reads(file)
        _add_conditions(file)
        _add_overrides(file)
    add_fields_of_options(file, ".", _fold, _bind_classes(file) if "@ConfigurationProperties" in file.text else set())


def _key_at(file: ScannedFile, offset: int) -> re.Match[str] | None:
    """Return the string that an argument is, or that a constant of the same file gives it."""
    written = re.compile(rf'\s*(?:"({_KEY})"|(?:\w+\.)?([A-Z][A-Z0-9_]+))\s*[,)]').match(file.text, offset)
    if written is None or written[1]:
        return written
    return re.search(rf'\b{written[2]}\s*=\s*"({_KEY})"\s*[;\n]', file.text)


def _add_reads(file: ScannedFile) -> None:
    for call in file.find_in_code(_READ):
        if (found := _key_at(file, call.end())) is None:
            continue
        if found[1].isupper():
            file.add(found.start(1), ENVIRONMENT, found[1], confidence=Confidence.LIKELY)
        elif "." in found[1] or re.search(r"(?i)env\w*(?:\(\))?\.$", file.before(call.start(), 20)):
            _add_use(file, found.start(1), found[1])


def _add_conditions(file: ScannedFile) -> None:
    for annotation in file.find_in_code(r"@ConditionalOn(?:Boolean)?Property\("):
        span = file.bracketed(annotation.end() - 1)
        prefix = next(file.find(rf'\bprefix\s*=\s*"({_KEY})"', span), None)
        for names in file.find(r'(\w+\s*=\s*)?(?:\{[^}]*\}|"[^"]*")', span):
            for found in file.find(rf'"({_KEY})"', names.span()) if re.match(r"name|value|$", names[1] or "") else ():
                key = f"{prefix[1].rstrip('.')}.{found[1]}" if prefix else found[1]
                _add_use(file, found.start(1), key, rank=FALLBACK_RANK)


def _add_overrides(file: ScannedFile) -> None:
    for call in file.find_in_code(_OVERRIDES):
        for found in file.find(rf'"(?:--)?({_KEY}\.{_KEY})\s*[=:]', file.bracketed(call.end() - 1)):
            _add_use(file, found.start(1), found[1], Role.SETS)
    adds = r"|\.add" if "DynamicPropertyRegistry" in file.text else ""
    for found in file.find_in_code(rf'(?:(?:set|with|clear)Property{adds})\(\s*"({_KEY}\.{_KEY})"'):
        _add_use(file, found.start(1), found[1], Role.SETS)


def _bind_classes(file: ScannedFile) -> set[str]:
    """The annotation is on a class, or on a method that makes a bean of one."""
    bound = set()
    for annotation in file.find_in_code(r"@ConfigurationProperties\((?:[^)]*?\b(?:prefix|value)\s*=)?"):
        if (found := _key_at(file, annotation.end())) is None:
            continue
        _add_use(file, found.start(1), found[1])
        line = file.line_at(annotation.start())
        kinds = (*CLASS_KINDS, SymbolKind.METHOD)
        if target := next((d for d in file.definitions if d.kind in kinds and d.name_line >= line), None):
            result = re.search(rf"(\w+) {re.escape(target.name)}\(", target.signature)
            name = result[1] if result and target.kind is SymbolKind.METHOD else target.name
            file.bind(type_binding(file, name), SPRING, f"{_fold(found[1])}.")
            bound.add(name)
    return bound


FRAMEWORK = Framework(name="Spring properties", scan_settings=_scan)
