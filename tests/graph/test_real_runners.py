"""Each kind of command is piped to a shell, and has to run exactly the tests that reach `rate`.

Each test of a sample writes its label to the file $RAN. A label in capitals is that of a test that must not run.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from workspace import split_files

PYTEST = """
#- my api/pytest.ini
#- my api/bank.py
import os
def rate(): ...
def ran(label): print(label, file=open(os.environ["RAN"], "a"))
#- my api/-k/test_it's $(here).py
import pytest
from bank import ran, rate
@pytest.fixture
def account(): return rate()
@pytest.mark.parametrize("year", [1])
def test_rate(year): rate(); ran("direct")
def test_rate_again(): ran("PREFIX")
def test_fixture(account): ran("fixture")
class Checks:
    def test_shared(self): rate(); ran("inherited")
class TestHeir(Checks):
    def test_own(self): ran("OWN")
class TestSetUp:
    def setup_method(self): rate()
    def test_served(self): ran("served")
#- my api/auto/conftest.py
import pytest
from bank import rate
@pytest.fixture(autouse=True)
def prepare(): rate()
#- my api/auto/test_auto.py
from bank import ran
def test_auto(): ran("UNLIKELY")
"""
UNITTEST = """
#- bank.py
import os
def rate(): ...
def ran(label):
    with open(os.environ["RAN"], "a") as log: print(label, file=log)
#- tests/__init__.py
#- tests/test_bank.py
from unittest import TestCase
from bank import ran, rate
class Direct(TestCase):
    def test_größe(self): rate(); ran("direct")
    def test_größe_again(self): ran("PREFIX")
class Base(TestCase):
    def setUp(self): rate()
class Served(Base):
    def test_served(self): ran("served")
"""
DJANGO = f"""{UNITTEST}
#- manage.py
import os, sys
from django.core.management import execute_from_command_line
os.environ["DJANGO_SETTINGS_MODULE"] = "bank"
execute_from_command_line(sys.argv)
"""
SCRIPT = """
#- web/package.json
{"scripts": {"test": "RUNNER"}}
#- web/bank.js
exports.rate = function rate() {};
exports.ran = (label) => require("fs").appendFileSync(process.env.RAN, label + "\\n");
#- web/test/[id] (it's).test.js
const { rate, ran } = require("../bank");
describe("a (group)", () => {
  it("--costs $5.00 | [it's] 1/2*", () => { rate(); ran("direct"); });
  it("--costs $5x00 | [it's] 1/2*", () => { ran("DOT"); });
  it("works", () => { rate(); ran("namesake"); });
  it("also rests", () => { ran("ALSO"); });
});
describe("another", () => {
  it("works", () => { ran("NAMESAKE"); });
});
describe("with set-up", () => {
  beforeEach(() => { rate(); });
  it(`is ${1}`, () => { ran("served"); });
});
#- web/test/other.test.js
const { ran } = require("../bank");
it("works", () => { ran("OTHER"); });
"""
PLAYWRIGHT = SCRIPT.replace("RUNNER", "playwright test").replace("describe(", "test.describe(")
PLAYWRIGHT = re.sub(r"\bit\(", "test(", PLAYWRIGHT).replace("beforeEach", "test.beforeEach")
PLAYWRIGHT = PLAYWRIGHT.replace('"../bank");', '"../bank"); const { test } = require("@playwright/test");')
NODE = """
#- bank.js
exports.rate = function rate() {};
exports.ran = (label) => require("fs").appendFileSync(process.env.RAN, label + "\\n");
#- -it's.test.js
const { test } = require("node:test");
const { rate, ran } = require("./bank");
test("rate", () => { rate(); ran("direct"); });
#- other.test.js
const { test } = require("node:test");
test("other", () => { require("./bank").ran("OTHER"); });
"""
GO = """
#- svc/go.mod
module example.test/svc
go 1.19
#- svc/bank/bank.go
package bank
import "os"
func Rate() {}
func Ran(label string) {
	log, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_WRONLY, 0)
	log.WriteString(label + "\\n")
}
#- svc/bank/bank_test.go
package bank
import "testing"
func TestRate(t *testing.T) { t.Run("a|b", func(t *testing.T) { Rate(); Ran("direct") }) }
func TestRateAgain(t *testing.T) { Ran("PREFIX") }
#- svc/slow/slow_test.go
//go:build integration

