"""See carets.py for the notation."""

from synapses_graph.languages import language_of
from workspace import split_files

RUBY = """
#- lib/shop.rb
module Shop
  RATE = 2
  def self.open; end
end
#- lib/shop/base.rb
module Shop
  module Audited
    def audit; end
  end
  def self.close; end
  class Base
    def save; end
    def total; end
  end
end
#- lib/shop/util.rb
def helper; end
module Util
  module_function
  def slug; end
end
#- lib/shop/cart.rb
require "shop/base"
# ^ imports lib/shop/base.rb
require_relative "util"
# ^ imports lib/shop/util.rb
require "base"
# ^ imports
module Shop
  # Holds items.
  class Cart < Base
    # ^ inherits lib/shop/base.rb::Shop.Base, lib/shop/base.rb::Shop.Audited
    include Audited
    attr_reader :items, :owner
    def initialize(items); end
    def self.call = new([]).call
    # ^ calls Shop.Cart.call
    # ^ likely calls Shop.Cart.initialize
    def call
      save; self.audit; helper
      # ^ calls lib/shop/base.rb::Shop.Base.save, lib/shop/base.rb::Shop.Audited.audit, lib/shop/util.rb::helper
      Shop.open; Shop.close; Util.slug
      # ^ calls lib/shop.rb::Shop.open, lib/shop/base.rb::Shop.close, lib/shop/util.rb::Util.slug
      items * RATE
      # ^ references lib/shop.rb::Shop.RATE
      # ^ calls Shop.Cart.items
      self.class.call
      # ^ calls Shop.Cart.call(self)
    end

    # Adds up.
    private def total(save,
                      other)
      # Not the doc.
      super
      # ^ calls lib/shop/base.rb::Shop.Base.total
      save; other.each { |audit| audit }
      # ^ nothing
      other.save
      # ^ possibly calls lib/shop/base.rb::Shop.Base.save
    end
  end
end
#- run.rb
cart = Shop::Cart.new([])
# ^ calls lib/shop/cart.rb::Shop.Cart.initialize
cart.save
# ^ likely calls lib/shop/base.rb::Shop.Base.save
thing = Shop::Base.new
thing = fetch if stale
thing.save
# ^ likely calls lib/shop/base.rb::Shop.Base.save
Shop::Base.save
# ^ possibly calls lib/shop/base.rb::Shop.Base.save
"""


def definitions(path):
    facts = language_of(path).extract(path, split_files(RUBY)[path])
    assert facts.problem is None
    return facts.definitions[1:]


def test_edges(check):
    check(RUBY)


def test_symbols_have_kinds_signatures_and_docs():
    found = definitions("lib/shop/cart.rb")
    assert [f"{symbol.kind} {symbol.qualified_name}" for symbol in found] == [
        "module Shop",
        "class Shop.Cart",
        "method Shop.Cart.items",
        "method Shop.Cart.owner",
        "method Shop.Cart.initialize",
        "method Shop.Cart.call",
        "method Shop.Cart.call",
        "method Shop.Cart.total",
    ]
    assert [symbol.signature for symbol in found if symbol.doc == "Holds items."] == ["class Cart < Base"]


def test_header_ends_at_the_parameters_and_not_at_the_first_statement():
    total = definitions("lib/shop/cart.rb")[-1]
    assert (total.signature, total.doc) == ("def total(save, other)", "Adds up.")
    assert (total.header_end - total.start_line, total.end_line - total.start_line) == (1, 9)


def test_scripts_do_not_share_a_class_by_its_name(check):
    check("""
#- a.rb
class App
  def run; end
end
#- tools/b.rb
class App
  def run; end
end
App.new.run
# ^ calls App, App.run
""")


def test_classes_made_with_a_block(check):
    check("""
#- a.rb
Point = Struct.new(:x, :y) do
  def norm; scale; end
  # ^ calls Point.scale
  def scale; end
end
Pixel = Class.new(Point) { def draw; norm; end }
# ^ inherits Point
def use; Pixel.new.norm; end
# ^ calls Pixel, Point.norm
""")
