"""C#. A namespace is a package. Project files add global usings, and choose between types of the same name."""

from typing import ClassVar

from synapses_graph.languages.csharp import msbuild
from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.languages.language import Language

_STANDARD_NAMESPACES = frozenset({"Collections", "Generic", "Concurrent", "Linq", "Text", "Threading", "Tasks"})


class CSharp(Language):
    name = family = "c#"
    file_extensions = (".cs",)
    grammar = "tree_sitter_c_sharp.language"
    adapter = "csharp.declarations.CSharpExtractor"
    term_reader = "csharp.terms.CSharpTerms"
    library_stub = "library.cs"
    stdlib_namespaces = ("System",)
    test_path_pattern = r"(?:Tests?|Specs)(?:/|\.cs$)"
    constructors = (CONSTRUCTOR,)
    call_operator = "Invoke"
    rewritten_operators: ClassVar = {
        f"operator {sign}=": f"operator {sign}" for sign in (*"+-*/%&|^", "<<", ">>", ">>>")
    }
    root_type = "Object"
    is_statically_typed = has_overloads = inherits_overloads = has_open_packages = True
    has_type_extensions = has_extension_methods = True

    read_manifest = staticmethod(msbuild.read_manifest)
    project_of = staticmethod(msbuild.nearest_csproj_folder)
    referenced_projects = staticmethod(msbuild.referenced_project_folders)
    global_imports = staticmethod(msbuild.global_usings)

    def is_manifest(self, file_name: str) -> bool:
        return file_name.endswith((".csproj", ".props", ".targets"))

    def could_be_namespace(self, name: str) -> bool:
        return name in _STANDARD_NAMESPACES

    def is_called_implicitly(self, name: str) -> bool:
        return name.startswith(("~", "operator ")) or name == "this[]"
