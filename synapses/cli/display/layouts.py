"""Print a reply at a terminal. Those that read better as a table or a tree are made from their JSON."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from synapses.cli.display.lines import BAD, FAINT, GOOD, PATH, WARNING, style_markdown, style_prose
from synapses_graph.context.reply import Reply, count_noun, join_first_few
from synapses_graph.model import Json
from synapses_graph.text import one_line

TerminalLayout = Callable[[Reply], Iterator[RenderableType]]

_STATUS_STYLES = {
    **dict.fromkeys(("ok", "fit", "accepted"), GOOD),
    **dict.fromkeys(("warning", "degraded", "proposed", "draft"), WARNING),
    **dict.fromkeys(("off", "superseded", "deprecated", "rejected", "unavailable"), FAINT),
    "failed": BAD,
}
_MAX_LISTED_IMPORTS = 4


def _rich_text(value: object, style: str = "") -> Text:
    return Text(one_line("" if value is None else str(value), 1000), style)


def _styled_status(status: str | None) -> Text:
    return _rich_text(status, _STATUS_STYLES.get(status or "", ""))


def _rich_table(headings: Sequence[str], rows: Iterable[Sequence[Text]]) -> Iterator[Table]:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style=FAINT)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*row)
    if table.rows:
        yield table


def _with_title_and_footer(reply: Reply, *inner: RenderableType) -> Iterator[RenderableType]:
    """Put the reply's first line above the content, and its count of what was cut below."""
    first, *others = reply.markdown.splitlines()
    yield _rich_text(first.removeprefix("# "), "bold")
    yield from inner
    yield from (_rich_text(line, FAINT) for line in others if line.startswith("Omitted: "))


def _doctor_table(reply: Reply) -> Iterator[RenderableType]:
    def row(check: Json) -> Sequence[Text]:
        lead = "To use it" if check["status"] == "off" else "Fix"
        lines = [check["detail"], *([f"{lead}: {check['fix']}"] if check["fix"] else [])]
        detail = Text("\n").join(style_prose(one_line(line, 1000)) for line in lines)
        return _rich_text(check["name"], "bold"), _styled_status(check["status"]), detail

    yield from _rich_table(("Check", "Status", "Detail"), map(row, reply.data["checks"]))
    yield _rich_text(reply.markdown.splitlines()[-1], GOOD if reply.data["passed"] else BAD)


def _model_table(reply: Reply) -> Iterator[RenderableType]:
    def row(each: Json) -> Sequence[Text]:
        marks = [_rich_text(mark, GOOD) for mark in ("installed", "preferred") if each[mark]]
        notes = [*map(_rich_text, each["reasons"]), *(_rich_text(warning, WARNING) for warning in each["warnings"])]
        figures = (each["score"], f"{each['size_gib']:g}", f"{each['effective_context']:,}")
        name = Text("\n").join([_rich_text(each["id"], "bold"), _rich_text(each["runtime"], FAINT), *marks])
        return name, _styled_status(each["status"]), *map(_rich_text, figures), Text("\n").join(notes)

    yield from map(_rich_text, reply.markdown.partition("\n\n")[0].splitlines())
    yield Text()
    yield from _rich_table(("Model", "Status", "Score", "GiB", "Context", "Why"), map(row, reply.data["profiles"]))


def _claim_table(reply: Reply) -> Iterator[RenderableType]:
    def row(claim: Json) -> Sequence[Text]:
        until = datetime.fromisoformat(claim["expires_at"]).astimezone().strftime("%X")
        place = _rich_text(f"{claim['host']}:{claim['worktree']}", FAINT)
        target, agent = _rich_text(claim["target"], PATH), _rich_text(claim["agent"], "bold")
        return target, agent, _rich_text(until), _rich_text(claim["purpose"]), place

    table = _rich_table(("Target", "Agent", "Until", "Purpose", "Where"), map(row, reply.data["claims"]))
    return _with_title_and_footer(reply, *table)


def _adr_table(reply: Reply) -> Iterator[RenderableType]:
    def row(adr: Json) -> Sequence[Text]:
        status = _styled_status(adr["status"])
        for newer in adr.get("superseded_by", ()) if adr["status"] == "superseded" else ():
            status.append(f"\nby {one_line(newer)}", FAINT)
        return _rich_text(adr["title"], "bold"), status, _rich_text(adr["path"] or adr["id"], PATH)

    table = _rich_table(("Title", "Status", "File, or a draft's id"), map(row, reply.data["adrs"]))
    return _with_title_and_footer(reply, *table)


def _project_map_tree(reply: Reply) -> Iterator[RenderableType]:
    """The folder that holds every module is named once, at the top."""
    from synapses_graph.context.project_map import PARTS_HEADING

    shared = posixpath.commonprefix([module["path"] for module in reply.data["modules"]]).rpartition("/")[0]
    top = f"{shared}/" if shared else ""
    branches = {"": Tree(_rich_text(top or "."), guide_style=FAINT)}
    modules = {module["path"].removeprefix(top).removesuffix("*"): module for module in reply.data["modules"]}
    for path in sorted(modules, key=lambda path: (modules[path]["is_test"], path)):
        names = path.removesuffix("/").split("/") if path else []
        for depth in range(1, len(names) + 1):
            place = "/".join(names[:depth]) + "/" if depth < len(names) else path
            if place not in branches:
                above = "".join(f"{name}/" for name in names[: depth - 1])
                branches[place] = branches[above].add(_rich_text(place.removeprefix(above), f"bold {PATH}"))
        label = Text.assemble(str(branches[path].label), style=f"bold {PATH}")
        branches[path].label = label + _module_summary(modules[path], top)
    # What comes before the parts reads well as it is.
    overview = reply.markdown.partition("\n")[2].partition(PARTS_HEADING)[0].partition("\nOmitted: ")[0]
    sections = style_markdown(overview + PARTS_HEADING if modules else overview, is_ascii=Console().options.ascii_only)
    return _with_title_and_footer(reply, *sections, *([branches[""]] if modules else []))


def _module_summary(module: Json, top: str) -> Text:
    size = [count_noun(module["files"], "file")] if module["files"] > 1 else []
    size += [count_noun(module["lines"], "line"), *(["tests"] if module["is_test"] else [])]
    prefix = "the rest: " if module["path"].endswith("*") else ""
    text = Text(style="not bold default").append(f"  {prefix}{', '.join(size)}", FAINT)
    text.append(f"  {one_line(module['doc'], 100)}" if module["doc"] else "")
    used = [name.partition("::")[2] for name in module["most_used"]]
    imports = [path.removeprefix(top) for path in module["imports"]]
    for label, names in (("most used", ", ".join(used)), ("imports", join_first_few(imports, _MAX_LISTED_IMPORTS))):
        if names:
            text.append(f"\n{label}: ", FAINT).append(one_line(names, 1000))
    return text


_LAYOUTS_BY_COMMAND: dict[str, TerminalLayout] = {
    "map": _project_map_tree,
    "doctor": _doctor_table,
    "model list": _model_table,
    "claims": _claim_table,
    "rules list-adrs": _adr_table,
}


def print_styled(command: str, reply: Reply) -> None:
    console = Console(highlight=False, markup=False, emoji=False)  # It omits the colours under NO_COLOR.
    with console:
        if layout := _LAYOUTS_BY_COMMAND.get(command):
            console.print(*layout(reply), sep="\n")
        else:
            for line in style_markdown(reply.markdown, is_ascii=console.options.ascii_only):
                console.print(line, soft_wrap=True)
