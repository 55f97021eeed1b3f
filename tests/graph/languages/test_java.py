def test_packages_imports_and_injected_fields(check):
    check("""
#- mail/Mailer.java
package app.mail;
public class Mailer { public void send() {} public static void boot() {} }
#- sms/Mailer.java
package app.sms;
public class Mailer { public void send() {} }
#- shop/Util.java
package app.shop;
class Util { static void help() {} }
#- shop/Shop.java
package app.shop;
import app.mail.*;
// ^ imports mail/Mailer.java
import static app.mail.Mailer.boot;
// ^ references mail/Mailer.java::Mailer.boot
class Shop {
  @Autowired Mailer m;
  void sell(java.io.PrintWriter out) {
    m.send(); boot(); Util.help();
    // ^ calls mail/Mailer.java::Mailer.send, mail/Mailer.java::Mailer.boot, shop/Util.java::Util.help
    new app.sms.Mailer().send();
    // ^ calls sms/Mailer.java::Mailer, sms/Mailer.java::Mailer.send
    out.send();
    // ^ nothing
  }
}
""")


def test_overloads_are_chosen_by_arity_and_then_by_type(check):
    check("""
#- A.java
class Node {}
class Leaf extends Node {}
class A {
  String f;
  A() { this(1); }
  // ^ calls A.A(int)
  A(int n) {}
  void f(int a) { f(a, 0); }
  // ^ calls A.f(int,int)
  void f(int a, int b) {}
  void f(String s) {}
  void f(Node n) {}
  void f(Object o) {}
  void f(String... all) {}
  void use(Leaf leaf, char c, java.util.List<String> names) {
    f(leaf);
    // ^ calls A.f(Node)
    f(c);
    // ^ calls A.f(int)
    f(f + 1);
    // ^ calls A.f(String)
    f(names);
    // ^ calls A.f(Object)
    f(names.get(0), "b", "c");
    // ^ calls A.f(String[])
  }
}
""")


def test_overload_that_cannot_be_chosen_is_only_possible(check):
    check("""
#- A.java
class A {
  void f(String s) {}
  void f(int n) {}
  void f(int a, int b) {}
  void use(Outside o) { f(o.thing()); }
  // ^ possibly calls A.f(String), A.f(int)
}
""")


def test_generics_along_a_chain_and_into_lambdas(check):
    check("""
#- A.java
import java.util.*;
class Order { Customer customer() { return null; } }
class Customer { void mail() {} }
interface Repo<T> { List<T> all(); }
interface Orders extends Repo<Order> {}
class A {
  void emit(Order o) {}
  void use(Orders orders, Map<String, Order> byId) {
    orders.all().stream().map(o -> o.customer()).forEach(c -> c.mail());
    // ^ calls Repo.all, Order.customer, Customer.mail
    for (var entry : byId.entrySet()) entry.getValue().customer();
    // ^ calls Order.customer
    orders.all().forEach(this::emit);
    // ^ references A.emit
  }
}
""")


def test_inner_and_anonymous_classes_have_their_own_methods(check):
    check("""
#- A.java
interface Task<T> { void run(T input); }
class A {
  void run() {}
  void help() {}
  class Inner { void go() { help(); } }
  // ^ calls A.help
  void start(Task<String> given) {
    given.run("a");
    // ^ calls Task.run
    new Task<String>() {
      public void run(String input) { help(); run(input); }
      // ^ overrides Task.run
      // ^ calls A.help, A.start.Task.run
    };
    run();
    // ^ calls A.run
  }
}
""")


def test_enums_and_records(check):
    check("""
#- A.java
enum State { OPEN { void read() {} }; void read() {} }
// ^ overrides State.read
record Pair(State left, int right) { Pair {} }
class A {
  void use(Object o) {
    new Pair(State.OPEN, 1).left().read();
    // ^ calls Pair.Pair, Pair.left, State.read
    if (o instanceof State s) s.read();
    // ^ calls State.read
    State.valueOf("OPEN").read();
    // ^ calls State.read
  }
}
""")


