"""TypeScript and JavaScript, with one adapter. The TSX grammar reads JavaScript, its JSX and most Flow annotations."""

import re
from typing import ClassVar

from synapses_graph.languages.facts import FileFacts, Outline
from synapses_graph.languages.language import Files, Language, Module, Outside

_TEST_FILE = re.compile(
    r"[.-](?:test|spec|cy|e2e)(?:-d)?\.\w+$|(?:^|/)(?:__mocks__|spec|e2e|cypress)/|(?:^|/)test\.\w+$"
)
_MANIFEST = re.compile(r"package\.json|[tj]sconfig(?:[.-][\w.-]+)?\.json|pnpm-workspace\.yaml|lerna\.json|deno\.jsonc?")
_MANIFEST_BY_TEXT = re.compile(r'"(?:compilerOptions|extends)"\s*:')
_TOOL_SETTINGS = re.compile(
    r"(?:^|/)(?:[^/]*[.-](?:config|conf)(?:[.-][^/]+)?|(?:webpack|rspack|vite|vitest|jest|rollup|esbuild)[^/]*"
    r"|\.babelrc|config-overrides|\.storybook/main|(?:webpack|rspack)/[^/]+)\.(?:[cm]?[jt]s|json)$|(?:^|/)\.babelrc$"
)
_SCRIPT = re.compile(
    r"<!--.*?-->|<script\b(?P<attributes>(?:\"[^\"]*\"|'[^']*'|[^>\"'])*?)(?:/>|>(?P<code>.*?)</script\s*>)",
    re.DOTALL | re.IGNORECASE,
)
_SOURCE_ATTRIBUTE = re.compile(r"\ssrc\s*=\s*(\"[^\"\n]+\"|'[^'\n]+')")
_GLOBAL_NAMES = """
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
_GLOBALS = frozenset(_GLOBAL_NAMES.split())


class TypeScript(Language):
    name = family = "typescript"
    extensions: ClassVar[tuple[str, ...]] = (".ts", ".mts", ".cts")
    grammar = "tree_sitter_typescript.language_typescript"
    library = "library.d.ts"
    constructors = ("constructor",)
    folder_module = "index"

    def extract(self, path: str, text: str) -> FileFacts:
        from synapses_graph.languages.typescript.modules import TypeScriptExtractor

        facts = TypeScriptExtractor(self, path, text).extract()
        if _TOOL_SETTINGS.search(path):
            from synapses_graph.languages.typescript.aliases import read_aliases

            facts.provides += read_aliases(path, text)
        return facts

    def is_manifest(self, file_name: str) -> bool:
        return bool(_MANIFEST.fullmatch(file_name))

    def reads_as_manifest(self, path: str, text: str) -> bool:
        could_be_extended = path.endswith((".json", ".jsonc")) and _MANIFEST_BY_TEXT.search(text)
        return super().reads_as_manifest(path, text) or bool(could_be_extended or _TOOL_SETTINGS.search(path))

    def read_manifest(self, path: str, text: str) -> list[tuple[str, str]]:
        from synapses_graph.languages.typescript import aliases, manifests

        is_named = self.is_manifest(name := path.rpartition("/")[2])
        has_aliases = name == "package.json" or (_TOOL_SETTINGS.search(path) and not is_named)
        found = aliases.read_aliases(path, text) if has_aliases else []
        try:
            return found + manifests.read_manifest(path, text)
        except ValueError:
            if is_named:
                raise
            return found

    def find_module(self, specifier: str, importer: str, files: Files) -> Module | Outside | None:
        from synapses_graph.languages.typescript import resolution

        return resolution.find_module(specifier, importer, files)

    def is_builtin(self, name: str) -> bool:
        return name in _GLOBALS

    def is_exported(self, name: str, outline: Outline) -> bool:
        return name != "default"

    def is_private(self, member: str) -> bool:
        return member.startswith("#")

    def is_test(self, path: str) -> bool:
        return bool(_TEST_FILE.search(path)) or super().is_test(path)


class Tsx(TypeScript):
    extensions: ClassVar[tuple[str, ...]] = (".tsx",)
    grammar = "tree_sitter_typescript.language_tsx"
    queries = ("query.scm", "jsx.scm")


class JavaScript(Tsx):
    name = "javascript"
    extensions = (".js", ".jsx", ".mjs", ".cjs")
    interpreters = ("node",)


class Vue(TypeScript):
    name = "vue"
    extensions = (".vue",)

    def extract(self, path: str, text: str) -> FileFacts:
        """All but the script blocks is emptied, line by line."""
        kept, end = [], 0
        for block in _SCRIPT.finditer(text):
            if source := _SOURCE_ATTRIBUTE.search(block["attributes"] or ""):
                kept += ["\n" * text.count("\n", end, block.start()), f"import {source[1]};"]
                end = block.start()
            if block["code"] is not None:
                kept += ["\n" * text.count("\n", end, block.start("code")), block["code"], ";"]
                end = block.end("code")
        return super().extract(path, "".join(kept) + "\n" * text.count("\n", end) + " " * (not text.endswith("\n")))


class Svelte(Vue):
    name = "svelte"
    extensions = (".svelte",)
