"""Half-typed files, unusual encodings and names, and machine-made files that exceed the limits."""

import codecs
import sys

import pytest

from synapses_graph.index.build import workers
from synapses_graph.languages.signatures.syntax import SyntaxFile
from workspace import COMMAND, Workspace

# In each source, the function `first` has a placeholder line TYPO, and `second` calls `third`.
SOURCES = {
    "a.py": "class A:\n    def first(self):\n        TYPO\n        go()\n\n    def second(self):\n"
    "        self.third()\n\n    def third(self): ...\n",
    "a.ts": "class A {\n  first() {\n    TYPO\n    go();\n  }\n  second() {\n    this.third();\n  }\n  third() {}\n}\n",
    "a.go": "package a\nfunc first() {\n\tTYPO\n\tgo1()\n}\nfunc second() {\n\tthird()\n}\nfunc third() {}\n",
    "A.java": "class A {\n  void first() {\n    TYPO\n    go();\n  }\n  void second() {\n    third();\n  }\n"
    "  void third() {}\n}\n",
    "lib.rs": "fn first() {\n    TYPO\n    go();\n}\nfn second() {\n    third();\n}\nfn third() {}\n",
    "a.c": "void first(void)\n{\n\tTYPO\n\tgo();\n}\nvoid third(void) {}\nvoid second(void)\n{\n\tthird();\n}\n",
    "a.cpp": "namespace n {\nvoid first() {\n  TYPO\n  go();\n}\nvoid third() {}\nvoid second() {\n  third();\n}\n}\n",
    "A.cs": "class A\n{\n  void first()\n  {\n    TYPO\n    go();\n  }\n  void second()\n  {\n    third();\n  }\n"
    "  void third() {}\n}\n",
}


def write_all(project, typo="", encode=str.encode):
    for path, text in SOURCES.items():
        project.write(path, encode(text.replace("TYPO", typo)))
    return project


@pytest.mark.parametrize("typo", ["total(a,", "x = [1,", "if (x) {", 'x = f("ab', "f(g(x, {"])
def test_half_typed_line_is_reported_and_the_rest_of_the_file_is_kept(project, typo):
    expected = write_all(project).dump()
    assert len(project.edges("calls")) == len(SOURCES)
    assert write_all(project, typo).dump() == expected
    lines = {path: text[: text.index("TYPO")].count("\n") + 1 for path, text in SOURCES.items()}
    reported = {problem["path"]: problem["reason"] for problem in project.status().data["partly_parsed"]}
    assert reported == {path: f"syntax error near line {line}" for path, line in lines.items()}
    assert typo in project.show("a.py::A.first").markdown


def test_function_without_its_closing_brace_keeps_its_calls_and_its_neighbours(project):
    project.write("a.ts", "function first() {\n  second(); // next\n\nfunction second() {}\n")
    assert project.callers("a.ts::second") == ["a.ts::first"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "a.py",
            'class A:\n    def a(self):\n        """Do\n\n    def b(self):\n        """Doc."""\n        self.a()\n',
        ),
        ("a.py", "class A(Base:\n    def a(self): ...\n    def b(self):\n        self.a()\n"),
        ("a.js", "class A {\n  a() {\n    f(`text\n  }\n  b() {\n    this.a();\n  }\n}\n"),
        ("a.js", "class A {\n  a(x, {\n    f();\n  }\n  b() {\n    this.a();\n  }\n}\n"),
    ],
)
def test_unclosed_multiline_string_or_header_keeps_the_class(project, path, text):
    project.write(path, text)
    assert project.callers(f"{path}::A.a") == [f"{path}::A.b"]


def test_several_syntax_errors_in_one_file(project):
    project.write("a.py", "def a():\n    f(1,\n\ndef b(x,\n\ndef c():\n    y = {\n\ndef d():\n    a()\n")
    assert project.callers("a.py::a") == ["a.py::d"]
    assert "a.py::c" in project.symbols()


def test_syntax_newer_than_the_grammar_leaves_the_rest(project):
    project.write("a.py", "def f[T = int](x: T):\n    g()\ndef g(): ...\ndef h():\n    g()\n")
    project.write("a.ts", "async function f() {\n  await using r = g();\n}\nfunction g() {}\nfunction h() { g(); }\n")
    assert {"a.py::f", "a.ts::f"} <= project.symbols().keys()
    assert "a.py::h" in project.callers("a.py::g")
    assert "a.ts::h" in project.callers("a.ts::g")


ENCODERS = {
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16, no BOM": lambda text: text.encode("utf-16-le"),
    "no final newline": lambda text: text.rstrip().encode(),
    "form feed": lambda text: text.replace("\n", "\f\n", 1).encode(),
    "DOS end of file": lambda text: text.encode() + b"\x1a",
}


