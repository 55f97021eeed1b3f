"""Android's resources: the files and values under `res/`, and the code and XML that use them."""

import html
import re

from synapses_graph.frameworks.descriptors._android import RESOURCE_FILE, module_of, namespace_key
from synapses_graph.model import EdgeKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import LookupRow, ProvidesRow, Role, UsesRow
from synapses_graph.wiring.settings import TRANSLATION, ScannedFile

_RESOURCE = "Android resource"
_TEXTS = ("string", "plurals")
_VALUES = (*_TEXTS, "array", "color", "dimen", "bool", "integer", "style")
_FILES = ("layout", "menu", "navigation", "xml", "drawable", "anim", "animator")
_TYPE = "|".join(dict.fromkeys((*_VALUES, *_FILES)))
_IN_XML = rf"<!--(?s:.*?)(?:-->|\Z)|@({_TYPE})/([\w.]+)"
_VALUE_TAG = re.compile(rf"<!--(?s:.*?)(?:-->|\Z)|<(?P<tag>item|(?:\w++-)?(?:{'|'.join(_VALUES)}))\s[^<>]*+>")
_IN_CODE = rf"R\.({_TYPE})\.(\w+)"
# A module's own `R` may be imported under another name, such as `CoreR`.
_is_own_class = re.compile(r"(?<![\w.])(?!android\.|androidx\.|com\.google\.android\.material\.)[\w.]*$").search
_MAX_TEXT_CHARS = 240


def _scan(file: ScannedFile) -> None:
    if file.name in ("build.gradle", "build.gradle.kts"):
        for found in file.find(r"""^\s*namespace\s*[=(]?\s*["']([\w.]+)["']"""):
            file.rows.append(LookupRow(namespace_key(file.folder), found[1]))
    elif file.family == "java":
        _add_uses_in_code(file)
    elif (resource := RESOURCE_FILE.search(file.path)) or file.name == "androidmanifest.xml":
        if resource and resource["type"] in _FILES:
            key = f"{resource['type']}/{resource['name']}"
            file.rows += [ProvidesRow(_RESOURCE, name, line=1) for name in (key, module_of(file.path) + key)]
        elif resource and resource["type"] == "color":  # A color's file and a color's value have one namespace.
            name, rank = resource["name"], 4 if resource["qualifiers"] else 3
            file.add(0, *_setting("color", name), Role.DEFINES, name=name, scope=module_of(file.path), rank=rank)
        elif resource and resource["qualifiers"] and file.name.startswith("strings"):
            return  # A translation repeats the keys.
        elif resource and resource["type"] == "values" and not resource["qualifiers"]:
            _add_values(file)
        for found in file.find(_IN_XML):
            if found[1]:
                _add_use(file, found.start(), found[1], found[2])


def _add_values(file: ScannedFile) -> None:
    """Each element is found by itself, so one that is half typed does not hide the rest."""
    tags = [found for found in _VALUE_TAG.finditer(file.text) if found["tag"]]
    tags = [tag for tag in tags if tag["tag"] != "item" or "type" in _attributes(tag)]
    for tag, limit in zip(tags, [*(each.start() for each in tags[1:]), len(file.text)], strict=False):
        attributes, closing = _attributes(tag), file.text.find(f"</{tag['tag']}", tag.end(), limit)
        kind = attributes["type"] if tag["tag"] == "item" else tag["tag"].rpartition("-")[2]
        if kind in _VALUES and (name := attributes.get("name")):
            end = max(closing, tag.end() - 1)
            written = re.sub(r"<!\[CDATA\[|\]\]>|<[^<>]*>", " ", file.text[tag.end() : end])
            text = " ".join(html.unescape(written).replace("\\n", " ").replace("\\", "").split())[:_MAX_TEXT_CHARS]
            details = {"name": name, "scope": module_of(file.path), "end_line": file.line_at(end)}
            namespace, key = _setting(kind, name)
            rank = 1 if "/main/" in f"/{file.path}" else 2  # A build variant overrides the main value.
            file.add(tag.start(), namespace, key, Role.DEFINES, rank=rank, text=text * (kind in _TEXTS), **details)


def _attributes(tag: re.Match[str]) -> dict[str, str]:
    return dict(re.findall(r"""\s(name|type)\s*=\s*["']([\w.]+)["']""", tag[0]))


def _setting(kind: str, name: str) -> tuple[str, str]:
    return TRANSLATION if kind in _TEXTS else _RESOURCE, f"@{kind}/{name.replace('.', '_')}"


def _add_uses_in_code(file: ScannedFile) -> None:
    has_own_class = "R." in file.text and not re.search(r"import android\.R\b[^.]", file.text)
    for found in file.find_in_code(_IN_CODE) if has_own_class else ():
        if _is_own_class(file.before(found.start())) and not file.is_in_message(found.start()):
            _add_use(file, found.start(2), found[1], found[2])
    # View binding makes the class `ItemRowBinding` from the layout `item_row`.
    for name in (
        {found[1] for found in file.find(r"\.databinding\.(\w+)Binding\b")} if "databinding" in file.text else ()
    ):
        layout = re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()
        for found in file.find_in_code(rf"\b{name}Binding(?=\.(?:inflate|bind)\b|::(?:inflate|bind)\b|>)"):
            _add_use(file, found.start(), "layout", layout)


def _add_use(file: ScannedFile, offset: int, kind: str, name: str) -> None:
    if kind in _VALUES:
        file.add(offset, *_setting(kind, name))
    if kind in _FILES:  # Each configuration, such as `layout-land`, may have a file of the name.
        key, edge = f"{kind}/{name}", EdgeKind.RENDERS if kind == "layout" else EdgeKind.REFERENCES
        own, is_image = (module_of(file.path) + key,), kind == "drawable"
        file.place(UsesRow(_RESOURCE, key, edge, own, reaches_all_preferred=True, may_be_unindexed=is_image), offset)


FRAMEWORK = Framework(name="Android's resources", scan_settings=_scan)
