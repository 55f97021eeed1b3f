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


def test_a_signature_leaves_out_annotations():
    text = 'class A {\n    @get:Json(name = "f(g(1))")\n    val size: Int = 0\n}\n'
    assert language_of("a.kt").extract("a.kt", text).definitions[2].signature == "val size: Int = 0"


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


def test_extensions_need_an_import_and_a_fitting_receiver(check):
    check("""
#- text/Slugs.kt
package text
fun String.slug(): String = this
fun List<String>.slug(): String = ""
fun Context.showToast(message: String) {}
fun Context.hide() {}
val String.initial: Char get() = 'a'
val Int.initial: Char get() = 'a'
#- other/Slugs.kt
package other
fun String.slug(): String = this
#- Shop.kt
package shop
import text.slug
// ^ imports text/Slugs.kt
import text.initial
import text.showToast as toast
open class Item { fun price() = 1 }
class Book : Item() { companion object }
fun Item.price() = 2
fun Item.label() = price()
// ^ calls Item.price
fun Book.label() = ""
fun Book.Companion.blank() = Book()
fun Activity.close() {}
fun <T : Item> T.copied(): T = this
class Shelf {
    fun Item.place() {}
    fun fill(book: Book, item: Item?, names: List<String>, screen: Fragment) {
        "a".slug(); book.place(); item?.label()
        // ^ calls text/Slugs.kt::slug(String), Shelf.place, label(Item)
        names.slug().initial
        // ^ calls text/Slugs.kt::slug(List<String>)
        // ^ references text/Slugs.kt::initial(String)
        Book.blank().copied().label()
        // ^ calls blank, copied, label(Book)
        screen.requireContext().toast("a"); screen.hide()
        // ^ likely calls text/Slugs.kt::showToast
        screen.close()
        // ^ possibly calls close
    }
}
""")


def test_lambdas_get_their_receivers_and_parameters_from_the_callee(check):
    check("""
#- a.kt
class Row { fun cell() {}; fun text() {} }
class Table { fun row(build: Row.() -> Unit) {}; fun text() {}; fun close() {} }
typealias Builder<T> = T.(Row) -> Unit
fun table(title: String = "", build: Builder<Table>): Table = Table()
fun interface Listener { fun on(row: Row) }
fun listen(listener: Listener) {}
fun page(rows: List<Row>, byName: Map<String, Row>, extra: Row.() -> Unit) {
    table {
        row { cell(); text(); this@table.close(); it.cell() }
        // ^ calls Table.row, Row.cell, Row.text, Table.close
        text()
        // ^ calls Table.text
    }
    rows.map { table { } }.first().also { run { it.close() } }
    // ^ calls table, Table.close
    byName.forEach { (_, row) -> row.cell() }
    // ^ calls Row.cell
    rows.sortedWith(compareBy { it.cell() })
    // ^ calls Row.cell
    listen { it.text() }; Listener { row -> row.cell() }
    // ^ calls listen, Row.text, Listener, Row.cell
    val own: Table.() -> Unit = { close() }
    // ^ calls Table.close
    rows[0].extra()
    // ^ nothing
}
class Screen {
    fun close() {}
    fun reloadAll() {}
    fun show(stream: Stream0, view: View) {
        view.post { close() }
        // ^ likely calls Screen.close
        stream.apply { close(); reloadAll() }
        // ^ possibly calls Screen.close
        // ^ likely calls Screen.reloadAll
    }
}
""")


