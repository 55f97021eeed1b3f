"""Episodes stay with their code as it moves, and say when it has changed."""

import pytest

from synapses import SynapsesError


def episode_states(project):
    (episode,) = project.memory.list().data["episodes"]
    return *episode["symbols"], *episode["files"], episode["stale_reason"]


def edit(project, path, old, new):
    text = (project.root / path).read_text()
    assert old in text
    project.write(path, text.replace(old, new))


def move(project, old, new):
    project.write(new, (project.root / old).read_text())
    (project.root / old).unlink()


def contents(reply):
    return [episode["content"] for episode in reply.data["episodes"]]


def test_save_search_filter_and_delete(shop):
    saved = shop.memory.save("Rounded twice.", kind="failure", outcome="Refunds.", tags="money,Tax", symbols="vat")
    shop.memory.save("Deliveries of webhooks are retried.", files=["./shop/web.py"])
    shop.memory.save("Keep the shop small.", kind="decision", files="shop")
    episode = saved.data["episodes"][0]
    assert episode | {"saved_at": ""} == {
        "id": saved.data["id"],
        "content": "Rounded twice.",
        "kind": "failure",
        "outcome": "Refunds.",
        "tags": ["money", "Tax"],
        "symbols": ["shop/tax.py::vat"],
        "files": [],
        "stale": False,
        "stale_reason": None,
        "agent": "",
        "saved_at": "",
    }
    for query in ("rounding", "refund", "money", "vat", episode["id"]):
        assert contents(shop.memory.search(query)) == ["Rounded twice."]
    assert contents(shop.memory.search("retry the webhook delivery")) == ["Deliveries of webhooks are retried."]
    assert contents(shop.memory.search("zebra %' OR 1=1 --")) == []
    for narrowed in ({"kind": "failure"}, {"tags": "tax"}, {"files": "shop/tax.py"}, {"symbols": "vat"}):
        assert contents(shop.memory.list(**narrowed)) == ["Rounded twice."]
    shop.memory.delete(episode["id"])
    assert contents(shop.memory.list()) == ["Keep the shop small.", "Deliveries of webhooks are retried."]


def test_code_that_the_text_names_is_linked_and_plain_words_are_not(shop):
    shop.memory.save("The total of a cart is a preview: `total` is vague, but see place_order() and shop/tax.py.")
    assert episode_states(shop) == ("shop/checkout.py::place_order", "shop/tax.py", None)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"content": " "}, "needs `content`"),
        ({"content": "x", "kind": "rumour"}, "unknown kind 'rumour'"),
        ({"content": "x", "symbols": "vta"}, "no symbol or file is called 'vta'"),
        ({"content": "x", "symbols": "total"}, "could mean shop/cart.py::Cart.total, shop/cart.py::GiftCart.total"),
        ({"content": "x", "files": "../a.py"}, "outside the project"),
        ({"content": "\udcff"}, "not valid text"),
        ({"content": "x" * 20_001}, "the limit is 20,000"),
        ({"id": "abc"}, "no episode has the id 'abc'"),
    ],
)
def test_bad_episode_is_refused(shop, fields, cause):
    with pytest.raises(SynapsesError, match=cause):
        shop.memory.save(**fields)
    assert contents(shop.memory.list()) == []


def test_stale_only_when_its_own_code_changes_until_it_is_confirmed(shop):
    name = shop.memory.save("Careful.", symbols="vat", tags="tax").data["id"]
    edit(shop, "shop/tax.py", "STANDARD_RATE = 0.2\n", "\n\nSTANDARD_RATE = 0.25\r\n")
    assert (episode_states(shop), contents(shop.memory.list(stale=True))) == (("shop/tax.py::vat", None), [])
    edit(shop, "shop/tax.py", "net * STANDARD_RATE", "net * 0.3")
    assert episode_states(shop) == ("shop/tax.py::vat", "shop/tax.py::vat has changed")
    assert "STALE, as shop/tax.py::vat has changed" in shop.context("vat").markdown
    confirmed = shop.memory.save(id=name, outcome="Still so.").data["episodes"][0]
    assert (confirmed["content"], confirmed["tags"], episode_states(shop)[-1]) == ("Careful.", ["tax"], None)


@pytest.mark.parametrize("about", ["shop/cart.py", "shop/cart.py::Cart.total"])
def test_follows_a_file_through_renames_and_edits(shop, about):
    shop.memory.save("Careful.", symbols=about)
    move(shop, "shop/cart.py", "store/basket.py")
    assert episode_states(shop) == (about.replace("shop/cart", "store/basket"), None)
    assert contents(shop.context("Cart.total")) == ["Careful."]
    move(shop, "store/basket.py", "store/trolley.py")
    edit(shop, "store/trolley.py", "        ", "        pass; ")
    now = about.replace("shop/cart", "store/trolley")
    assert episode_states(shop) == (now, f"{now} has changed")
    assert contents(shop.show("Cart.total")) == ["Careful."]


def test_follows_a_function_that_is_renamed_or_moved_alone(shop):
    shop.memory.save("Careful.", symbols="quantize")
    edit(shop, "shop/money.py", "def quantize", "def to_cents")
    assert episode_states(shop) == ("shop/money.py::to_cents", "shop/money.py::to_cents has changed")
    head, _, function = (shop.root / "shop/money.py").read_text().partition("def to_cents")
    shop.write("shop/money.py", head)
    shop.write("shop/rounding.py", f"def quantize{function}")
    assert episode_states(shop) == ("shop/rounding.py::quantize", None)


def test_follows_a_class_that_is_renamed_with_its_file_and_a_settings_file(shop):
    shop.write("config.yaml", "pool: 10\ntimeout: 30\nretries: 2\n")
    shop.memory.save("Careful.", symbols="Cart.total", files="config.yaml")
    edit(shop, "shop/cart.py", "class Cart", "class Basket")
    assert episode_states(shop) == ("shop/cart.py::Basket.total", "config.yaml", None)
    move(shop, "shop/cart.py", "shop/basket.py")
    move(shop, "config.yaml", "settings.yaml")
    edit(shop, "settings.yaml", "retries", "backoff: 1\nretries")
    assert episode_states(shop) == ("shop/basket.py::Basket.total", "settings.yaml", "settings.yaml has changed")
    assert contents(shop.show("Basket.total")) == ["Careful."]


def test_deleted_code_is_not_taken_for_a_copy_or_a_symbol_of_the_same_name(shop):
    shop.write("copy/tax.py", (shop.root / "shop/tax.py").read_text())
    shop.memory.save("Careful.", symbols="shop/tax.py::vat", files="shop/tax.py")
    (shop.root / "shop/tax.py").unlink()
    shop.write("other.py", "def vat(net):\n    return 0\n")
    assert episode_states(shop) == ("shop/tax.py::vat", "shop/tax.py", "shop/tax.py::vat is gone; shop/tax.py is gone")
    assert contents(shop.context("vat")) == []


def test_overload_is_found_again_when_its_suffix_changes(project):
    project.write("a.py", "def f(): return 1\n")
    project.memory.save("Careful.", symbols="f")
    project.write("a.py", "def f(): return 0\ndef f(): return 1\n")
    assert episode_states(project) == ("a.py::f#2", None)
