"""The commands that run tests: which runner, in which folder, and how they stay short."""

import subprocess

import pytest

from synapses_graph.context.runners.suites import whole_suite_commands

PYTHON = (
    "#- api/bank.py\ndef rate(): ...\n#- api/tests/test_bank.py\nfrom bank import rate\nfrom unittest import TestCase\n"
)
PYTHON += "class T(TestCase):\n    def test_a(self): rate()\n#- api/setup.py\n"
SCRIPT = """#- web/bank.ts
export function rate() {}
#- web/e2e/bank.spec.ts
import { rate } from "../bank";
it("a", () => { rate() })
"""
KOTLIN = """#- app/src/main/kotlin/Bank.kt
fun rate() {}
#- app/src/test/kotlin/BankTest.kt
class BankTest {
    @Test fun `it's 5%`() { rate() }
    @Test fun other() {}
}
#- settings.gradle.kts
#- gradlew
"""
CSHARP = """#- src/Bank.cs
public class Bank { public static void rate() {} }
#- Bank.Tests/Bank.Tests.csproj
<Project/>
#- Bank.Tests/BankTests.cs
public class BankTests {
    [Theory, InlineData(1)] public void Works(int year) { Bank.rate(); }
    [Fact] public void Other() {}
}
"""
PEST = """#- composer.json
{"require-dev": {"pestphp/pest": "^3"}}
#- src/bank.php
<?php function rate() {}
#- tests/BankTest.php
<?php it('works', function () { rate(); });
"""


def lines(reply):
    return [" ".join([command["cwd"], "$", *command["argv"]]) for command in reply.data["commands"]]


def test_the_runner_is_the_projects_own(project):
    cases = {
        f"{PYTHON}#- uv.lock\n#- api/requirements.txt\npytest\n": "api $ uv run python -m pytest tests/test_bank.py",
        f"{PYTHON}#- api/poetry.lock\n": "api $ poetry run python -m unittest tests.test_bank",
        f"{PYTHON}#- api/manage.py\n'django', 'site.settings'\n#- api/site/settings/test.py\nfrom . import *": (
            "api $ python3 manage.py test --settings=site.settings.test tests.test_bank"
        ),
        f"{PYTHON}#- api/tests/runtests.py\nimport argparse, django\n": "api/tests $ python3 runtests.py test_bank",
        f'{SCRIPT}#- pnpm-lock.yaml\n#- web/package.json\n{{"devDependencies": {{"vitest": "3"}}}}': (
            "web $ pnpm exec vitest run e2e/bank.spec.ts"
        ),
        f'{SCRIPT}#- yarn.lock\n#- package.json\n{{"scripts": {{"test": "jest", "test:e2e": "jest -c e2e.json"}}}}': (
            ". $ yarn jest -c e2e.json web/e2e/bank.spec.ts"
        ),
        f'{SCRIPT}#- package.json\n{{"scripts": {{"test": "rm -r x; A=1 TZ=UTC jest -i --config=$(x) --watch"}}}}': (
            ". $ env TZ=UTC npx --no-install jest -i web/e2e/bank.spec.ts"
        ),
        f'{SCRIPT}#- package.json\n{{"scripts": {{"test": "karma start"}}}}': ". $ npm run test",
        f"{KOTLIN}#- app/build.gradle.kts\nandroid {{ }}": (
            ". $ ./gradlew -p app testDebugUnitTest --tests BankTest.it's 5%"
        ),
        f"{KOTLIN}#- app/pom.xml\n#- mvnw\n": "app $ ../mvnw test -Dtest=BankTest",
        CSHARP: ". $ dotnet test Bank.Tests/Bank.Tests.csproj --filter FullyQualifiedName~BankTests.Works",
        PEST: ". $ vendor/bin/pest tests/BankTest.php",
    }
    found = [lines(type(project)(project.root / str(n)).load(source).impact("rate")) for n, source in enumerate(cases)]
    assert found == [[line] for line in cases.values()]


@pytest.fixture
def served(project):
    return project.load("""
#- bank.py
def rate(): ...
def fee(): ...
def unused(): ...
#- tests/loans/conftest.py
import pytest
from bank import rate
@pytest.fixture(autouse=True)
def prepare(): rate()
@pytest.fixture
def idle(): ...
#- tests/loans/test_loans.py
def test_lends(): ...
#- tests/test_fees.py
from unittest import TestCase
from bank import fee
class Fees(TestCase):
    def setUp(self): fee()
    def test_a(self): ...
    def test_b(self): ...
def test_apart(): ...
#- pytest.ini
""").commit()


