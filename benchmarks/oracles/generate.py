"""Write the call sites of a corpus, as a compiler resolves them, to a reproducible .jsonl.gz.

    generate.py LANGUAGE SPEC OUTPUT [--only REGEX] [--skip REGEX] [-- ORACLE_ARGUMENT...]

The language's oracle runs in a temporary copy of the corpus. It prints {oracle, files}, then one row per call.
--only and --skip choose the files whose calls are kept; a target may still be in any file.
"""

from __future__ import annotations

import argparse
import gzip
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
ORACLES = {
    "c": [sys.executable, HERE / "clang_calls.py", "c"],
    "cpp": [sys.executable, HERE / "clang_calls.py", "c++"],
    "csharp": ["bash", HERE / "csharp_calls.sh"],
    "go": ["env", "GO111MODULE=off", "go", "run", HERE / "go_calls.go"],
    "java": ["java", HERE / "JavaCalls.java"],
    "javascript": ["node", HERE / "typescript_calls.cjs", "javascript"],
    "php": ["php", "-dxdebug.mode=off", HERE / "php_calls.php"],
    "python": [sys.executable, HERE / "python_calls.py"],
    "ruby": ["ruby", HERE / "ruby_calls.rb"],
    "rust": [sys.executable, HERE / "rust_calls.py"],
    "typescript": ["node", HERE / "typescript_calls.cjs", "typescript"],
}
KEYS = ("path", "line", "name", "target", "exact", "declared", "conversion", "declaration", "in_macro")


def run_oracle(language: str, spec: str, arguments: list[str]) -> list[dict]:
    folder = subprocess.check_output([sys.executable, HERE.parent / "corpus.py", spec], text=True).strip()
    with tempfile.TemporaryDirectory() as work:
        copy = Path(work).resolve() / "corpus"
        shutil.copytree(folder, copy, symlinks=True, ignore=shutil.ignore_patterns(".synapses"))
        return list(map(json.loads, subprocess.check_output(ORACLES[language] + arguments, cwd=copy).splitlines()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language", choices=ORACLES)
    parser.add_argument("spec")
    parser.add_argument("output", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--skip", default="^$", metavar="REGEX")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:split])

    found, *rows = run_oracle(options.language, options.spec, sys.argv[split + 1 :])
    files = {path for path in found["files"] if re.search(options.only, path) and not re.search(options.skip, path)}
    header = {"corpus": options.spec, "language": options.language, "oracle": found["oracle"], "files": sorted(files)}
    rows = [{key: row[key] for key in KEYS if row.get(key)} for row in rows if row["path"] in files]
    rows.sort(key=lambda row: (row["path"], row["line"], row["name"], json.dumps(row)))
    text = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in [header, *rows])
    options.output.write_bytes(gzip.compress(text.encode(), mtime=0))
    counts = Counter(row["target"] if isinstance(row["target"], str) else "corpus" for row in rows)
    print(f"{options.output}: {len(files)} files,", ", ".join(f"{n} {kind}" for kind, n in sorted(counts.items())))


if __name__ == "__main__":
    main()
