"""Read the global usings and project references of a C# project file, and of the files that it imports."""

import posixpath
import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from synapses_graph.languages.language import ProjectFiles
from synapses_graph.languages.paths import folder_and_ancestors, folder_of, join_path
from synapses_graph.model import REDACTED

_PROPERTY_REFERENCE = re.compile(r"\$\((\w+)\)")
_NAME_OR_PATH = re.compile(r"[\w.$()/\\-]+")
_GET_FILE_ABOVE_CALL = re.compile(r"Get(?:PathOf|DirectoryNameOf)FileAbove\(.*?([\w.-]+\.(?:props|targets))")
_COMMON_USINGS = ("System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http")
_HOST_USINGS = tuple(
    f"Microsoft.Extensions.{n}" for n in ("Configuration", "DependencyInjection", "Hosting", "Logging")
)
_WEB_USINGS = tuple(f"Microsoft.AspNetCore.{name}" for name in ("Builder", "Hosting", "Http", "Routing"))
# These are the SDKs' implicit usings. A project often puts its own extensions in them, so that they need no import.
_USINGS_BY_SDK = {
    "Microsoft.NET.Sdk.Web": (*_HOST_USINGS, *_WEB_USINGS),
    "Microsoft.NET.Sdk.Worker": _HOST_USINGS,
    "Microsoft.NET.Sdk.BlazorWebAssembly": _HOST_USINGS,
}


class MsBuildItem(Struct, array_like=True):
    kind: str  # It is `Import`, `Using`, `Remove`, `ProjectReference` or `Property`.
    value: str
    alias_or_property: str = ""  # It is a using's alias, or a property's name.


def read_manifest(path: str, text: str) -> list[tuple[str, str]]:
    from xml.etree import ElementTree

    try:  # A masked secret would be parsed as a tag that is never closed.
        root = ElementTree.fromstring(text.replace(REDACTED, "").lstrip("\ufeff \t\r\n"))
    except ElementTree.ParseError as error:
        if not path.endswith(".csproj") and "<Project" not in text:  # Other tools use these extensions too.
            return []
        raise ValueError(str(error)) from error
    items = [MsBuildItem("Property", root.attrib["Sdk"], "Sdk")] if "Sdk" in root.attrib else []
    for element in root.iter():
        tag = _strip_xml_namespace(element.tag)
        children = {_strip_xml_namespace(part.tag): (part.text or "").strip() for part in element}
        values = children | element.attrib
        if tag == "PropertyGroup":
            items += [MsBuildItem("Property", v, name) for name, v in children.items() if _NAME_OR_PATH.fullmatch(v)]
        elif tag == "Import":
            items.append(MsBuildItem(tag, values.get("Project", "")))
        elif tag in ("Using", "ProjectReference"):
            included = _split_item_list(values.get("Include", ""))
            items += [MsBuildItem(tag, value, values.get("Alias", "")) for value in included]
            # A conditional `Remove` is ignored, because it applies only to some builds.
            if tag == "Using" and "Condition" not in values:
                items += [MsBuildItem("Remove", value) for value in _split_item_list(values.get("Remove", ""))]
    entries = [(f"msbuild {path}", msgspec.json.encode(items).decode())]
    return entries + ([(f"c# project {folder_of(path)}", path)] if path.endswith(".csproj") else [])


def _strip_xml_namespace(tag: str) -> str:
    return tag.rpartition("}")[2]


def _split_item_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(";") if item.strip()]


def nearest_csproj_folder(folder: str, files: ProjectFiles) -> str | None:
    return next((above for above in folder_and_ancestors(folder) if files.lookup(f"c# project {above}")), None)


def global_usings(folder: str, files: ProjectFiles) -> list[tuple[str, str]]:
    """Return the alias, if any, and the name of each global using. Projects in one folder share its files."""
    pairs: list[tuple[str, str]] = []
    for project in _find_csproj_files(folder, files):
        active: list[MsBuildItem] = []
        for item in _evaluate_msbuild_items(project, files):
            if item.kind == "Using":
                active.append(item)
            elif item.kind == "Remove":
                active = [using for using in active if item.value not in (using.value, "@(Using)")]
        pairs += [(using.alias_or_property, using.value.removeprefix("global::").partition("<")[0]) for using in active]
    return list(dict.fromkeys(pairs))


def referenced_project_folders(folder: str, files: ProjectFiles) -> frozenset[str]:
    """Return the folder of the project around `folder`, and of all that it references, directly or not."""
    projects = list(_find_csproj_files(folder, files))
    for project in projects:
        references = (item.value for item in _evaluate_msbuild_items(project, files) if item.kind == "ProjectReference")
        paths = [_resolve_msbuild_path(project, reference) for reference in references]
        projects += [path for path in dict.fromkeys(paths) if path not in projects]
    return frozenset(map(folder_of, projects))


def _find_csproj_files(folder: str, files: ProjectFiles) -> tuple[str, ...]:
    root = nearest_csproj_folder(folder, files)
    return () if root is None else files.lookup(f"c# project {root}")


def _evaluate_msbuild_items(project: str, files: ProjectFiles) -> list[MsBuildItem]:
    """Return a project's items in MSBuild's order, with the known properties expanded."""
    name = posixpath.basename(project).removesuffix(".csproj")
    properties = dict.fromkeys(("MSBuildProjectName", "RootNamespace", "AssemblyName"), name)
    seen: set[str] = set()

    def expand(value: str) -> str:
        return _PROPERTY_REFERENCE.sub(lambda use: properties.get(use[1], use[0]), value)

    def read_items(path: str | None) -> Iterator[MsBuildItem]:
        if path is None or path in seen:
            return
        seen.add(path)
        for stored in files.lookup(f"msbuild {path}"):
            for entry in msgspec.json.decode(stored, type=list[MsBuildItem]):
                entry.value = entry.value.replace("$(MSBuildThisFileDirectory)", f"/{folder_of(path)}")
                if entry.kind == "Property":
                    properties[entry.alias_or_property] = expand(entry.value)
                elif entry.kind != "Import":
                    yield entry
                elif above := _GET_FILE_ABOVE_CALL.search(entry.value):
                    yield from read_items(_find_file_above(above[1], folder_of(path), files, seen))
                else:
                    yield from read_items(_resolve_msbuild_path(path, expand(entry.value)))

    props = _find_file_above("Directory.Build.props", folder_of(project), files, set())
    targets = _find_file_above("Directory.Build.targets", folder_of(project), files, set())
    items = [entry for path in (props, project, targets) for entry in read_items(path)]
    if properties.get("ImplicitUsings", "").lower() in ("enable", "true"):
        implicit = (*_COMMON_USINGS, *_USINGS_BY_SDK.get(properties.get("Sdk", ""), ()))
        items = [*(MsBuildItem("Using", namespace) for namespace in implicit), *items]
    return [MsBuildItem(item.kind, expand(item.value), item.alias_or_property) for item in items]


def _find_file_above(file_name: str, folder: str, files: ProjectFiles, skipped: set[str]) -> str | None:
    paths = (above + file_name for above in folder_and_ancestors(folder))
    return next((path for path in paths if path not in skipped and files.lookup(f"msbuild {path}")), None)


def _resolve_msbuild_path(manifest: str, path: str) -> str:
    """A leading `/` stands for the root of the repository."""
    path = path.replace("\\", "/")
    return join_path("", path.lstrip("/")) if path.startswith("/") else join_path(folder_of(manifest), path)
