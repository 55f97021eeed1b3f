"""See carets.py for the notation."""

import pytest

from synapses_graph.index.dependencies import dotted_name_at
from synapses_graph.languages import language_of
from workspace import split_files

PHP = r"""
#- src/Base.php
<?php
namespace Shop\Core;
interface Priced { function total(); }
trait Audited { function audit() {} function save() {} }
class Base { function save() {} static function make() {} }
function vat() {}
#- helpers.php
<?php
function slug() {}
class Cart { static function open() {} }
#- src/Cart.php
<?php
namespace Shop;
use Shop\Core\{Base as Model, Audited};
// ^ imports src/Base.php
use function Shop\Core\vat;
require __DIR__ . '/../helpers.php';
// ^ imports helpers.php

/** Holds items. */
#[Entity]
final class Cart extends Model implements Core\Priced {
// ^ inherits src/Base.php::Base
// ^ implements src/Base.php::Priced, src/Base.php::Audited
    use Audited;
    const RATE = 2;
    function __construct(private ?Model $owner) {}
    static function open() {}
    function total(Model $model, $other, $slug) {
    // ^ overrides src/Base.php::Priced.total
        $this->audit(); self::open(); Model::make();
        // ^ calls src/Base.php::Audited.audit, Cart.open, src/Base.php::Base.make
        parent::save();
        // ^ calls src/Base.php::Base.save
        vat(); slug(); \Cart::open();
        // ^ calls src/Base.php::vat, helpers.php::slug, helpers.php::Cart.open
        $this->owner?->save();
        // ^ calls src/Base.php::Base.save
        $model->save(new Cart(static::RATE));
        // ^ calls src/Base.php::Base.save, Cart.__construct
        $slug();
        // ^ nothing
        $other->audit();
        // ^ possibly calls src/Base.php::Audited.audit
    }
}
enum Size { case Small; }
"""


def definitions(path):
    facts = language_of(path).extract(path, split_files(PHP)[path])
    assert facts.problem is None
    return facts.definitions[1:]


def test_edges(check):
    check(PHP)


def test_symbols_have_kinds_signatures_and_docs():
    found = definitions("src/Cart.php")
    assert [f"{symbol.kind} {symbol.qualified_name}" for symbol in found] == [
        "class Cart",
        "variable Cart.RATE",
        "method Cart.__construct",
        "variable Cart.owner",
        "method Cart.open",
        "method Cart.total",
        "enum Size",
        "variable Size.Small",
    ]
    assert [symbol.signature for symbol in found if symbol.doc == "Holds items."] == [
        r"final class Cart extends Model implements Core\Priced"
    ]


def test_names_follow_imports_and_ignore_case(check):
    check(r"""
#- lib.php
<?php
namespace Lib { class Pdf { const A4 = 1; static function render() {} } function tax() {} const RATE = 1; }
namespace { function tax() {} function strlen2() {} class Exception2 {} define('LIMIT', 3); }
#- app.php
<?php
namespace App;
use Lib as L, Vendor\Mailer;
use function Vendor\strlen2;
use const Lib\RATE as R;
class Mail { static function send() {} }
function run() {
    \LIB\PDF::RENDER(); L\Tax(); tax(); namespace\Mail::send();
    // ^ calls lib.php::Pdf.render, lib.php::tax, lib.php::tax#2, Mail.send
    Mailer::send(); strlen2(); new Exception2(); (new Mailer)->send();
    // ^ nothing
    return [R, LIMIT, limit, L\Pdf::A4, 'Lib\Pdf'];
    // ^ references lib.php::RATE, lib.php::LIMIT, lib.php::Pdf, lib.php::Pdf.A4
}
""")


