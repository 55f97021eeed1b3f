"""See carets.py for the notation."""

from synapses_graph.languages import language_of
from workspace import split_files

KOTLIN = """
#- core/Store.java
package shop.core;
public class Store {
    public static void open() {}
    void check(shop.Cart cart) { cart.clear(); }
    // ^ calls Cart.kt::Cart.clear
}
#- core/Base.kt
package shop.core
interface Priced { fun total(): Int }
open class Base { open fun save() {} }
fun vat(net: Int) = net
fun vat(net: Int, rate: Int) = net
private fun secret() {}
#- Cart.kt
package shop
import shop.core.Base as Model
// ^ imports core/Base.kt
import shop.core.*
/** Holds items. */
class Cart(val owner: Model, size: Int = 0) : Model(), Priced {
// ^ inherits core/Base.kt::Base
// ^ implements core/Base.kt::Priced
    constructor() : this(Model())
    companion object {
        const val RATE = 2
        fun empty() = Cart()
        // ^ calls Cart.constructor
    }
    fun clear() {}
    override fun total(): Int {
    // ^ overrides core/Base.kt::Priced.total
        clear(); super.save(); Store.open()
        // ^ calls Cart.clear, core/Base.kt::Base.save, core/Store.java::Store.open
        owner.save(); Cart.empty(); Cart(owner)
        // ^ calls core/Base.kt::Base.save, Cart.Companion.empty, Cart
        secret()
        // ^ nothing
        return vat(1, RATE)
        // ^ calls core/Base.kt::vat(Int,Int)
    }
    fun each(clear: () -> Unit, all: List<Model>) {
        clear(); listOf(clear).forEach { vat -> vat() }
        // ^ nothing
        all.first().save()
        // ^ calls core/Base.kt::Base.save
    }
}
enum class Size { SMALL }
fun Cart.reset() = this.clear()
// ^ calls Cart.clear
"""


def definitions(path):
    facts = language_of(path).extract(path, split_files(KOTLIN)[path])
    assert facts.problem is None
    return facts.definitions[1:]


def test_edges(check):
    check(KOTLIN)


def test_symbols_have_kinds_signatures_and_docs():
    found = definitions("Cart.kt")
    assert [f"{symbol.kind} {symbol.qualified_name}" for symbol in found] == [
        "class Cart",
        "variable Cart.owner",
        "method Cart.constructor",
        "class Cart.Companion",
        "variable Cart.Companion.RATE",
        "method Cart.Companion.empty",
        "method Cart.clear",
        "method Cart.total",
        "method Cart.each",
        "enum Size",
        "variable Size.SMALL",
        "function reset",
    ]
    assert [symbol.signature for symbol in found if symbol.doc == "Holds items."] == [
        "class Cart(val owner: Model, size: Int = 0) : Model(), Priced"
    ]


def test_scope_functions(check):
    check("""
#- a.kt
class Pen {
    fun reset() {}
    fun apply(total: Int): Int = total
    fun run() {}
    fun use(block: () -> Unit) {}
}
class Page {
    fun reset() {}
    fun turn() {}
    fun f(pen: Pen) {
        pen.apply { reset(); turn() }
        // ^ calls Pen.reset, Page.turn
        pen.run { this.reset() }
        // ^ calls Pen.reset
        with(pen) { reset() }
        // ^ calls Pen.reset
        pen.also { reset() }
        // ^ calls Page.reset
        pen.use { pen.apply(1) }
        // ^ calls Pen.use, Pen.apply
    }
}
""")