def test_overloads_by_names_defaults_and_types(check):
    check("""
#- a.kt
open class Base { open fun send(to: String, urgent: Boolean = false) {} }
class Mail : Base() { override fun send(to: String, urgent: Boolean) {} }
fun pad(width: Int, fill: Char = ' ') {}
fun pad(text: String, vararg more: String, wrap: Boolean = true) {}
fun pad(size: Long) {}
fun pad(width: Int, done: () -> Unit) {}
@Deprecated("old", level = DeprecationLevel.HIDDEN)
fun pad(text: String) {}
fun <T> load(): T = TODO()
fun load() {}
class Id private constructor(val value: Int) {
    constructor(text: String) : this(text.length)
    // ^ calls Id
    companion object { operator fun invoke(a: Int, b: Int) = Id(a) }
}
fun f(mail: Mail, count: Long, names: Array<String>) {
    mail.send("a")
    // ^ calls Mail.send
    pad(fill = 'a', width = 1); pad(count + 1)
    // ^ calls pad(Int,Char), pad(Long)
    pad("a"); pad("a", *names, wrap = false)
    // ^ calls pad(String,String[],Boolean)
    pad(1) { }
    // ^ calls pad(Int,()->Unit)
    pad(outside())
    // ^ possibly calls pad(Int,Char), pad(String,String[],Boolean), pad(Long)
    load<Mail>().send("a")
    // ^ calls load, Mail.send
    Id("a"); Id(1, 2)
    // ^ calls Id.constructor, Id.Companion.invoke
}
""")


def test_classes_objects_and_properties(check):
    check("""
#- a.kt
interface Store { val size: Int; fun save() }
object Disk : Store { override val size = 0; override fun save() {} }
// ^ overrides Store.size, Store.save
data class User(val name: String, val store: Store)
enum class Mode(val code: Int) {
    FAST(1) { override fun run() = step() };
    // ^ calls Mode, Mode.step
    open fun run() {}
    fun step() {}
}
class Cached<T>(private val make: () -> T) { operator fun getValue(owner: Any?, property: Any): T = make() }
fun clear() {}
class Cart(store: Store, val user: User) : Store by store {
    val lazily by lazy { Disk }
    val cached by Cached { user }
    // ^ references Cached.getValue, Cart.user
    val mode get() = Mode.valueOf("FAST")
    val store = Mode.FAST
    init { store.save() }
    // ^ calls Store.save
    fun clear() = store.step()
    // ^ calls Mode.step
    class Nested { fun f() = clear() }
    // ^ calls clear
    inner class Inner { fun f() = clear() }
    // ^ calls Cart.clear
    fun use() {
        lazily.save(); cached.store.save(); mode.run()
        // ^ calls Disk.save, Store.save, Mode.run
        val (_, kept) = user.copy(name = "$mode")
        // ^ references User.store, User.name, Cart.user, Cart.mode
        kept.save()
        // ^ calls Store.save
        for (each in Mode.entries) each.step()
        // ^ calls Mode.step
        val local = object : Store by kept { fun extra() {} }
        local.extra()
        // ^ calls Cart.use.Store.extra
    }
}
""")


def test_smart_casts(check):
    check("""
#- a.kt
sealed interface Shape { fun draw() }
class Ring : Shape { override fun draw() {}; fun radius() = 1 }
class Box(val inner: Shape) : Shape { override fun draw() {}; fun open() = true }
fun f(shape: Shape, box: Box, any: Any) {
    when (shape) {
        is Ring -> shape.draw()
        // ^ calls Ring.draw
        is Box if shape.open() -> shape.draw()
        // ^ calls Box.open, Box.draw
        else -> shape.draw()
        // ^ calls Shape.draw
    }
    if (box.inner is Ring && box.inner.radius() > 0) shape.draw()
    // ^ calls Ring.radius, Shape.draw
    (if (box.open()) Ring() else box).draw()
    // ^ calls Box.open, Ring, Shape.draw
    if (any !is Box) return
    any.open()
    // ^ calls Box.open
}
fun Shape.size() = when (this) { is Ring -> radius(); else -> 0 }
// ^ calls Ring.radius
""")


