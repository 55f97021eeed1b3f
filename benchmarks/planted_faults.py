"""Plant small faults in real applications, and see whether the commands of `impact --tests` catch them.

    planted_faults.py find DIR [APP ...]
    planted_faults.py score DIR [APP ...] --results FILE [--command PATH]
    planted_faults.py check|report DIR [APP ...] --results FILE

DIR/APP is a checkout of the commit in faults/apps.toml with its packages installed, and DIR/env-APP its virtual
environment if it has one. Some suites call out, so run this without a network. Each step resumes where it stopped.

`find` shuffles every site of fault_sites.py with a fixed seed, and keeps a fault if a test of the suite fails with it.
To save time, it passes over the lines that no test runs, and runs only the tests that can run the line. It never asks
Synapses. The faults are kept in faults/APP.json.

`score` plants each fault and pipes `impact --tests` to `sh -e`. A fault is caught if that fails. The share is the
number of tests that ran, over that of the whole suite. `check` runs the same commands without the fault: if they fail
then too, the fault does not count as caught. Playwright needs browsers and live services, so its tests count neither in
a suite nor in the commands. The results of an application are kept in DIR/cache-APP/FILE.
"""

import argparse
import gzip
import json
import os
import random
import re
import shlex
import signal
import statistics
import subprocess
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fault_sites import Site, find_sites

FAULTS = Path(__file__).with_name("faults")
NOT_PRODUCT = re.compile(
    r"(?:^|/)(?:tests?|testing|__tests__|migrations)/|(?:^|/)tests?(?:_\w+)?\.py$|\.(?:test|stories)\."
)
SUMMARY = re.compile(r"(?m)^(?:Ran \d+ tests?|=+ .* in [\d.]+s|\s+\d+ (?:passing|failing)|\s+Tests  .*|Tests: .*)")
COUNT = re.compile(r"(\d+) (?:tests?|passed|failed|passing|failing)\b")
TIMEOUT_SECONDS = 600  # A fault may make a loop endless.
Row = dict[str, Any]


class App:
    def __init__(self, name: str, settings: Row, folder: Path) -> None:
        self.name, self.settings, self.root = name, settings, folder / name
        self.cache = folder / f"cache-{name}"
        self.cache.mkdir(exist_ok=True)
        venv = folder / f"env-{name}"
        self.environment = os.environ | settings.get("environment", {})
        self.environment |= {"PATH": f"{venv}/bin:{os.environ['PATH']}", "UV_PROJECT_ENVIRONMENT": str(venv)}
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def run(self, script: str, timeout: int | None = TIMEOUT_SECONDS) -> tuple[int | None, int]:
        """Return the exit status, which is None after a timeout, and the number of tests that ran."""
        pipes: Row = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(["sh", "-e"], cwd=self.root, env=self.environment, process_group=0, **pipes) as shell:
            try:
                output = shell.communicate(script, timeout=timeout)[0]
            except subprocess.TimeoutExpired:
                os.killpg(shell.pid, signal.SIGKILL)
                return None, 0
        output = re.sub(r"\x1b\[[\d;]*m", "", output)
        (self.cache / "last.log").write_text(f"{script}\n{output}")
        return shell.returncode, sum(int(n) for line in SUMMARY.findall(output) for n in COUNT.findall(line))

    def run_once(self, script: str, fault: str) -> tuple[int | None, int]:
        """The same commands with the same fault need not run again for another version of Synapses."""
        runs = self.load("runs.json")
        if fault + script not in runs:
            self.save("runs.json", runs := runs | {fault + script: self.run(script)})
        status, tests = runs[fault + script]
        return status, tests

    def load(self, name: str) -> Row:
        return dict(json.loads((self.cache / name).read_text())) if (self.cache / name).exists() else {}

    def save(self, name: str, data: Row) -> None:
        (self.cache / name).write_text(json.dumps(data, indent=1))

    @contextmanager
    def planted(self, path: str, site: Site) -> Iterator[None]:
        source = self.source(path)
        try:
            self._write(path, site.planted_in(source))
            yield
        finally:
            self._write(path, source)

    def _write(self, path: str, source: bytes) -> None:
        (self.root / path).write_bytes(source)
        for compiled in (self.root / path).parent.glob(f"__pycache__/{Path(path).stem}.*"):
            compiled.unlink()

    def source(self, path: str) -> bytes:
        return self.git("show", f"{self.settings['commit']}:{path}")

    def git(self, *arguments: str) -> bytes:
        return subprocess.run(["git", *arguments], cwd=self.root, check=True, capture_output=True).stdout

    def baseline(self) -> Row:
        """Run the whole suite once. Return its size, and the tests that run each line."""
        saved, kind, suite = self.cache / "baseline.json", self.settings["coverage"], self.settings["suite"]
        if not saved.exists():
            if kind == "c8":
                suite = f"npx --no-install c8 -r lcovonly -o {self.cache} --temp-directory {self.cache}/v8 {suite}"
            elif kind == "jest":
                suite += f" --coverage --coverageReporters=lcovonly --coverageDirectory={self.cache}"
            else:
                options = f"[run]\ndata_file = {self.cache}/data\nsource = .\n"
                (self.cache / "rc").write_text(
                    options + ("dynamic_context = test_function" if kind == "django" else "")
                )
                coverage = f"python3 -m coverage {{}} --rcfile={self.cache}/rc"
                suite = f"{coverage.format('run')} {suite.removeprefix('python3 ')}\n"
                suite += f"{coverage.format('json')} -i --show-contexts -o {self.cache}/lines.json"
            status, count = self.run(suite, timeout=None)
            if status != 0:
                raise SystemExit(f"{self.name}: the suite fails without a fault; see {self.cache}/last.log")
            saved.write_text(json.dumps({"tests": count, "lines": self._covered_lines(kind)}))
        return dict(json.loads(saved.read_text()))

    def _covered_lines(self, kind: str) -> Row:
        if kind in ("c8", "jest"):
            records = re.findall(r"(?s)SF:(.*?)\n(.*?)end_of_record", (self.cache / "lcov.info").read_text())
            return {path: {line: [] for line in re.findall(r"DA:(\d+),[1-9]", body)} for path, body in records}
        files = json.loads((self.cache / "lines.json").read_text())["files"]
        return {path: file["contexts"] for path, file in files.items()}

    def _recorded_tests(self, path: str, line: int) -> list[str]:
        """Return the tests that ran the function at a line, as score_apps.py's recording has them."""
        recording = json.loads(gzip.decompress((FAULTS.with_name("apps") / f"{self.name}.json.gz").read_bytes()))
        before = [
            (f["line"], n) for n, f in enumerate(recording["functions"]) if f["path"] == path and f["line"] <= line
        ]
        tests = (test for test in recording["tests"] if before and max(before)[1] in test["ran"])
        return sorted({f"{test['path']}::{test['name'].replace('.', '::')}" for test in tests})

    def is_caught(self, path: str, site: Site, tests: list[str]) -> bool:
        """A test with no name is set-up code, which may serve any test."""
        command = self.settings["suite"]
        if self.settings["coverage"] == "pytest":
            command += " " + " ".join(self._recorded_tests(path, site.line))
        elif tests and all(tests):
            command += " " + " ".join(sorted({re.sub(r"\.[A-Z].*", "", test) for test in tests}))
        with self.planted(path, site):
            status, count = self.run(f"{command} {self.settings['first_failure']}")
        return bool(status and count)


