"""List each line that is masked in some projects, to read, and give masking's share of a cold index's processor time.

The lines are printed as the files have them, so run it only on public code.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from synapses import Project
from synapses.config.settings import load_settings
from synapses_graph.model import REDACTED
from synapses_graph.sources.redaction import mask_secrets
from synapses_graph.sources.text import decode_unmasked

SHOWN_CHARS = 120


def index_seconds(root: Path) -> float:
    before = os.times()
    subprocess.run(
        [sys.executable, "-m", "synapses", "index", "--rebuild", "--path", root], check=True, stdout=subprocess.PIPE
    )
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def report(root: Path) -> None:
    cold, masking, lines = index_seconds(root), 0.0, 0
    skipped = {entry["path"] for entry in Project(root).status().data["skipped"]}
    for path in sorted(load_settings(root).working_tree(root).scan().files.keys() - skipped):
        text = decode_unmasked((root / path).read_bytes())
        started = time.process_time()
        masked = mask_secrets(path, text)
        masking += time.process_time() - started
        for number, (was, now) in enumerate(zip(text.split("\n"), masked.split("\n"), strict=True), 1):
            if was != now:
                start, lines = max(now.find(REDACTED) - SHOWN_CHARS // 2, 0), lines + 1
                print(f"{path}:{number}: {was[start : start + SHOWN_CHARS].strip()}")
    print(f"== {root.name}: {lines} lines; masking {masking:.2f} s of {cold:.1f} s ({masking / cold:.1%})", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, nargs="+")
    for project in parser.parse_args().projects:
        report(project.resolve())
