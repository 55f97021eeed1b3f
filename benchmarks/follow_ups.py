"""Measure how much of a follow-up's source the first reply already had, with its handle and without.

    python benchmarks/follow_ups.py

Each question of questions.toml is followed by two calls, each on its own: `show` for the packet's first three entities
and the first two of `more`, and a `modify` packet for its first entity. A line counts with its number and its text.
"""

import json
import re
import tomllib
from collections import Counter

from corpus import fetch
from questions import QUESTIONS
from synapses import Project

SOURCE_LINE = re.compile(r"(?m)^ *(\d+\t.*)$")


def main():
    printed, repeated = Counter(), Counter()
    for spec, questions in tomllib.loads(QUESTIONS.read_text(encoding="utf-8")).items():
        project = Project(fetch(spec))
        for question in questions:
            first = project.context(question["task"], intent=question["intent"])
            known = set(SOURCE_LINE.findall(first.markdown))
            names = [symbol["id"] for symbol in first.data["entities"][:3] + first.data["more"][:2]]
            for arm, handle in (("without_handle", ""), ("with_handle", first.data["handle"])):
                shown = project.show(names, handle=handle)
                modified = project.context(entity=names[0], intent="modify", handle=handle)
                lines = SOURCE_LINE.findall(shown.markdown + modified.markdown)
                printed[arm] += sum(map(len, lines))
                repeated[arm] += sum(len(line) for line in lines if line in known)
    print(json.dumps({arm: round(100 * repeated[arm] / printed[arm], 1) for arm in printed}))


if __name__ == "__main__":
    main()
