"""What a project file and the files that it imports say: its global usings, and the projects that it refers to."""

import posixpath
import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from synapses_graph.languages.language import Files, folder_of, folders_around, joined
from synapses_graph.model import REDACTED

_PROPERTY = re.compile(r"\$\((\w+)\)")
_NAME_OR_PATH = re.compile(r"[\w.$()/\\-]+")
_FILE_ABOVE = re.compile(r"Get(?:PathOf|DirectoryNameOf)FileAbove\(.*?([\w.-]+\.(?:props|targets))")


class Entry(Struct, array_like=True):
    kind: str  # `Import`, `Using`, `Remove`, `ProjectReference` or `Property`.
    value: str
    name: str = ""  # A using's alias, or a property's name.


def read(path: str, text: str) -> list[tuple[str, str]]:
    from xml.etree import ElementTree

    try:  # A masked secret would read as a tag that is never closed.
        root = ElementTree.fromstring(text.replace(REDACTED, "").lstrip("\ufeff \t\r\n"))
    except ElementTree.ParseError as error:
        if not path.endswith(".csproj") and "<Project" not in text:  # Other tools use these extensions too.
            return []
        raise ValueError(str(error)) from error
    entries = []
    for element in root.iter():
        tag = _local_name(element.tag)
        inner = {_local_name(part.tag): (part.text or "").strip() for part in element}
        values = inner | element.attrib
        if tag == "PropertyGroup":
            entries += [
                Entry("Property", value, name) for name, value in inner.items() if _NAME_OR_PATH.fullmatch(value)
            ]
        elif tag == "Import":
            entries.append(Entry(tag, values.get("Project", "")))
        elif tag in ("Using", "ProjectReference"):
            entries += [Entry(tag, value, values.get("Alias", "")) for value in _items(values.get("Include", ""))]
            # Only some builds remove what a condition guards.
            if tag == "Using" and "Condition" not in values:
                entries += [Entry("Remove", value) for value in _items(values.get("Remove", ""))]
    found = [(f"msbuild {path}", msgspec.json.encode(entries).decode())]
    return found + ([(f"c# project {folder_of(path)}", path)] if path.endswith(".csproj") else [])


def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _items(listed: str) -> list[str]:
    return [item.strip() for item in listed.split(";") if item.strip()]


def project_folder(folder: str, files: Files) -> str | None:
    return next((above for above in folders_around(folder) if files.lookup(f"c# project {above}")), None)


def usings(folder: str, files: Files) -> list[tuple[str, str]]:
    """Return the alias, if any, and the name of each. Projects that share a folder share its files."""
    found: list[tuple[str, str]] = []
    for project in _projects(folder, files):
        kept: list[Entry] = []
        for entry in _evaluated(project, files):
            if entry.kind == "Using":
                kept.append(entry)
            elif entry.kind == "Remove":
                kept = [using for using in kept if entry.value not in (using.value, "@(Using)")]
        found += [(using.name, using.value.removeprefix("global::").partition("<")[0]) for using in kept]
    return list(dict.fromkeys(found))


def referenced_folders(folder: str, files: Files) -> frozenset[str]:
    """Return the folder of a folder's project, and of those that it refers to, at any remove."""
    projects = list(_projects(folder, files))
    for project in projects:
        paths = [
            _path(project, entry.value) for entry in _evaluated(project, files) if entry.kind == "ProjectReference"
        ]
        projects += [path for path in dict.fromkeys(paths) if path not in projects]
    return frozenset(map(folder_of, projects))


def _projects(folder: str, files: Files) -> tuple[str, ...]:
    home = project_folder(folder, files)
    return () if home is None else files.lookup(f"c# project {home}")


def _evaluated(project: str, files: Files) -> list[Entry]:
    """Return the items in MSBuild's order, with the properties that we know put in."""
    name = posixpath.basename(project).removesuffix(".csproj")
    properties = dict.fromkeys(("MSBuildProjectName", "RootNamespace", "AssemblyName"), name)
    seen: set[str] = set()

    def expanded(value: str) -> str:
        return _PROPERTY.sub(lambda use: properties.get(use[1], use[0]), value)

    def entries(path: str | None) -> Iterator[Entry]:
        if path is None or path in seen:
            return
        seen.add(path)
        for stored in files.lookup(f"msbuild {path}"):
            for entry in msgspec.json.decode(stored, type=list[Entry]):
                entry.value = entry.value.replace("$(MSBuildThisFileDirectory)", f"/{folder_of(path)}")
                if entry.kind == "Property":
                    properties[entry.name] = expanded(entry.value)
                elif entry.kind != "Import":
                    yield entry
                elif above := _FILE_ABOVE.search(entry.value):
                    yield from entries(_nearest(above[1], folder_of(path), files, seen))
                else:
                    yield from entries(_path(path, expanded(entry.value)))

    before, after = (
        _nearest(f"Directory.Build.{end}", folder_of(project), files, set()) for end in ("props", "targets")
    )
    items = [entry for path in (before, project, after) for entry in entries(path)]
    return [Entry(item.kind, expanded(item.value), item.name) for item in items]


def _nearest(file_name: str, folder: str, files: Files, skipped: set[str]) -> str | None:
    paths = (above + file_name for above in folders_around(folder))
    return next((path for path in paths if path not in skipped and files.lookup(f"msbuild {path}")), None)


def _path(holder: str, written: str) -> str:
    """A leading `/` stands for the root of the repository."""
    written = written.replace("\\", "/")
    return joined("", written.lstrip("/")) if written.startswith("/") else joined(folder_of(holder), written)
