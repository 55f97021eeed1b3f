def test_calls_reach_definitions_through_prototypes_and_never_other_files_statics(check):
    check("""
#- include/lib/db.h
#define LIB_API
LIB_API int db_open(const char *name);
// ^ references src/db.c::db_open
__dead void printflike(1, 2) db_die(const char *, ...);
static inline int db_ok(int code) { return !code; }
#- src/db.c
#include "lib/db.h"
// ^ imports include/lib/db.h
static void init(void) {}
LIB_API int db_open(const char *name) { init(); return 0; }
// ^ calls init
void db_die(const char *format, ...) {}
#- src/main.c
#include <stdio.h>
#include <lib/db.h>
int main(void) {
  if (!db_ok(db_open("a"))) db_die("no");
  // ^ calls include/lib/db.h::db_ok, src/db.c::db_open, src/db.c::db_die
  init();
  // ^ nothing
}
""")


def test_each_program_calls_its_own_function_of_a_shared_name(check):
    check("""
#- one/usage.c
void usage(void) {}
#- two/usage.c
void usage(void) {}
#- two/main.c
void usage(void);
int main(void) { usage(); }
// ^ calls two/usage.c::usage
""")


def test_function_pointers_and_macros(check):
    check("""
#- log.h
void emit(int level);
#define LOG(x) emit(x)
// ^ calls other.cpp::emit
#- other.cpp
void LOG(int) {}
void emit(int level) {}
#- a.c
#include "log.h"
struct ops { int (*rd)(void); };
static int my_rd(void) { return 0; }
struct ops o = { .rd = my_rd };
// ^ references ops, ops.rd, my_rd
void f(void) { LOG(1); }
// ^ calls log.h::LOG
void g(int (*my_rd)(void)) { my_rd(); }
// ^ nothing
""")


def test_conditionals_keep_both_branches_even_where_they_do_not_balance(check):
    check("""
#- a.c
#ifdef _WIN32
static int ready(void) { return 0; }
#else
static int ready(void) { return 1; }
#endif
static int steady(void) { return 1; }
#if 0
this is not C (
#endif
void f(void) {
#ifdef FAST
  if (ready()) {
  // ^ likely calls ready#2
  // ^ possibly calls ready
#else
  if (steady()) {
  // ^ calls steady
#endif
  }
}
void g(void) { f(); }
// ^ calls f
""")


def test_export_macro_in_a_cpp_header_named_h(project):
    project.load("#- pen.h\nclass Tool {};\nclass LIB_API Pen : public Tool { void go(); };\n")
    kinds = {name: symbol["kind"] for name, symbol in project.symbols().items()}
    assert kinds == {"pen.h": "file", "pen.h::Tool": "class", "pen.h::Pen": "class", "pen.h::Pen.go": "method"}
    assert project.edges("inherits") == [("pen.h::Pen", "pen.h::Tool")]
    assert project.status().data["languages"] == {"c++": 1}


PEN = """
#- pen.h
#include <memory>
namespace art {
struct Tool { virtual void go() = 0; };
class Pen : public Tool {
 public:
  Pen(int width = 1);
  void go() override;
  void dip(const std::string& ink);
  void dip(int drops);
 private:
  std::vector<std::unique_ptr<Tool>> spares_ GUARDED_BY(lock_);
};
void sharpen(Pen* pen);
}
#- pen.cpp
#include "pen.h"
namespace art {
Pen::Pen(int width) {}
void Pen::go() { dip("blue"); for (auto& spare : spares_) spare->go(); }
// ^ calls Pen.dip(string&), pen.h::Tool.go
// ^ overrides pen.h::Tool.go
// ^ implements pen.h::Pen.go
void Pen::dip(const std::string& ink) {}
void Pen::dip(int drops) {}
}
void art::sharpen(Pen* pen) {}
#- main.cpp
#include "pen.h"
void sharpen(int);
void f(art::Pen* p) { p->go(); art::sharpen(p); }
// ^ calls pen.cpp::Pen.go, pen.cpp::art.sharpen
using namespace art;
void g(int width) {
  Pen pen(width);
  // ^ calls pen.cpp::Pen.Pen
  std::make_unique<Pen>()->dip(2);
  // ^ calls pen.cpp::Pen.Pen, pen.cpp::Pen.dip(int)
}
void log();
void h(void (*log)()) { log(); }
// ^ nothing
"""


def test_namespaces_out_of_line_methods_overloads_and_pointers(check):
    check(PEN)


def test_looking_up_a_method_finds_its_definition(project):
    assert project.load(PEN).show("art::Pen::go").data["entities"][0]["id"] == "pen.cpp::Pen.go"


