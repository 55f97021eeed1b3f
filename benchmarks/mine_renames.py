"""Mine a repository's history for commits that rename or remove a field, setting, route or function.

    python benchmarks/mine_renames.py owner/name --clones DIR > candidates.jsonl
    python benchmarks/mine_renames.py owner/name --clones DIR --show candidates.jsonl

A candidate is a name that a commit takes off its definition line and off two or more other lines, one of them in
another file. Merges, reverts, sweeps and generated files are left out. Only git and regular expressions are used, so
the choice does not depend on the product. Candidates come in the order of a hash, which is the order to read them in.

The cases in benchmarks/renames/ are model-checked: a model read each candidate's lines with --show, kept it only if it
renames or removes one thing, and corrected its query, language and answer by these rules.

- An answer is a line, at the parent, where the commit changed or removed the name and where the name means that thing.
  It may be spelled as a framework derives it: a getter, `owner_id`, a column, a serialised key.
- A local variable, a parameter, a key of a dictionary that is filled by hand, and another class's member are other
  things, even if the commit renames them along with it. An override or an implementation is the same thing.
- A route's name is a literal part of its path.
- `labels` holds true uses that the commit left alone.
"""

from __future__ import annotations

import argparse
import hashlib
import itertools
import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from score_renames import MIGRATION, Row, lines_of, read_rows, spellings
from score_replay import git

