import json

import pytest

from synapses import SynapsesError

BANK = """
#- bank/rates.py
def rate(year):
    return 2


def unused():
    return 0
#- bank/accounts.py
from bank.rates import rate

class Account:
    def interest(self):
        return rate(2020)

class Savings(Account):
    def interest(self):
        return super().interest() * 2

def statement(account: Account):
    return account.interest()

def audit(thing):
    return thing.interest()
#- bank/report.py
from bank import accounts, rates

def yearly(account):
    return accounts.statement(account) + rates.rate(
        2021,
    )
#- tests/test_bank.py
from bank.rates import rate
from bank.report import yearly

def build():
    return yearly(None)

def test_report():
    assert build()

def test_rate():
    assert rate(1)
"""


@pytest.fixture
def bank(project):
    return project.load(BANK).commit()


def edit(project, path, old, new):
    text = (project.root / path).read_text()
    assert old in text
    project.write(path, text.replace(old, new))


def names(reply, field):
    return [entry["id"].rpartition("::")[2] for entry in reply.data[field]]


def changes(reply):
    return {entry["id"]: entry["change"] for entry in reply.data["changed"]}


def test_symbol_has_direct_callers_with_their_lines_then_further_ones_and_tests_nearest_first(bank):
    reply = bank.impact("rate")
    assert [(c["qualified_name"], c["distance"]) for c in reply.data["callers"]] == [
        ("Account.interest", 1),
        ("yearly", 1),
        ("Savings.interest", 2),
        ("statement", 2),
    ]
    assert reply.data["callers"][0]["lines"] == [{"line": 5, "text": "        return rate(2020)"}]
    assert "calls rate\n  5\t        return rate(2020)\n" in reply.markdown
    assert names(reply, "tests") == ["test_rate", "test_report"]
    assert names(bank.impact("rate", depth=1), "callers") == ["Account.interest", "yearly"]


def test_proven_and_possible_callers_are_listed_apart_and_overrides_follow(bank):
    reply = bank.impact("Account.interest", depth=1)
    assert names(reply, "callers") == ["Savings.interest", "statement"]
    assert names(reply, "possible_callers") == ["audit"]
    assert names(reply, "overrides") == ["Savings.interest"]


def test_call_through_the_base_may_reach_an_override(bank):
    [caller] = bank.impact("Savings.interest", depth=1).data["callers"]
    assert (caller["name"], caller["confidence"]) == ("statement", "likely")


def test_no_callers_comes_with_the_count_of_unresolved_calls(bank):
    assert "No known callers of unused; 0 unresolved calls of that name." in bank.impact("unused").markdown


def test_every_spelling_of_a_file_gives_the_same_answer_and_a_typo_is_an_error(bank):
    reply = bank.impact(files="bank/rates.py")
    assert {"Account.interest", "yearly"} <= set(names(reply, "callers"))
    for spelling in ("./bank/rates.py", "bank\\rates.py", str(bank.root / "bank/rates.py")):
        assert bank.impact(spelling) == bank.impact(files=[spelling]) == reply
    for typo in ({"symbols": "raet"}, {"files": "bank/raets.py"}):
        with pytest.raises(SynapsesError, match="rae"):
            bank.impact(**typo)


def test_one_line_diff_of_a_hub_stays_small_and_counts_the_rest(bank):
    bank.write("many.py", "from bank.rates import rate\n" + "".join(f"def f{n}(): rate(1)\n" for n in range(300)))
    edit(bank.commit(), "bank/rates.py", "return 2", "return 3")
    reply = bank.impact()
    assert changes(reply) == {"bank/rates.py::rate": "edited"}
    assert reply.data["tokens"] <= 500
    assert names(reply, "tests")[0] == "test_rate"
    direct = [caller for caller in reply.data["callers"] if caller["distance"] == 1]
    assert len(direct) + reply.data["omitted"][0]["count"] == 302
    assert bank.impact(budget=20_000).data["omitted"] == []


@pytest.mark.parametrize("budget", [100, 150, 300, 700])
def test_budget_is_hard(bank, budget):
    assert len(bank.impact(files="bank", budget=budget).markdown.encode()) <= budget * 3.5


