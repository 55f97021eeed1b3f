"""Measure how many definitions survive a half-typed line.

    half_typed.py [--files N] [--losses]

Real files that parse cleanly each get one slip inside a random function. A trial is whole if every definition outside
that function keeps its qualified name. Prints the share of whole trials, by language and slip.
"""

import argparse
import random
from collections import Counter

from corpus import fetch
from synapses_graph.languages import language_of
from synapses_graph.model import CALLABLE_KINDS
from synapses_graph.sources.text import decode_unmasked

CORPORA = {
    ".py": "pypi:rich==13.9.4",
    ".ts": "npm:rxjs@7.8.1",
    ".go": "deb:golang-github-spf13-afero-dev",
    ".java": "debsrc:jsoup",
    ".rs": "deb:librust-toml-edit-dev",
    ".c": "debsrc:tmux",
    ".cc": "debsrc:ninja-build",
    ".cs": "pypi:pythonnet==3.0.3",
    ".rb": "deb:ruby-rubygems",
    ".php": "debsrc:php-twig",
}
TYPED = {"call": "total(a,", "list": "x = [1,", "brace": "if (x) {", "quote": 'x = f("ab', "dot": "x = y."}
SLIPS = [*TYPED, "header", "end"]


def slipped(lines, function, slip, rng):
    lines = list(lines)
    if slip == "header":  # Cut off after its first bracket.
        head, bracket, _ = lines[function.name_line - 1].partition("(")
        lines[function.name_line - 1] = head + bracket
    elif slip == "end":
        del lines[function.end_line - 1]
    else:
        at = rng.choice([n for n in range(function.header_end + 1, function.end_line) if lines[n].strip()])
        lines.insert(at, lines[at][: len(lines[at]) - len(lines[at].lstrip())] + TYPED[slip])
    return "\n".join(lines)


def trials(extension, count):
    rng, files = random.Random(extension), sorted(fetch(CORPORA[extension]).rglob(f"*{extension}"))
    for file in rng.sample(files, len(files)):
        language, text = language_of(file.name), decode_unmasked(file.read_bytes())
        facts = language.extract(file.name, text)
        outer = [d for n, d in enumerate(facts.definitions) if n and d.outer_ordinal == n]
        functions = [d for d in outer if d.kind in CALLABLE_KINDS and d.end_line > d.header_end + 3]
        if facts.problem or len(functions) < 3:
            continue
        for slip in SLIPS:
            function = rng.choice(functions)
            others = {d.qualified_name for d in outer if not function.start_line <= d.name_line <= function.end_line}
            after = language.extract(file.name, slipped(text.split("\n"), function, slip, rng))
            yield slip, f"{file}:{function.name_line}", others - {d.qualified_name for d in after.definitions}
        if not (count := count - 1):
            return


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=25, help="for each language")
    parser.add_argument("--losses", action="store_true", help="list the trials that lost something")
    options = parser.parse_args()
    print(" " * 6, *(f"{slip:>6}" for slip in SLIPS))
    whole, made = Counter(), Counter()
    for extension in CORPORA:
        for slip, place, lost in trials(extension, options.files):
            made[extension, slip] += 1
            whole[extension, slip] += not lost
            if lost and options.losses:
                print(f"  {slip} in {place} lost {len(lost)}")
        print(f"{extension:6}", *(f"{whole[extension, slip] / made[extension, slip]:6.0%}" for slip in SLIPS))
    print(f"{whole.total() / made.total():.1%} of {made.total():,} trials")


if __name__ == "__main__":
    main()
