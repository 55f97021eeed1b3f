"""Time `impact` on the rename of a folder, at two sizes, to show that it is linear in the diff.

Each file defines twelve functions and imports one from another file.
"""

import argparse
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

FUNCTIONS = 12


def write(folder: Path, files: int) -> None:
    folder.mkdir(exist_ok=True)
    for number in range(files):
        functions = "".join(f"def f{number}_{n}(): pass\n" for n in range(FUNCTIONS))
        (folder / f"m{number}.py").write_text(f"from {folder.name}.m{number // 2} import f{number // 2}_0\n{functions}")


def seconds_for(files: int, command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as root:

        def run(*words: str) -> None:
            subprocess.run(words, cwd=root, check=True, capture_output=True)

        write(Path(root, "app"), files)
        run("git", "init")
        run("git", "add", "--all")
        run("git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "commit", "-m", "Start")
        run("git", "mv", "app", "core")
        write(Path(root, "core"), files)
        run(*command, "index")
        started = time.perf_counter()
        run(*command, "impact")
        return time.perf_counter() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default="synapses", help="how to run the product")
    synapses = shlex.split(parser.parse_args().command)
    for size in (1_000, 4_000):
        print(f"{size:,} files: {seconds_for(size, synapses):.1f} s", flush=True)
