import pytest

from synapses_graph.languages import language_of

SOURCE = '''"""Prices.

More.
"""
import enum
RATE: float = 0.2
a, (b, c) = 1, (2, 3)
type Money = int

class Colour(enum.Enum):
    RED = 1

class Cart(Base, metaclass=Meta):
    """What is bought."""
    limit = 3
    limit = 4

    @property
    def size(self): ...

    @size.setter
    def size(self, value): ...

    @cached
    async def total(
        self,  # the cart
        rounded: bool = True,
    ) -> int:
        """Add
        it up."""
        local = 1
        def helper(): ...
'''


def test_symbols_have_kinds_spans_signatures_and_docs(project):
    project.write("shop/cart.py", SOURCE)
    found = {
        name.removeprefix("shop/cart.py::"): (s["kind"], s["start_line"], s["end_line"], s["signature"], s["doc"])
        for name, s in project.symbols().items()
    }
    assert found == {
        "shop/cart.py": ("file", 1, 32, "", "Prices."),
        "RATE": ("variable", 6, 6, "RATE: float = 0.2", ""),
        **dict.fromkeys("abc", ("variable", 7, 7, "a, (b, c) = 1, (2, 3)", "")),
        "Money": ("type", 8, 8, "type Money = int", ""),
        "Colour": ("enum", 10, 11, "class Colour(enum.Enum)", ""),
        "Colour.RED": ("variable", 11, 11, "RED = 1", ""),
        "Cart": ("class", 13, 32, "class Cart(Base, metaclass=Meta)", "What is bought."),
        "Cart.limit": ("variable", 15, 15, "limit = 3", ""),
        "Cart.size": ("method", 18, 19, "def size(self)", ""),
        "Cart.size#2": ("method", 21, 22, "def size(self, value)", ""),
        "Cart.total": ("method", 24, 32, "async def total(self, rounded: bool = True) -> int", "Add it up."),
        "Cart.total.helper": ("function", 32, 32, "def helper()", ""),
    }
    assert ("shop/cart.py::Cart", "shop/cart.py::Cart.total") in project.edges("contains")


def test_overload_stubs_belong_to_their_implementation(project):
    project.write("a.py", "@overload\ndef f(x: int): ...\n@t.overload\ndef f(x: str): ...\ndef f(x):\n  pass\nf(1)\n")
    assert [(name, s["start_line"], s["end_line"]) for name, s in project.symbols().items()][1:] == [("a.py::f", 5, 6)]
    assert project.callers("a.py::f") == ["a.py"]


PLAIN = "# héllo\ndef café():\n    return 'é'\n\ndef total():\n    return café()\n"


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.replace("\n\n", "\n\f\n").encode(),
        PLAIN.rstrip().encode(),
        PLAIN.replace("# héllo", "# coding: mac-roman").encode("mac-roman"),
    ],
    ids=["bom", "utf-16", "cp1252", "crlf", "cr", "form feed", "no final newline", "coding line"],
)
def test_any_encoding_or_line_ending_gives_the_same_graph_and_source(project, data):
    project.write("a.py", PLAIN)
    expected = project.dump(), project.show("café").markdown
    project.write("a.py", data)
    assert (project.dump(), project.show("café").markdown) == expected
    assert project.callers("a.py::café") == ["a.py::total"]


def test_half_typed_file_is_kept_and_reported(project):
    project.write("a.py", "def before(): ...\n\ndef broken(:\n    pass\n\ndef after(): ...\n")
    assert project.index().data["partly_parsed"] == [{"path": "a.py", "reason": "syntax error near line 3"}]
    assert {"a.py::before", "a.py::after"} <= project.symbols().keys()


@pytest.mark.parametrize(
    ("path", "is_test"),
    [
        ("tests/models.py", True),
        ("test/helper.py", True),
        ("pkg/tests/helper.py", True),
        ("pkg/test_cart.py", True),
        ("pkg/cart_test.py", True),
        ("conftest.py", True),
        ("django/test/client.py", False),
        ("pkg/latest.py", False),
        ("pkg/testing.py", False),
    ],
)
def test_which_files_are_tests(path, is_test):
    assert language_of(path).is_test(path) == is_test