def test_typedef_of_a_struct_is_one_symbol(project):
    project.write(
        "a.h", "typedef struct { int x; } Point;\ntypedef struct Node { int y; } Node, *Link;\nenum { RED };\n"
    )
    kinds = {name.partition("::")[2]: symbol["kind"] for name, symbol in project.symbols().items() if "::" in name}
    assert kinds == {
        "Point": "class",
        "Point.x": "variable",
        "Node": "class",
        "Node.y": "variable",
        "Link": "type",
        "RED": "variable",
    }


def test_macros_that_take_types_or_decorate_declarations_are_no_syntax_errors(project):
    project.write(
        "a.cc",
        """\
#define SWAP(a, b) \\
  (a = b,  /* then */ \\
   b = a)
FLAG(unsigned int, size, 8);
class Pen {
  Q_OBJECT
  Pen(Pen&&) NOEXCEPT = default;
  explicit Pen(int* ink) LOCKS(ink) : ink_(ink) {}
  friend API Pen operator!(const Pen& pen);
};
my_inline Pen *first(void *all) { return cast(Pen *, at((int)1, new Pen*[2])); }
""",
    )
    assert project.index().data["partly_parsed"] == []
    assert "a.cc::first" in project.symbols()


def test_header_whose_struct_has_methods_is_cpp(check):
    check("""
#- v.h
struct V { void go(int a, int b = 1); };
#- v.cpp
#include "v.h"
void V::go(int a, int b) {}
void f(V v) { v.go(1); }
// ^ calls V.go
""")


def test_using_namespace_of_a_header_holds_in_its_includers(check):
    check("""
#- a.hpp
namespace art { inline void draw() {} namespace ink { inline void dip() {} } }
using namespace art;
namespace app { using namespace art::ink; }
#- a.cpp
#include "a.hpp"
void f() { draw(); dip(); }
// ^ calls a.hpp::draw
namespace app { void g() { dip(); } }
// ^ calls a.hpp::dip
#- b.cpp
void h() { draw(); }
// ^ nothing
""")


def test_function_is_found_in_the_namespace_of_its_argument(check):
    check("""
#- geo.hpp
#include <vector>
namespace geo {
struct Point { struct Part {}; };
struct Line {};
inline void draw(Point p) {}
inline void trim(Point::Part p) {}
inline void plot(std::vector<Point> points) {}
inline void show(Point p) {}
}
#- main.cpp
#include "geo.hpp"
struct Dot : geo::Point {};
void show(int n) {}
struct Pen {
  void draw(geo::Point p) {}
  void use(geo::Point p) { draw(p); }
  // ^ calls Pen.draw
};
void run(geo::Point p, Dot d, geo::Point::Part part, std::vector<geo::Point> all) {
  draw(p);
  // ^ calls geo.hpp::draw
  draw(d);
  // ^ calls geo.hpp::draw
  trim(part);
  // ^ calls geo.hpp::trim
  plot(all);
  // ^ calls geo.hpp::plot
  show(p);
  // ^ calls geo.hpp::show
  show(1);
  // ^ calls show
  draw(1);
  // ^ nothing
}
""")


def test_operators_are_used_by_objects_but_not_by_pointers(check):
    check("""
#- vec.hpp
struct Vec {
  Vec operator+(const Vec& other) const;
  Vec operator-() const { return *this; }
  Vec operator-(const Vec& other) const { return other; }
  int operator[](int row, int column) { return 0; }
  bool operator==(const Vec&) const = default;
  Vec& operator++() { return *this; }
  Vec operator++(int) { return *this; }
  explicit operator bool() const { return true; }
  operator double() const { return 0; }
  void flip() {}
};
struct Handle { Vec* operator->() { return nullptr; } Vec& operator*(); };
struct Cursor { Vec operator*(); Cursor& operator++(); bool operator!=(Cursor); };
struct Path { Cursor begin(); Cursor end(); Vec* first; Handle last; };
inline Vec operator*(double scale, const Vec& vec) { return vec; }
inline std::ostream& operator<<(std::ostream& out, const Vec& vec) { return out; }
inline Vec operator""_km(long double) { return {}; }
inline void scale(double by) {}
#- vec.cpp
#include "vec.hpp"
Vec Vec::operator+(const Vec& other) const { return other; }
void use(Vec a, Vec b, Vec* p, Vec* q, Handle handle, Path& path, int n) {
  a + b; -a; a[1, 2];
  // ^ references Vec.operator+, vec.hpp::Vec.operator-(), vec.hpp::Vec.operator[]
  a != b; a++;
  // ^ references vec.hpp::Vec.operator==, vec.hpp::Vec.operator++(int)
  2.0 * a; std::cout << n << a; 3.0_km;
  // ^ references vec.hpp::operator*, vec.hpp::operator<<, vec.hpp::operator""_km
  p + 1; p == q; p++; p[0]; if (p) {} std::cout << p << &a; n - 1; p->flip();
  // ^ references
  *p - q[0];
  // ^ references vec.hpp::Vec.operator-(Vec&)
  path.first == p; if (path.first) {}
  // ^ references vec.hpp::Path.first
  path.last->flip();
  // ^ references vec.hpp::Path.last, vec.hpp::Handle.operator->
  if (a) {}
  // ^ references vec.hpp::Vec.operator bool
  scale(a);
  // ^ references vec.hpp::Vec.operator double
  double length = b;
  // ^ references vec.hpp::Vec.operator double
  for (auto step : path) {}
  // ^ references vec.hpp::Path.begin, vec.hpp::Path.end
  // ^ references vec.hpp::Cursor.operator*, vec.hpp::Cursor.operator++, vec.hpp::Cursor.operator!=
  auto flip = &Vec::flip;
  // ^ references vec.hpp::Vec, vec.hpp::Vec.flip
  (p->*flip)();
  // ^ calls vec.hpp::Vec.flip
}
""")


