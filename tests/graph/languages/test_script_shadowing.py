"""A name from an inner scope shadows the same name of the file, in Python, TypeScript and JavaScript."""

TYPESCRIPT = """
use(<log a:log="1"></log>, <log />, <log:a />);
function a({ Box }) { return <Box></Box> }
function b() { for (var log in xs) {} log() }
function c() { using log = y; log() }
use(class log { m() { new log() } });
const d = class log { m() { new log() } };
class E { static { var log = y; log() } }
type F = { (log: string): void; new (...log: X[]): void; [log: string]: number };
type G = (log: X) => log is Y;
type H = [log: string, ...log: X[]];
type I = { [Box in K]: Box };
type J<T> = T extends Array<infer Box> ? Box : never;
type K = <Box>(x: Box) => Box;
enum L { log = 1, b = log }
namespace M { import log = B.c; log() }
namespace log.inner {}
export as namespace log;
"""
PYTHON = """
def a():
    [(log := y) for y in z]
    log()
type B[log] = list[log]
"""


def using_symbols(project, *targets):
    rows = [row for row in project.dump() if row["type"] == "edge" and row["kind"] in ("calls", "references")]
    return {row["source"] for row in rows if row["target"] in targets and row["confidence"] != "possible"}


def test_typescript(project):
    project.write("a.tsx", f"function log() {{}}\nclass Box {{}}\n{TYPESCRIPT}\nfunction real() {{ log() }}\n")
    assert using_symbols(project, "a.tsx::log", "a.tsx::Box") == {"a.tsx::real"}


def test_python(project):
    project.write("a.py", f"def log(): ...\n{PYTHON}\ndef real(): log()\n")
    assert using_symbols(project, "a.py::log") == {"a.py::real"}
