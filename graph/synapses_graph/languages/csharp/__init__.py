"""C#. A namespace is a package. Project files add global usings, and choose between types of the same name."""

import re

from synapses_graph.languages.csharp import msbuild
from synapses_graph.languages.facts import CONSTRUCTOR, FileFacts
from synapses_graph.languages.language import Language, ProjectFiles

_TEST_PATH = re.compile(r"(?:Tests?|Specs)(?:/|\.cs$)")
_STANDARD_NAMESPACES = frozenset({"Collections", "Generic", "Concurrent", "Linq", "Text", "Threading", "Tasks"})


class CSharp(Language):
    name = family = "c#"
    file_extensions = (".cs",)
    grammar = "tree_sitter_c_sharp.language"
    library_stub = "library.cs"
    constructors = (CONSTRUCTOR,)
    call_operator = "Invoke"
    root_type = "Object"
    is_statically_typed = has_overloads = inherits_overloads = has_open_packages = has_type_extensions = (
        has_extension_methods
    ) = True

    def extract(self, path: str, text: str) -> FileFacts:
        from synapses_graph.languages.csharp.declarations import CSharpExtractor

        return CSharpExtractor(self, path, text).extract()

    def is_manifest(self, file_name: str) -> bool:
        return file_name.endswith((".csproj", ".props", ".targets"))

    def read_manifest(self, path: str, text: str) -> list[tuple[str, str]]:
        return msbuild.read_manifest(path, text)

    def project_of(self, folder: str, files: ProjectFiles) -> str | None:
        return msbuild.project_folder(folder, files)

    def referenced_projects(self, folder: str, files: ProjectFiles) -> frozenset[str]:
        return msbuild.referenced_project_folders(folder, files)

    def global_imports(self, folder: str, files: ProjectFiles) -> list[tuple[str, str]]:
        return msbuild.global_usings(folder, files)

    def is_library_root(self, name: str) -> bool:
        return name == "System"

    def could_be_namespace(self, name: str) -> bool:
        return name in _STANDARD_NAMESPACES

    def is_called_implicitly(self, name: str) -> bool:
        return name.startswith(("~", "operator ")) or name == "this[]"

    def is_test(self, path: str) -> bool:
        return bool(_TEST_PATH.search(path)) or super().is_test(path)
