"""Word the sections of the map that come before its parts, and fit them into a number of bytes."""

from itertools import chain, zip_longest
from pathlib import Path

from msgspec import Struct

from synapses_graph.context.overview.data_models import find_data_models
from synapses_graph.context.overview.entry_points import ENTRY_KINDS, find_entry_points
from synapses_graph.context.overview.lines import Line, place_lines, route_lines
from synapses_graph.context.overview.product_files import Place, ProductFiles
from synapses_graph.context.overview.route_groups import route_groups_json
from synapses_graph.context.overview.stack import languages_json, scan_code
from synapses_graph.context.reply import count_noun, join_first_few, utf8_size
from synapses_graph.context.runners.command import RunCommand
from synapses_graph.context.runners.suites import whole_suite_commands
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json, Symbol

FIELDS = ("languages", "frameworks", "entry_points", "routes", "models", "commands")
_NAMES_PER_LINE = (200, 50, 25, 12, 8, 5, 3)
_BYTES_PER_NAME = 600  # With this much room for each name of a line, lines are dropped instead of shortened.


class Overview(Struct, frozen=True):
    text: str
    data: Json
    cut: dict[str, int]  # Each field has the number of its things that the text does not name or count.


class _Findings(Struct, frozen=True):
    languages: list[Json]
    frameworks: list[Json]
    entry_points: list[Place]
    routes: list[Json]
    models: list[Place]
    commands: list[RunCommand]


def build_overview(graph: Graph, root: Path, files: list[Symbol], allowed: int, *, is_scoped: bool) -> Overview:
    product = ProductFiles(graph, files)
    frameworks, scanned = scan_code(product)
    commands = whole_suite_commands(graph, root)
    found = _Findings(
        languages_json(product),
        frameworks,
        _distinct(find_entry_points(product) + [place for place in scanned if place.kind != "model"]),
        route_groups_json(product),
        find_data_models(product) + [place for place in scanned if place.kind == "model"],
        _commands_for(files, commands) if is_scoped else commands,
    )
    # Lists get shorter before any line is dropped.
    for limit in _NAMES_PER_LINE:
        overview, has_every_line = _word(found, limit, allowed)
        if has_every_line or limit <= allowed // _BYTES_PER_NAME:
            break
    return overview


def _word(found: _Findings, limit: int, allowed: int) -> tuple[Overview, bool]:
    """Return the overview with at most `limit` names in a line, and whether all its lines fit."""
    shares = ", ".join(f"{language['name']} {language['percent']}%" for language in found.languages)
    used = [f"{framework['name']} ({count_noun(framework['files'], 'file')})" for framework in found.frameworks]
    # The queues take turns, so a small budget has the first line of each.
    queues = [
        [Line("languages", f"Languages: {shares}", found.languages)] if shares else [],
        [Line("frameworks", f"Frameworks: {join_first_few(used, limit)}", found.frameworks[:limit])] if used else [],
        [Line("commands", f"- `{command.shell_line()}`", [command.to_json()]) for command in found.commands],
        list(route_lines(found.routes, limit)),
        list(place_lines("models", found.models, limit)),
    ]
    for kind in ENTRY_KINDS:
        queues.append(list(place_lines("entry_points", [p for p in found.entry_points if p.kind == kind], limit)))
    route_count = sum(group["count"] for group in found.routes)
    titles = {"entry_points": "Entry points", "commands": "Run the tests"}
    titles |= {"routes": f"Routes: {route_count:,}", "models": f"Data models: {len(found.models):,}"}
    headings = {field: f"\n## {title}\n" for field, title in titles.items()}
    kept = _lines_that_fit(queues, headings, allowed)
    text, data, cut = "", {}, {}
    for field in FIELDS:
        lines = [line for line in chain(*queues) if line.field == field and line in kept]
        text += (headings.get(field, "") if lines else "") + "".join(f"{line.text}\n" for line in lines)
        data[field] = [item for line in lines for item in line.shown]
        cut[field] = len(getattr(found, field)) - len(data[field])
    cut["routes"] = route_count - sum(group["count"] for group in data["routes"])
    return Overview(text, data, cut), len(kept) == sum(map(len, queues))


def _lines_that_fit(queues: list[list[Line]], headings: dict[str, str], room: int) -> set[Line]:
    kept, unpaid, closed = set[Line](), dict(headings), set[int]()
    for turn in zip_longest(*queues):
        for number, line in enumerate(turn):
            if line is None or number in closed:
                continue
            cost = utf8_size(unpaid.get(line.field, "") + line.text) + 1
            if cost > room:
                closed.add(number)
            else:
                room -= cost
                kept.add(line)
                unpaid.pop(line.field, None)
    return kept


def _distinct(places: list[Place]) -> list[Place]:
    """A file that makes the application is named once, although it is a main too."""
    applications = {place.path for place in places if place.kind == "application"}
    ordered = sorted(p for p in places if p.kind != "main" or p.path not in applications)
    return list({(place.path, place.kind, place.name): place for place in reversed(ordered)}.values())[::-1]


def _commands_for(files: list[Symbol], commands: list[RunCommand]) -> list[RunCommand]:
    """A file is tested by the suites of the nearest folder above it."""
    folders = {command.cwd: "" if command.cwd == "." else f"{command.cwd}/" for command in commands}
    above = ([cwd for cwd, folder in folders.items() if file.path.startswith(folder)] for file in files)
    nearest = {max(options, key=lambda cwd: len(folders[cwd])) for options in above if options}
    return [command for command in commands if command.cwd in nearest]
