"""Rails' I18n: keys as strings or symbols, with a `scope`, or relative to the view or the action that shows them."""

import re

from synapses_graph.model import Confidence
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.settings import TRANSLATION, ScannedFile

# Redmine and its plugins translate with `l`, which elsewhere takes a date and never a literal.
_CALL = r"""(?<![\w.@$:])(?:(?:I18n|helpers|h)\.)?(?:t!?|translate!?|l)(?:\(\s*| +)(?::?["']([\w./-]+)["']|:(\w+))"""
_SCOPE = re.compile(r"""\s*,[^\n()]*?\bscope(?::| =>)\s*(\[[^\]]*\]|%[iw]\[[^\]]*\]|:\w+|"[^"]*"|'[^']*'|\S)""")
_LITERAL_SCOPE = re.compile(r"""%[iw]\[([\w\s.]*)\]|\[?((?:\s*(?::\w+|["'][\w.]+["'])\s*,?)+)\s*\]?""")
_VIEW = re.compile(r"(?:^|/)app/views/(.+?/)?_?([^/.]+)[^/]*$")
_CONTROLLER = re.compile(r"(?:^|/)app/(?:controllers/(.+)_controller|mailers/(.+))\.rb$")


def _scan(file: ScannedFile) -> None:
    if file.family != "ruby" and not (file.family == "text" and _VIEW.search(file.path)):
        return
    for found in file.find_in_code(_CALL):
        key, scope = found[1] or found[2], _SCOPE.match(file.text, found.end())
        if scope is None and key.startswith("."):
            *preferred, key = [prefix + key for prefix in _lazy_prefixes(file, found.start())] or [key]
            file.add(found.end() - 1, TRANSLATION, key, preferred_keys=tuple(preferred))
        elif scope is None:
            file.add(found.end() - 1, TRANSLATION, key)
        elif literal := _LITERAL_SCOPE.fullmatch(scope[1]):
            file.add(found.end() - 1, TRANSLATION, ".".join([*re.findall(r"[\w.]+", literal[1] or literal[2]), key]))
    if (mailer := _CONTROLLER.search(file.path)) and mailer[2]:
        for found in file.find_in_code(r"\bmail\b(?![^\n]*subject)(?=[( ]+[\w:])"):
            key = f"{_lazy_prefixes(file, found.start())[0]}.subject"
            file.add(found.start(), TRANSLATION, key, confidence=Confidence.LIKELY)


def _lazy_prefixes(file: ScannedFile, offset: int) -> list[str]:
    if view := _VIEW.search(file.path):
        return [f"{view[1] or ''}{view[2]}".replace("/", ".")]
    if controller := _CONTROLLER.search(file.path):
        prefix = (controller[1] or controller[2]).replace("/", ".")
        return [f"{prefix}.{file.definition_at(offset).name}", prefix]
    return []


FRAMEWORK = Framework(name="Rails' translations", scan_settings=_scan)
