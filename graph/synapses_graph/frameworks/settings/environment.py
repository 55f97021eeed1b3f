"""Code that reads or sets a variable of the environment, in any language."""

import re

from synapses_graph.frameworks.settings._environment import NAME, UPPER_NAME, Rank, add_if_known, add_variable
from synapses_graph.frameworks.settings._wrappers import (
    PASSED_NAME,
    add_possible_wrapper_call,
    bind_passed_name,
    call_around,
    constant_binding,
)
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import ENVIRONMENT, ScannedFile

_JS_ENVIRONMENT = r"(?:process|import\.meta|Bun)\.env"
_C_ACCESSORS = r"(?:secure_get|get|set|unset)env\("
# For each family: the words of which a file must have one, and what is written before a variable's name.
_ACCESSORS = {
    "python": (
        ("environ", "env(", " env.", "decouple", "starlette.config"),
        r"os\.(?:environ(?:\[|\.(?:get|pop|setdefault)\()|(?:get|put|unset)env\()",
    ),
    "typescript": ((".env",), rf"{_JS_ENVIRONMENT}(?:\?\.)?\[|(?:Deno|Netlify)\.env\.(?:get|has|set|delete)\("),
    "go": (("env(", "Env("), r"(?:os|syscall)\.(?:Getenv|LookupEnv|Setenv|Unsetenv)\(|\.Setenv\("),
    "java": (
        ("getenv", "sys.env"),
        r"System\.getenv\((?:\)\.(?:get|getOrDefault|containsKey)\()?|sys\.env(?:\.\w+)?\(",
    ),
    "c#": (("EnvironmentVariable",), r"[GS]etEnvironmentVariable\("),
    "rust": (("env",), r"(?:env|dotenvy?)::(?:var|var_os|set_var|remove_var)\(|(?:option_|dot)?env!\("),
    "c": (("env(",), _C_ACCESSORS),
    "lua": (("env(",), _C_ACCESSORS),
    "php": (("env(", "_ENV"), r"(?:get)?env\(|\$_ENV\["),
    "ruby": (("ENV",), r"ENV(?:\[|\.(?:fetch|key\?|delete)\()"),
    "swift": (("nvironment",), r"\.environment\[|Environment\.get\("),
}
_ARGUMENT = rf"""\s*(?:["'`](?P<name>{NAME})["'`](?=\s*[,)\]])|{PASSED_NAME})"""
_is_setter = re.compile(r"(?i)\b(?:(?:un)?set|put|remove|del|stub|with|pop)").search
_is_assigned = re.compile(r"""["'`]?\]?\s*(?:\|\||\?\?)?=(?![=>])""").match
_ENVIRONMENT_WORDS = frozenset(("env", "envs", "environ", "environment", "getenv", "setenv", "delenv", "unsetenv"))
_is_environment = re.compile(r"(?i)envs?|env(?:ironment)?_?(?:service|config|vars)").fullmatch
_UPPER_STRING = r"[A-Z](?:[A-Z0-9_]+|[a-z][^\W_]*__\w+)"
_CONSTANT = re.compile(r"\b(\w+)(?: string|: ?[\w&'\[\] ]+|\[\])?\s*:?= ?$")
_ends_statement = re.compile(r"[ \t]*(?:[;,\r\n#]|//|$)").match


def _scan(file: ScannedFile) -> None:
    if file.family not in _ACCESSORS:
        return
    found_names = _add_accesses(file)
    for found in (found for quote in "\"'" for found in file.find(f"{quote}({_UPPER_STRING}){quote}")):
        if found.start(1) not in found_names:
            _add_string(file, found)
    if file.family == "typescript" and file.has("env", "Env"):
        _add_properties(file)
    elif file.family == "python" and file.has("env"):
        _add_python_forms(file)


def _add_string(file: ScannedFile, found: re.Match[str]) -> None:
    """Note a string in upper case that is an argument or a constant's value, since it may reach an accessor."""
    offset, name = found.start(1), found[1]
    if call := call_around(file, found):
        add_possible_wrapper_call(file, offset, name, call)
        if _speaks_of_environment(call.name) or _is_environment(call.receiver):
            add_if_known(file, offset, name, Role.SETS if _is_setter(call.name) else Role.READS)
    elif "_" in name and _ends_statement(file.text, found.end()):
        before = file.before(found.start(), 100).rpartition("\n")[2]
        if before.endswith(("=", "= ")) and (constant := _CONSTANT.search(before)):
            file.add(offset, "", name, via=constant_binding(file, constant[1]), rank=Rank.READ)
            if _speaks_of_environment(constant[1]):
                add_if_known(file, offset, name)