def test_traits_enums_and_late_binding(check):
    check(r"""
#- a.php
<?php
trait Loud { function say() {} function save() {} static function make(): self {} }
trait Soft { function say() {} }
class Base { function save() {} static function open(): static {} function with() { return $this; } }
enum Size: string { case Small = 's'; function label() {} }
class Cart extends Base {
    use Loud, Soft { Soft::say insteadof Loud; Loud::say as protected shout; save as keep; }
    function total() {
        $this->say();
        // ^ calls Soft.say
        $this->shout(); $this->keep();
        // ^ calls Loud.say, Loud.save
        parent::save();
        // ^ calls Base.save
        Cart::make()::open()->total();
        // ^ calls Loud.make, Base.open, Cart.total
        $this->with()->total();
        // ^ calls Base.with
        // ^ likely calls Cart.total
        foreach (Size::cases() as $size) { $size->label(); }
        // ^ likely calls Size.label
        Size::from('s')->label();
        // ^ calls Size.label
        (new class extends Base { function extra() {} })->extra();
        // ^ calls Cart.total.Base.extra
    }
}
""")


ITEMS = """
#- items.php
<?php
class Item { function price() {} }
class Gift { function price() {} function wrap() {} }
"""


def test_documented_types(check):
    check(
        ITEMS
        + r"""
#- a.php
<?php
/**
 * @template T of object
 * @implements IteratorAggregate<int, T>
 * @phpstan-type Line array{item: Item, gifts?: list<Gift>}
 */
class Bag implements IteratorAggregate {
    /** @return T|null */
    function first() {}
    /**
     * @template U
     * @param class-string<U> $class
     * @return ($class is string ? U : null)
     */
    function make($class) {}
    /** @param callable(T): void $visit */
    function each(callable $visit) {}
    /** @return Gift[] */
    function gifts(): array {}
}
/** @extends Bag<Item> */
class Items extends Bag { function gifts(): array {} }
/** @phpstan-import-type Line from Bag */
class Till {
    /**
     * @param Line $line
     * @param array{Item, Gift} $pair
     * @param Missing $unknown
     * @param \Vendor\GiftCollection<int, Gift> $gifts
     */
    function run(Items $items, array $line, $pair, $unknown, $loose, $gifts) {
        foreach ($gifts as $gift) { $gift->price(); }
        // ^ likely calls items.php::Gift.price
        $items->first()->price(); $items->make(Gift::class)->wrap();
        // ^ calls Bag.first, Bag.make, items.php::Item.price, items.php::Gift.wrap
        $items->each(fn ($item) => $item->price());
        // ^ calls Bag.each, items.php::Item.price
        foreach ($items as $key => $item) { $item->price(); }
        // ^ likely calls items.php::Item.price
        array_map(fn ($gift) => $gift->price(), $items->gifts());
        // ^ calls Items.gifts, items.php::Gift.price
        $line['item']->price(); $line['gifts'][0]->wrap();
        // ^ calls items.php::Item.price, items.php::Gift.wrap
        [, $second] = $pair; $second->price();
        // ^ likely calls items.php::Gift.price
        $unknown->price();
        // ^ nothing
        /** @var Gift $found */
        // ^ references items.php::Gift
        $found = $items->first();
        $found->price();
        // ^ calls items.php::Gift.price
        /** @var Item $each */
        foreach ($loose as $each) { $each->price(); }
        // ^ calls items.php::Item.price
    }
}
"""
    )


def test_variables_follow_assignments_and_tests(check):
    check(
        ITEMS
        + r"""
#- a.php
<?php
class Till {
    private $last;
    private array $gifts = [];
    function __construct(Item $item) { $this->last = $item; $this->gifts[] = new Gift(); }
    function run($any, Item $item) {
        $this->last->price(); end($this->gifts)->wrap();
        // ^ likely calls items.php::Item.price, items.php::Gift.wrap
        $own = function () { $item->wrap(); };
        // ^ possibly calls items.php::Gift.wrap
        $shared = function () use ($item) { $item->price(); };
        // ^ calls items.php::Item.price
        $item = new Gift();
        $item->price();
        // ^ likely calls items.php::Gift.price
        if ($any instanceof Item && $any->price()) { return; }
        // ^ calls items.php::Item.price
        $any->wrap();
        // ^ possibly calls items.php::Gift.wrap
        if ($this->last instanceof Countable) { $this->last->price(); }
        // ^ likely calls items.php::Item.price
        if (!$any instanceof Gift) { throw new Exception(); }
        $any->price();
        // ^ calls items.php::Gift.price
        try { $made = new Item(); } catch (Gift $error) { $error->wrap(); }
        // ^ calls items.php::Item, items.php::Gift.wrap
    }
}
"""
    )