def test_set_up_gives_way_to_the_tests_that_it_serves(served):
    assert [test["id"] for test in served.impact("rate").data["tests"]] == ["tests/loans/test_loans.py::test_lends"]
    assert served.impact("fee").markdown.partition("## Tests to run, likeliest first\n")[2].splitlines()[:5] == [
        "- tests/test_fees.py::Fees.test_a (5): is set up by Fees.setUp, which calls fee (2 hops away)",
        "  - Fees.test_b (6)",
        "",
        "## To run them all",
        "- python3 -m pytest tests/test_fees.py::Fees",
    ]
    for packet in (served.show("fee"), served.context("change `fee`", intent="modify")):
        assert lines(packet) == [". $ python3 -m pytest tests/test_fees.py::Fees"]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("tests/test_fees.py", "def test_apart", "def test_new(): ...\ndef test_apart", "tests/test_fees.py::test_new"),
        ("tests/test_fees.py", "self): fee()", "self): pass", "tests/test_fees.py::Fees"),
        ("tests/loans/conftest.py", "(): rate()", "(): pass", "tests/loans/test_loans.py"),
    ],
)
def test_a_diff_of_tests_runs_them(served, path, old, new, expected):
    served.write(path, (served.root / path).read_text().replace(old, new))
    assert lines(served.impact()) == lines(served.context(intent="review")) == [f". $ python3 -m pytest {expected}"]


def test_commands_cover_the_tests_that_the_budget_cuts(project):
    project.load("#- pytest.ini\n#- bank.py\ndef rate(): ...\n")
    body = "from bank import rate\ndef test_rate(): rate()\ndef test_other(): ...\n"
    for number in range(20):
        project.write(f"tests/near/test_{number}.py", body)
    project.write("tests/far/test_far.py", "def test_far(): ...\n" * 50)
    arguments = [project.impact("rate", budget=budget).data["commands"][0]["argv"][3:] for budget in (4000, 200)]
    files = sorted(f"tests/near/test_{number}.py" for number in range(20))
    assert arguments == [[f"{path}::test_rate" for path in files], ["tests/near"]]


def test_a_name_that_a_runner_cannot_take_is_run_with_its_folder(project):
    project.load("#- pytest.ini\n#- bank.py\ndef rate(): ...\n")
    project.write("a/test_[1].py", "from bank import rate\ndef test_a(): rate()\n")
    project.write("@b/test_b.py", "from bank import rate\ndef test_b(): rate()\n")
    assert lines(project.impact("rate")) == [". $ python3 -m pytest ./@b/test_b.py a"]


def test_the_lines_work_from_a_subfolder_and_are_all_that_is_printed(project, programs):
    project.load(
        f'{PYTHON}{SCRIPT}#- web/package.json\n{{"scripts": {{"test": "jest"}}}}\n#- a.py\ndef idle(): ...'
    ).commit()
    for name in ("python3", "npx"):
        programs(name, 'basename "$PWD"')
    script = project.run("impact", "rate", "--tests", cwd=project.root / "api/tests").stdout
    shell = subprocess.run(["/bin/sh"], input=script, cwd=project.root / "api/tests", capture_output=True, text=True)
    assert shell.stdout.split() == ["api", "web"]
    idle = project.run("impact", "idle", "--tests")
    assert (idle.returncode, idle.stdout) == (0, "")
    assert "No test is known to reach this." in idle.stderr


def test_the_whole_suite_has_a_command_for_each_runner_and_folder(project):
    project.load(f'{PYTHON}{KOTLIN}{SCRIPT}#- web/package.json\n{{"scripts": {{"test": "vitest"}}}}')
    commands = project.services.open_index()[1].read(lambda graph, _: whole_suite_commands(graph, project.root))
    assert [command.shell_line() for command in commands] == [
        "./gradlew test",
        "(cd api && python3 -m unittest discover -s tests)",
        "(cd web && npx --no-install vitest run)",
    ]


@pytest.mark.parametrize(
    ("start", "target"),
    [
        ("def test_a(): rate()\n", "::test_a"),
        ("class TestA:\n    @mark\n    def test_a(self): rate()\n    def test_b(self): ...\n", "::TestA::test_a"),
        ("if WINDOWS:\n    X = 1\n    def test_a(): rate()\n", ""),
        ("class TestA:\n    if WINDOWS:\n        def test_a(self): rate()\n    def test_b(self): ...\n", "::TestA"),
        ("numpy = pytest.importorskip('numpy')\ndef test_a(): rate()\n", ""),
        (
            "class TestA:\n    @parameterized.expand([1])\n    def test_a(s, n): rate()\n    def test_b(s): ...\n",
            "::TestA",
        ),
    ],
)
def test_a_name_that_may_not_exist_when_the_tests_run_is_widened(project, start, target):
    project.write("bank.py", "def rate(): ...\n")
    project.write(
        "test_bank.py", f"import pytest\nfrom bank import rate\n{start}def test_y(): ...\ndef test_z(): ...\n"
    )
    assert lines(project.impact("rate")) == [f". $ python3 -m pytest test_bank.py{target}"]
