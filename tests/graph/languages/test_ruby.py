"""See carets.py for the notation."""

from synapses_graph.languages import language_of
from workspace import ids, split_files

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


def test_constants_are_found_by_nesting_then_ancestors_without_any_require(check):
    check("""
#- app/models/user.rb
class User < ApplicationRecord
  LIMIT = 1
end
#- app/models/admin/user.rb
class Admin::User < User
  # ^ inherits app/models/user.rb::User
  def limit = LIMIT
  # ^ references app/models/user.rb::User.LIMIT
end
#- app/services/admin/audit.rb
module Admin
  class Error < Error; end
  # ^ inherits lib/error.rb::Error
  class Audit
    def run = [User, ::User]
    # ^ references app/models/admin/user.rb::Admin.User, app/models/user.rb::User
  end
end
#- app/services/admin/purge.rb
class Admin::Purge
  def run = User
  # ^ references app/models/user.rb::User
  def other = [Faker::User, Admin::Missing, Stub]
  # ^ references
end
#- lib/error.rb
class Error < StandardError; end
#- spec/stub_spec.rb
class Stub; end
""")


def test_reopened_classes_share_their_members_but_programs_do_not(check):
    check("""
#- a/lib/cart.rb
class Cart
  def total = tax
  # ^ calls a/lib/cart/tax.rb::Cart.tax
  def reset = forget
  # ^ nothing
end
#- a/lib/cart/tax.rb
class Cart
  def tax = total
  # ^ calls a/lib/cart.rb::Cart.total
end
def Cart.empty = new
Cart.class_eval { def size; end }
class String
  def slug; end
end
#- a/test/helper.rb
class Cart
  def forget; end
end
Cart.empty.size; "A".strip.slug
# ^ calls a/lib/cart/tax.rb::Cart.empty, a/lib/cart/tax.rb::String.slug
# ^ likely calls a/lib/cart/tax.rb::Cart.size
#- b/lib/cart.rb
class Cart
  def tax; end
  def total = tax
  # ^ calls Cart.tax
end
""")


def test_methods_are_looked_up_in_rubys_order(check):
    check("""
#- a.rb
module First; def name; end; end
module Second; def name = super; end
# ^ likely calls First.name
module Wrapper; def save = super; end
# ^ likely calls Cart.save
module Finder; def find; end; end
module Util
  def slug; end
  module_function :slug
  def hidden; end
  module_function
  if FAST
    def now; end
  else
    def now; end
  end
end
module Tool; extend self; def run; end; end
class Base
  def self.build; end
  def name; end
end
class Cart < Base
  include First
  include Second
  prepend Wrapper
  extend Finder
  class << self
    attr_accessor :store
    def build = super
    # ^ calls Base.build
    # ^ overrides Base.build
    def save = find
    # ^ calls Finder.find
  end
  def save = name
  # ^ calls Second.name
  def wrong = find
  # ^ possibly calls Finder.find
end
Cart.new.save; Cart.save; Cart.store = 1
# ^ calls Cart, Wrapper.save, Cart.save(self), Cart.store
Util.slug; Tool.run; Util.hidden
# ^ calls Util.slug, Tool.run
# ^ possibly calls Util.hidden
Util.now
# ^ calls Util.now
# ^ possibly calls Util.now#2
""")


def test_a_module_calls_its_includers_where_they_agree(check):
    check("""
#- lib/priced.rb
module Priced
  extend ActiveSupport::Concern
  included do
    class_attribute :currency
    def self.priced? = cheapest
    # ^ calls Priced.cheapest
  end
  class_methods do
    def cheapest = catalog
    # ^ likely calls lib/book.rb::Book.catalog
  end
  def gross = net + rate
  # ^ likely calls lib/book.rb::Book.net
  # ^ possibly calls lib/book.rb::Book.rate, lib/book.rb::Pen.rate
end
module Tagged
  def self.included(base)
    base.extend(ClassMethods)
    base.class_attribute :tag
  end
  module ClassMethods
    def tags; end
  end
end
#- lib/book.rb
class Book
  include Priced, Tagged
  def self.catalog; end
  def net; end
  def rate = currency
  # ^ calls lib/priced.rb::Priced.currency
end
class Pen
  include Priced
  def rate; end
end
class Stranger; def net; end; end
Book.cheapest; Book.priced?; Book.tags
# ^ calls lib/priced.rb::Priced.cheapest, lib/priced.rb::Priced.priced?, lib/priced.rb::Tagged.ClassMethods.tags
Book.tag = Book.new.tag
# ^ calls Book, lib/priced.rb::Tagged.tag
""")


