"""The code and the templates that show a text by its key."""

import re

from synapses_graph.frameworks.settings._wrappers import callee_before
from synapses_graph.model import Confidence
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.settings import TRANSLATION, ScannedFile

_KEY = r"\w[\w.:/-]*"
_QUOTED = rf"""["'`]({_KEY})["'`]"""
_MARKUP_EXTENSIONS = (
    *(".html", ".htm", ".tmpl", ".tpl", ".gohtml", ".jsp", ".ftl", ".hbs", ".ejs", ".njk", ".pug", ".astro"),
    *(".cshtml", ".razor", ".erb", ".twig", ".xaml"),
)
_is_translator = re.compile(
    r"\$?(?:t|tc|te|ts|T|Ts|Tc|Tr|tr|__?|i18n|trans|translate|Translate|getMessage|formatMessage)"
).fullmatch
_is_service = re.compile(r"(?i)i18n|translat|localiz|transloco|^\$?t$").search
# For each family, the words of which a file must have one, and the forms in which it names a key.
_IN_MARKUP = (
    (("{{",), rf"""\{{\{{-?[^}}"']*?(?<![\w-])(?:t|T|Ts|Tc|Tr|i18n|plural|translate) {_QUOTED}"""),
    (("#{",), rf"#\{{({_KEY})[}}(]"),
    ((":message",), rf"""<(?:spring|fmt):message [^>]*?\b(?:code|key)={_QUOTED}"""),
    (("| trans", "|trans"), rf"{_QUOTED}\s*\|\s*trans"),
    (("ranslate=", "i18n", "keypath", "v-t="), rf"""(?:[tT]ranslate|data-i18n|i18nKey|keypath|v-t)=["{{]?{_QUOTED}"""),
)
_IN_CSHARP = ((('["',), rf"""(?:[lL]ocalizer|\b_?(?:L|S|T|H|Loc))(?:\[|\.GetString\()"({_KEY})\""""),)
_FORMS = {
    "text": (*_IN_MARKUP, *_IN_CSHARP),
    "typescript": (
        *_IN_MARKUP[3:],
        (("FormattedMessage",), rf"<FormattedMessage\s[^>]*?\bid=\{{?{_QUOTED}"),
        (("formatMessage", "defineMessage"), rf"[{{,]\s*id:\s*{_QUOTED}"),
    ),
    "java": (
        (('"{',), rf'message\s*=\s*"\{{({_KEY})\}}"'),
        ((".reject",), rf'\.reject(?:Value\([^,()]+,\s*|\()"({_KEY})"'),
    ),
    "go": ((("MessageID", "i18n.Message"), rf'\b(?:Message)?ID:\s*"({_KEY})"'),),
    "c#": _IN_CSHARP,
    "ruby": (),
    "rust": (),
    "php": (),
}
_SCOPED_TRANSLATOR = (
    r"""(?:(\w+)|[{\[]\s*t(?::\s*(\w+))?\b[^=;]*?)\s*=\s*(?:await )?(?:use|get)(Translations?)\(\s*"""
    r"""(?:\[\s*|\{[^}]*?namespace:\s*)?(?:["']([\w./-]+)["'])?(?:[^()]*?keyPrefix:\s*["']([\w.-]+)["'])?"""
)
_is_file_name = re.compile(r"\.(?:[jt]sx?|json|html?|css|go|png|svg|txt|xml|ya?ml|md|com|org|sql)$").search


def _scan(file: ScannedFile) -> None:
    if file.family not in _FORMS or (file.family == "text" and not file.name.endswith(_MARKUP_EXTENSIONS)):
        return
    keys = {
        found.start(1): found[1] for words, form in _FORMS[file.family] if file.has(*words) for found in file.find(form)
    }
    for offset, key in keys.items():
        file.add(offset, TRANSLATION, key)
    _add_calls(file, set(keys))
    if file.family in ("c#", "text") and file.has("Resource", "Strings.", "Messages.", "SR."):
        for found in file.find(r"\b(\w*(?:Resources?|Strings|Messages)|SR)\.([A-Z]\w*)\b(?!\()"):
            file.add(found.start(2), TRANSLATION, f"{found[1]}:{found[2]}")


def _add_calls(file: ScannedFile, done: set[int]) -> None:
    scoped = _scoped_translators(file) if file.family == "typescript" and "Translation" in file.text else []
    for found in file.find(rf"\(\s*{_QUOTED}\s*[,)]"):
        receiver, name = callee_before(file, found.start())
        prefixes = (
            prefix
            for offset, variable, prefix in reversed(scoped)
            if offset < found.start() and variable in (receiver, name)
        )
        prefix = next(prefixes, None)
        is_known = _is_translator(name) or (
            _is_service(receiver) and not name.startswith(("use", "change", "set", "on"))
        )
        if found.start(1) not in done and (prefix is not None or is_known):
            done.add(found.start(1))
            _add_use(file, found, prefix or "")
    # A key that is passed on or kept in a table looks like any dotted string. Its fellows show whether it is one.
    for found in (
        file.find(r"""["'`]\{?(\w[\w-]*(?:\.[\w-]+)+)\}?["'`]""") if file.family not in ("rust", "php") else ()
    ):
        if found.start(1) not in done and not _is_file_name(found[1]) and not found[1][0].isdigit():
            group = _group_of(file, found.start())
            file.add(found.start(1), TRANSLATION, found[1], group=group, confidence=Confidence.LIKELY)


def _group_of(file: ScannedFile, offset: int) -> str:
    """Strings are fellows if they are given to one function or to one field of a text, or else are in one file."""
    if (before := file.before(offset, 30)).endswith("("):
        return callee_before(file, offset - 1)[1] or file.path
    field = re.search(r"\b(?:title|\w+(?:Key|Title|Label))[:=] ?$", before)
    return field[0] if field and not file.is_test else file.path


def _add_use(file: ScannedFile, found: re.Match[str], prefix: str) -> None:
    """i18next falls back to other namespaces, and takes one from the key itself or from the option `ns`."""
    key = found[1]
    if file.family == "ruby" and re.match(r"[^()\n]*?\bscope\b", file.text[found.end() : found.end() + 120]):
        return  # The scanner for Rails puts the scope before the key.
    option = re.match(r"""[^()]*?\bns:\s*["']([\w./-]+)["']""", file.text[found.end() : found.end() + 120])
    namespace, _, inner = prefix.rpartition(":")
    namespaces = (
        (option[1],) if option and found[0][-1] == "," else (namespace,) if namespace else ("translation", "common")
    )
    preferred = tuple(f"{name}:{inner}{key}" for name in namespaces) if file.family == "typescript" else ()
    file.add(found.start(1), TRANSLATION, key if ":" in key else inner + key, preferred_keys=preferred)


def _scoped_translators(file: ScannedFile) -> list[tuple[int, str, str]]:
    """Return where each translator is made, its variable, and what it puts before its keys."""
    translators = []
    for call in file.find(r"Translations?\("):
        line_start = file.text.rfind("\n", 0, call.start()) + 1
        if found := next(file.find(_SCOPED_TRANSLATOR, (line_start, call.end() + 200)), None):
            namespace, key_prefix = found[4] or "", f"{found[5]}." if found[5] else ""
            if found[3] == "Translations":  # For next-intl, a namespace is the start of the key.
                prefix = f"{namespace}." if namespace else ""
            else:
                prefix = f"{namespace}:{key_prefix}"
            translators.append((found.start(), found[1] or found[2] or "t", prefix))
    return translators


FRAMEWORK = Framework(name="Translations", scan_settings=_scan)
