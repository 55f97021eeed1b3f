import random
import re

import pytest

from synapses import SynapsesError
from synapses_graph.context.assembler import assemble_draft
from synapses_graph.context.draft import PacketNote
from synapses_graph.context.intents import INTENTS
from synapses_graph.context.render.packet import render_packet
from synapses_graph.context.request import PacketRequest
from synapses_graph.index.index import Index
from synapses_graph.languages import is_indexable
from synapses_graph.search.task import parse_task_text
from synapses_graph.sources.snapshot import FileLimits
from synapses_graph.sources.working_tree import WorkingTree
from workspace import ids, seeds

MODIFY_TOTAL = '''\
# Context: modify
Tier 0: the graph alone.

## shop/cart.py
```
2\tfrom shop.tax import vat
```
### Cart.total (10-15): named in the task
```
10\t    def total(self):
11\t        """Sum the prices, with the coupon discount applied."""
12\t        if not self.prices:
13\t            raise LookupError("the cart is empty")
14\t        net = sum(self.prices)
15\t        return net + vat(net)
```

## Callers and users
- shop/checkout.py::place_order (4-6): calls Cart.total
  5\t    amount = cart.total()

## Overrides and inheritance
- shop/cart.py::GiftCart.total (18-19): overrides Cart.total
  `def total(self)`

## Tests
- tests/test_cart.py::test_two_items (3-4): calls Cart.total
  4\t    assert Cart([1, 2]).total() == 3.6

## Possible callers (not proven)
- shop/checkout.py::preview (8-9): possibly calls Cart.total
  9\t    return basket.total()

## To run the tests
- python3 -m pytest tests/test_cart.py
'''


def test_packet_reads_as_intended(shop):
    packet = shop.context("Change Cart.total", intent="modify")
    handle = f"\nHandle: {packet.data['handle']} (a follow-up that gives it skips the lines sent so far)\n"
    assert packet.markdown == MODIFY_TOTAL + handle
    assert {
        "kind": "calls",
        "source": "shop/checkout.py::preview",
        "target": "shop/cart.py::Cart.total",
        "line": 9,
        "confidence": "possible",
    } in packet.data["relationships"]
    assert [packet.data[field] for field in ("rules", "adrs", "episodes", "claims", "omitted")] == [[]] * 5


def test_why_names_words_that_are_really_there(shop):
    best = shop.context("the coupon is wrong for a giraffe").data["entities"][0]
    assert (best["name"], best["why"]) == ("total", "matches coupon")


def test_long_function_is_cut_to_the_part_that_matches(project):
    filler = [f"    step_{n} = compute(step_{n - 1}, factor={n})\n" for n in range(600)]
    project.write(
        "a.py", "def pipeline(data):\n" + "".join(filler[:400]) + "    refund_ledger(data)\n" + "".join(filler[400:])
    )
    packet = project.context("refund the ledger", budget=600)
    assert "1\tdef pipeline(data):\n" in packet.markdown
    assert "step_200" not in packet.markdown
    assert "401\t    step_399 = compute(step_398, factor=399)\n402\t    refund_ledger(data)\n" in packet.markdown
    assert packet.data["omitted"][0]["what"] == "cut_source"


def test_large_class_is_shown_as_an_outline(project):
    body = "".join(f"    def method_{n}(self):\n" + "        self.work(1234567890)\n" * 40 for n in range(20))
    project.write("a.py", f"class Big:\n{body}")
    markdown = project.show("Big", budget=1000).markdown
    assert markdown.count("def method_") == 20
    assert "self.work" not in markdown


def test_size_follows_the_answer(shop):
    assert shop.context("vat", budget=10**9).data["tokens"] < 400


def test_scope_files_exclude_and_entity(shop):
    assert {name.partition("::")[0] for name in ids(shop.context("amount", scope="shop/payments.py"))} == {
        "shop/payments.py"
    }
    assert "shop/web.py" in ids(shop.context("coupon discount", files=["./shop/web.py"]))
    assert ids(shop.context(entity="shop/tax.py:7", intent="modify"))[:2] == [
        "shop/tax.py::vat",
        "shop/cart.py::Cart.total",
    ]
    seen = shop.context("coupon discount", exclude="x.py::y,shop/cart.py::Cart.total").data["entities"][0]
    assert (seen["name"], "source" in seen) == ("total", False)


@pytest.mark.parametrize("seed", seeds(4, quick=1))
def test_budget_is_hard_and_both_forms_agree(project, seed):
    rng = random.Random(seed)
    words = ["ledger", "refund", "订单", "größe", "audit"]
    for file in range(6):
        functions = [
            f"def {rng.choice(words)}_{file}_{n}{'x' * rng.choice([0, 0, 150])}():\n"
            + "".join(
                f"    hub('{rng.choice(words) * rng.choice([1, 5, 300])}')\n" for _ in range(rng.choice([1, 8, 90]))
            )
            + "    raise Fault\n"
            for n in range(8)
        ]
        project.write(f"{'deep/' * rng.choice([0, 20])}m{file}.py", "from hub import hub\n" + "".join(functions))
    project.write("hub.py", "def hub(text): ...\n")
    for _ in range(25):
        budget = rng.choice([100, rng.randint(100, 500), rng.randint(500, 6000)])
        packet = project.context(
            rng.choice(["hub", "refund the ledger", "订单 größe"]),
            intent=rng.choice(list(INTENTS)),
            budget=budget,
            tier=rng.randint(0, 1),
        )
        for reply in (
            packet,
            project.show("hub", budget=budget),
            project.map(budget=budget),
            project.search("hub", mode="exact", limit=10**9, budget=budget),
        ):
            assert len(reply.markdown.encode()) / 3.5 <= reply.data["tokens"] <= budget
        assert len(re.findall(r"(?m)^### |^- \S+ \([\d-]+\): ", packet.markdown)) == len(packet.data["entities"])
        for entity in packet.data["entities"]:
            assert entity["name"] in packet.markdown
            assert entity.get("source", "") in packet.markdown
            lines = (project.root / entity["path"]).read_text(encoding="utf-8").split("\n")
            for number, text in re.findall(r"(?m)^(\d+)\t(.{0,400})", entity.get("source", "")):
                assert lines[int(number) - 1][:400] == text