def test_documented_members_and_magic_methods(check):
    check(
        ITEMS
        + r"""
#- a.php
<?php
/**
 * @property-read Item $item
 * @property Gift $extra
 * @method static Gift gift(int $id)
 * @mixin Gift
 * @mixin Proxy
 */
class Proxy {
    function __call($name, $arguments) {}
    function __invoke() {}
    function extra() {}
    function __toString() {}
    function offsetSet($key, $value) {}
}
class Real extends Proxy { static function gift($id) {} }
// ^ overrides Proxy.gift
function run(Proxy $proxy) {
    $proxy->item->price(); Proxy::gift(1)->wrap(); $proxy();
    // ^ calls items.php::Item.price, Proxy.gift, items.php::Gift.wrap, Proxy.__invoke
    // ^ references Proxy, Proxy.item
    $proxy->extra->wrap();
    // ^ calls items.php::Gift.wrap
    // ^ references Proxy.extra
    $proxy->wrap();
    // ^ likely calls items.php::Gift.wrap
    $proxy->missing();
    // ^ likely references Proxy.__call
    $proxy['a'] = "is $proxy";
    // ^ references Proxy.offsetSet, Proxy.__toString
}
"""
    )


def test_callables_attributes_and_hooks(check):
    check(
        ITEMS
        + r"""
#- a.php
<?php
function compare() {}
class Tag { function __construct(
    public string $label,
) {} }
class Shelf {
    #[Tag(label: 'x')]
    // ^ calls Tag.__construct
    // ^ references Tag, Tag.label
    public Item $item {
        set { $value->price(); }
        // ^ calls items.php::Item.price
    }
    function tidy($xs, Gift $gift) {
        usort($xs, [$gift, 'wrap']); usort($xs, 'compare'); $f = $this->item->price(...);
        // ^ references items.php::Gift.wrap, compare, Shelf.item, items.php::Item.price
        // ^ nothing
        array_map('Gift::wrap', [[Item::class, 'price'], ['Item', 'absent'], [$xs, 'tidy'], 'compare']);
        // ^ references items.php::Gift, items.php::Gift.wrap, items.php::Item, items.php::Item.price
    }
}
"""
    )


def test_phpunit_and_pest(check):
    check(
        ITEMS
        + r"""
#- tests/ItemTest.php
<?php
class ItemTest extends PHPUnit\Framework\TestCase {
    static function rows() {}
    /** @dataProvider rows */
    // ^ references ItemTest.rows
    #[DataProviderExternal(Gift::class, 'wrap')]
    // ^ references items.php::Gift, items.php::Gift.wrap
    function testPrice($any) {
        $gift = $this->getMockBuilder(Gift::class)->onlyMethods(['wrap'])->getMock();
        // ^ references items.php::Gift, items.php::Gift.wrap
        $gift->expects($this->once())->method('price')->willReturn(1);
        // ^ likely references items.php::Gift.price
        Mockery::mock(Item::class)->makePartial()->shouldReceive('price');
        // ^ references items.php::Item, items.php::Item.price
        $this->assertInstanceOf(Item::class, $any);
        $any->price();
        // ^ calls items.php::Item.price
    }
}
#- tests/Feature/GiftTest.php
<?php
beforeEach(function () { $this->gift = new Gift(); });
it('wraps', function () { $this->gift->wrap(); });
// ^ likely calls items.php::Gift.wrap
"""
    )


def test_pest_titles_are_symbols_only_in_tests():
    text = "<?php\ndescribe('cart', function () {\n  it('adds, up', fn () => 1)\n    ->with([1]);\n});\n"
    found = language_of("a.php").extract("tests/CartTest.php", text).definitions[1:]
    assert [(d.kind, d.qualified_name, d.start_line, d.end_line) for d in found] == [
        ("module", "cart", 2, 5),
        ("function", "cart.adds up", 3, 4),
    ]
    assert language_of("a.php").extract("src/cart.php", text).definitions[1:] == []