def test_operators_and_callable_references(check):
    check("""
#- a.kt
class Money(val cents: Int) {
    operator fun plus(other: Money) = this
    operator fun get(index: Int) = this
    operator fun set(index: Int, value: Int) {}
    operator fun contains(cents: Int) = true
    operator fun invoke() = this
    infix fun per(days: Int) = this
    fun round() {}
}
operator fun Int.times(money: Money) = money
infix fun Int.and(mask: Long) = mask
fun show(money: Money) {}
fun show(text: String) {}
fun f(a: Money, all: List<Money>, bits: Int) {
    (2 * a + a)[0].round()
    // ^ references times, Money.plus, Money.get
    // ^ calls Money.round
    a[1] = if (1 in a) bits and 1 else 0
    // ^ references Money.set, Money.contains
    // ^ nothing
    a() per 3; bits and 1L
    // ^ calls Money.invoke, Money.per, and
    all.forEach(::show); all.map(Money::cents); all.forEach(Money::round)
    // ^ references show(Money), Money, Money.cents, Money.round
    listOf(1).map(::Money).first().round()
    // ^ calls Money.round
}
""")


def test_calls_to_and_from_java(check):
    check("""
#- Account.java
package bank;
import java.util.List;
public class Account {
    public interface Watcher { void changed(Account account); }
    private String owner;
    public Account(int number) {}
    public String getOwner() { return owner; }
    public void setOwner(String owner) {}
    public boolean isOpen() { return true; }
    public List<Card> getCards() { return null; }
    public void watch(Watcher watcher) {}
    public void pay(int cents, Object note) {}
    void use(Card card) {
        card.getAccount().watch(null); card.setBlocked(card.isBlocked()); card.pin();
        // ^ calls Card.kt::Card.account, Account.watch, Card.kt::Card.isBlocked, Card.kt::Card.code
        Card.issue(); Card.Companion.revoke(); Vault.INSTANCE.lock(); new Card(this);
        // ^ calls Card.kt::Card.Companion.issue, Card.kt::Card.Companion.revoke, Card.kt::Vault.lock, Card.kt::Card
        CardKt.mask(card); Fees.monthly(Card.LIMIT);
        // ^ calls Card.kt::mask, fees.kt::fee
        // ^ references Card.kt::Card, Card.kt::Card.Companion.LIMIT
    }
}
#- Card.kt
package bank
class Card(val account: Account) {
    var isBlocked = false
    @get:JvmName("pin") val code = 1
    companion object {
        const val LIMIT = 1
        @JvmStatic fun issue() {}
        fun revoke() {}
    }
}
object Vault { fun lock() {} }
fun Card.mask() {}
class Savings : Account(1) {
// ^ calls Account.java::Account.Account
    override fun pay(cents: Int, note: Any?) {
    // ^ overrides Account.java::Account.pay
        owner = if (isOpen) "" else "a"
        // ^ references Account.java::Account.setOwner, Account.java::Account.isOpen
        watch { it.cards.first().mask() }
        // ^ calls Account.java::Account.watch, mask
        // ^ references Account.java::Account.getCards
    }
}
#- fees.kt
@file:JvmName("Fees")
package bank

@JvmName("monthly")
fun fee(limit: Int) = limit
fun other() = fee(1)
// ^ calls fee
""")


def test_each_platform_sees_its_own_declaration(check):
    check("""
#- src/commonMain/Clock.kt
package time
expect class Clock() { fun now(): Long }
fun clock() = Clock()
fun Clock.today() = now()
// ^ calls Clock.now
#- src/jsMain/Clock.kt
package time
actual class Clock { actual fun now() = 0L }
#- src/jvmMain/Clock.kt
package time
actual class Clock {
// ^ implements src/commonMain/Clock.kt::Clock
    actual fun now() = today()
    // ^ overrides src/commonMain/Clock.kt::Clock.now
    // ^ calls src/commonMain/Clock.kt::today
}
#- src/jvmTest/ClockTest.kt
package time
fun test() = clock().now()
// ^ calls src/commonMain/Clock.kt::clock, src/jvmMain/Clock.kt::Clock.now
""")