def test_deleted_function_names_the_callers_and_imports_that_it_breaks(bank):
    bank.write("other.py", "def rate(): ...\nrate()\n")
    edit(bank.commit(), "bank/rates.py", "def rate(year):\n    return 2\n", "")
    reply = bank.impact(diff="working")
    assert changes(reply) == {"bank/rates.py::rate": "removed"}
    assert names(reply, "broken") == [
        "bank/accounts.py",
        "Account.interest",
        "yearly",
        "tests/test_bank.py",
        "test_rate",
    ]
    assert "test_report" in names(reply, "tests")


def test_moved_function_breaks_only_those_left_behind(bank):
    bank.git("mv", "bank/rates.py", "bank/prices.py")
    edit(bank, "bank/accounts.py", "bank.rates", "bank.prices")
    edit(bank, "tests/test_bank.py", "bank.rates", "bank.prices")
    assert names(bank.impact(), "broken") == ["bank/report.py", "yearly"]


def test_changed_signature_breaks_the_calls_that_were_not_updated(bank):
    edit(bank, "bank/rates.py", "rate(year)", "rate(year, kind)")
    edit(bank, "bank/report.py", "2021,", "2021, 'fixed'")
    reply = bank.impact()
    assert changes(reply)["bank/rates.py::rate"] == "signature changed"
    assert "was `def rate(year)`" in reply.markdown
    assert names(reply, "broken") == ["Account.interest", "test_rate"]


def test_new_optional_parameter_breaks_nothing(bank):
    edit(bank, "bank/rates.py", "rate(year)", "rate(year, kind: dict[str, int] = None, *more)")
    reply = bank.impact()
    assert changes(reply) == {"bank/rates.py::rate": "gained optional parameters"}
    assert reply.data["broken"] == []


@pytest.mark.parametrize(
    ("files", "path", "old", "new", "broken"),
    [
        (
            "#- A.java\nclass A {\n void f(int a) {}\n void f(String s) {}\n}\n"
            '#- B.java\nclass B {\n void x(A a) { a.f(1); }\n void y(A a) { a.f(""); }\n}\n',
            *("A.java", "f(int a)", "f(int a, int b)", "B.x"),
        ),
        (
            "#- a.go\npackage p\nfunc gone() {}\nfunc kept() {}\n#- b.go\npackage p\nfunc x() { gone() }\n",
            *("a.go", "func gone() {}\n", "", "x"),
        ),
        (
            "#- a.c\nstatic void gone(void) {}\nvoid x(void) { gone(); }\n#- b.c\nvoid y(void) { gone(); }\n",
            *("a.c", "static void gone(void) {}\n", "", "x"),
        ),
    ],
    ids=["overload", "package", "static"],
)
def test_breaks_are_proven_in_languages_where_an_unknown_name_counts_as_outside(project, files, path, old, new, broken):
    edit(project.load(files).commit(), path, old, new)
    assert names(project.impact(), "broken") == [broken]


def test_working_tree_staged_files_and_ranges_are_different_diffs(bank):
    bank.git("switch", "--quiet", "--create", "topic")
    edit(bank, "bank/rates.py", "return 2", "return 3")
    edit(bank.commit(), "bank/rates.py", "return 0", "return 1")
    bank.git("add", "--all")
    bank.write("new.py", "def fresh(): ...\n")

    def changed(*arguments):
        done = bank.run("impact", *arguments, "--json")
        return {entry["id"].rpartition("::")[2] for entry in json.loads(done.stdout)["changed"]}

    assert changed() == changed("--diff") == {"unused", "fresh"}
    assert changed("--staged") == changed("--diff", "staged") == {"unused"}
    assert changed("--diff", "main...HEAD") == changed("--diff=main..topic") == {"rate"}
    assert changed("--diff", "main") == {"rate", "unused", "fresh"}


def test_clean_tree_and_first_commit(project):
    project.load(BANK).git("init", "--quiet")
    assert set(changes(project.impact()).values()) == {"added"}
    assert "changes no indexed file" in project.commit().impact().markdown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"diff": "nope"}, "no revision 'nope'"),
        ({"diff": "--output=x"}, "no revision"),
        ({"diff": "HEAD..nope"}, "no revision 'nope'"),
        ({"symbols": "rate", "depth": 0}, "depth"),
    ],
)
def test_bad_input_names_its_cause(bank, arguments, cause):
    with pytest.raises(SynapsesError, match=cause):
        bank.impact(**arguments)


