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
// ^ references ops, my_rd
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
