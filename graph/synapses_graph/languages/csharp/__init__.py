"""C#. Its namespaces are areas, so a `using` needs no knowledge of folders or project files."""

import re

from synapses_graph.languages.facts import CONSTRUCTOR, FileFacts
from synapses_graph.languages.language import Language

_TEST_FILE = re.compile(r"(?:Tests?|Specs)(?:/|\.cs$)")
_STANDARD_NAMESPACES = frozenset({"Collections", "Generic", "Concurrent", "Linq", "Text", "Threading", "Tasks"})


class CSharp(Language):
    name = family = "c#"
    extensions = (".cs",)
    grammar = "tree_sitter_c_sharp.language"
    library = "library.cs"
    constructors = (CONSTRUCTOR,)
    call_operator = "Invoke"
    root_type = "Object"
    is_typed = has_overloads = inherits_overloads = has_open_areas = has_parts = has_extension_methods = True

    def extract(self, path: str, text: str) -> FileFacts:
        from synapses_graph.languages.csharp.declarations import CSharpExtractor

        return CSharpExtractor(self, path, text).extract()

    def is_library_root(self, name: str) -> bool:
        return name == "System"

    def could_be_namespace(self, name: str) -> bool:
        return name in _STANDARD_NAMESPACES

    def is_called_implicitly(self, name: str) -> bool:
        return name.startswith(("~", "operator ")) or name == "this[]"

    def is_test(self, path: str) -> bool:
        return bool(_TEST_FILE.search(path)) or super().is_test(path)