def test_compose_functions_are_calls_with_lambdas(check):
    check("""
#- Ui.kt
package ui
import androidx.compose.foundation.lazy.items
import androidx.compose.material3.Text
import androidx.compose.runtime.remember
import androidx.compose.ui.Modifier
annotation class Preview(val name: String = "")
class Post { fun title() = "" }
class Feed { val posts = MutableStateFlow(listOf(Post())); fun reload() {} }
fun Modifier.card(): Modifier = this
fun Text(post: Post) {}

@Composable
fun Frame(top: @Composable (() -> Unit) = {}, body: @Composable (Post) -> Unit) = top()
// ^ nothing

@Preview(name = "feed")
// ^ references Preview, Preview.name
@Composable
private fun Screen() {
    val feed = viewModel<Feed>()
    val posts by feed.posts.collectAsState()
    val first = remember(posts) { posts.first() }
    Frame(top = { Text("a", Modifier.card()) }) { Text(it) }
    // ^ calls Frame, card
    // ^ likely calls Text
    LazyColumn { items(posts) { it.title() } }
    // ^ likely calls Post.title
    Button(onClick = feed::reload) { first.title() }
    // ^ likely references Feed.reload
    // ^ likely calls Post.title
}
fun last() {}
""")


def test_syntax_that_the_grammar_lacks(check, project):
    check("""
#- a.kt
package a
class Log { fun open(text: String) {}; fun get() = this }
fun <T> make(size: Int = 0, block: T.() -> Unit = {}): T = TODO()

@Suppress("unused")
class Wide
@Inject
private constructor(val log: Log) {
    val size: Int
        @JvmName("size")
        get() = 1
}

context(log: Log)
fun report(pairs: List<Pair<Log, Log>>) {
    log.open($$"$a")
    // ^ calls Log.open
    make<Log>(1).get()
    // ^ calls make, Log.get
    make<List<Log?>> { first().apply { open("") } }
    // ^ calls make, Log.open
    val in1 = log
    in1.get()
    // ^ calls Log.get
    pairs.map { (a, _): Pair<Log, Log> -> a.get() }
    // ^ calls Log.get
}
""")
    assert language_of("a.kt").extract("a.kt", (project.root / "a.kt").read_text()).problem is None


def test_an_added_extension_takes_over_its_calls(project):
    project.load(
        "#- a.kt\npackage a\nopen class A\nclass B : A()\nfun A.f() {}\n#- b.kt\npackage a\nfun g() = B().f()\n"
    )
    project.write("c.kt", "package a\nfun B.f() {}\n")
    project.index()
    assert {row["target"] for row in project.dump() if row.get("kind") == "calls" and row["source"] == "b.kt::g"} == {
        "a.kt::B",
        "c.kt::f",
    }
    assert project.exported() == project.rebuilt().exported()


def test_titled_tests_are_symbols():
    text = """
class CartSpec : FunSpec({
    context("a cart") { test("adds, twice") { retry("no test") { } } }
    "is empty" { }
})
"""
    found = language_of("a.kt").extract("src/test/CartSpec.kt", text).definitions[2:]
    assert [f"{symbol.kind} {symbol.qualified_name}" for symbol in found if symbol.is_test] == [
        "module CartSpec.a cart",
        "function CartSpec.a cart.adds twice",
        "function CartSpec.is empty",
    ]


def test_super_takes_no_extension(check):
    check("""
#- a.kt
class Job { fun onStart() {} }
class Screen : android.app.Activity() {
    override fun onStart() { super.onStart() }
    // ^ nothing
}
""")


def test_headers_of_several_lines():
    text = """
data class Note(
    val id: Int, // It is unique.
    val title: String
) : Model
fun <
    A : Any,
> run(block: suspend context(A) Note.() -> Unit) {}
"""
    facts = language_of("a.kt").extract("a.kt", text)
    assert facts.problem is None
    assert facts.definitions[1].signature == "data class Note(val id: Int, val title: String) : Model"
