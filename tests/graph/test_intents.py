"""What each intent brings that the others do not."""

import pytest

from synapses_graph.context.intents import INTENTS
from workspace import ids

TASK = "Cart.total"


def intents_where(shop, holds, task=TASK):
    return {name for name in INTENTS if holds(shop.context(task, intent=name))}


def test_debug_alone_has_the_callers_leading_here_and_what_is_raised(shop):
    packet = shop.context(TASK, intent="debug")
    assert ids(packet, "callers") == ["shop/checkout.py::place_order", "shop/web.py::handle_post"]
    assert "shop/cart.py::Cart.total raises LookupError (line 13)" in packet.markdown
    assert intents_where(shop, lambda p: "shop/web.py::handle_post" in ids(p) or "raises" in p.data) == {"debug"}


def test_modify_alone_has_call_lines_overrides_tests_and_possible_callers(shop):
    packet = shop.context(TASK, intent="modify")
    assert "5\t    amount = cart.total()" in packet.markdown
    assert {section: ids(packet, section) for section in ("callers", "overrides", "tests", "possible_callers")} == {
        "callers": ["shop/checkout.py::place_order"],
        "overrides": ["shop/cart.py::GiftCart.total"],
        "tests": ["tests/test_cart.py::test_two_items"],
        "possible_callers": ["shop/checkout.py::preview"],
    }
    assert intents_where(shop, lambda p: "shop/checkout.py::preview" in ids(p)) == {"modify"}


def test_add_alone_has_siblings_to_imitate(shop):
    task = "CardPayment.charge"
    assert intents_where(shop, lambda p: 'return f"invoice {amount}"' in p.markdown, task) == {"add"}


def test_review_alone_has_the_changed_symbols_with_their_callers_and_tests(shop):
    shop.commit().write("shop/tax.py", (shop.root / "shop/tax.py").read_text().replace("net *", "abs(net) *"))
    packet = shop.context("look over my work", intent="review")
    assert [ids(packet, section) for section in ("changed", "callers", "tests")] == [
        ["shop/tax.py::vat"],
        ["shop/cart.py::Cart.total"],
        ["tests/test_cart.py::test_two_items"],
    ]
    assert intents_where(shop, lambda p: "abs(net)" in p.markdown, "look over my work") == {"review"}


def test_review_of_a_clean_tree_says_so(shop):
    packet = shop.commit().context(TASK, intent="review")
    assert "No uncommitted change" in packet.markdown
    assert ids(packet, "callers") == ["shop/checkout.py::place_order"]


def test_plan_alone_has_the_modules_and_their_dependencies(shop):
    assert shop.context(TASK, intent="plan").data["modules"] == [
        {"id": "shop/cart.py", "imports": ["shop/tax.py"], "imported_by": ["shop/checkout.py"]}
    ]
    assert intents_where(shop, lambda p: "imported by shop/checkout.py" in p.markdown) == {"plan"}


def test_understand_alone_has_the_flow_downward(shop):
    assert "- Cart.total -> vat\n- vat -> quantize\n" in shop.context(TASK).markdown
    assert intents_where(shop, lambda p: "shop/money.py::quantize" in ids(p)) == {"understand"}


def test_phase_adds_its_sections(shop):
    assert ids(shop.context(TASK), "tests") == []
    assert ids(shop.context(TASK, phase="testing"), "tests") == ["tests/test_cart.py::test_two_items"]


@pytest.mark.parametrize(
    ("walk", "related"),
    [
        ({}, ["vat", "place_order", "quantize"]),
        ({"depth": 1}, ["vat", "place_order"]),
        ({"decay": 0.1}, []),
        ({"calls": 0}, []),
        ({"calls": {"in": 1, "out": 0}}, ["place_order", "handle_post"]),
    ],
)
def test_settings_steer_the_walk(shop, walk, related):
    shop.configure(edge_weights={"understand": {"overrides": 0, "references": 0, **walk}})
    assert [name.partition("::")[2] for name in ids(shop.context(TASK), "related")] == related


@pytest.fixture
def hub(project):
    project.write("core.py", "def translate(text): ...\n")
    project.write(
        "users.py", "from core import translate\n" + "".join(f"def use{n}(): translate({n})\n" for n in range(900))
    )
    return project


def test_hub_is_damped_but_keeps_some_callers(hub):
    assert len(ids(hub.context("translate"), "related")) == 2