MAX_COMMITS = 3000
# A commit that exceeds one of these is a sweep.
MAX_FILES, MAX_REMOVED_LINES, MAX_DEFINITIONS, MAX_ANSWERS = 40, 400, 6, 50
MAX_SHOWN_UNCHANGED = 12
GENERATED = (
    *("*.lock", "*-lock.*", "*.sum", "*.map", "*.min.*", "*.svg", "*.po", "*.snap", "*.Designer.cs", "*Snapshot.cs"),
    *("*snapshot.json", "*.pb.go", "*-packr.go", "*swagger.*", "*spec.json", "*.html-fragment", "*.bundle.*"),
    *("*vendor/*", "*node_modules/*", "*dist/*", "*locales/*", "*wwwroot/lib/*", "*themes/*/static/*"),
)
LANGUAGES = {".py": "python", ".java": "java", ".go": "go", ".cs": "csharp"}
LANGUAGES |= dict.fromkeys((".ts", ".tsx", ".js", ".jsx", ".prisma"), "typescript")
TEST = re.compile(r"(?i)(?:^|[/_.])(?:tests?|spec|e2e|mocks?)[/_.]|Tests?\.\w+$")
MODEL = r"(?i:model|entit|dto|schema|domain|interface|types|/vo/|/data/)"
ROUTE = r"""["'`]\^?(?P<name>[\w/:<>{}.*-]*[a-z]{3}[\w/:<>{}.*-]*)\$?["'`]"""
# Each row is a kind, a pattern for the path, and a pattern for a line that defines a name.
DEFINITIONS = [
    (kind, re.compile(path), re.compile(line))
    for kind, path, line in (
        ("setting", r"(?:settings|config)[\w/]*\.py$", r"^\s*(?P<name>[A-Z][A-Z\d_]{3,})\s*(?::.*)?= "),
        ("setting", r"\.env[\w.]*$", r"^#? ?(?P<name>[A-Z][A-Z\d_]{3,})="),
        ("setting", r"(?:application|config)[\w-]*\.properties$", r"^(?P<name>[\w.-]+) ?="),
        ("setting", r"(?:application|config)[\w.-]*\.(?:ya?ml|toml)[.\w]*$", r"^\s*(?P<name>[\w-]{4,}) ?[:=] \S"),
        ("setting", r"appsettings[\w.]*\.json$", r'^\s*"(?P<name>\w+)": [^{]'),
        (
            "setting",
            r"\.(?:py|ts|js|go|java|cs)$",
            r"""(?i:env)\w*(?:\.get)?[.(\[]["']?(?P<name>[A-Z][A-Z\d_]{3,})\b""",
        ),
        ("setting", r"config/\w+\.go$", r'case "(?P<name>[A-Z][A-Z\d_]{3,})"'),
        ("route", r"\.py$", rf"(?:\b(?:re_)?path|\burl|^\s*@\w+\.(?:route|get|post|put|delete))\(r?{ROUTE}"),
        (
            "route",
            r"\.(?:ts|js)$",
            rf"(?:(?:[rR]outer|Routes|app)\.(?:get|post|put|delete)|@(?:Get|Post|Put))\({ROUTE}",
        ),
        ("route", r"\.go$", rf"\.(?:GET|POST|PUT|DELETE|HandleFunc|Path)\({ROUTE}"),
        ("route", r"\.java$", rf"@(?:\w+Mapping|Path)\((?:\w+ ?= ?)?{ROUTE}"),
        ("route", r"\.cs$", rf"(?:\[(?:Http\w+|Route)|\.Map(?:Get|Post|Put|Delete))\({ROUTE}"),
        (
            "field",
            MODEL + r".*\.py$",
            r"^    (?P<name>[a-z]\w+)(?:: \w.*| = [\w.]*(?:Field|Key|olumn|relationship)\(.*)$",
        ),
        ("field", r"\.prisma$", r"^\s+(?P<name>[a-z]\w+)\s+[A-Z]"),
        ("field", MODEL + r".*\.ts$", r"^ {2,4}(?:public )?(?P<name>[a-z]\w+)[?!]?: (?:.*;|(?:text|integer)\(.*)$"),
        ("field", MODEL + r".*\.go$", r"^\t(?P<name>[A-Z]\w+) +[\w*\[\].]+(?: +`.*)?$"),
        ("field", MODEL + r".*\.java$", r"^\s+(?:private|protected) (?!static|final)[\w<>, ]+ (?P<name>\w+)(?: =.*)?;"),
        ("field", r"\.cs$", r"^\s+public [\w<>?\[\] ]+ (?P<name>\w+) \{ get;"),
        ("function", r"\.py$", r"^\s*(?:async )?def (?P<name>[a-z]\w+)\("),
        ("function", r"\.[jt]sx?$", r"^(?:export )?(?:async )?function (?P<name>\w+)"),
        ("function", r"\.[jt]sx?$", r"^export const (?P<name>\w+) = (?:async )?\("),
        ("function", r"\.ts$", r"^  (?:(?:public|static|async|get) )+(?P<name>\w+)(?:\(| = (?:async )?\()"),
        ("function", r"\.go$", r"^func (?:\(.*?\) )?(?P<name>\w+)\("),
        ("function", r"\.(?:java|cs)$", r"^\s+public [\w<>?,\[\] ]+ (?P<name>(?!get[A-Z]\w+\(\)|set[A-Z])\w+)\("),
    )
]
OWNER = re.compile(r"^(\s*)(?:\w+ )*(?:class|interface|record|model|type|enum|const) (\w+)")
LINE_KINDS = [
    ("prose", re.compile(r"(?i)\.(?:md|mdx|rst|txt|adoc|1)\0|changelog\0|\0\s*(?:#|//|/?\*|<!--|--)")),
    ("sql", re.compile(r"\.sql\0|Mapper\.xml\0|\0.*\b(?:SELECT|INSERT|UPDATE|WHERE)\b")),
    ("template", re.compile(r"\.(?:html|cshtml|razor|vue|ftl|tpl|tmpl|jsp|j2)\0|templates/")),
    ("code", re.compile(r"\.(?:py|[cm]?[jt]sx?|go|java|cs|prisma)\0")),
    ("config", re.compile("")),
]


@dataclass
class Hunk:
    path: str
    first_line: int
    is_file_deleted: bool
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)


