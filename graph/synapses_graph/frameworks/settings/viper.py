"""viper and koanf: the keys of a Go project's configuration file, and the calls and structs that read them."""

import re

from synapses_graph.frameworks.settings._documents import entries_of
from synapses_graph.frameworks.settings._environment import UPPER_NAME, add_variable
from synapses_graph.frameworks.settings._keys import BASE_RANK, FALLBACK_RANK, PROFILE_RANK, add_definitions
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import CONFIGURATION, OVERRIDDEN_BY_ENVIRONMENT, ScannedFile

_IN_USE = "viper or koanf"  # Without this binding, a `config.yaml` is some other program's.
_is_settings_file = re.compile(
    r"(?:^|/)(?:(?:config|settings|app)(?:[._-][\w.-]+)?|conf(?:igs?)?/[\w.-]+)\.(?:ya?ml|toml|json)"
    r"(?:\.(?:sample|example|dist))?$"
).search
_is_of_another_program = re.compile(r"(?:^|/)(?:\.[^/]+|docs?|website|site|frontend|web|ui|charts?|helm)/").search
_GETTERS = r"(?:Must|Get)?(?:String|Bool|Int|Int32|Int64|Uint|Float64|Duration|Time|Bytes)(?:s|Slice|Map\w*)?"
_CALL = rf'\.({_GETTERS}|Get|IsSet|Exists|Sub|Cut|Slices|Unmarshal\w*|SetDefault|Set|BindPFlag|BindEnv)\(\s*"([\w.-]+)"'
_is_registry = re.compile(r"\b(?:viper|v|vp|k|ko|koanf)$").search
_FIELD = re.compile(r"\s*([A-Z]\w*)\s+\*?([\w.]+)[^`\n]*(?:`.*?(?:mapstructure|koanf):\"([\w.-]*))?")


def _scan(file: ScannedFile) -> None:
    if file.family == "go":
        is_imported = file.has("spf13/viper", "knadh/koanf")
        if is_imported:
            file.bind(_IN_USE, CONFIGURATION)
            _bind_environment(file)
        _add_calls(file, is_imported=is_imported)
        if is_imported or file.has('mapstructure:"', 'koanf:"'):
            _add_structs(file)
    elif file.family == "text" and _is_settings_file(file.path) and not _is_of_another_program(file.path):
        rank = PROFILE_RANK if re.search(r"dev|test|prod|stag|local|docker", file.path) else BASE_RANK
        add_definitions(file, entries_of(file), CONFIGURATION, ".", str.lower, rank=rank, via=_IN_USE)


def _bind_environment(file: ScannedFile) -> None:
    found = next(file.find_in_code(r'SetEnvPrefix\("(\w+)"|env\.Provider\w*\("(\w*)"|\bPrefix:\s*"([A-Z]+_)"'), None)
    if found or "AutomaticEnv()" in file.text:
        prefix = (f"{found[1]}_" if found[1] else found[2] or found[3] or "").upper() if found else ""
        file.bind(OVERRIDDEN_BY_ENVIRONMENT, CONFIGURATION, prefix)


def _add_calls(file: ScannedFile, *, is_imported: bool) -> None:
    for found in file.find(_CALL):
        method, name, receiver = found[1], found[2], _is_registry(file.before(found.start(), 8))
        is_sure = receiver is not None and (is_imported or receiver[0] == "ko")
        is_getter = method not in ("Get", "Set") and re.search(
            r"(?i)(?:conf\w*|cfg|settings)$", file.before(found.start())
        )
        if not (is_sure or (is_getter and "." in name)) or file.is_in_comment(found.start()):
            continue
        role = Role.SETS if method.startswith(("Set", "Bind")) else Role.READS
        rank = FALLBACK_RANK - (method == "SetDefault") if is_sure and not method.startswith("Unmarshal") else 0
        confidence = Confidence.EXACT if is_sure else Confidence.LIKELY
        aliases = tuple(f"${name.upper().replace('.', separator)}" for separator in ("_", "__"))
        details = {"name": name, "rank": rank, "aliases": aliases, "confidence": confidence}
        file.add(found.start(2), CONFIGURATION, name.lower(), role, **details)
        span = (found.end(), file.bracketed(found.end(1))[1]) if method == "BindEnv" else (0, 0)
        for variable in file.find(rf'"({UPPER_NAME})"', span):
            add_variable(file, variable.start(1), variable[1])


def _add_structs(file: ScannedFile) -> None:
    """A struct that no other one in the file contains is taken for the whole configuration."""
    structs = [d for d in file.definitions if d.kind is SymbolKind.CLASS]
    contained = set()
    for struct in structs:
        via = f"{file.path} {struct.name}"
        lines = list(file.find(r"^.*", file.span_of(struct)))[1:]
        opened: list[str] = []
        keys = _keys_of_inline_structs(lines)
        for line in lines:
            if (field := _FIELD.match(line[0])) is None:
                opened = opened[:-1] if line[0].strip().startswith("}") else opened
                continue
            own = keys.get(line.start()) or (field[3] or field[1]).lower()
            key = ".".join((*opened, own))
            file.add(line.start(), CONFIGURATION, key, via=via, confidence=Confidence.LIKELY)
            if line.start() in keys:
                opened.append(own)
            elif any(field[2] == other.name for other in structs):
                file.bind(f"{file.path} {field[2]}", CONFIGURATION, f"{key}.", via=via)
                contained.add(field[2])
    for struct in structs:
        if struct.name not in contained and re.search(r"(?i)conf|settings|options", struct.name):
            file.bind(f"{file.path} {struct.name}", CONFIGURATION)


def _keys_of_inline_structs(lines: list[re.Match[str]]) -> dict[int, str]:
    """Return the key of each line that opens a struct. Its tag is on the line that closes it."""
    keys, opened = {}, []
    for line in lines:
        if line[0].rstrip().endswith("struct {"):
            opened.append(line)
        elif opened and line[0].strip().startswith("}"):
            start, tag = opened.pop(), re.search(r'(?:mapstructure|koanf):"([\w.-]+)', line[0])
            keys[start.start()] = (tag[1] if tag else start[0].split()[0]).lower()
    return keys


FRAMEWORK = Framework(name="viper and koanf", scan_settings=_scan)