def test_designators_name_fields(check):
    check("""
#- ops.c
struct point { int x, y; };
struct ops { int x; struct point origin; int (*read)(void); };
static const struct ops all[] = {
  { .x = 1 },
  // ^ references ops.x
  [2] = { .origin = { .x = 1 }, .read = 0 },
  // ^ references ops.origin, point.x, ops.read
  { .origin.y = 2 },
  // ^ references ops.origin, point.y
};
int at(void) { return offsetof(struct ops, read) + ((struct point){ .y = 1 }).y; }
// ^ references ops, ops.read, point, point.y
#- pen.cpp
struct Pen { int width; int color; };
void draw(Pen pen);
Pen make() {
  draw({.width{1}, .color{2}});
  // ^ references Pen.width, Pen.color
  std::vector<Pen> pens = {{.color = 1}};
  // ^ references Pen, Pen.color
  return {.width = 1};
  // ^ references Pen.width
}
""")


def test_c23_parses_whole(project, check):
    check("""
#- new.c
struct pen { int width; };
struct pen *make(void) { return nullptr; }
enum size : unsigned char { SMALL [[deprecated]] = 1'000 };
constexpr unsigned _BitInt(12) mask = 0b11uwb;
static const char logo[] = {
#embed "logo.png" limit(4)
};
[[nodiscard("why")]] int run(int, ...) {
  auto pen = make();
  typeof_unqual(*pen) copy = *pen;
  int *one = &(static int){1}, none[2] = {};
  static_assert(sizeof(int));
  return copy.width;
  // ^ references pen.width
done:
}
""")
    assert not project.index().data["partly_parsed"]
    assert {"new.c::size.SMALL", "new.c::mask", "new.c::logo", "new.c::run"} <= set(project.symbols())


def test_cpp26_parses_whole_and_modules_make_names_visible(project, check):
    check(r"""
#- ink.cppm
export module art:ink;
export inline bool wet(int) { return true; }
#- art.ixx
module;
#include <vector>
export module art;
export import :ink;
import std;
export struct Pen {
  void lift() {}
  template <class Self> void park(this Self&& self, int) { self.lift(); }
  // ^ calls Pen.lift
  void park(this const Pen& self) {}
  void snap() = delete("fragile");
  consteval { wet(1); }
};
export {
  template <class... T> auto first(T... all) -> T...[0] { return all...[0]; }
}
template <class... T> class Box { friend T...; };
template <template <class> concept C> struct [[=1]] Kind {};
module :private;
#- other.cpp
bool wet(int) { return false; }
#- main.cpp
import art;
// ^ imports art.ixx
int draw(Pen pen, int n) pre(wet(n)) post(r: r > 0) {
  // ^ calls ink.cppm::wet
  if consteval { pen.park(1); } else { pen.lift(); }
  // ^ calls art.ixx::Pen.park(Self&&,int), art.ixx::Pen.lift
  auto twice = [] [[nodiscard]] (this auto self, int n) static { return n; };
  auto once = [] mutable -> int { return auto(1uz); };
  auto [head [[maybe_unused]], ...rest] = first(U"\N{DIGIT ONE}\x{31}");
  constexpr auto info = ^^Pen, number = ^^int;
  typename [:info:] copy = pen;
  template for (auto item : rest) { contract_assert(wet(item)); }
  // ^ calls ink.cppm::wet
  static_assert(true, first());
done:
}
""")
    assert not project.index().data["partly_parsed"]