def read_history(clone: Path, commits: list[str]) -> Iterator[tuple[str, list[Hunk]]]:
    """Yield each commit with its hunks. If git stops at a file that the clone lacks, that commit is skipped."""
    excluded = [f":!{glob}" for glob in GENERATED]
    while commits:
        command = ["git", "log", "-pU0", "-M", "--no-walk=unsorted", "--format=%x00%H", *commits, "--", *excluded]
        with subprocess.Popen(command, cwd=clone, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as log:
            lines = (line.decode(errors="replace").rstrip("\r\n")[:400] for line in log.stdout or ())
            commit, hunks = commits[0], []
            for is_header, group in itertools.groupby(lines, lambda line: line.startswith("\0")):
                if is_header:
                    yield commit, hunks
                    commit, hunks = list(group)[-1][1:], []
                else:
                    hunks = list(read_hunks(group))
        if log.returncode == 0:
            yield commit, hunks
        commits = commits[commits.index(commit) + 1 :] if log.returncode else []


def read_hunks(diff: Iterator[str]) -> Iterator[Hunk]:
    path, is_deleted, hunk = "", False, None
    for line in itertools.chain(diff, ["diff "]):
        if hunk and line.startswith(("diff ", "@@ ")):
            yield hunk
            hunk = None
        if line.startswith("@@ "):
            hunk = Hunk(path, int(re.split("[, ]", line[4:])[0]), is_deleted)
        elif hunk and line.startswith(("-", "+")):
            (hunk.removed if line[0] == "-" else hunk.added).append(line[1:])
        elif line.startswith("--- "):
            path = line[6:].rstrip("\t")
        elif line.startswith("+++ "):
            is_deleted = line == "+++ /dev/null"


def definitions_in(path: str, lines: list[str]) -> Iterator[tuple[int, str, str]]:
    rules = [(kind, rule) for kind, where, rule in DEFINITIONS if where.search(path)]
    for offset, line in enumerate(lines if not TEST.search(path) and not MIGRATION.search(path) else ()):
        for kind, match in ((kind, rule.search(line)) for kind, rule in rules):
            if match:
                yield offset, kind, match["name"]
                break


def candidates_in(hunks: list[Hunk]) -> Iterator[Row]:
    if len({hunk.path for hunk in hunks}) > MAX_FILES or sum(len(hunk.removed) for hunk in hunks) > MAX_REMOVED_LINES:
        return
    kept = {(kind, name) for hunk in hunks for _, kind, name in definitions_in(hunk.path or "new.py", hunk.added)}
    gone = {
        (kind, name): (hunk, hunk.first_line + offset)
        for hunk in reversed(hunks)
        for offset, kind, name in definitions_in(hunk.path, hunk.removed)
        if (kind, name) not in kept
    }
    for (kind, written), (home, line) in gone.items() if len(gone) <= MAX_DEFINITIONS else ():
        literals = re.split(r"/?(?:[<{].*?[>}]|:\w+|\*)/?", written)
        name = max(literals, key=len).strip("/") if kind == "route" else written
        pattern = spellings(name, "function" if name.isupper() else kind)
        answer = [at for at in changed_lines(hunks, pattern) if at[:2] != (home.path, line)]
        # A name that a new line has as well was moved, or is still in use.
        is_moved = any(pattern.search(text) for hunk in hunks if not hunk.path for text in hunk.added)
        if not name or home.is_file_deleted or (is_moved and kind == "function"):
            continue
        if 2 <= len(answer) <= MAX_ANSWERS and any(path != home.path for path, _, _ in answer):
            place = {"name": name, "path": home.path, "line": line}
            yield {"kind": kind, "query": written, **place, "answer": group_lines(answer)}


def changed_lines(hunks: list[Hunk], pattern: re.Pattern[str]) -> Iterator[tuple[str, int, str]]:
    """Yield the removed lines with the name, where their hunk has it less often than before and they have not moved."""
    moved = {text.strip() for hunk in hunks for text in hunk.added}
    for hunk in hunks:
        if len(pattern.findall("\n".join(hunk.removed))) > len(pattern.findall("\n".join(hunk.added))):
            for number, text in enumerate(hunk.removed, hunk.first_line):
                if pattern.search(text) and text.strip() not in moved and not MIGRATION.search(hunk.path):
                    yield hunk.path, number, next(k for k, rule in LINE_KINDS if rule.search(f"{hunk.path}\0{text}"))


def group_lines(lines: list[tuple[str, int, str]]) -> list[Row]:
    groups: dict[tuple[str, str], list[int]] = {}
    for path, number, kind in sorted(lines):
        groups.setdefault((path, kind), []).append(number)
    return [{"path": path, "in": kind, "lines": numbers} for (path, kind), numbers in groups.items()]


def lines_at_parent(clone: Path, case: Row, path: str) -> list[str]:
    return git(clone, "show", f"{case['commit']}^:{path}").split("\n")


def symbol_id(clone: Path, case: Row) -> str:
    *above, text = lines_at_parent(clone, case, case["path"])[: case["line"]]
    depth = len(text) - len(text.lstrip())
    owners = [match[2] for line in above if (match := OWNER.match(line)) and len(match[1]) < depth]
    owners += re.findall(r"^func \(\w* ?\*?(\w+)", text)
    return f"{case['path']}::{'.'.join([*owners[-1:], case['name']])}"


def mine(repo: str, clone: Path) -> Iterator[Row]:
    commits = git(clone, "rev-list", f"-{MAX_COMMITS}", "--no-merges", "-i", "--invert-grep", "--grep=^revert", "HEAD")
    for commit, hunks in read_history(clone, commits.split()):
        for found in candidates_in(hunks):
            case = {"repo": repo, "commit": commit, "language": LANGUAGES.get(Path(found["path"]).suffix), **found}
            yield case | ({"query": symbol_id(clone, case)} if case["kind"] in ("field", "function") else {})


def show(clone: Path, case: Row) -> Iterator[str]:
    """Yield the definition's change, the answer lines, and the other lines with the name, edited or not."""
    subject = git(clone, "log", "-1", "--format=%as %s", case["commit"]).strip()
    yield f"{case['commit'][:8]} {case['kind']} {case['query']} | {subject[:100]}"
    hunks = [hunk for _, hunks in read_history(clone, [case["commit"]]) for hunk in hunks]
    for hunk in hunks:
        if hunk.path == case["path"] and 0 <= (offset := case["line"] - hunk.first_line) < len(hunk.removed):
            yield f" - {hunk.removed[offset].strip()[:140]}"
            yield from (f" + {text.strip()[:140]}" for text in hunk.added[offset : offset + 1] or hunk.added[:1])
    numbers = itertools.count()
    for group in case["answer"]:
        lines = lines_at_parent(clone, case, group["path"])
        yield f" {group['path']} ({group['in']})"
        yield from (f"  {next(numbers)}) {number}: {lines[number - 1].strip()[:150]}" for number in group["lines"])
    removed = {(hunk.path, number) for hunk in hunks for number, _ in enumerate(hunk.removed, hunk.first_line)}
    others = other_lines(clone, case)
    edited, unchanged = [at for at in others if at[:2] in removed], [at for at in others if at[:2] not in removed]
    for title, shown in (("also edited:", edited), (f"left alone: {len(unchanged)}", unchanged[:MAX_SHOWN_UNCHANGED])):
        yield f" {title}"
        yield from (f"  {path}:{number}: {text.strip()[:120]}" for path, number, text in shown)


def other_lines(clone: Path, case: Row) -> list[tuple[str, int, str]]:
    pattern = spellings(case["name"], "function" if case["name"].isupper() else case["kind"])
    search = ["git", "grep", "-InzP", "-e", pattern.pattern, case["commit"] + "^", "--", *(f":!{g}" for g in GENERATED)]
    found = subprocess.run(search, cwd=clone, capture_output=True, check=False).stdout.decode(errors="replace")
    known = lines_of(case["answer"]) | {(case["path"], case["line"])}
    rows = [row.partition(":")[2].split("\0", 2) for row in found.split("\n")[:-1]]
    lines = [(path, int(n), text) for path, n, text in rows if (path, int(n)) not in known]
    changed_files = {path for path, _ in known}
    return sorted((at for at in lines if not MIGRATION.search(at[0])), key=lambda at: at[0] not in changed_files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repo", help="owner/name")
    parser.add_argument("--clones", type=Path, required=True, help="the folder that holds owner+name/repo")
    parser.add_argument("--show", type=Path, metavar="FILE", help="print the lines of the candidates or cases in FILE")
    options = parser.parse_args()
    clone = options.clones / options.repo.replace("/", "+") / "repo"
    if options.show:
        for case in read_rows([options.show]):
            print(*show(clone, case), "", sep="\n")
        return
    cases = mine(options.repo, clone)
    for case in sorted(cases, key=lambda case: hashlib.sha256(f"{case['commit']}{case['name']}".encode()).digest()):
        print(json.dumps(case))


if __name__ == "__main__":
    main()
