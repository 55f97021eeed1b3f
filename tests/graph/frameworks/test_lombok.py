import pytest


def test_accessors_use_their_fields_and_have_their_types(check):
    check("""
#- A.java
import lombok.*;
import lombok.experimental.*;
import lombok.extern.slf4j.Slf4j;
@Data class Author {
  String name; boolean active; boolean isRich; Boolean known; static int count; final int id;
  @Getter(AccessLevel.NONE) String secret;
  String city; String getCity() { return city; } void greet() {}
}
@Getter @Setter @Accessors(chain = true) @FieldNameConstants class Book { Author author; int pages; }
@Value @With @Accessors(fluent = true, prefix = "m") class Page { Book mBook; }
@AllArgsConstructor(staticName = "of") @NoArgsConstructor class Pair { Author left; Pair(int a, int b) {} }
class Plain { String name; }
class log { static void info() {} }
@Slf4j class A {
  void use(Book book, Author a, Page page, Plain plain) {
    book.getAuthor().greet();
    // ^ calls Book.author, Author.greet
    a.setName(a.isActive() + a.isRich() + a.getKnown()); a.setRich(true);
    // ^ calls Author.name, Author.active, Author.isRich, Author.known
    a.getCity();
    // ^ calls Author.getCity
    a.getCount(); a.setId(1); a.getSecret(); a.getActive(); plain.getName(); log.info();
    // ^ nothing
    book.setPages(1).setAuthor(a);
    // ^ calls Book.pages, Book.author
    page.withBook(book).book().getPages();
    // ^ calls Page.mBook, Book.pages
    sort(Book::getPages, Book.Fields.author);
    // ^ references Book, Book.pages, Book.author
    val pair = Pair.of(a);
    pair.left.greet(); new Pair();
    // ^ calls Author.greet, Pair
  }
}
""")


def test_builders(check):
    check("""
#- A.java
import java.util.List;
import lombok.Builder;
import lombok.Singular;
@Builder(toBuilder = true) class Order { int id; @Singular List<String> entries; void ship() {} }
@lombok.experimental.SuperBuilder class Base { int id; }
@lombok.experimental.SuperBuilder class Item extends Base { String sku; void sell() {} }
@Builder(setterPrefix = "with") record Point(int x) { static class PointBuilder { PointBuilder zero() {} } }
class Note { String text; int size; @Builder(builderMethodName = "make") Note(String text) {} void post() {} }
class A {
  void use(Order order, Order.OrderBuilder given) {
    Order.builder().entry("a").build().ship();
    // ^ calls Order.entries, Order.ship
    order.toBuilder().id(1); given.clearEntries();
    // ^ calls Order.id, Order.entries
    Item.builder().id(1).sku("a").build().sell();
    // ^ calls Base.id, Item.sku, Item.sell
    Point.builder().zero().withX(1);
    // ^ calls Point.PointBuilder.zero, Point.x
    Note.make().text("a").build().post(); Note.make().size(1);
    // ^ calls Note.text, Note.post
  }
}
""")


def test_an_annotation_of_another_package_generates_nothing(check):
    check("""
#- A.java
import lombok.*;
import my.ann.Data;
import org.springframework.beans.factory.annotation.Value;
@interface Setter {}
@Data @Setter @my.ann.Builder class Own { int a; @my.ann.Getter int b; @Getter int c; }
@Value @Accessors(fluent = true) @lombok.Data class Mixed { int d; }
class A { void use(Own own, Mixed mixed) {
  own.getA(); own.setA(1); own.getB(); Own.builder().a(1); mixed.d();
  // ^ calls
  own.getC(); mixed.getD();
  // ^ calls Own.c, Mixed.d
} }
""")


BOOK = "import lombok.*;\n@Data class Book {\n  String title;\n  int pages;\n}\n"
SHELF = """
#- Shelf.java
class Shelf {
  String label(Book book) { return book.getTitle(); }
  void sorted() { sort(Book::getPages); }
  void grow(Book book) { book.setPages(book.pages + 1); }
}
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("@Data ", "", {"label": "getTitle", "sorted": "getPages", "grow": "setPages"}),
        ("@Data", "@Getter", {"grow": "setPages"}),
        ("@Data class Book {", "@Setter class Book { String getTitle() { return title; }", {"sorted": "getPages"}),
        ("@Data", "@Getter @Setter", {}),
        ("  String title;\n", "", {"label": "title"}),
    ],
)
def test_a_method_that_is_no_longer_generated_breaks_its_users(project, old, new, expected):
    project.load(f"#- Book.java\n{BOOK}{SHELF}").commit()
    project.write("Book.java", BOOK.replace(old, new))
    broken = {item["id"]: item["why"].partition(" the removed ")[2] for item in project.impact().data["broken"]}
    assert broken == {f"Shelf.java::Shelf.{user}": f"Book.{member}" for user, member in expected.items()}
