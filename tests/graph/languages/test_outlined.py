"""These tests cover Swift, Scala, Bash and Lua. See carets.py for the notation."""

import subprocess
import sys

import pytest

from synapses_graph.languages import language_of
from workspace import split_files

SWIFT = """
#- Sources/Shop/Base.swift
protocol Priced { func total() -> Int }
class Base {
    init(name: String) {}
    init(code: Int) {}
    func save() {}
}
func vat(_ net: Int) -> Int { net }
extension Cart: Priced {
    func total() -> Int { 1 + vat(clear()) }
    // ^ calls vat, Sources/Shop/Cart.swift::Cart.clear
    // ^ overrides Priced.total
}
extension String {
    func slug() { trim() }
    // ^ calls String.trim
    func trim() {}
}
#- Sources/Shop/Cart.swift
/// Holds items.
final class Cart: Base {
// ^ inherits Sources/Shop/Base.swift::Base
// ^ implements Sources/Shop/Base.swift::Priced
    var owner: Base?
    static func empty() {}
    func clear() -> Int {
        self.total(); super.save(); Cart.empty()
        // ^ calls Sources/Shop/Base.swift::Cart.total, Sources/Shop/Base.swift::Base.save, Cart.empty
        owner?.save()
        // ^ calls Sources/Shop/Base.swift::Base.save
        let base = Base(code: 1)
        // ^ calls Sources/Shop/Base.swift::Base.init(code:Int)
        base.save()
        // ^ likely calls Sources/Shop/Base.swift::Base.save
    }
    func each(vat: () -> Void, all: [Base]) {
        guard let save = all.handler else { return }
        vat(); save(); all.map { clear in clear() }
        // ^ nothing
        all[0].save()
        // ^ possibly calls Sources/Shop/Base.swift::Base.save
    }
    func sort() {
        switch consume owner {
        #if os(iOS)
        case .none: break
        #endif
        default: break
        }
    }
    static func == (a: Cart, b: Cart) -> Bool { true }
}
enum Size { case small }
"""

SCALA = """
#- core/Base.scala
package shop
package core
trait Priced { def total: Int }
trait Audited { def save(): Unit = () }
class Base { def save(): Unit = () }
object Tax { def vat(net: Int) = net }
case class Item(name: String)
object Item { def apply(name: String, count: Int) = 1 }
#- Cart.scala
package shop
import shop.core.{Base => Model, Tax}
// ^ imports core/Base.scala
import core._
import Tax._
/** Holds items. */
class Cart(owner: Model) extends Model with Audited with Priced {
// ^ inherits core/Base.scala::Base
// ^ implements core/Base.scala::Audited, core/Base.scala::Priced
  val rate = 2
  def size = 1
  def total: Int = {
  // ^ overrides core/Base.scala::Priced.total
    save(); this.size; vat(rate)
    // ^ calls core/Base.scala::Audited.save, Cart.size, core/Base.scala::Tax.vat
    // ^ references Cart.rate
    owner.save(); Cart(); new Cart(owner)
    // ^ calls core/Base.scala::Base.save, Cart.apply, Cart
    Item("pen", 2)
    // ^ calls core/Base.scala::Item.apply
    Item("pen")
    // ^ nothing
  }
  def each(vat: Int => Int, all: List[Model]) = {
    vat(1); all.map { case Some(size) => size }
    // ^ nothing
    all.head.total
    // ^ possibly calls Cart.total, core/Base.scala::Priced.total
  }
}
object Cart { def apply() = 1 }
"""

BASH = """
#- lib/log.sh
LEVEL=1
say() { :; }
#- lib/other.sh
stray() { :; }
#- bin/run.sh
#!/bin/bash
source "$(dirname "$0")/../lib/log.sh"
# ^ imports lib/log.sh
readonly NAME=run
# Holds items.
function main {
  say "$(finish)" "$LEVEL"
  # ^ calls lib/log.sh::say, finish
  # ^ references lib/log.sh::LEVEL
  local NAME=1 say=2
  $say "$NAME"
  # ^ nothing
  # ^ references
  stray
  # ^ possibly calls lib/other.sh::stray
}
finish() { :; }
trap finish EXIT
# ^ calls finish
#- test/helper.bash
. "$ROOT/lib/log.sh"
# ^ likely imports lib/log.sh
prepare() { :; }
#- test/run.bats
load helper
@test "prepares twice" {
  run prepare
  # ^ calls test/helper.bash::prepare
}
"""

