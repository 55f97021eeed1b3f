"""Report what the index holds, and what it had to leave out."""

import time
from collections import Counter
from pathlib import Path

from synapses_graph.context.reply import Reply, count_noun, join_first_few
from synapses_graph.index.difference import UpdateReport
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json

_MAX_PROBLEM_LINES = 20  # Only the text is cut short. The JSON lists every problem.


def index_report(graph: Graph, report: UpdateReport, seconds: float) -> Reply:
    work = {"parsed": len(report.parsed), "linked": len(report.linked), "seconds": round(seconds, 3)}
    data = _index_summary(graph) | work
    text = f"{_format_totals(data)}; parsed {data['parsed']:,} in {seconds:.2f} s.\n"
    return Reply(text + _format_problems(data), data)


def update_report(report: UpdateReport) -> Reply:
    paths_by_verb = {"parsed": report.parsed, "removed": report.removed}
    changes = [f"{verb} {join_first_few(paths, 1)}" for verb, paths in paths_by_verb.items() if paths]
    text = f"{time.strftime('%H:%M:%S')} {'; '.join(changes)}; linked {count_noun(len(report.linked), 'file')}\n"
    return Reply(text, {"parsed": len(report.parsed), "linked": len(report.linked), "removed": len(report.removed)})


def status_report(graph: Graph, root: Path) -> Reply:
    languages = Counter(file.language for file in graph.files() if file.is_indexed)
    data: Json = _index_summary(graph) | {
        "root": str(root),
        "index": str(graph.database_path),
        "index_bytes": graph.database_bytes,
        "languages": dict(languages.most_common()),
        "unresolved_calls": graph.count_rows("unresolved"),
    }
    lines = [
        f"Project: {root}",
        f"Index: {data['index']} ({data['index_bytes'] / 1e6:.1f} MB), up to date",
        f"{_format_totals(data)}; {count_noun(data['unresolved_calls'], 'unresolved call')}.",
        f"Languages: {', '.join(f'{name} {count:,}' for name, count in languages.most_common()) or 'none'}",
    ]
    return Reply("\n".join(lines) + "\n" + _format_problems(data), data)


def _index_summary(graph: Graph) -> Json:
    files = graph.files()
    problems = [(file.is_indexed, {"path": file.path, "reason": file.problem}) for file in files if file.problem]
    return {
        "files": sum(file.is_indexed for file in files),
        "symbols": graph.count_rows("symbols"),
        "edges": graph.count_rows("edges"),
        "skipped": [problem for is_indexed, problem in problems if not is_indexed],
        "partly_parsed": [problem for is_indexed, problem in problems if is_indexed],
    }


def _format_totals(data: Json) -> str:
    return ", ".join(count_noun(data[f"{noun}s"], noun) for noun in ("file", "symbol", "edge"))


def _format_problems(data: Json) -> str:
    text = ""
    for title, problems in (("Skipped", data["skipped"]), ("Partly parsed", data["partly_parsed"])):
        if problems:
            text += f"{title}:\n" + "".join(f"- {p['path']}: {p['reason']}\n" for p in problems[:_MAX_PROBLEM_LINES])
        if len(problems) > _MAX_PROBLEM_LINES:
            text += f"- and {len(problems) - _MAX_PROBLEM_LINES:,} more, which --json lists\n"
    return text
