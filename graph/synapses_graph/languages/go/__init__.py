"""Go. A package is named after its folder, and go.mod says which import paths belong to the project."""

from typing import Final

from msgspec.structs import replace

from synapses_graph.languages.facts import package_key
from synapses_graph.languages.go import modules
from synapses_graph.languages.language import ExternalModule, Language, Module, ProjectFiles
from synapses_graph.languages.paths import folder_and_ancestors, folder_of, path_proximity

# These are the places of the adapter's written names.
# The text is a method's name, the chain's tables and a string, with a line break after the first two. The subjects are
# the receiver, the value that gives the chain its model, and the file's other models.
QUERY_PART: Final = "query part"
TAG: Final = "tag"  # The text is a field's tag, and the subjects are the field and its struct.
MEMBER_NAME: Final = "member name"  # The subjects are the callee's receiver, and the value whose member it may be.
STATEMENT: Final = (
    "statement"  # The text is SQL, and the subjects are the receiver and the value that it fills or reads.
)
SCANNED_FIELD: Final = "scanned field"  # The text is `Name` in `Scan(&user.Name)`, and the subject is `user`.
RETURNED_STRING: Final = "result"  # Among a method's literals, this is the one string that it returns.

# Structs often embed these standard types. Listing their methods shows that they hide no other member.
_METHODS_BY_SYNC_TYPE = {
    "Mutex": ("Lock", "TryLock", "Unlock"),
    "RWMutex": ("Lock", "TryLock", "Unlock", "RLock", "TryRLock", "RUnlock", "RLocker"),
    "WaitGroup": ("Add", "Done", "Go", "Wait"),
    "Once": ("Do",),
}
_STUBBED_PACKAGES = frozenset({"io", "fmt", "slices", "maps", "iter", "cmp", "errors", "sync", "sync/atomic"})


class Go(Language):
    name = family = "go"
    file_extensions = (".go",)
    grammar = "tree_sitter_go.language"
    adapter = "go.adapter.GoExtractor"
    term_reader = "go.terms.GoTerms"
    library_stub = "library.go"
    test_path_pattern = r"_test\.go\Z"
    index_operator = "_element"
    is_statically_typed = has_type_extensions = has_implicit_interfaces = has_embedding = package_is_folder = True
    external_calls_may_return_project_types = False

    read_manifest = staticmethod(modules.read_manifest)

    def is_manifest(self, file_name: str) -> bool:
        return file_name in ("go.mod", "go.work")

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | ExternalModule | None:
        names, build = specifier.split("/"), modules.GoMainModules(importer, files)
        counts = range(len(names), 0, -1)
        splits = [("/".join(names[:count]), "".join(f"{name}/" for name in names[count:])) for count in counts]
        for module, rest in splits:
            root = build.find_module_folder(module)
            if root is not None and (package := _go_package_in_folder(root + rest, files)):
                return package
        for folder in folder_and_ancestors(importer):
            if package := _go_package_in_folder(f"{folder}vendor/{specifier}/", files):
                return package
        # No manifest leads to the repository's other modules, but an uncommitted go.work could.
        for module, rest in splits:
            for root in sorted(files.lookup(f"go module {module}"), key=lambda root: -path_proximity(importer, root)):
                if package := _go_package_in_folder(root + rest, files, is_guess=True):
                    return replace(package, is_ambiguous=bool(build.required_versions(module)) or "." not in names[0])
        # Without a go.mod, the path may end in one of the project's folders. Standard library paths have no dot.
        if "." in names[0] and not build.root_folders:
            for folder in (f"src/{specifier}/", *(rest for _, rest in splits[::-1] if rest)):
                if package := _go_package_in_folder(folder, files, is_guess=True):
                    return package
        return ExternalModule(specifier in _STUBBED_PACKAGES)

    def vendored_package(self, path: str) -> str:
        _, found, package = f"/{path}".rpartition("/vendor/")
        # An import path starts with a host, which a project's own package named `vendor` does not hold.
        return package.rpartition("/")[0] if found and "." in package.partition("/")[0] else ""

    def extension_owner(self, path: str, type_name: str) -> str:
        return folder_of(path) + type_name

    def external_type_may_have(self, type_name: str, member: str) -> bool:
        return member[:1].isupper() and member in _METHODS_BY_SYNC_TYPE.get(type_name, (member,))

    def could_be_namespace(self, name: str) -> bool:
        return False


def _go_package_in_folder(folder: str, files: ProjectFiles, *, is_guess: bool = False) -> Module | None:
    """The package's first file represents it, as the target of an import that uses none of its names."""
    paths = [path for path in files.lookup(f"go:{package_key(folder)}") if not path.endswith("_test.go")]
    return Module((paths[0],), None, is_guess, package=folder) if paths else None