package slow
import ("testing"; "example.test/svc/bank")
func TestRateAgain(t *testing.T) { bank.Rate(); bank.Ran("tagged") }
"""
CARGO = """
#- Cargo.toml
[workspace]
members = ["bank"]
#- bank/Cargo.toml
[package]
name = "bank"
version = "0.1.0"
edition = "2021"
#- bank/src/lib.rs
pub mod rates;
pub fn ran(label: &str) {
    let mut log = std::fs::File::options().append(true).open(std::env::var("RAN").unwrap()).unwrap();
    std::io::Write::write_all(&mut log, format!("{label}\\n").as_bytes()).unwrap();
}
#- bank/src/rates.rs
pub fn rate() {}
#[cfg(test)]
mod tests {
    fn helper() { super::rate() }
    #[test]
    fn works() { helper(); crate::ran("direct") }
    #[test]
    fn works_again() { crate::ran("PREFIX") }
}
#- bank/tests/api/main.rs
mod loans;
#- bank/tests/api/loans.rs
#[test]
fn lends() { bank::rates::rate(); bank::ran("outside") }
#[test]
fn rests() { bank::ran("OTHER") }
"""
JAVA = """
#- core/src/main/java/bank/Bank.java
package bank;
public class Bank {
    public static void rate() {}
    public static void ran(String label) throws Exception {
        try (var log = new java.io.FileWriter(System.getenv("RAN"), true)) { log.write(label + "\\n"); }
    }
}
#- core/src/test/java/bank/BankTest.java
package bank;
import org.junit.jupiter.api.*;
class BankTest {
    @Test void works() throws Exception { Bank.rate(); Bank.ran("direct"); }
    @Test void worksAgain() throws Exception { Bank.ran("PREFIX"); }
    @Nested class Inner {
        @Test void inside() throws Exception { Bank.rate(); Bank.ran("nested"); }
        @Test void beside() throws Exception { Bank.ran("BESIDE"); }
    }
}
#- core/src/test/java/bank/Checks.java
package bank;
import org.junit.jupiter.api.*;
abstract class Checks {
    @Test void shared() throws Exception { Bank.rate(); Bank.ran("inherited"); }
}
#- core/src/test/java/bank/HeirTest.java
package bank;
import org.junit.jupiter.api.*;
class HeirTest extends Checks {
    @Test void own() throws Exception { Bank.ran("OWN"); }
}
#- core/src/test/java/bank/ServedTest.java
package bank;
import org.junit.jupiter.api.*;
class ServedTest {
    @BeforeEach void prepare() { Bank.rate(); }
    @Test void served() throws Exception { Bank.ran("served"); }
}
"""
POM = "<project><modelVersion>4.0.0</modelVersion><groupId>bank</groupId><version>1</version>"
PLUGIN = "<plugin><artifactId>maven-{}-plugin</artifactId><version>{}</version>{}</plugin>"
# Maven 3.8 would give each plugin an old version of this, which is seldom in the local repository.
UTILS = "<groupId>org.codehaus.plexus</groupId><artifactId>plexus-utils</artifactId><version>3.5.1</version>"
UTILS = f"<dependencies><dependency>{UTILS}</dependency></dependencies>"
PLUGINS = {"resources": "3.3.1", "compiler": "3.13.0", "surefire": "3.5.3"}
MAVEN = f"""{JAVA}
#- .mvn/maven.config
--offline
#- pom.xml
{POM}<artifactId>all</artifactId><packaging>pom</packaging><modules><module>core</module></modules></project>
#- core/pom.xml
{POM}<artifactId>core</artifactId><properties><maven.compiler.release>17</maven.compiler.release></properties>
<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
<version>5.12.2</version></dependency></dependencies><build><plugins>
{"".join(PLUGIN.format(*plugin, UTILS) for plugin in PLUGINS.items())}
</plugins></build></project>
"""
GRADLE = f"""{JAVA}
#- gradle.properties
org.gradle.daemon=false
#- settings.gradle
include 'core'
project(':core').name = 'renamed'
#- core/build.gradle
plugins {{ id 'java' }}
repositories {{ mavenLocal() }}
dependencies {{
    testImplementation 'org.junit.jupiter:junit-jupiter:5.12.2', 'org.junit.platform:junit-platform-launcher:1.12.2'
}}
test {{ useJUnitPlatform() }}
"""
PHPUNIT = """
#- phpunit.xml
<phpunit bootstrap="src/Bank.php"/>
#- src/Bank.php
<?php
function rate() {}
function ran($label) { file_put_contents(getenv("RAN"), "$label\\n", FILE_APPEND); }
#- tests/Unit/BankTest.php
<?php
namespace Tests\\Unit;
class BankTest extends \\PHPUnit\\Framework\\TestCase {
    /** @dataProvider years */
    public function testRate($year) { \\rate(); \\ran("direct"); }
    public function testRateAgain() { \\ran("PREFIX"); }
    /** @test */
    public function it_is_marked() { \\rate(); \\ran("marked"); }
    public static function years() { return ["a/b" => [1]]; }
}
#- tests/Unit/OldBankTest.php
<?php
class OldBankTest extends \\PHPUnit\\Framework\\TestCase {
    public function testRate() { ran("SUFFIX"); }
}
#- tests/Feature/ServedTest.php
<?php
class ServedTest extends \\PHPUnit\\Framework\\TestCase {
    protected function setUp(): void { rate(); }
    public function testServed() { ran("served"); }
}
"""
RUBY = """
#- lib/bank.rb
module Bank
  def self.rate = 1
  def self.ran(label) = File.write(ENV["RAN"], "#{label}\\n", mode: "a")