def test_php_8_5_parses_whole():
    text = """<?php
#[Deprecated]
const OLD = 1;
class Cart {
    const Closure MAKE = static function () {};
    public static protected(set) int $count = 0;
    function __construct(final public int $a, public private(set) ?Cart $b, protected(set) int $c) {}
    function copy() { (void) $this->copy(); return clone($this, ['a' => 1]) |> trim(...); }
}
new Cart(1)->copy();
"""
    facts = language_of("a.php").extract("a.php", text)
    assert facts.problem is None
    names = [definition.name for definition in facts.definitions[1:]]
    assert names == ["OLD", "Cart", "MAKE", "count", "__construct", "a", "b", "c", "copy"]


COMPOSER = r"""
#- composer.json
{"autoload": {"psr-4": {"Shop\\": "src/"}}}
#- src/Tax.php
<?php namespace Shop; class Tax { static function rate() {} }
#- old/Tax.php
<?php namespace Shop; class Tax { static function rate() {} }
#- vendor/acme/mail/Mailer.php
<?php namespace Acme; class Mailer { static function send() {} }
#- old/run.php
<?php
Shop\Tax::rate(); Acme\Mailer::send();
// ^ calls src/Tax.php::Tax.rate
"""


def test_composer_chooses_between_copies_and_vendor_is_external(check, project):
    check(COMPOSER)
    project.write("composer.json", r'{"autoload": {"psr-4": {"Shop\\": ["old"]}}}')
    project.update()
    assert project.callers("old/Tax.php::Tax.rate") == ["old/run.php"]
    assert project.dump() == project.rebuilt().dump()


@pytest.mark.parametrize("written", [r"\Shop\Core\Cart::$owner", r"Shop\Core\Cart->owner"])
def test_a_symbol_is_found_as_php_spells_it(project, written):
    for folder in ("Core", "Old"):
        project.write(f"src/{folder}/Cart.php", f"<?php namespace Shop\\{folder}; class Cart {{ public $owner; }}")
    assert [entity["id"] for entity in project.impact(written).data["symbols"]] == ["src/Core/Cart.php::Cart.owner"]


def test_an_external_name_is_a_dependency_however_it_is_written():
    text = "<?php\nnamespace A;\nuse Doctrine\\ORM as O;\nO\\Query::make();\nnew \\Doctrine\\Row();\ndd(1);\n"
    body = language_of("a.php").extract("a.php", text).body
    names = {(line, dotted_name_at(body.expressions, row)[0]) for _, _, line, row in body.sites}
    assert sorted((line, ".".join(parts)) for line, parts in names) == [
        (3, "Doctrine.ORM"),
        (4, "Doctrine.ORM.Query"),
        (4, "Doctrine.ORM.Query.make"),
        (5, "Doctrine.Row"),
        (6, "dd"),
    ]


def test_globals_have_the_class_that_a_script_assigns(check):
    check(
        ITEMS
        + """
#- boot.php
<?php
$item = new Item();
function boot() { $GLOBALS['gift'] = new Gift(); $local = new Gift(); }
#- a.php
<?php
function run() {
    global $item, $local;
    $item->price(); $GLOBALS['gift']->wrap();
    // ^ likely calls items.php::Item.price, items.php::Gift.wrap
    $local->wrap();
    // ^ possibly calls items.php::Gift.wrap
}
"""
    )


def test_a_method_from_an_interfaces_external_base_may_be_the_projects(check):
    check("""
#- a.php
<?php
interface Store extends Vendor\\Store {}
class Disk implements Store { function flush() {} }
class Cache extends Vendor\\Cache {}
function run(Store $store, Cache $cache) {
    $store->flush();
    // ^ possibly calls Disk.flush
    $cache->flush();
    // ^ nothing
}
""")


@pytest.mark.parametrize("written", ["Cart.php::Cart.$owner", "Cart.$owner"])
def test_a_query_and_a_rule_may_write_a_property_with_its_dollar_sign(project, written):
    project.write("Cart.php", "<?php\nclass Cart { public $owner; }\n")
    project.write("use.php", "<?php\nfunction show(Cart $cart) { return $cart->owner; }\n")
    project.write("synapses.json", f'{{"rules": [{{"id": "hidden", "to": "{written}"}}]}}')
    assert project.show(written).data["entities"][0]["id"] == "Cart.php::Cart.owner"
    assert [violation["path"] for violation in project.rules.check().data["violations"]] == ["use.php"]