def test_macros_define_methods_that_have_types(check):
    check("""
#- a.rb
class Store
  def read; end
  def write; end
end
Line = Data.define(:sku) do
  def label = sku
  # ^ calls Line.sku
end
class Point < Struct.new(:x); end
class Cart
  extend Forwardable
  attr_reader :store
  delegate :read, to: :store, prefix: true
  # ^ calls Cart.store
  # ^ likely calls Store.read
  def_delegator :@store, :write, :save
  # ^ likely calls Store.write
  def initialize = @store = Store.new
  def cache = @cache ||= Store.new
  alias memo cache
  # ^ calls Cart.cache
  define_method(:spare) { cache }
  # ^ calls Cart.cache
  def run
    store_read; save; Point.new.x = 1
    # ^ calls Cart.store_read, Cart.save, Point, Point.x
    memo.read; spare.write
    # ^ likely calls Store.read, Store.write
    # ^ calls Cart.memo, Cart.spare
  end
end
""")


def test_blocks_symbols_and_operators(check):
    check("""
#- a.rb
class Item
  def price; end
  def +(other) = self
  def [](key); end
  def []=(key, value); end
  def size=(value); end
  def size; end
end
class Failure < StandardError; def code; end; end
class Cart
  def initialize = @items = []
  def add = @items << Item.new
  def each_item = yield(Item.new)
  def locked = yield
  def run(unknown)
    @items.select { |item| item.size }.map(&:price)
    # ^ likely calls Item.size, Item.price
    @items.group_by { 1 }.each { |_, group| group.first.price }
    # ^ likely calls Item.price
    each_item { it.price }; locked { Item.new }.size
    # ^ likely calls Item.price, Item.size
    # ^ calls Cart.each_item, Cart.locked, Item
    item = Item.new
    (item + 1)[0] = item[1]; item.size += 1
    # ^ likely calls Item.+, Item.[]=, Item.[], Item.size, Item.size=
    send(:add); unknown + 1; @items.first(2).size; { locked: }
    # ^ calls Cart.add, Cart.locked
    method(:add)
    # ^ references Cart.add
    unknown.price if unknown.is_a?(Item)
    # ^ calls Item.price
    unknown.price
    # ^ possibly calls Item.price
    check(item)
  rescue Failure => error
    error.code
    # ^ calls Failure.code
  end
  def check(passed) = passed.price
  # ^ likely calls Item.price
end
""")


def test_written_types(check):
    check("""
#- lib/shop.rb
module Shop
  class Item; def price; end; end
  class Cart
    #: (Item, ?other: Array[Item]) -> Item?
    def inline(item, other: nil) = other.each { _1.price }
    # ^ likely calls Shop.Item.price
    sig { params(item: T.nilable(Item)).returns(T::Array[Item]) }
    def sorbet(item) = item.price
    # ^ calls Shop.Item.price
    # @param item [Item, nil] what to add
    def yard(item) = item.price
    # ^ likely calls Shop.Item.price
    def filed(item) = item.price
    # ^ calls Shop.Item.price
    def run
      inline(1).price
      # ^ calls Shop.Cart.inline, Shop.Item.price
      sorbet(1).first.price
      # ^ calls Shop.Cart.sorbet, Shop.Item.price
      filed(1).price
      # ^ calls Shop.Cart.filed, Shop.Item.price
      @last.price
      # ^ calls Shop.Item.price
    end
  end
end
#- sig/shop.rbs
module Shop
  class Cart
    @last: Item
    def filed: (Item item) -> Item
             | () -> nil
  end
end
""")


def test_rspec(check):
    check("""
#- lib/cart.rb
class Cart
  def total; end
  def empty?; end
end
#- spec/support/helpers.rb
module Helpers; def sign_in; end; end
RSpec.configure { |config| config.include Helpers }
RSpec.shared_examples "a total" do
  it("adds") { spare.total }
  # ^ likely calls spec/cart_spec.rb::Cart spec.spare, lib/cart.rb::Cart.total
end
#- spec/cart_spec.rb
RSpec.describe Cart do
  let(:spare) { described_class.new }
  # ^ calls lib/cart.rb::Cart
  before { sign_in }
  # ^ calls spec/support/helpers.rb::Helpers.sign_in
  it_behaves_like "a total"
  # ^ references spec/support/helpers.rb::a total
  describe "#total" do
    # ^ likely references lib/cart.rb::Cart.total
    it "is zero" do
      subject.total
      # ^ calls lib/cart.rb::Cart.total
      allow(spare).to receive(:total).and_return(1)
      # ^ likely references lib/cart.rb::Cart.total
      is_expected.to be_empty
      # ^ references lib/cart.rb::Cart.empty?
      create(:cart).total
      # ^ likely calls lib/cart.rb::Cart.total
    end
  end
end
""")