end
"""
RSPEC = f"""{RUBY}
#- Gemfile
gem "rspec"
#- spec/support/checks.rb
RSpec.shared_examples "checks" do
  it("is shared") {{ Bank.rate; Bank.ran("inherited") }}
end
#- spec/it's a_spec.rb
require "bank"
require "support/checks"
RSpec.describe "bank" do
  it("--costs $5") {{ Bank.rate; Bank.ran("direct") }}
  it("rests") {{ Bank.ran("OTHER") }}
  context "with set-up" do
    before {{ Bank.rate }}
    it("is served") {{ Bank.ran("served") }}
  end
  context "with checks" do
    it_behaves_like "checks"
  end
end
"""
MINITEST = f"""{RUBY}
#- test/bank_test.rb
require "minitest/autorun"
require "bank"
class BankTest < Minitest::Test
  def test_rate = Bank.rate && Bank.ran("direct")
  def test_rate_again = Bank.ran("PREFIX")
end
#- test/served_test.rb
require "minitest/autorun"
require "bank"
class ServedTest < Minitest::Test
  def setup = Bank.rate
  def test_served = Bank.ran("served")
end
#- test/whole_test.rb
require "minitest/autorun"
require "bank"
describe "whole" do
  it("runs") {{ Bank.rate; Bank.ran("whole") }}
end
"""
RAILS = f"""{RUBY}
#- bin/rails
#!/usr/bin/env ruby
APP_PATH = File.expand_path("../config/application", __dir__)
require "pathname"
require "rails/commands"
#- config/application.rb
#- test/bank_test.rb
require "active_support/all"
require "active_support/testing/autorun"
require "rails/test_unit/line_filtering"
require_relative "../lib/bank"
ActiveSupport::TestCase.extend Rails::LineFiltering
class BankTest < ActiveSupport::TestCase
  test "--costs $5" do
    Bank.rate && Bank.ran("direct")
  end
  test "rests" do
    Bank.ran("OTHER")
  end
  def test_method
    Bank.rate && Bank.ran("method")
  end
end
"""
SAMPLES = {
    "django-admin": DJANGO,
    "jest": SCRIPT.replace("RUNNER", "jest --watchAll"),
    "vitest": SCRIPT.replace("RUNNER", "vitest --globals"),
    "mocha": SCRIPT.replace("RUNNER", "mocha --exit 'test/*.js'"),
    "playwright": PLAYWRIGHT,
    "node": NODE,
    "go": GO,
    "cargo": CARGO,
    "mvn": MAVEN,
    "gradle": GRADLE,
    "phpunit": PHPUNIT,
    "rspec": RSPEC,
    "ruby": MINITEST,
    "rails": RAILS,
}


@pytest.mark.parametrize(
    ("program", "sample"),
    [
        pytest.param(sys.executable, PYTEST, id="pytest"),
        pytest.param(sys.executable, UNITTEST, id="unittest"),
        *(pytest.param(name, sample, id=name, marks=pytest.mark.slow) for name, sample in SAMPLES.items()),
    ],
)
def test_the_commands_run_exactly_the_reaching_tests(project, tmp_path, program, sample):
    folder = Path(shutil.which(program) or pytest.skip(f"{program} is not installed")).parent
    if (
        program in ("mvn", "gradle")
        and not Path("~/.m2/repository/org/junit/jupiter/junit-jupiter/5.12.2").expanduser().exists()
    ):
        pytest.skip("JUnit is not in Maven's local repository")
    script = project.load(sample).run("impact", "Rate" if program == "go" else "rate", "--tests").stdout
    if folder.name == ".bin":
        (project.root / "web/node_modules").symlink_to(folder.parent)
    for path in (path for path in split_files(sample) if path.startswith("bin/")):
        (project.root / path).chmod(0o755)
    (log := tmp_path / "ran").touch()
    environment = os.environ | {"RAN": str(log), "PATH": f"{folder}:{os.environ['PATH']}"}
    shell = subprocess.run(
        ["sh", "-e"], input=script, cwd=project.root, env=environment, capture_output=True, text=True
    )
    expected = sorted(re.findall(r'[rR]an\("([a-z]+)"\)', sample))
    assert (sorted(log.read_text().split()), shell.returncode) == (expected, 0), script + shell.stdout + shell.stderr