def test_diff_outside_git_is_an_error(project):
    with pytest.raises(SynapsesError, match="not in a git repository"):
        project.load(BANK).impact()


def test_scope_counts_what_it_leaves_out(bank):
    reply = bank.impact("rate", scope="bank/report.py")
    assert names(reply, "callers") == ["yearly"]
    assert "Outside the scope: 7 more symbols." in reply.markdown  # Two are files that import it.


@pytest.mark.parametrize(
    ("files", "test"),
    [
        ("#- a.go\npackage p\nfunc work() {}\n#- a_test.go\npackage p\nfunc TestIt() { work() }\n", "TestIt"),
        (
            "#- lib.rs\nfn work() {}\n#[cfg(test)]\nmod tests {\n use super::*;\n #[test]\n fn it() { work() }\n}\n",
            "tests.it",
        ),
        (
            "#- a.ts\nexport function work() {}\n#- a.spec.ts\nimport { work } from './a'\ntest('it', () => work())\n",
            "it",
        ),
        (
            "#- A.java\nclass A { static void work() {} }\n#- ATest.java\nclass ATest { void it() { A.work(); } }\n",
            "ATest.it",
        ),
        (
            "#- A.cs\nclass A { public static void work() {} }\n#- A.Tests/B.cs\nclass B { void It() => A.work(); }\n",
            "B.It",
        ),
        ('#- a.h\ninline void work() {}\n#- check.cc\n#include "a.h"\nTEST(Suite, It) { work(); }\n', "Suite.It"),
        ('#- a.h\nstatic void work() {}\n#- test_a.c\n#include "a.h"\nvoid it(void) { work(); }\n', "it"),
    ],
    ids=["go", "rust", "typescript", "java", "c#", "c++", "c"],
)
def test_each_language_knows_its_tests(project, files, test):
    reply = project.load(files).impact("work")
    assert (names(reply, "callers"), names(reply, "tests")) == ([], [test])


JAVA = """
#- I.java
interface I { void m(int a); }
#- X.java
class X implements I {
  X(int a) {}
  public void m(int a) {}
  void f(int a) {}
  void f(int a, int b) {}
}
#- Y.java
class Y {
  void make() { new X(1); }
  void use(X x) { x.f(1); }
  void other(X x) { x.f(1, 2); }
}
"""
GO = """
#- a.go
package p
type R interface{ Run() }
func use(r R) { r.Run() }
#- b.go
package p
type J struct{}
func (j J) Run() {}
"""
BARREL = """
#- a.ts
export function g() {}
export function h() {}
#- index.ts
export { g } from './a';
export { h } from './a';
#- b.ts
import * as all from './index';
export function u() { all.g() }
export function v() { all.h() }
"""


@pytest.mark.parametrize(
    ("files", "path", "old", "new", "broken"),
    [
        (JAVA, "X.java", "  void f(int a) {}\n", "", ["Y.use"]),
        (JAVA, "X.java", "  X(int a) {}\n", "", ["Y.make"]),
        (JAVA, "I.java", "int a", "int a, int b", ["X.m"]),
        (JAVA, "X.java", "  public void m(int a) {}\n", "", ["I.m"]),
        (GO, "b.go", "Run()", "Run(x int)", ["R.Run"]),
        (GO, "b.go", "(j J)", "(k J)", []),
        (BARREL, "index.ts", "export { g } from './a';\n", "", ["u"]),
        (BARREL, "a.ts", "export function g", "function g", ["u", "index.ts"]),
        (BARREL, "a.ts", "g()", "g({ x = 1 })", ["u"]),
        (
            "#- a.cs\nrecord Dto(int A);\nclass B { void F() { new Dto(1); } }\n",
            "a.cs",
            "int A",
            "int A, int B",
            ["B.F"],
        ),
        (
            "#- a.py\ndef f(a): ...\ndef g(): return f(1) + 1\n",
            "a.py",
            "a): ...\ndef g(): return f(1) + 1",
            "a, b): ...\ndef g(): return f(1) + 2",
            ["g"],
        ),
    ],
    ids=[
        *("overload", "constructor", "interface", "implementation", "go method", "go receiver"),
        *("re-export", "export", "pattern", "record", "edit beside the call"),
    ],
)
def test_what_an_edit_breaks(project, files, path, old, new, broken):
    edit(project.load(files).commit(), path, old, new)
    assert names(project.impact(), "broken") == broken


