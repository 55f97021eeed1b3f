"""The explorer's tools that query the code graph."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from synapses_brain.explorer.jail import FileJail
from synapses_brain.explorer.shown_lines import without_blocked_files
from synapses_brain.explorer.tool import MAX_RESULT_LINES, MAX_TOOL_RESULT_BYTES, ExplorerTool, ToolParameters
from synapses_graph.context.render import markdown
from synapses_graph.context.reply import BYTES_PER_TOKEN, MIN_BUDGET, Reply
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.graph import Graph
from synapses_graph.index.index import Index
from synapses_graph.model import Symbol
from synapses_graph.text import one_line

_BYTES_PER_LINE = 40
_MAX_SEARCH_RESULTS = 30
_IMPACT_TOOL_KEYWORDS = "callers?\\b|who (?:calls|uses)|break|impact|affect|tests?\\b"
_CALL_PATH_KEYWORDS = "flow|reach|trace|chain"
_MAP_TOOL_KEYWORDS = "architectur|overview|structure|codebase"
# The count of results is removed too, as it would reveal matches in files that the model may not read.
_USER_ONLY_REMARKS_REGEX = re.compile(r"\A# (?:.*\nTier 0: .*|[\d,]+ results?)\n|(?s:\n(?:## Omitted\n|Omitted: ).*)")


class ProjectQueries(Protocol):
    """The queries of `Project`. The tools use these, so that rules, ADRs and episodes come with the code."""

    @property
    def root(self) -> Path: ...
    def context(self, task: str, *, tier: int, budget: int | None) -> Reply: ...
    def show(self, symbol: str, *, budget: int) -> Reply: ...
    def search(self, query: str, *, mode: str, limit: int, scope: list[str], budget: int) -> Reply: ...
    def impact(self, symbols: str, *, budget: int) -> Reply: ...
    def path(self, start: str, goal: str, *, budget: int) -> Reply: ...
    def map(self, *, budget: int) -> Reply: ...


def tool_result_token_budget(max_bytes: int) -> int:
    return max(
        int(min(max_bytes, MAX_TOOL_RESULT_BYTES, MAX_RESULT_LINES * _BYTES_PER_LINE) / BYTES_PER_TOKEN), MIN_BUDGET
    )


def text_for_model(reply: Reply, jail: FileJail) -> str:
    """Return a reply's text without blocked files, or remarks on tiers and budgets that a model cannot act on."""
    text = _USER_ONLY_REMARKS_REGEX.sub("", reply.markdown)
    text = without_blocked_files(text, lambda path: os.path.isfile(jail.root / path) and not jail.is_readable(path))
    return text or "No match.\n"


def graph_tools(jail: FileJail, queries: ProjectQueries, index: Index) -> list[ExplorerTool]:
    def as_tool_handler(query: Callable[..., Reply]) -> Callable[..., str]:
        def run(max_bytes: int, **arguments: object) -> str:
            return text_for_model(query(tool_result_token_budget(max_bytes), **arguments), jail)

        return run

    @as_tool_handler
    def search_code(budget: int, pattern: str, file_path: str, ignore_case: bool) -> Reply:
        scope = [path] if (path := jail.resolve_existing(file_path)) else []
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError):  # Models write `total(` and mean it literally.
            pattern = re.escape(pattern)
        flags = "(?i)" if ignore_case else ""
        query = flags + pattern if pattern.strip() else ""
        return queries.search(query, mode="regex", limit=_MAX_SEARCH_RESULTS, scope=scope, budget=budget)

    def list_definitions(_max_bytes: int, file_path: str) -> str:
        path = jail.read_text(file_path)[0]

        def definitions(graph: Graph, _: object) -> list[Symbol]:
            if (file := graph.file(path)) is None:
                raise SynapsesError(f"{quoted(path)} is not indexed: use read_file")
            return [symbol for symbol in graph.symbols_of_file(file.file_id)[1:] if symbol.outermost_key == symbol.key]

        lines = [f"{s.name_line}\t{_outline_line(s)}" for s in index.read(definitions)]
        return markdown.file_heading(path) + ("\n".join(lines) or "(no definitions)")

    show = as_tool_handler(lambda budget, symbol: queries.show(symbol, budget=budget))
    get_context = as_tool_handler(lambda budget, task: queries.context(task, tier=0, budget=budget))
    get_impact = as_tool_handler(lambda budget, symbol: queries.impact(symbol, budget=budget))
    call_path = as_tool_handler(lambda budget, start, goal: queries.path(start, goal, budget=budget))
    project_map = as_tool_handler(lambda budget: queries.map(budget=budget))
    search_parameters: ToolParameters = {"pattern": str, "file_path": "", "ignore_case": False}
    path_parameters, by_symbol = {"start": str, "goal": str}, {"symbol": str}
    search_hint, show_hint = "Each comes with the function that holds it.", "Give a name such as Cart.total."
    return [
        ExplorerTool("search_code", "lines that match a regex", search_parameters, search_code, ".", search_hint),
        ExplorerTool("show_symbol", "a function or class, with callers and callees", by_symbol, show, ".", show_hint),
        ExplorerTool("list_definitions", "a file's outline", {"file_path": str}, list_definitions, "outline|defin"),
        ExplorerTool("get_context", "the source for another question", {"task": str}, get_context),
        ExplorerTool("get_impact", "all callers and tests of a symbol", by_symbol, get_impact, _IMPACT_TOOL_KEYWORDS),
        ExplorerTool("call_path", "how one function leads to another", path_parameters, call_path, _CALL_PATH_KEYWORDS),
        ExplorerTool("project_map", "an overview of the project", {}, project_map, _MAP_TOOL_KEYWORDS),
    ]


def _outline_line(symbol: Symbol) -> str:
    indent = "  " * min(symbol.qualified_name.count("."), 3)
    comment = f"  # {one_line(symbol.doc, 80)}" if symbol.doc else ""
    return f"{indent}{one_line(symbol.signature or symbol.name)}{comment}"
