"""In C and C++, macros, attributes and literals can hide a definition, rename it or change its linkage."""

import pytest

CALLER = "int probe(void);\nint call(void) { return probe(); }\n"


def confidences(project, target):
    return [row["confidence"] for row in project.dump() if row["kind"] == "calls" and row["target"] == target]


@pytest.mark.parametrize(
    ("header", "head", "expected"),
    [
        ("", "#define PRIVATE static\nPRIVATE int", []),
        ("", "#define PRIVATE static\nPRIVATE\nint", []),
        ("", "static int probe(void);\nint", []),
        ("#define PRIVATE static", "PRIVATE int probe(void);\nint", []),
        ("#define local static", "local int", []),
        ("#define LOCAL(type) static type", "LOCAL(int)\n", []),
        ("#define PRIVATE_INT static int", "PRIVATE_INT", []),
        ("#define OWN static\n#define FAST OWN \\\n inline __attribute__((hot))", "FAST int", []),
        ("#define API extern", "API int", ["exact"]),
        ("", "PRIVATE int", ["exact"]),
        ("#ifdef TESTING\n#define PRIVATE\n#else\n#define PRIVATE static\n#endif", "PRIVATE int", ["possible"]),
        ("#ifndef PRIVATE\n#define PRIVATE static\n#endif", "PRIVATE int", ["possible"]),
    ],
)
@pytest.mark.parametrize("extension", ["c", "cpp"])
def test_linkage_from_a_macro_or_a_prototype(project, extension, header, head, expected):
    project.write("unrelated.h", "#define PRIVATE static\n")
    project.write("config.h", header + "\n")
    project.write(f"a.{extension}", f'#include "config.h"\n{head} probe(void) {{ return 1; }}\n')
    project.write(f"b.{extension}", CALLER)
    assert f"a.{extension}::probe" in project.symbols()
    assert confidences(project, f"a.{extension}::probe") == expected


def test_function_that_is_static_except_in_tests_is_called_by_them(check):
    check("""
#- a.c
#ifdef TESTING
#define PRIVATE
#else
#define PRIVATE static
#endif
PRIVATE int probe(void) { return 1; }
#- tests/a.c
int probe(void);
int check(void) { return probe(); }
// ^ calls a.c::probe
""")


def test_strong_definition_wins_over_a_weak_one(check):
    check("""
#- hal/a.c
__attribute__((weak)) void on_tick(void) {}
void tick(void) { on_tick(); }
// ^ likely calls app/b.c::on_tick
// ^ possibly calls on_tick
#- app/b.c
void on_tick(void) {}
""")


@pytest.mark.parametrize("extension", ["c", "cpp"])
def test_names_that_macros_make(check, extension):
    check(
        """
#- names.h
#define SAME(x) x
#define SYM(x) lib_##x
#define COMMAND(name) int name##_command(int count)
void SAME(fill)(void);
void SYM(pour)(int amount);
int stir_command(int count);
#- a.EXT
#include "names.h"
static void drop(void) {}
void SAME(fill)(void) { drop(); }
void SYM(pour)(int amount) { drop(); }
void UNKNOWN(mix)(void) {}
COMMAND(stir) { drop(); }
SYSCALL_DEFINE1(shake, const char *, name) { drop(); }
void near(void) {
  UNKNOWN(mix)();
  // ^ calls mix
  mix(); shake(0);
  // ^ possibly calls mix, shake
}
#- b.EXT
#include "names.h"
void far(void) {
  fill(); lib_pour(1); stir_command(1);
  // ^ calls a.EXT::fill, a.EXT::pour, a.EXT::stir
  SYM(pour)(1);
  // ^ calls names.h::SYM, a.EXT::pour
  pour(1); stir(1);
  // ^ nothing
}
""".replace("EXT", extension)
    )


