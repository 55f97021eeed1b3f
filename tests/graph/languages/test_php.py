"""See carets.py for the notation."""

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
        "variable Cart.$owner",
        "method Cart.open",
        "method Cart.total",
        "enum Size",
        "variable Size.Small",
    ]
    assert [symbol.signature for symbol in found if symbol.doc == "Holds items."] == [
        r"final class Cart extends Model implements Core\Priced"
    ]