def find(app: App) -> None:
    saved, lines = FAULTS / f"{app.name}.json", app.baseline()["lines"]
    found = json.loads(saved.read_text()) if saved.exists() else {"tried": 0, "faults": []}
    paths = [
        p for p in app.git("ls-files", *app.settings["sources"]).decode().splitlines() if not NOT_PRODUCT.search(p)
    ]
    sites = [(path, site) for path in paths for site in find_sites(path, app.source(path))]
    random.Random(0).shuffle(sites)
    for number, (path, site) in list(enumerate(sites, 1))[found["tried"] :]:
        if len(found["faults"]) >= app.settings["faults"]:
            break
        tests = lines.get(path, {}).get(str(site.line))
        if tests is not None and app.is_caught(path, site, tests):
            found["faults"].append(f"{path}:{site.line}:{site.column}:{site.operator}")
        saved.write_text(json.dumps(found | {"tried": number}, indent=1) + "\n")


def score(app: App, command: str, results: str) -> None:
    rows = app.load(results)
    for fault in json.loads((FAULTS / f"{app.name}.json").read_text())["faults"]:
        if fault in rows:
            continue
        path, _, place = fault.partition(":")
        site = next(s for s in find_sites(path, app.source(path)) if f"{s.line}:{s.column}:{s.operator}" == place)
        with app.planted(path, site):
            call = [*shlex.split(command), "impact", "--tests"]
            script = subprocess.run(call, cwd=app.root, check=True, capture_output=True, text=True).stdout
            script = "".join(line for line in script.splitlines(keepends=True) if " playwright test" not in line)
            status, tests = app.run_once(script, fault)
        rows[fault] = {"commands": script, "fails": bool(status), "share": tests / app.baseline()["tests"]}
        app.save(results, rows)


def check(app: App, results: str) -> None:
    rows = app.load(results)
    for row in rows.values():
        status, tests = app.run_once(row["commands"], "")
        row |= {"passes_without": status == 0, "share": tests / app.baseline()["tests"]}
        app.save(results, rows)


def print_figures(name: str, rows: list[Row]) -> None:
    caught = [row for row in rows if row["fails"] and row.get("passes_without", True)]
    checked, shares = sum("passes_without" in row for row in caught), [row["share"] for row in rows] or [0]
    figures = f"median {statistics.median(shares):.1%}, mean {statistics.mean(shares):.1%} of the tests"
    print(f"{name}: caught {len(caught)} of {len(rows)} ({checked} checked), {figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("find", "score", "check", "report"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("apps", nargs="*")
    parser.add_argument("--results", default="results.json")
    parser.add_argument("--command", default="synapses")
    options = parser.parse_args()
    settings = tomllib.loads((FAULTS / "apps.toml").read_text())
    rows: list[Row] = []
    for name in options.apps or settings:
        app = App(name, settings[name], options.folder.resolve())
        if options.step != "report" and app.git("diff", "--name-only", settings[name]["commit"]):
            raise SystemExit(f"{app.root} differs from {settings[name]['commit']}")
        if options.step == "find":
            find(app)
        elif options.step == "score":
            score(app, options.command, options.results)
        elif options.step == "check":
            check(app, options.results)
        print_figures(name, own := list(app.load(options.results).values()))
        rows += own
    print_figures("all", rows)


if __name__ == "__main__":
    main()
