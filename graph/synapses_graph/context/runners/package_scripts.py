"""Read from a `package.json` which runner its scripts start, and those of their options that are safe to repeat."""

import json
import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

_RUNNER_IN_SCRIPT = re.compile(
    r"(?<![\w.-])(vitest|jest|_?mocha|(?:playwright|react-scripts|craco|ng|bun) test|(?:node|tsx)(?= [^&|;]*--test\b))"
    r"(?:\.js)?(?![\w/.:-])([^&|;<>]*)"
)
_PATH, _NUMBER = r"[\w@.][\w@./-]*", r"\d+m?s?"
_GLOB = r"[\w.*][\w./*{},-]*"
_CONFIG = {"--config": _PATH, "-c": _PATH}
# Each option that is kept has the pattern of its value, which is empty for a switch. Coverage and watching are dropped.
_KEPT_OPTIONS = {
    "jest": _CONFIG | {"--env": _PATH} | dict.fromkeys(("-i", "--runInBand", "--forceExit"), ""),
    "vitest": _CONFIG | {"--environment": _PATH, "--globals": "", "--no-file-parallelism": ""},
    "mocha": dict.fromkeys(("--config", "--require", "-r", "--import", "--loader", "--file", "--ui", "-u"), _PATH)
    | {"--timeout": _NUMBER, "-t": _NUMBER, "--exclude": _GLOB, "--ignore": _GLOB, "--exit": "", "--recursive": ""},
    "playwright": _CONFIG,
    "node": dict.fromkeys(("--import", "--require", "--loader"), _PATH) | {"--experimental-strip-types": ""},
}
_KEPT_VARIABLE = re.compile(r"(?<!\S)(?:NODE_ENV=\w+|TZ=[\w/+-]+)(?!\S)")
_MODULES_FLAG = "--experimental-vm-modules"


class Script(Struct, frozen=True):
    name: str
    runner: str
    options: tuple[str, ...]
    variables: tuple[str, ...]

    def excludes(self, path: str) -> bool:
        patterns = (value for option, value in pairwise(self.options) if option in ("--exclude", "--ignore"))
        return any(fnmatchcase(path, pattern.removeprefix("./")) for pattern in patterns)


class Package(Struct, frozen=True):
    scripts: tuple[Script, ...] = ()  # The script `test` is first.
    dependencies: frozenset[str] = frozenset()
    manager: str = ""
    has_test_script: bool = False


@lru_cache(maxsize=64)
def read_package(text: str) -> Package:
    try:
        manifest = json.loads(text)
        scripts = {name: line for name, line in manifest.get("scripts", {}).items() if isinstance(line, str)}
        dependencies = frozenset([*manifest.get("dependencies", ()), *manifest.get("devDependencies", ())])
    except (ValueError, AttributeError, TypeError, RecursionError):
        return Package()
    ordered = sorted(scripts, key=lambda name: (not name.startswith("test"), name != "test"))
    found = tuple(script for name in ordered for script in _scripts(name, scripts[name]))
    has_test_script = "no test specified" not in scripts.get("test", "no test specified")
    return Package(found, dependencies, str(manifest.get("packageManager")).partition("@")[0], has_test_script)


def _scripts(name: str, line: str) -> Iterator[Script]:
    for match in _RUNNER_IN_SCRIPT.finditer(line):
        runner, before = match[1].split()[0].lstrip("_"), line[: match.start()]
        variables = _KEPT_VARIABLE.findall(before) + (
            [f"NODE_OPTIONS={_MODULES_FLAG}"] if _MODULES_FLAG in line else []
        )
        yield Script(name, runner, tuple(_options(runner, match[2])), tuple(variables))


def _options(runner: str, arguments: str) -> Iterator[str]:
    try:
        words = shlex.split(arguments)
    except ValueError:
        return
    for word, following in pairwise([*words, ""]):
        option, has_value, value = word.partition("=")
        pattern = _KEPT_OPTIONS.get(runner, {}).get(option)
        value = value if has_value else following
        if pattern == "" and not has_value:
            yield option
        elif pattern and re.fullmatch(pattern, value) and ".." not in value:
            yield from (option, value)