def test_edited_prototype_stands_for_its_function(project):
    project.load(
        '#- a.h\nint f(int a);\n#- a.c\n#include "a.h"\nint f(int a) { return a; }\nint g(void) { return f(1); }\n'
    )
    edit(project.commit(), "a.h", "int a", "long a")
    reply = project.impact()
    assert changes(reply)["a.c::f"] == "prototype changed"
    assert "g" in names(reply, "callers")


def test_bare_folder_name_means_the_folder(bank):
    assert bank.impact("bank") == bank.impact(files="bank")


def test_new_text_file_is_one_change(shop):
    shop.commit().write("notes.md", "# One\na\n# Two\nb\n")
    assert [each["id"] for each in shop.impact().data["changed"]] == ["notes.md"]


def test_tests_never_rest_on_a_name_alone(project):
    project.load("""
#- views.py
def close(request): ...
#- s3.py
def fetch(response): response.close()
#- test_s3.py
from s3 import fetch
def test_fetch(): fetch(None)
def test_direct(stream): stream.close()
""")
    reply = project.impact("close")
    assert (names(reply, "tests"), names(reply, "possible_callers")) == ([], ["fetch", "test_direct"])
    assert "No test is known to reach this." in reply.markdown


def test_each_change_that_no_test_reaches_is_named(bank):
    edit(bank, "bank/rates.py", "return", "return 1 +")
    assert "No test is known to reach unused." in bank.impact().markdown


@pytest.mark.parametrize(("path", "text"), [("a.md", "# One\nold\n# Two\nold\n"), ("a.yml", "a:\n  b: old\n")])
def test_an_edit_inside_a_section_of_a_text_is_listed(project, path, text):
    project.load(f"#- {path}\n{text}").commit().write(path, text.replace("old", "new"))
    assert {(each["path"], each["change"]) for each in project.impact().data["changed"]} == {(path, "edited")}


def test_a_removed_name_breaks_only_the_import_statement_that_leads_to_its_file(project):
    project.load("""
#- tax.ts
export function vat() {}
export function rate() {}
#- other.ts
export function vat() {}
#- cart.ts
import { vat } from "./other";
import {
  rate,
} from "./tax";
#- till.ts
import {
  vat,
} from "./tax";
""").commit()
    project.write("tax.ts", "export function rate() {}\n")
    broken = project.impact().data["broken"]
    assert [(item["path"], line["line"]) for item in broken for line in item["lines"]] == [("till.ts", 2)]


def test_a_new_abstract_method_lists_the_classes_that_lack_it(project):
    project.load("""
#- Shape.php
<?php interface Shape {
}
#- shapes.php
<?php
abstract class Flat implements Shape {}
class Square extends Flat {}
trait Edged { function edges() {} }
class Cube implements Shape { use Edged; }
class Dice extends Cube {}
#- Job.java
interface Job {
}
#- Mail.java
class Mail implements Job {}
#- IStore.cs
interface IStore {
}
#- Disk.cs
class Disk : IStore {}
class Tape : IStore { void IStore.Save() {} }
""")
    project.commit()
    project.write("Shape.php", "<?php interface Shape {\n  function edges();\n}\n")
    project.write("Job.java", "interface Job {\n  void run();\n  default void stop() { run(); }\n}\n")
    project.write("IStore.cs", "interface IStore {\n  void Save();\n  int Size() => 1;\n}\n")
    assert sorted((item["id"], item["why"]) for item in project.impact().data["callers"] if "new" in item["why"]) == [
        ("Disk.cs::Disk", "does not implement the new IStore.Save"),
        ("Mail.java::Mail", "does not implement the new Job.run"),
        ("shapes.php::Square", "does not implement the new Shape.edges"),
    ]
