"""TypeScript and JavaScript share one adapter. The TSX grammar reads JavaScript, JSX and most Flow annotations."""

import re
from typing import ClassVar

from synapses_graph.languages.facts import FileFacts, Outline
from synapses_graph.languages.language import ExternalModule, Language, Module, ProjectFiles
from synapses_graph.languages.terms import CallFilter

_MANIFEST_FILE = re.compile(
    r"package\.json|[tj]sconfig(?:[.-][\w.-]+)?\.json|pnpm-workspace\.yaml|lerna\.json|deno\.jsonc?"
)
_TSCONFIG_CONTENT_MARKER = re.compile(r'"(?:compilerOptions|extends)"\s*:')
_TOOL_CONFIG_PATH = re.compile(
    r"(?:^|/)(?:[^/]*[.-](?:config|conf)(?:[.-][^/]+)?|(?:webpack|rspack|vite|vitest|jest|rollup|esbuild)[^/]*"
    r"|\.babelrc|config-overrides|\.storybook/main|(?:webpack|rspack)/[^/]+)\.(?:[cm]?[jt]s|json)$|(?:^|/)\.babelrc$"
)
_BUNDLE_PATH = re.compile(r"[.-](?:min|umd|bundle)\.[cm]?js$")  # Its wiring is a library's, or a copy of the source's.
_BUILTIN_NAMES_TEXT = """
    AbortController Array ArrayBuffer BigInt Blob Boolean Buffer DataView Date Error Event EventTarget FormData
    Function Headers Intl JSON Map Math Number Object Promise Proxy RangeError ReadableStream Reflect RegExp Request
    Response Set String Symbol SyntaxError TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array WeakMap
    WeakRef WeakSet WebSocket Worker XMLHttpRequest alert atob btoa cancelAnimationFrame clearImmediate
    clearInterval clearTimeout console crypto decodeURIComponent document encodeURIComponent fetch isFinite isNaN
    localStorage location navigator parseFloat parseInt performance process queueMicrotask requestAnimationFrame
    require setImmediate setInterval setTimeout structuredClone afterAll afterEach beforeAll beforeEach describe
    expect it jest test vi ArrayLike AsyncGenerator AsyncIterable AsyncIterableIterator Awaited Exclude Extract
    Generator Iterable IterableIterator Iterator NonNullable Omit Partial Pick PromiseLike Readonly ReadonlyArray
    ReadonlyMap ReadonlySet Record Required
"""
_BUILTIN_NAMES = frozenset(_BUILTIN_NAMES_TEXT.split())


class TypeScript(Language):
    name = family = "typescript"
    file_extensions: ClassVar[tuple[str, ...]] = (".ts", ".mts", ".cts")
    grammar = "tree_sitter_typescript.language_typescript"
    adapter = "typescript.modules.TypeScriptExtractor"
    term_reader = "typescript.terms.TypeScriptTerms"
    library_stub = "library.d.ts"
    constructors = ("constructor",)
    folder_module = "index"
    test_path_pattern = r"[.-](?:test|spec|cy|e2e)(?:-d)?\.\w+$|(?:^|/)(?:(?:__mocks__|spec|e2e|cypress)/|test\.\w+$)"

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        facts = super().extract(path, text, None if _BUNDLE_PATH.search(path) else calls)
        if _TOOL_CONFIG_PATH.search(path):
            from synapses_graph.languages.typescript.aliases import read_aliases

            facts.lookup_entries += read_aliases(path, text)
        return facts

    def is_manifest(self, file_name: str) -> bool:
        return bool(_MANIFEST_FILE.fullmatch(file_name))

    def reads_as_manifest(self, path: str, text: str) -> bool:
        looks_like_tsconfig = path.endswith((".json", ".jsonc")) and _TSCONFIG_CONTENT_MARKER.search(text)
        return super().reads_as_manifest(path, text) or bool(looks_like_tsconfig or _TOOL_CONFIG_PATH.search(path))

    def read_manifest(self, path: str, text: str) -> list[tuple[str, str]]:
        from synapses_graph.languages.typescript import aliases, manifests

        has_manifest_name = self.is_manifest(name := path.rpartition("/")[2])
        has_aliases = name == "package.json" or (_TOOL_CONFIG_PATH.search(path) and not has_manifest_name)
        alias_entries = aliases.read_aliases(path, text) if has_aliases else []
        try:
            return alias_entries + manifests.read_manifest(path, text)
        except ValueError:
            if has_manifest_name:
                raise
            return alias_entries

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | ExternalModule | None:
        from synapses_graph.languages.typescript import resolution

        return resolution.find_module(specifier, importer, files)

    def is_builtin(self, name: str) -> bool:
        return name in _BUILTIN_NAMES

    def is_wildcard_imported(self, name: str, outline: Outline) -> bool:
        return name != "default"

    def is_never_overridden(self, member: str) -> bool:
        return member.startswith("#")


class Tsx(TypeScript):
    file_extensions: ClassVar[tuple[str, ...]] = (".tsx",)
    grammar = "tree_sitter_typescript.language_tsx"
    queries = ("query.scm", "jsx.scm")


class JavaScript(Tsx):
    name = "javascript"
    file_extensions = (".js", ".jsx", ".mjs", ".cjs")
    interpreters = ("node",)


class Prisma(TypeScript):
    """A schema is of this family because it stands for the client that TypeScript imports."""

    name = "prisma"
    file_extensions = (".prisma",)
    grammar = adapter = term_reader = ""
    has_type_extensions = True

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        from synapses_graph.languages.typescript.prisma.schema import SchemaExtractor

        return SchemaExtractor(self, path, text).extract()