def _speaks_of_environment(name: str) -> bool:
    lower = name.lower()
    if "env" not in lower:
        return False
    words = (word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))
    return not _ENVIRONMENT_WORDS.isdisjoint(words) or bool(re.fullmatch(r"env(?:bool|int|str|list|var)\w*", lower))


def _add_accesses(file: ScannedFile) -> set[int]:
    """Return the offsets of the names."""
    words, accessors = _ACCESSORS[file.family]
    offsets: set[int] = set()
    if not file.has(*words):
        return offsets
    for found in file.find_in_code(rf"(?P<accessor>{accessors}{_imported_accessors(file)}){_ARGUMENT}"):
        if found[0][0] != "." and re.match(r"\w", file.before(found.start(), 1)):
            continue
        if file.is_in_message(found.start()):
            if found["name"]:
                add_if_known(file, found.start("name"), found["name"], Role.NAMES)
            continue
        is_setter = _is_setter(found["accessor"])
        if found["name"]:
            role = Role.SETS if is_setter or _is_assigned(file.text, found.end()) else Role.READS
            add_variable(file, found.start("name"), found["name"], role)
            offsets.add(found.start("name"))
        elif not is_setter or file.is_test:
            bind_passed_name(file, found, ENVIRONMENT)
    return offsets


def _imported_accessors(file: ScannedFile) -> str:
    """Return further alternatives. Unless it is imported from `os`, an `environ` is a WSGI request's."""
    if file.family != "python":
        return ""
    accessors = r"|\.(?:set|del)env\(|(?<!\.)getenv\("
    if re.search(r"from (?:os|starlette\.config) import [^\n]*\benviron\b", file.text):
        accessors += r"|(?<!\.)environ(?:\[|\.(?:get|pop|setdefault)\()"
    if file.has("import environ", "from environ") or "settings" in file.path:  # This is django-environ or environs.
        accessors += r"|(?<!\.)env(?:\.(?!read_env|prefixed)\w+)?\("
    if file.has("decouple", "starlette.config"):
        accessors += r"|(?<![.\w])config\("
    return accessors


def _add_properties(file: ScannedFile) -> None:
    """Read `process.env.PORT`. Any other object that is called `env` is taken for a checked copy of it."""
    is_sveltekit = "$env/dynamic/" in file.text
    for found in file.find_in_code(rf"""[eE]nv(?:ironment|[A-Z]\w*)?(?:\(\))?[?!]?(?:\.|\[["'])({NAME})(?![\w(])"""):
        before, name = file.before(found.start(), 12) + found[0][:3], found[1]
        is_set = _is_assigned(file.text, found.end()) or file.before(found.start(), 20).endswith("delete process.")
        role = Role.SETS if is_set else Role.READS
        is_direct = re.search(rf"\b{_JS_ENVIRONMENT}$", before) and re.match(r"env[?!]?\.", found[0])
        if is_direct and file.is_in_message(found.start()):
            add_if_known(file, found.start(1), name, Role.NAMES)
        elif is_direct or (is_sveltekit and name.isupper()):
            add_variable(file, found.start(1), name, role)
        elif name.isupper() and re.search(r"(?:\benv|Env)$", before):
            add_if_known(file, found.start(1), name, role)
    for found in file.find_in_code(rf"""["']({NAME})["'] in {_JS_ENVIRONMENT}"""):
        add_variable(file, found.start(1), found[1])
    for found in file.find_in_code(r"\}(?:\s*:\s*\w+)?\s*(?:=\s*([\w.]*[eE]nv)\b(?![.\[(])|from\s*[\"']\$env/static/)"):
        is_sure = not found[1] or re.fullmatch(_JS_ENVIRONMENT, found[1])
        span = file.text.rfind("{", 0, found.start()), found.start()
        for name_found in file.find(rf"[{{,]\s*(?://.*\n\s*)*({UPPER_NAME})\b", span):
            (add_variable if is_sure else add_if_known)(file, name_found.start(1), name_found[1])


def _add_python_forms(file: ScannedFile) -> None:
    for found in file.find_in_code(rf"""["']({NAME})["'] (?:not )?in os\.environ""") if "in os." in file.text else ():
        add_variable(file, found.start(1), found[1])
    for found in file.find(rf"""env\[["']({UPPER_NAME})["']\]"""):
        add_if_known(file, found.start(1), found[1], Role.SETS if _is_assigned(file.text, found.end(1)) else Role.READS)


FRAMEWORK = Framework(name="Environment", scan_settings=_scan)