def test_examples_are_test_symbols():
    text = """
describe Cart, "#total" do
  let(:cart) { 1 }
  it { is_expected.to be }
end
class CartTest < Minitest::Test
  test "adds, twice" do
  end
end
"""
    found = language_of("a.rb").extract("test/cart_test.rb", text).definitions[1:]
    assert [f"{symbol.kind} {symbol.qualified_name}" for symbol in found if symbol.is_test] == [
        "module Cart total",
        "method Cart total.cart",
        "function Cart total.is_expected.to be",
        "class CartTest",
        "function CartTest.adds twice",
    ]


def test_a_missing_end_costs_no_other_method():
    text = "class A\n  def a\n    b <<-X\nit's\n    X\n    c do |x|\n      x\n  end\n\n  def d\n  end\nend\n"
    facts = language_of("a.rb").extract("a.rb", text)
    assert facts.problem == "syntax error near line 6"
    assert [symbol.qualified_name for symbol in facts.definitions[1:]] == ["A", "A.a", "A.d"]


def test_a_fallback_or_a_name_only_suggests_a_class(check):
    check("""
#- lib/user.rb
class User < Record
  def self.current = Store[:user] || Guest.new
  def name; end
end
class Guest < User
  def name; end
end
class Robot; def beep; end; end
def greet(user, other)
  User.current.name
  # ^ likely calls User.name
  # ^ calls User.current
  user.name
  # ^ likely calls User.name
  user.beep
  # ^ possibly calls Robot.beep
  other.name
  # ^ possibly calls User.name, Guest.name
end
""")


def test_a_scripts_include_and_a_matcher_are_not_mixed_into_other_objects(check):
    check("""
#- lib/util.rb
module Util; def title; end; end
class Post < ActiveRecord::Base; end
#- bin/run.rb
include Util
title
# ^ calls lib/util.rb::Util.title
Post.new.title
# ^ calls lib/util.rb::Post
#- lib/tasks/old.rake
class ::Post; def draft?; end; end
#- lib/feed.rb
def feed = Post.new.draft?
# ^ calls lib/util.rb::Post
# ^ possibly calls lib/tasks/old.rake::Post.draft?
#- spec/post_spec.rb
describe Post do
  # ^ inherits
  before { expect(Post.ancestors).not_to include(Util) }
end
""")


def test_ruby_4_parses_whole():
    text = (
        "def a(x)\n  x\n    && b\n    || c\n    and d\nend\nprivate def b = puts 'x'\ndef c(*, **, &) = d(*, **, &)\n"
        "def d(&)\n  tag.div id: 1,\n    & # the block\nend\ndef e(&)\n  each &\nend\ndef f; end\n"
    )
    facts = language_of("a.rb").extract("a.rb", text)
    assert (facts.problem, [symbol.name for symbol in facts.definitions[1:]]) == (None, list("abcdef"))


def test_an_instance_method_is_found_as_ruby_writes_it(project):
    project.load(RUBY)
    assert ids(project.show("Shop::Cart#call"))[0] == "lib/shop/cart.rb::Shop.Cart.call"


def test_a_new_reopening_includer_or_signature_relinks_its_users(project):
    project.load("#- lib/cart.rb\nclass Cart\n  include Priced\n  def run(x) = tax + x.net\nend\n")
    project.update()
    for path, text, target, caller in [
        ("lib/cart/tax.rb", "class Cart\n  def tax; end\nend\n", "Cart.tax", "lib/cart.rb::Cart.run"),
        ("lib/priced.rb", "module Priced\n  def net = run\nend\n", "Cart.run", "lib/priced.rb::Priced.net"),
        ("sig/a.rbs", "class Cart\n  def run: (Cart) -> void\nend\n", "Priced.net", "lib/cart.rb::Cart.run"),
    ]:
        project.write(path, text)
        project.update()
        calls = [row for row in project.dump() if row.get("kind") == "calls" and row["confidence"] != "possible"]
        assert [row["source"] for row in calls if row["target"].endswith(target)] == [caller]
        assert project.exported() == project.rebuilt().exported()