LUA = """
#- src/shop/tax.lua
local M = {}
function M.vat(net) end
M.round = function(net) end
return M
#- src/shop/base/init.lua
local Base = {}
function Base:save() end
function Base:total() end
function Base:error() error("no") end
-- ^ nothing
return Base
#- src/shop/util.lua
local function slug() end
function announce() end
return { slug = slug, trim = function() end }
#- src/shop/cart.lua
local tax = require("shop.tax")
-- ^ imports src/shop/tax.lua
local Base, slug = require "shop.base", require("shop.util").slug
local later
--- Holds items.
local Cart = setmetatable({}, { __index = Base })
-- ^ inherits src/shop/base/init.lua::Base
local function clear() later() end
-- ^ calls later
function Cart:total(other)
-- ^ overrides src/shop/base/init.lua::Base.total
  tax.vat(1); tax.round(1); slug()
  -- ^ calls src/shop/tax.lua::M.vat, src/shop/tax.lua::M.round, src/shop/util.lua::slug
  self:save(); clear(); require("shop.util").trim()
  -- ^ calls src/shop/base/init.lua::Base.save, clear, src/shop/util.lua::trim
  announce()
  -- ^ likely calls src/shop/util.lua::announce
  other:save()
  -- ^ possibly calls src/shop/base/init.lua::Base.save
  local rate = tax.rate
  print(rate)
  -- ^ references
end
function later(clear)
  for _, slug in pairs(clear) do clear(); slug() end
  -- ^ nothing
end
"""

PROJECTS = {"swift": SWIFT, "scala": SCALA, "bash": BASH, "lua": LUA}
# For each language, this lists the symbols of one file in order.
OUTLINES = {
    "swift": (
        "Sources/Shop/Cart.swift",
        "class Cart, variable Cart.owner, method Cart.empty, method Cart.clear, method Cart.each, "
        "method Cart.sort, method Cart.==, enum Size, variable Size.small",
    ),
    "scala": (
        "Cart.scala",
        "class Cart, variable Cart.owner, variable Cart.rate, method Cart.size, method Cart.total, method Cart.each, "
        "class Cart, method Cart.apply",
    ),
    "bash": ("bin/run.sh", "variable NAME, function main, function finish"),
    "lua": ("src/shop/cart.lua", "class Cart, function clear, method Cart.total, function later"),
}
DOCUMENTED = {
    "swift": "final class Cart: Base",
    "scala": "class Cart(owner: Model) extends Model with Audited with Priced",
    "bash": "function main",
    "lua": "local Cart = setmetatable({}, { __index = Base })",
}


def definitions(language, path):
    facts = language_of(path).extract(path, split_files(PROJECTS[language])[path])
    assert facts.problem is None
    return facts.definitions[1:]


@pytest.mark.parametrize("language", PROJECTS)
def test_edges(check, language):
    check(PROJECTS[language])


@pytest.mark.parametrize("language", PROJECTS)
def test_symbols_have_kinds_signatures_and_docs(language):
    path, outline = OUTLINES[language]
    found = definitions(language, path)
    assert [f"{symbol.kind} {symbol.qualified_name}" for symbol in found] == outline.split(", ")
    assert [symbol.signature for symbol in found if symbol.doc == "Holds items."] == [DOCUMENTED[language]]


def test_bats_test_is_a_function_named_by_its_title():
    assert [
        (test.name, test.start_line, test.end_line, test.is_test) for test in definitions("bash", "test/run.bats")
    ] == [("prepares twice", 2, 5, True)]


def test_private_key_in_a_script_is_masked(project):
    project.write("deploy.sh", "KEY='-----BEGIN RSA PRIVATE KEY-----\nabcdefghijkl'\n")
    assert "2\t<redacted>'\n" in project.show("deploy.sh").markdown


@pytest.mark.parametrize("language", PROJECTS)
@pytest.mark.slow
def test_update_equals_rebuild_as_each_file_is_deleted(project, language):
    project.load(PROJECTS[language]).update()
    for path in split_files(PROJECTS[language]):
        (project.root / path).unlink()
        assert project.dump() == project.rebuilt().dump()


@pytest.mark.parametrize("language", PROJECTS)
@pytest.mark.slow
def test_half_typed_code_gives_what_parsed(language):
    for path, text in split_files(PROJECTS[language]).items():
        for cut in range(0, len(text), 7):
            for broken in (text[:cut], text[:cut] + text[cut + 5 :]):
                file, *symbols = language_of(path).extract(path, broken).definitions
                assert all(1 <= symbol.start_line <= symbol.end_line <= file.end_line for symbol in symbols)


@pytest.mark.parametrize("path", ["a.rb", "a.kt", "a.swift", "a.scala", "a.lua"])
def test_long_chains_and_deep_nesting_keep_every_call(path):
    text = "f()" + ".g()" * 600 + "\n" + "h(" * 150 + ")" * 150 + "\n"
    assert len(language_of(path).extract(path, text).body.sites) == 751


@pytest.mark.parametrize(
    ("test", "product"),
    [
        ("cart_spec.rb", "lib/inspec.rb"),
        ("cart_test.rb", "lib/latest.rb"),
        ("CartTest.php", "src/Latest.php"),
        ("app/src/androidTest/Fake.kt", "src/main/LoadTest.kt"),
        ("CartTest.kt", "Cart.kt"),
        ("CartTests.swift", "Sources/Cart.swift"),
        ("CartSpec.scala", "src/main/scala/Spec.scala"),
        ("cart.bats", "latest.sh"),
        ("cart_spec.lua", "rockspec.lua"),
    ],
)
def test_test_files_are_known(test, product):
    assert language_of(test).is_test(test)
    assert not language_of(product).is_test(product)


def test_no_grammar_or_adapter_is_loaded_before_a_file_needs_it():
    script = "import sys, synapses_graph.languages; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if name.startswith("tree_sitter") or name.endswith(".adapter")] == []
