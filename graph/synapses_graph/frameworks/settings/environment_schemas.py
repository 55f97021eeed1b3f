"""Code that lists variables of the environment: schemas, tags and attributes, and the tables that tests set."""

import re

from synapses_graph.frameworks.settings._environment import NAME, UPPER_NAME, Rank, add_if_known, add_variable
from synapses_graph.model import Confidence
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import ENVIRONMENT, ScannedFile

_KEY = rf"""(?:^|[{{(,;])[ \t]*(?:(?:readonly|public) )*["']?({UPPER_NAME})["']?[?!]?[ \t]*[:=](?!=)"""
_JS_SCHEMA = (
    r"(?:\b(?:z|v|Joi|joi|yup|Type|t)\s*\.(?:object|Object|looseObject)|createEnv|cleanEnv|envsafe|envSchema)\("
)
_JS_TYPE = r"(?:class|interface|type) (?:\w*Env(?:ironment)?(?:Var\w*|Schema|Config)?)\b[^{};]*\{"
_SETTING_TABLES = {
    "typescript": r"[eE]nv\s*[:=]\s*\{|Object\.assign\((?=process\.env)|[wW]ithEnv\w*\(",
    "python": r"""\.dict\((?=\s*["']?os\.environ)|environ\.update\(|env\s*=\s*(?:\{|dict\()""",
}
_WORDS_OF_TABLES = {"typescript": ("env", "Env"), "python": ("os.environ", "Env(", "env=", "env =")}


def _scan(file: ScannedFile) -> None:
    if file.family in _SETTING_TABLES and file.has(*_WORDS_OF_TABLES[file.family]):
        for found in file.find(_SETTING_TABLES[file.family]):
            for key in file.find(_KEY, _inside(file, found)):
                add_if_known(file, key.start(1), key[1], Role.SETS)
        _add_schemas(file)
    elif file.family == "go":
        _add_go_tags(file)
        _add_keys_of_package(file)
    elif file.family == "rust" and file.has("#[arg(", "#[clap(", "#[structopt(", "#[envconfig("):
        _add_rust_attributes(file)


def _inside(file: ScannedFile, opener: re.Match[str]) -> tuple[int, int]:
    return opener.end() - 1, file.bracketed(opener.end() - 1)[1]


def _add_schemas(file: ScannedFile) -> None:
    if file.family == "python":
        openers = list(file.find_in_code(r"\b(?:FileAware)?Env\(")) if "environ" in file.text else []
    else:
        is_about_environment = file.has("process.env", "import.meta.env", "ConfigModule", "t3-oss", "$env/")
        openers = list(file.find_in_code(_JS_SCHEMA)) if is_about_environment or "env" in file.name else []
        openers += file.find_in_code(_JS_TYPE) if "Env" in file.text else ()
    keys = {key.start(1): key[1] for opener in openers for key in file.find_in_code(_KEY, _inside(file, opener))}
    for offset, name in keys.items():
        add_variable(file, offset, name, rank=Rank.SCHEMA)
    for found in file.find_in_code(rf"\.({UPPER_NAME})\b") if keys else ():  # These read the checked values.
        if found[1] in keys.values():
            add_if_known(file, found.start(1), found[1])


def _add_go_tags(file: ScannedFile) -> None:
    """envconfig tries a name with the prefix that `Process` is given, and then without it."""
    for found in file.find(rf'[` ]env(config)?:"({NAME})') if file.has('env:"', 'envconfig:"') else ():
        name = found[2].upper() if found[1] else found[2]
        add_variable(file, found.start(2), name, rank=Rank.SCHEMA)
        file.add(found.start(2), ENVIRONMENT, name, via="go environment prefix", confidence=Confidence.LIKELY)
    if file.has("envconfig.", "env.Options"):
        for found in file.find_in_code(r'envconfig\.(?:Must)?Process\("(\w+)"|env\.Options\{\s*Prefix:\s*"(\w+)"'):
            file.bind("go environment prefix", ENVIRONMENT, found[2] or f"{found[1].upper()}_")


def _add_keys_of_package(file: ScannedFile) -> None:
    """A package that parses the whole environment has the names as the keys of a map or the cases of a switch."""
    via = f"go package {file.folder}"
    if "os.Environ()" in file.text and not file.is_test and re.search(r"(?i)conf|env|settings|options", file.path):
        file.bind(via, ENVIRONMENT)
    for found in file.find(rf'"({UPPER_NAME})(?:(?P<key>"[:\]])|(?P<pair>=)|(?P<label>:? )|")'):
        if found["pair"]:
            if "_" in found[1] or file.is_test:
                add_if_known(file, found.start(1), found[1], Role.SETS)
        elif "_" in found[1] or not found["label"]:
            rank = Rank.SCHEMA if found["key"] == '":' and "_" in found[1] and not file.is_test else 0
            role = Role.NAMES if found["label"] else Role.SETS if file.is_test else Role.READS
            file.add(found.start(1), ENVIRONMENT, found[1], role, via=via, rank=rank, confidence=Confidence.LIKELY)


def _add_rust_attributes(file: ScannedFile) -> None:
    """With a bare `env`, clap takes the field's name in upper case."""
    for attribute in file.find_in_code(r"#\[(?:arg|clap|structopt|envconfig)\("):
        span = _inside(file, attribute)
        for found in file.find(rf'[(,]\s*(?:(?:env|from)\s*[=(]\s*"({NAME})"|env\s*(?:,|\Z))', span):
            field = re.compile(r"^\s*(?:pub\S* )?(\w+):", re.MULTILINE).search(file.text, span[1])
            if found[1]:
                add_variable(file, found.start(1), found[1], rank=Rank.SCHEMA)
            elif field:
                add_variable(file, field.start(1), field[1].upper(), rank=Rank.SCHEMA)


FRAMEWORK = Framework(name="Schemas of the environment", scan_settings=_scan)
