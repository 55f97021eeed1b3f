"""Add to a draft the symbols, files and ranges of lines that a caller asks for by name."""

import re
from collections.abc import Sequence
from pathlib import Path

from synapses_graph import hints
from synapses_graph.context.draft import HITS_SECTION, PacketDraft
from synapses_graph.context.reply import count_noun, split_list
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol, symbol_key
from synapses_graph.search import lookup
from synapses_graph.search.settings import settings_read_into
from synapses_graph.sources.notebooks import is_notebook

MAX_REQUESTED_NAMES = 50
_MAX_MEANINGS_SHOWN = 3  # Among several names, one with so few meanings gets them all, which saves a call.
_MAX_MEANINGS_IN_FILE = 8  # `more` gives overloads one name, and `FILE::NAME` has to show them.
_LINE_RANGE = re.compile(r"(.+):(\d{1,9})-(\d{1,9})")
_MEMBER_GROUP = re.compile(r"(?<![^,])([^,{}]+\.)\{([^,{}]+,[^{}]+)\}")


def add_requested_symbols(draft: PacketDraft, graph: Graph, root: Path, written: Sequence[str]) -> bool:
    """Return whether there is something to show. A name with several meanings has them listed instead."""
    names = list(dict.fromkeys(name for item in written for name in _split_unless_one_name(graph, root, item)))
    if len(names) > MAX_REQUESTED_NAMES:
        raise SynapsesError(f"{len(names):,} symbols were named, and the limit is {MAX_REQUESTED_NAMES}")
    errors = []
    for name in names or [""]:
        try:
            if not _add_line_range(draft, graph, root, name):
                _add_meanings(draft, graph, lookup.find_symbols(graph, root, name), name, is_alone=len(names) == 1)
        except SynapsesError as error:
            errors.append(error)
    if len(errors) >= len(names):
        raise SynapsesError(". ".join(map(str, errors[:_MAX_MEANINGS_SHOWN])))
    for failure in errors:
        draft.remark(f"Not shown: {failure}.")
    _remove_overlaps(draft)
    if has_subject := bool(draft.focus) or any(candidate.is_subject for candidate in draft.candidates.values()):
        draft.candidates = dict(sorted(draft.candidates.items(), key=lambda pair: not pair[1].is_subject))
    else:
        draft.title = f"{len(draft.candidates):,} matches"
    return has_subject


def _remove_overlaps(draft: PacketDraft) -> None:
    """A range leaves to the symbols inside it the lines that were asked of them too."""
    subjects = [candidate for candidate in draft.candidates.values() if candidate.is_subject]
    for outer in [subject for subject in subjects if subject.requested_lines]:
        for inner in subjects:
            if inner.symbol.path == outer.symbol.path and inner.symbol.line_count < outer.symbol.line_count:
                outer.requested_lines.difference_update(inner.wanted_lines)
        if not outer.requested_lines:
            del draft.candidates[outer.symbol.key]
            subjects.remove(outer)


def _split_unless_one_name(graph: Graph, root: Path, item: str) -> list[str]:
    """Commas separate names, but a file, a heading or a test's title may have one in its own name."""
    parts = split_list(_MEMBER_GROUP.sub(_spell_out_members, item))
    if len(parts) > 1 and _is_known(graph, root, item.strip()):
        return [item]
    # In `a.py::f, g` and `a.py:1-5,20-30`, the file is written once.
    for number, part in enumerate(parts[1:MAX_REQUESTED_NAMES], 1):
        file, separator, _ = parts[number - 1].partition("::")
        if (before := _LINE_RANGE.fullmatch(parts[number - 1])) and re.fullmatch(r"\d+-\d+", part):
            parts[number] = f"{before[1]}:{part}"
        elif separator and _is_known(graph, root, f"{file}::{part}"):
            parts[number] = f"{file}::{part}"
    return parts


def _spell_out_members(group: re.Match[str]) -> str:
    """Read `Cart.{total, add}`, as `more` writes it."""
    return ",".join(group[1] + name.strip() for name in group[2].split(",")[: MAX_REQUESTED_NAMES + 1])


def _is_known(graph: Graph, root: Path, name: str) -> bool:
    try:
        return bool(lookup.matching_symbols(graph, root, name))
    except SynapsesError:
        return False


def _add_meanings(draft: PacketDraft, graph: Graph, symbols: list[Symbol], name: str, *, is_alone: bool) -> None:
    symbols = list(filter(draft.is_in_scope, symbols)) or symbols
    obvious = lookup.without_tests_and_locals(symbols)
    # A variable and the setting that it is read from are one meaning.
    is_pair = len(obvious) == 2 and any(s in obvious for other in obvious for s in settings_read_into(graph, other))
    is_in_named_file = "::" in name and len({symbol.path for symbol in obvious}) == 1
    limit = _MAX_MEANINGS_IN_FILE if is_in_named_file else 1 if is_alone else _MAX_MEANINGS_SHOWN
    if is_pair or len(obvious) <= limit:
        draft.add_subjects(obvious, "asked for")
        if (others := len(symbols) - len(obvious)) and is_alone:
            draft.remark(f"{count_noun(others, 'namesake')} in tests or inside functions: {hints.SEARCH} lists them.")
        return
    which = "" if is_alone else f"{quoted(name)} has {len(symbols):,} matches. "
    draft.remark(f"{which}Ask again with one of these ids.")
    for symbol in symbols:
        draft.add(symbol, 1.0, symbol.kind.value, "matches")


def _add_line_range(draft: PacketDraft, graph: Graph, root: Path, name: str) -> bool:
    """Add `path:10-40` as part of the smallest symbol around it. A symbol's own range just means that symbol."""
    written = _LINE_RANGE.fullmatch(name)
    if not written or is_notebook(written[1].partition(":")[0]) or lookup.is_request(root, name):
        return False
    first, last = sorted(max(int(number), 1) for number in written.group(2, 3))
    at_start = lookup.matching_symbols(graph, root, f"{written[1]}:{first}")
    if len(at_start) != 1 or (at_start[0].start_line, at_start[0].end_line) == (first, last):
        return False
    around, last = at_start[0], min(last, graph.symbol(symbol_key(at_start[0].file_id)).end_line)
    while around.parent_key is not None and not around.start_line <= first <= last <= around.end_line:
        around = graph.symbol(around.parent_key)
    if not draft.is_in_scope(around):
        draft.out_of_scope_keys.add(around.key)
    elif around not in draft.focus:
        candidate = draft.add(around, 1.0, "asked for", HITS_SECTION)
        candidate.is_subject, candidate.snippet_priority = True, 1.0
        candidate.requested_lines.update(range(first, last + 1))
    return True
