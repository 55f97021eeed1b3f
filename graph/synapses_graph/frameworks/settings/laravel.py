"""Laravel's arrays of configuration and of texts, and the calls that read their keys."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.settings._documents import Entry
from synapses_graph.languages.text.locales import is_base_locale
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import CONFIGURATION, TRANSLATION, ScannedFile

_CONFIG_FILE = re.compile(r"((?:.*/)?)[cC]onfig/((?:[\w-]+/)?[\w-]+)\.php")
_CATALOGUE = re.compile(r"((?:.*/)?)lang/(?:vendor/([\w-]+)/)?en(?:[-_]\w\w)?/([\w/-]+)\.php")
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = (
    rf"(?s:(?P<string>{_STRING})(?P<arrow>\s*+=>)?|/\*.*?\*/)|(?://|#(?!\[)).*|(?P<array>\[|\barray\s*\()|[(),\]{{}}]"
)
_KEY = r"""\s*+(?:key:\s*+)?["'](?P<key>[\w/:-]++(?:\.[\w-]++)*+)(?:["']\s*+[,)]|(?P<open>\.)(?:["']\s*+\.|\{?\$))"""
_TYPED = "get|has|set|push|prepend|string|integer|float|boolean|array|collection"
_CONFIG = rf"(?:config\(|Config\(|(?:config\(\)->|Config::|config(?:'\]|'\))?->)(?P<method>{_TYPED})\()"
_TRANSLATOR = r"(?:__|trans|trans_choice|@lang|@choice|Lang::(?:get|has|choice))\("
_MAX_TEXT_CHARS = 240


def _entries(file: ScannedFile) -> Iterator[Entry]:
    """Yield the keys of the array that a file returns. What is inside a list or a call has no key."""
    variable = next((re.escape(found[1]) for found in file.find(r"^return (\$\w+);")), None)
    start = rf"{variable}\s*+=" if variable else "return"
    returned = next(file.find(rf"^(?:<\?php )?{start}\s*+(?=\[|array\s*\()"), None)
    # For each open bracket: the path of its array if it has one, its current key, and that key's offset and text.
    stack: list[tuple[tuple[str, ...] | None, str, int, str]] = []
    for token in file.find(_TOKEN, (returned.end(), len(file.text))) if returned else ():
        path, key, offset, text = stack[-1] if stack else ((), "", 0, "")
        if token["array"] or token[0] in ("(", "{"):
            is_keyed = token["array"] and path is not None and (key or not stack)
            stack.append((((*path, key) if stack else ()) if is_keyed and path is not None else None, "", 0, ""))
        elif token["arrow"]:
            stack[-1] = (path, token["string"][1:-1], token.start(), "")
        elif token["string"]:
            stack[-1] = (path, key, offset, text + re.sub(r"""\\(['"])""", r"\1", token["string"][1:-1]))
        elif token[0] in (",", ")", "]", "}"):
            if path is not None and key:
                yield Entry((*path, key), file.line_at(offset), file.line_at(token.start()), text or None)
            stack[-1:] = [(path, "", 0, "")] if token[0] == "," else []
            if not stack:
                return


def _define(file: ScannedFile, namespace: str, group: str, scope: str) -> None:
    for entry in _entries(file):
        if re.fullmatch(r"[\w./-]+", name := ".".join((group, *entry.path))):
            text = " ".join((entry.value or "").split())[:_MAX_TEXT_CHARS] if namespace == TRANSLATION else ""
            file.add_on_line(
                entry.line, namespace, name, Role.DEFINES, rank=1, scope=scope, text=text, end_line=entry.end_line
            )


def _add_uses(file: ScannedFile, call: str, namespace: str) -> None:
    """A key whose end is computed, or one inside a value that the file computes, stands for its section."""
    for found in file.find(call + _KEY):
        before = file.before(found.start(), 1)
        is_own_name = before.isalnum() or before == "_" or (before in (">", ":") and found[0].startswith("config("))
        if is_own_name or (not file.name.endswith(".blade.php") and file.is_in_comment(found.start())):
            continue
        key, sets = found["key"].rpartition("::")[2], found.groupdict().get("method") in ("set", "push", "prepend")
        keys = [key]
        while namespace == CONFIGURATION and keys[-1].count(".") > 1:
            keys.append(keys[-1].rpartition(".")[0])
        role = Role.SETS if sets else Role.READS
        file.add(found.start("key"), namespace, key, role, preferred_keys=tuple(keys) if len(keys) > 1 else ())


def _add_overrides(file: ScannedFile) -> None:
    for call in file.find_in_code(r"(?:config\((?:\)->set\()?|Config::set\()\s*+(\[)"):
        for found in file.find(r"""["']([\w-]++(?:\.[\w-]++)++)["']\s*+=>""", file.bracketed(call.start(1))):
            file.add(found.start(1), CONFIGURATION, found[1], Role.SETS)


def _scan(file: ScannedFile) -> None:
    if file.family != "php":
        return
    if catalogue := _CATALOGUE.fullmatch(file.path):
        if is_base_locale(file.path):
            _define(file, TRANSLATION, catalogue[3], catalogue[1].removesuffix("resources/"))
        return
    if found := _CONFIG_FILE.fullmatch(file.path):
        _define(file, CONFIGURATION, found[2].replace("/", "."), found[1].removesuffix("app/"))
    if file.has("onfig"):
        _add_uses(file, _CONFIG, CONFIGURATION)
        _add_overrides(file)
    if file.has("__(", "trans", "Lang::", "@lang", "@choice"):
        _add_uses(file, _TRANSLATOR, TRANSLATION)


FRAMEWORK = Framework(name="Laravel's configuration and texts", scan_settings=_scan)