@pytest.mark.parametrize("encoding", ENCODERS)
def test_encoding_and_line_endings_do_not_change_the_graph(project, encoding):
    def graph(encode):
        project.write("synapses.json", encode('{\n"exclude": ["hidden.py", "synapses.json"]\n}\n'))
        project.write(".gitignore", "ignored.py\n")
        project.write("hidden.py", "")
        return write_all(project, encode=encode).dump(), project.status().data["partly_parsed"]

    assert graph(ENCODERS[encoding]) == graph(str.encode)


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize(
    "name", ["with space", "订单 é", "[x] (1) {2}", "it's 100% #1 & more", "-dash", ":colon?*", "a.py"]
)
def test_folder_may_have_any_name(tmp_path, name, in_git):
    if sys.platform == "win32" and ":" in name:
        pytest.skip("not a name on Windows")
    project = Workspace(tmp_path / name).load(f"#- {name}/a.py\ndef f(): ...\n#- {name}/b.py\nfrom .a import f\nf()\n")
    if in_git:
        project.commit()
    assert project.callers(f"{name}/a.py::f") == [f"{name}/b.py"]
    assert [result["path"] for result in project.search("f", scope=name).data["results"]][:1] == [f"{name}/a.py"]
    assert [caller["id"] for caller in project.impact(f"{name}/a.py::f").data["callers"]] == [f"{name}/b.py"]


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("table.c", "int t[] = {\n" + "1,2,3,4,5,6,7,8,9,0,\n" * 11_000 + "};\n", "data: a list of more than 100,000"),
        ("open.py", "([{\n" * 8_000, "not source in its language"),
        ("bundle.js", "// line\n" * 2_000 + "f();" * 70_000, "a line has over 250,000 characters"),
        ("huge.js", "f();\n" * 1_000_000, "larger than limits.max_file_bytes"),
    ],
    ids=["array", "brackets", "line", "size"],
)
def test_file_past_a_limit_is_skipped_with_the_reason(project, path, text, reason):
    project.write(path, text)
    [skipped] = project.status().data["skipped"]
    assert reason in skipped["reason"]


def test_what_is_nested_too_deeply_is_left_out_and_reported(project):
    project.write("a.py", "def f(): ...\nx = " + "[" * 7_000 + "f()" + "]" * 7_000 + "\ndef g(): f()\n")
    assert "over 6,000 levels deep near line 2" in project.status().data["partly_parsed"][0]["reason"]
    assert project.callers("a.py::f") == ["a.py::g"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no processor timer")
def test_file_that_never_finishes_parsing_is_skipped(project, monkeypatch):
    hang_if_slow = "all(iter(lambda: b'slow' in d, False))"
    endless = f"b.decode_and_mask = lambda p, d, read=b.decode_and_mask: {hang_if_slow} and read(p, d)"
    imports = "import sys; from synapses_graph.index.build import batch as b, workers as w"
    serve = f"{imports}; {endless}; w._MAX_PARSE_CPU_SECONDS = 1"
    monkeypatch.setattr(
        workers, "_WORKER_COMMAND", [COMMAND[0], "-P", "-c", f"{serve}; w._serve_worker_requests(sys.stdout.buffer)"]
    )
    project.write("slow.py", "# slow\n" * 20_000)
    project.write("z.py", "def kept(): ...\n")
    assert project.status().data["skipped"] == [{"path": "slow.py", "reason": "parsing it takes more than 20 seconds"}]
    assert "z.py::kept" in project.symbols()


@pytest.mark.parametrize("slip", ["^ stray", "$ stray()", "val y:"])
def test_error_on_which_the_kotlin_grammar_gives_up_keeps_the_other_symbols(project, slip):
    body = f"    fun total() {{\n        add()\n        {slip}\n        add()\n    }}\n    fun add() {{}}\n"
    project.write("a.kt", f"class Cart {{\n{body}}}\n")
    assert {"a.kt::Cart.total", "a.kt::Cart.add"} <= set(project.symbols())


def test_error_on_which_the_kotlin_grammar_loops_keeps_the_other_symbols(project):
    project.load("""
#- a.kt
class Cart(val owner: Model, size: Int = 0) : Model(), Priced {
    companion object {
    }
    override fun total(): Int {
        clear(); super.save(); Store.open()
      ^ calls core/Base.kt::Base.save, Cart.Companion.empty, Cart
        // ^ possibly calls core/Base.kt::secret
        return vat(1, RATE)
        // ^ calls core/Base.kt::vat(Int,Int)
    }
    fun each(clear: () -> Unit, all: List<Model>) {
        clear(); all.forEach { vat -> vat(1) }
        // ^ nothing
        all.first().save()
        // ^ possibly calls core/Base.kt::Base.save
    }
}
enum class Size { SMALL }
fun Cart.reset() = this.clear()
""")
    assert {"a.kt::Cart.total", "a.kt::Cart.each", "a.kt::Size"} <= set(project.symbols())


def test_kotlin_file_may_end_inside_an_annotation():
    text = 'interface Rows {\n    val all: Int\n    @Query("SELECT'
    assert SyntaxFile("a.kt", text).lines[-1] == '    @Query("SELECT'


def test_diff_may_delete_a_file_that_was_skipped(project):
    project.write("open.py", "([{\n" * 8_000)
    project.commit().git("rm", "open.py")
    assert project.impact(diff="working").data["callers"] == []


def test_half_typed_pattern_keeps_its_function(project):
    project.write("a.rs", "fn f(){ if let = x {} }\n")
    assert "a.rs::f" in project.symbols()