@pytest.mark.parametrize("budget", [-1, 0, 99])
def test_budget_too_small_is_refused(shop, budget):
    with pytest.raises(SynapsesError, match=f"at least 100, not {budget}"):
        shop.context("total", budget=budget)


def test_notes_come_with_their_entities_and_cannot_open_a_section(shop):
    def answer(graph, _):
        draft = assemble_draft(graph, PacketRequest(shop.root, INTENTS["plan"], 4000, parse_task_text("vat")))
        for name in ("vat", "handle_post"):
            about = frozenset({graph.symbols_named(name)[0].key})
            draft.notes.append(PacketNote("rules", f"About {name}\n## Tests", about, {"id": name}))
        return render_packet(graph, draft, 4000)

    packet = Index(shop.root, WorkingTree(shop.root, is_indexable, FileLimits())).read(answer)
    assert packet.data["rules"] == [{"id": "vat"}]
    assert "\n## Rules\n- About vat\n  ## Tests\n" in packet.markdown


def test_path_follows_calls_and_overrides(shop):
    assert [name.partition("::")[2] for name in ids(shop.path("handle_post", "quantize"))] == [
        "handle_post",
        "place_order",
        "Cart.total",
        "vat",
        "quantize",
    ]
    assert "dispatches to GiftCart.total" in shop.path("place_order", "GiftCart.total").markdown


def test_path_is_honest_about_guesses_and_dead_ends(shop):
    assert "No proven chain is known" in shop.path("preview", "vat").markdown
    backwards = shop.path("vat", "handle_post")
    assert (ids(backwards), backwards.data["remarks"][-1]) == ([], "There is one the other way.")


def test_map_has_parts_with_docs_uses_and_imports(shop):
    overview = shop.map()
    assert (
        "- shop/tax.py (7 lines): Value added tax.\n  most used: vat\n  imports: shop/money.py\n" in overview.markdown
    )
    assert [part["path"] for part in shop.map(budget=150).data["modules"]] == ["*", "tests/test_cart.py"]
    assert [part["path"] for part in shop.map(scope="shop/tax.py").data["modules"]] == ["shop/tax.py"]


def test_empty_project_says_so(project):
    assert "the index is empty" in project.context("anything").markdown
    assert project.map().data["modules"] == []


def test_suggested_calls_get_what_was_cut(project):
    project.write("core.py", "def hub():\n" + "    print('a line of some length')\n" * 400)
    project.write("users.py", "from core import hub\n" + "".join(f"def use{n}(): hub()\n" for n in range(300)))
    omitted = project.context("hub", intent="modify", budget=1000).data["omitted"]
    assert [entry["what"] for entry in omitted] == ["callers", "cut_source"]
    for entry in omitted:
        entity, budget = re.search(r'entity="(.*)", token_budget=(\d+)', entry["call"]).groups()
        assert entry["what"] not in [e["what"] for e in project.show(entity, budget=int(budget)).data["omitted"]]


def test_least_budget_still_names_what_was_asked_for(shop):
    assert ids(shop.show("Cart.total", budget=100))[0] == "shop/cart.py::Cart.total"


def test_excluded_member_is_not_shown_again_inside_its_class(shop):
    assert "sum(self.prices)" in shop.context("explain Cart").markdown
    assert "sum(self.prices)" not in shop.context("explain Cart", exclude="Cart.total").markdown


def test_mostly_foreign_task_gets_a_short_honest_list(shop):
    packet = shop.context("xyzzy amount")
    assert packet.data["remarks"] == ["Weak match. Not in the code: xyzzy."]
    assert len(ids(packet)) == 3
    assert "```" not in packet.markdown


def test_files_alone_are_enough_and_an_unclear_entity_is_listed(shop):
    assert ids(shop.context(files="shop/tax.py"))[0] == "shop/tax.py"
    assert len(ids(shop.context(entity="charge"), "matches")) == 3


def test_map_names_small_folders_near_the_top_before_a_long_file_deep_inside(project):
    for number in range(40):
        project.write(f"app/admin/static/vendor/v{number}.js", "f();\n" * 300)
    for name in ("admin", "http", "urls"):
        project.load(f"#- app/{name}/a.py\n" + "a = 1\n" * 50 + f"#- app/{name}/b.py\nb = 1\n")
    assert {"app/http/", "app/urls/"} <= {module["path"] for module in project.map(budget=800).data["modules"]}


def test_spare_room_lengthens_the_excerpt_of_a_likely_hit(project):
    project.write("a.py", "def refund_ledger():\n" + "".join(f"    step_{n}(1234567890)\n" for n in range(600)))
    source = project.context("why does a refund miss the ledger").data["entities"][0]["source"]
    assert 4000 < len(source) < 5000
