"""Check a tiny project against the answers written under its lines.

    total(cart)
    # ^ calls shop/cart.py::total

An answer is a comment (`#`, `//` or `--`) that reads `KIND TARGET[, TARGET]`, led by `likely` or `possibly` if the edge
is not exact. It lists every edge of that kind and certainty from the line above. `nothing` means that no call leaves
the line, not even a possible one.
A target without a path is in the same file. Text after `FIXME` explains a wrong answer that is pinned.
"""

import re
from collections import defaultdict

from workspace import split_files

_ANSWER = re.compile(r"\s*(?:#|//|--)\s*\^ (?:(likely|possibly) )?(\w+) ?(.*?)(?:\s+FIXME.*)?")
_CONFIDENCE = {None: "exact", "likely": "likely", "possibly": "possible"}


def check_carets(project, fixture):
    found = defaultdict(set)
    for row in project.load(fixture).dump():
        if row["type"] == "edge":
            found[row["source"].partition("::")[0], row["line"], row["kind"]].add((row["confidence"], row["target"]))
    expected = dict(_answers(fixture))
    assert expected, "the fixture has no answers"
    assert {place: found[place] for place in expected} == expected


def _answers(fixture):
    files = split_files(fixture)
    for path, text in files.items():
        answers, code_line = defaultdict(set), 0
        for number, line in enumerate(text.splitlines(), 1):
            if answer := _ANSWER.fullmatch(line):
                confidence, kind, targets = answer.groups()
                names = [n if n.partition("::")[0] in files else f"{path}::{n}" for n in targets.split(", ") if n]
                answers[path, code_line, "calls" if kind == "nothing" else kind].update(
                    (_CONFIDENCE[confidence], n) for n in names
                )
            else:
                code_line = number
        yield from answers.items()