def test_editing_a_macro_relinks_the_callers_of_what_it_declares(project):
    project.write("a.c", '#include "config.h"\nSTORAGE int SYM(probe)(void) { return 1; }\n')
    project.write("b.c", CALLER)
    for storage, name, expected in [("extern", "x", 1), ("static", "x", 0), ("", "x", 1), ("", "lib_##x", 0)]:
        project.write("config.h", f"#define STORAGE {storage}\n#define SYM(x) {name}\n")
        assert len(project.callers("a.c::probe")) == expected
        assert project.exported() == project.rebuilt().exported()


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("a.hpp", "class API alignas(16) Q { int m() {} };", "Q Q.m"),
        ("a.hpp", 'class [[deprecated("a)")]] API Q final : public B { int m() {} };', "Q Q.m"),
        ("a.hpp", "class API __attribute__((packed)) Q FINAL : B { int m() {} };", "Q Q.m"),
        ("a.hpp", "class lib_export Q { int m() {} };", "Q Q.m"),
        ("a.hpp", "struct DllExport Q : B { int m() {} };", "Q Q.m"),
        ("a.hpp", "class API URL { int m() {} };", "URL URL.m"),
        ("a.hpp", "template <> class API Q<int> { int m() {} };", "Q Q.m"),
        ("a.hpp", "union API Q { int m; };", "Q Q.m"),
        ("a.hpp", "enum class API Q : int { m };", "Q Q.m"),
        ("a.hpp", 'extern "C" API int CALL m() {}', "m"),
        (
            "a.hpp",
            "class Q { Q_OBJECT Q_PROPERTY(int a READ a) public slots: void m(); signals: void n(); };",
            "Q Q.m Q.n",
        ),
        ("a.hpp", 'UCLASS()\nclass GAME_API Q { GENERATED_BODY() UFUNCTION(Category="a") void m(); };', "Q Q.m"),
        ("a.cpp", 'TEST_CASE("adds up", "[sum]") { int m; }', "adds up"),
        ("a.cpp", "struct POINT origin {0, 0};\nstruct point ORIGIN {0, 0};", "origin ORIGIN"),
        ("a.c", "struct item FIRST(void) { int m; }", "FIRST"),
        ("a.hpp", "class SYM(Q) : public B { int m() {} };", "Q Q.m"),
        ("a.c", "typedef struct { int m; } SYM(Q);\nstatic int SYM(n) = 1;", "Q Q.m n"),
        ("a.c", "#define EMPTY \n#define NEXT 1", "NEXT"),
        ("a.c", "struct __packed Q { int m; };", "Q Q.m"),
        ("a.c", "typedef struct PACKED { int m; } Q;", "Q Q.m"),
        ("a.c", "typedef struct { int m; } __packed Q;", "Q Q.m"),
        ("a.c", "static int m __read_mostly = 1, n;\nstatic unsigned long MAX = 1;", "m n MAX"),
        ("a.c", "typedef int (WINAPI *done)(DWORD, HANDLE);", "done"),
        ("a.c", "int m OF((int a));\nint m(int a) {}", "m"),
        ("a.c", "#define hot __attribute__((hot))\nint hot m(void) {}", "hot m"),
        ("a.h", "struct B {}; struct Q : B { int m; };", "B Q Q.m"),
        ("a.h", "struct Q final { int m; };", "Q Q.m"),
        ("a.h", "struct Q { Q() {} };", "Q Q.Q"),
        ("a.h", "enum class Q { m };", "Q Q.m"),
        ("a.h", "inline int m(int& a, int b = 2) { return a; }", "m"),
        ("a.cpp", 'auto m = R"ABCDEFGHIJKLMNOP(\n"{ (\n)ABCDEFGHIJKLMNOP";', "m"),
        ("a.cpp", 'auto m = u8R"x(\n#if 0\n/* )" \n)x";\nint n;\nauto o = R"(\n#endif\n)";', "m n o"),
        ("a.cpp", '// R"(\nint m;\n// )"', "m"),
    ],
)
def test_definitions_are_found_despite_macros_and_attributes(project, path, code, expected):
    project.write(path, f"{code}\nint last() {{ return 1; }}\n")
    assert project.index().data["partly_parsed"] == []
    names = [name.partition("::")[2] for name in project.symbols() if "::" in name]
    assert sorted(" ".join(names).split()) == sorted([*expected.split(), "last"])


def test_directive_in_a_csharp_string_is_text(project):
    text = 'class A {\n  string a = @"\n#if false\n";\n  void F() {}\n  string b = """\n#endif\n""";\n}\n'
    project.write("A.cs", text)
    assert list(project.symbols()) == ["A.cs", "A.cs::A", "A.cs::A.a", "A.cs::A.F", "A.cs::A.b"]