def test_doc_signature_and_span(project):
    project.write(
        "A.java",
        'class A {\n  /** Sends {@code it}.\n   * @param n how many */\n  @Timed("x")\n  void send(int n) {\n  }\n}\n',
    )
    send = project.symbols()["A.java::A.send"]
    assert (send["doc"], send["signature"], send["start_line"], send["end_line"]) == (
        "Sends it.",
        "void send(int n)",
        4,
        6,
    )


def test_code_that_the_language_calls(check):
    check("""
#- A.java
import java.util.*;
import java.util.function.*;
class Mail { Mail() {} Mail(String to) {} void send() {} void send(int times) {} }
class Pipe implements AutoCloseable { public void close() {} void close(int code) {} }
class Rows implements Iterable<Mail> { public Iterator<Mail> iterator() { return null; } }
enum State { OPEN, SHUT }
@interface Retry { int value(); int pause(); }
class A {
  static final String OPEN_TEXT = "open";
  @Retry(3)
  // ^ references Retry, Retry.value
  @Retry(pause = 2)
  // ^ references Retry, Retry.pause
  void use(Rows rows, Pipe given, State state, String text, List<Mail> mails, Optional<Mail> mail) {
    Function<String, Object> f = Mail::new;
    // ^ references Mail, Mail.Mail(String)
    mail.orElseGet(Mail::new);
    // ^ references Mail, Mail.Mail()
    mails.forEach(Mail::send);
    // ^ references Mail, Mail.send()
    Unknown.run(Mail::send);
    // ^ references Mail
    // ^ possibly references Mail.send(), Mail.send(int)
    mails.stream().sorted(Comparator.comparing(m -> m.send(1))).collect(Collectors.groupingBy(m -> m.send()));
    // ^ calls Mail.send(), Mail.send(int)
    try (var pipe = new Pipe()) {}
    // ^ references Pipe.close()
    try (given) {}
    // ^ references Pipe.close()
    for (var row : rows) {}
    // ^ references Rows.iterator
    switch (state) { case OPEN: break; }
    // ^ references State.OPEN
    switch (text) { case OPEN_TEXT -> {} }
    // ^ references A.OPEN_TEXT
  }
}
""")


def test_current_syntax_parses_whole(check, project):
    check("""
#- lib/module-info.java
module shapes.core { exports geo; }
#- lib/geo/Shape.java
package geo;
public sealed interface Shape {
  record Dot(int x) implements Shape { void show() { use(x, this.x); } }
  // ^ references Shape.Dot.x
  record Line(Dot from, Dot to) implements Shape {}
  record None() implements Shape {}
}
#- Base.java
class Base { Base(int n) {} static void log(String @Nullable ... words) {} }
class Sub extends Base {
  Sub(int n) {
    if (n < 0) log("super(");
    // ^ calls Base.log
    super(n);
    // ^ calls Base.Base
  }
  Sub() { int n = 1; this(n); }
  // ^ calls Sub.Sub(int)
}
#- Main.java
import module java.base;
import module shapes.core;
Shape.Dot origin = null;
void main() {
  origin.show(); draw(origin, 1);
  // ^ calls lib/geo/Shape.java::Shape.Dot.show, draw
}
void draw(Shape shape, long size) {
  if (shape instanceof Shape.Line(var from, Shape.Dot(final int _)) && size instanceof int _) from.show();
  // ^ calls lib/geo/Shape.java::Shape.Dot.show
  switch (shape) {
    case Shape.None(), Shape.Dot(int _), Other<?> _ when size > 1 -> main();
    // ^ calls main
    // ^ references lib/geo/Shape.java::Shape, lib/geo/Shape.java::Shape.None, Other, lib/geo/Shape.java::Shape.Dot
    case final Shape.Dot dot -> dot.show();
    // ^ calls lib/geo/Shape.java::Shape.Dot.show
    case null, default -> { try (var _ = open()) {} catch (Exception _) {} }
  }
}
class Other<T> {}
""")
    assert project.services.open_index()[1].read(lambda graph, _: [f.problem for f in graph.files()]) == [None] * 4
