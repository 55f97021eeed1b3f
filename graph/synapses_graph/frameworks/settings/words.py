"""Documents, scripts and configuration that have a known variable's name as a whole word."""

import re

from synapses_graph.frameworks.settings._environment import add_if_known
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role, SettingRow
from synapses_graph.wiring.settings import ENVIRONMENT, PYTHON, ScannedFile

_is_prose = re.compile(r"\.(?:md|markdown|mdx|rst|rest|txt|adoc|[1-8](?:\.in)?)$|^readme$").search
_is_configuration = re.compile(
    r"\.(?:ya?ml|jsonc?|toml|ini|cfg|conf|service|properties|tf|hcl|nix|bicep|mk|ps1|bat|cmd|tpl)$"
    r"|[._-](?:example|sample|template)$"
    r"|(?:docker|container|make|proc|just|caddy|jenkins|vagrant)file|(?:^|[._-])env(?:rc)?(?:[._-]|$)"
).search
# These say what a name once was, so a rename leaves them as they are.
_is_history = re.compile(r"(?i)(?:^|/)(?:change(?:log|s)|history|news|release(?:s|.?notes)|versioned_docs)\b").search
# A site's generator writes these from other documents, so nobody edits them.
_is_copy_of_source = re.compile(r"(?:^|/)_sources/.*\.txt$").search
_has_mark_of_generator = re.compile(
    r"""(?i)<meta\s+name=["']?generator\b|<!--\s*generated (?:by|with)\b|\bdata-content_root=|_static/pygments\.css"""
).search
_MAX_HEAD_CHARS = 5000
# Markdown may escape an underscore. Two underscores separate the parts of a key, in any case.
_WORD = r"[A-Z](?<!\\f.)(?:[A-Z0-9]+(?:\\?_\w*+)*+(?![A-Za-z0-9])|[a-zA-Z0-9]*__\w+|_\w+)"
_is_word_start = re.compile(r"(?:^|[^\w]|\\f[BI]|-[De])$").search
# A name of one word, such as `PORT`, must be marked as a name.
_is_marked = re.compile(r"(?:\$\{?|`|<code>|\\fB|\n\.B[RI]? |name: |\benv\.|\n#+ |\*\*|\n(?:ARG|ENV) |\n\| *)$").search
_is_expansion = re.compile(r"\$[{(]?$|%\(ENV_$").search


def _scan(file: ScannedFile) -> None:
    is_page = file.family == "text" and ".htm" in file.name and "docs/" in file.path
    is_prose = is_page or (file.family == "text" and _is_prose(file.name))
    is_script = file.family == "bash"
    if file.family != "text" and not is_script:
        _add_remarks_in_code(file)
    if not (is_prose or is_script or (file.family == "text" and _is_configuration(file.name))):
        return
    if _is_history(file.path) or _is_copy_of_source(file.path):
        return
    if is_page and _has_mark_of_generator(file.text, 0, _MAX_HEAD_CHARS):
        return
    seen = {(row.line, row.key) for row in file.rows if type(row) is SettingRow}
    own = {found[1] for found in file.find(r"^\s*(?:local |readonly )?([A-Z]+)=(?!.*\$\{?\1\b)")} if is_script else ()
    for found in file.find(_WORD):
        name, before = found[0].replace("\\", ""), file.before(found.start(), 8)
        if not _is_word_start(before) or name in own or name.endswith("_"):
            continue
        is_assigned = file.text.startswith("=" if is_prose else ("=", ": "), found.end())
        if ("_" in name or is_assigned or _is_marked(before)) and (
            place := (file.line_at(found.start()), name)
        ) not in seen:
            seen.add(place)
            is_comment = file.before(found.start(), 200).rpartition("\n")[2].lstrip().startswith("#")
            role = Role.NAMES if is_prose or is_comment else Role.READS if _is_expansion(before) else Role.SETS
            add_if_known(file, found.start(), name, role)


def _add_remarks_in_code(file: ScannedFile) -> None:
    """Where a file has a setting, its comments and its messages mean that one by the name."""
    rows = [row for row in file.rows if type(row) is SettingRow and row.namespace in (ENVIRONMENT, PYTHON, "")]
    seen = {(row.line, row.key) for row in rows}
    for name in sorted({row.key for row in rows if "_" in row.key and row.key.isupper()}):
        start = -1
        while (start := file.text.find(name, start + 1)) >= 0:
            around = file.before(start, 1) + file.text[start + len(name) : start + len(name) + 1]
            if (file.line_at(start), name) not in seen and not re.search(r"\w", around):
                seen.add((file.line_at(start), name))
                if file.is_in_comment(start) or (" " in around and file.is_in_string(start)):
                    add_if_known(file, start, name, Role.NAMES)


FRAMEWORK = Framework(name="Names in text", scan_settings=_scan)
