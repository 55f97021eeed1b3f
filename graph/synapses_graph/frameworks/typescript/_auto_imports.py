"""Find the components and the exports that Nuxt or the plugins of unplugin import automatically."""

import json
import re
from fnmatch import fnmatchcase

from msgspec import Struct

from synapses_graph.languages.language import Module
from synapses_graph.languages.paths import folder_and_ancestors, folder_of, path_proximity
from synapses_graph.languages.typescript.packages import nearest_package_folder
from synapses_graph.languages.typescript.vue import names
from synapses_graph.languages.typescript.vue.settings import ComponentFolder, nuxt_defaults, settings_key
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.resolve.values import ValueSet, as_inferred, has_known_value

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")
_MODE_SUFFIX = re.compile(r"(?:\.(?:client|server|global|island))*\.vue$")
_GROUPING_FOLDER = re.compile(r"\(.*\)")
_FilesByTag = dict[str, str | None]
_NO_FILES: _FilesByTag = {}


class Application(Struct, frozen=True):
    components: tuple[ComponentFolder, ...] = ()
    scripts: tuple[str, ...] = ()  # These are globs of the files whose exports are imported.
    server_scripts: tuple[str, ...] = ()
    server: str | None = None  # The files under this folder see the second list instead.


def package_of(resolver: Resolver, path: str) -> str:
    folder, loader = folder_of(path), resolver.loader
    return resolver.memo.cached(("npm package", folder), lambda: nearest_package_folder(folder, loader) or "", "")


def application_of(resolver: Resolver, path: str) -> Application | None:
    folder = folder_of(path)
    return resolver.memo.cached(("auto imports", folder), lambda: _find_application(resolver, folder), None)


def _find_application(resolver: Resolver, folder: str) -> Application | None:
    """A layer of a Nuxt application has settings of its own, and shares its names with the application around it."""
    package, lookup = package_of(resolver, folder), resolver.loader.lookup
    folders = [above for above in folder_and_ancestors(folder) if len(above) >= len(package)]
    settings = [json.loads(value) for above in folders for value in lookup(settings_key(above))]
    if not settings and lookup(f"npm dependency {package} nuxt"):
        settings = [nuxt_defaults(package)]
    layers = [layer for found in settings for layer in found.get("layers", ())]
    settings += [json.loads(value) for layer in layers for value in lookup(settings_key(layer))]
    if not settings:
        return None
    return Application(
        tuple(ComponentFolder(*entry) for found in settings for entry in found["components"]),
        tuple(glob for found in settings for glob in found["scripts"]),
        tuple(glob for found in settings for glob in found.get("server scripts", ())),
        next((found["server"] for found in settings if "server" in found), None),
    )


def auto_imported(resolver: Resolver, file: LoadedFile, name: str) -> ValueSet | None:
    """Return None if the file's application imports nothing automatically."""
    if (application := application_of(resolver, file.path)) is None:
        return None
    is_server = application.server is not None and file.path.startswith(application.server)
    globs = application.server_scripts if is_server else application.scripts
    exporters = resolver.loader.lookup(names.export_key(name))
    paths = [path for path in exporters if any(_matches(path, glob) for glob in globs)]
    for path in sorted(paths, key=lambda path: -path_proximity(file.path, path)):
        for member in (name, "default"):
            if has_known_value(values := resolver.modules.lookup_in_module(file.language, Module((path,)), member)):
                return as_inferred(values) if len(paths) > 1 else values
    # A folder's index may pass the name on with `export *`.
    for glob in globs if exporters else ():
        indexes = (glob.removesuffix("*") + index for index in ("index.ts", "index.js"))
        for path in filter(resolver.loader.exists, indexes) if "*" not in glob[:-1] else ():
            if has_known_value(values := resolver.modules.lookup_in_module(file.language, Module((path,)), name)):
                return values
    return ()


def _matches(path: str, glob: str) -> bool:
    """One star stays within a folder."""
    is_as_deep = "**" in glob or path.count("/") == glob.count("/")
    return is_as_deep and fnmatchcase(path, glob.replace("[", "[[]").replace("**/", "*"))


def unregistered_component(resolver: Resolver, path: str, tag: str) -> tuple[str | None, bool]:
    """Return the file of a tag that no import or registration names, and whether that is a guess."""
    if (application := application_of(resolver, path)) is not None:
        files = resolver.memo.cached((application,), lambda: _component_files(resolver, application), _NO_FILES)
        if found := files.get(tag) or files.get(tag.removeprefix("Lazy")):
            return found, False
    if names.pascal_case(path.rpartition("/")[2].removesuffix(".vue")) == tag:
        return path, False
    package = package_of(resolver, path)
    return resolver.memo.cached(("vue stems", package), lambda: _files_by_stem(resolver, package), _NO_FILES).get(
        tag
    ), True


def _component_files(resolver: Resolver, application: Application) -> _FilesByTag:
    """A file belongs to the deepest folder that holds it."""
    files: _FilesByTag = {}
    folders = sorted(application.components, key=lambda folder: -folder.glob.count("/"))
    for path in resolver.loader.lookup(names.COMPONENT_FILES_KEY):
        depth = path.count("/")
        holders = (f for f in folders if depth >= f.glob.count("/") and _matches(_above(path, f), f.glob))
        if (folder := next(holders, None)) is not None:
            files.setdefault(_component_name(path.removeprefix(_above(path, folder)), folder), path)
    return files


def _above(path: str, folder: ComponentFolder) -> str:
    return "".join(f"{part}/" for part in path.split("/")[: folder.glob.count("/")])


def _component_name(path: str, folder: ComponentFolder) -> str:
    """`base/foo/FooButton.vue` is `BaseFooButton`, since a word that the file's name repeats is written once."""
    *folders, stem = _MODE_SUFFIX.sub("", path).split("/")
    folders = [name for name in folders if not _GROUPING_FOLDER.fullmatch(name)]
    if stem.lower() == "index":
        stem = "" if folder.has_path_prefix or not folders else folders[-1]
    prefix = _WORD.findall("/".join([folder.prefix, *(folders if folder.has_path_prefix else ())]))
    words = _WORD.findall(stem)
    lowered = [word.lower() for word in words]
    repeated = (n for n in range(len(prefix)) if [w.lower() for w in prefix[n:]] == lowered[: len(prefix) - n])
    return "".join(word[0].upper() + word[1:] for word in prefix[: next(repeated, len(prefix))] + words)


def _files_by_stem(resolver: Resolver, package: str) -> _FilesByTag:
    """Where a loop registers components, each is taken to be named after its file."""
    lookup, files = resolver.loader.lookup, dict[str, str | None]()
    if any(package_of(resolver, path) == package for path in lookup(names.COMPUTED_REGISTRATIONS_KEY)):
        for path in lookup(names.COMPONENT_FILES_KEY):
            if package_of(resolver, path) == package:
                stem = names.pascal_case(path.removesuffix(".vue").removesuffix("/index").rpartition("/")[2])
                files[stem] = None if stem in files else path
    return files