@pytest.mark.parametrize("budget", [300, 4000, 10**9])
def test_callers_that_do_not_fit_are_counted(hub, budget):
    packet = hub.context("translate", intent="modify", budget=budget)
    cut = sum(entry["count"] for entry in packet.data["omitted"] if entry["what"] == "callers")
    assert ids(packet, "callers")
    assert len(ids(packet, "callers")) + cut == 900
    assert (f"callers: {cut}" in packet.markdown) == (budget < 10**9)


def test_no_callers_comes_with_the_count_of_unresolved_calls(project):
    project.write("a.py", "class Disk:\n    def flush(self): ...\ndef go(a, b):\n    a.flush()\n    b.flush()\n")
    assert "No known callers of Disk.flush; 2 unresolved calls of that name." in project.show("flush").markdown


def test_callers_of_the_base_method_reach_an_override(shop):
    (caller,) = (e for e in shop.show("GiftCart.total").data["entities"] if e["section"] == "callers")
    assert (caller["name"], caller["why"]) == ("place_order", "calls Cart.total, so may reach GiftCart.total")


def test_wrapper_reaches_an_override_but_a_call_up_to_the_base_does_not(project):
    project.write(
        "a.py",
        """
class Base:
    def save(self): ...
class Kid(Base):
    def save(self): ...
class Other(Base):
    def save(self): super().save()
class Wrapper:
    inner: Base
    def save(self): self.inner.save()
""",
    )
    assert ids(project.show("Kid.save"), "callers") == ["a.py::Wrapper.save"]


def test_no_callers_is_not_said_of_code_that_is_called(project):
    project.write(
        "a.py",
        """
class Box:
    @property
    def size(self): ...
    @size.setter
    def size(self, value): ...
    def __len__(self): ...
def fill(box: Box): box.size = 3
def again(): again()
""",
    )
    assert ids(project.show("Box.size#2"), "callers") == ["a.py::fill"]
    assert "The language calls it implicitly." in project.show("__len__").markdown
    assert "No known callers of again but itself" in project.show("again").markdown


def test_every_use_of_a_variable_is_listed(project):
    project.write("a.py", "RATE = 1\ndef f():\n    a = RATE\n    b = RATE\n")
    assert "3\t    a = RATE\n  4\t    b = RATE\n" in project.context("change RATE", intent="modify").markdown


def test_review_names_what_was_removed_and_what_still_calls_it(shop):
    shop.commit().write("shop/checkout.py", (shop.root / "shop/checkout.py").read_text().partition("\ndef preview")[0])
    shop.git("rm", "--quiet", "shop/money.py")
    packet = shop.context(intent="review")
    assert packet.data["removed"] == [
        {"id": "shop/checkout.py::preview", "broken_uses": 0, "unresolved_calls": 0},
        {"id": "shop/money.py::CurrencyError", "broken_uses": 0, "unresolved_calls": 0},
        {"id": "shop/money.py::quantize", "broken_uses": 1, "unresolved_calls": 0},
    ]
    assert ids(packet, "broken") == ["shop/tax.py", "shop/tax.py::vat"]


def test_review_counts_a_deleted_line_for_the_function_that_had_it(shop):
    shop.commit().write("shop/web.py", "def first():\n    one()\n    two()\ndef second():\n    three()\n")
    shop.commit().write("shop/web.py", "def first():\n    one()\ndef second():\n    three()\n")
    assert ids(shop.context(intent="review"), "changed") == ["shop/web.py::first"]


def test_siblings_of_a_constructor_are_classes_of_its_closest_family(project):
    others = "".join(f"class Widget{n}(Mixin): ...\n" for n in range(9))
    project.write(
        "a.py",
        f"""
class Mixin: ...
class Column: ...
{others}
class TextColumn(Column): ...
class TimeColumn(Mixin, Column):
    def __init__(self): ...
""",
    )
    assert ids(project.context(entity="TimeColumn.__init__", intent="add"), "siblings")[0] == "a.py::TextColumn"


def test_scope_keeps_the_surroundings_of_a_symbol_outside_it(shop):
    packet = shop.context("change Cart.total", intent="modify", scope="tests")
    assert ids(packet) == ["tests/test_cart.py::test_two_items"]
    assert packet.data["omitted"] == [
        {
            "what": "out_of_scope",
            "count": 3,
            "call": "this call without a scope",
            "command": "this command without --scope",
        }
    ]
