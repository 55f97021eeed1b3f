import re

import pytest

from synapses import SynapsesError
from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.search import literal
from synapses_graph.search.broad_signals import BROAD_SIGNALS
from synapses_graph.search.ranking import FINAL_STAGE_SIGNALS, fitted_weights
from synapses_graph.search.task import parse_task_text
from workspace import ids


def found(reply):
    return [result["id"] for result in reply.data["results"]]


def test_identifiers_are_split_stemmed_and_kept_whole():
    assert count_terms("parseHTTPHeaders") == count_terms("parse_http_headers")
    assert set(count_terms("the parseHTTPHeaders")) == {"pars", "http", "header", "parsehttphead"}


def test_only_what_looks_like_code_is_a_name():
    task = parse_task_text("Export stops working in Cart.total\nSee `vat`, round_up and send(). The Ledger is fine.")
    assert task.mentions == {"Cart.total": True, "vat": False, "round_up": False, "send": False, "Ledger": False}


def test_every_signal_has_a_fitted_weight():
    weights = fitted_weights()
    advice = "weights.json needs each signal, in the order of their definitions: see benchmarks/fit_ranking.py"
    assert list(weights.broad) == list(BROAD_SIGNALS), advice
    assert list(weights.final) == list(FINAL_STAGE_SIGNALS), advice


def test_english_word_is_not_taken_for_a_symbol(project):
    project.load('''
#- reloader.py
def stop(): ...
#- auth/tokens.py
def make_hash(user):
    """A password reset link is void once the last login changes."""
''')
    assert (
        ids(project.context("Password reset link stops working after the user logs in"))[0]
        == "auth/tokens.py::make_hash"
    )


TWINS = """
#- a/x.py
def settle(): 'refund the ledger'
#- b/y.py
def settle(): 'refund the ledger'
"""


@pytest.mark.parametrize(
    ("hint", "signals"),
    [
        ('File "/srv/app/b/y.py", line 90, in settle', ["in_traceback", "file_named", "file_repeated"]),
        ("see b\\y.py", ["file_named", "file_repeated"]),
        ("when y.settle runs", ["named_with_owner", "file_repeated"]),
    ],
)
def test_signal_breaks_a_tie_until_it_is_switched_off(project, hint, signals):
    project.load(TWINS)
    assert found(project.search(f"refund the ledger\n{hint}"))[0] == "b/y.py::settle"
    project.configure(context={"disabled_signals": signals})
    assert found(project.search(f"refund the ledger\n{hint}"))[0] == "a/x.py::settle"


def test_tests_come_after_the_code_unless_asked_for(project):
    project.load("#- tests/test_a.py\ndef test_refund(): 'refund ledger'\n#- z.py\ndef undo(): 'refund ledger'\n")
    assert found(project.search("refund ledger"))[0] == "z.py::undo"
    assert found(project.search("tests for the refund ledger"))[0] == "tests/test_a.py::test_refund"


def test_nested_function_counts_as_its_outer_one(project):
    project.write("a.py", "def outer():\n    def inner(): 'refund ledger'\ndef other(): ...\n")
    assert found(project.search("refund ledger")) == ["a.py::outer"]


def test_exact_name_is_first_and_gibberish_is_nothing(shop):
    assert found(shop.search("vat"))[0] == "shop/tax.py::vat"
    assert found(shop.search("Cart"))[0] == "shop/cart.py::Cart"
    for nonsense in ("xqzzy plonkus", "qq_zork_number_vvv", "purple elephant quantum number", "the of and", "?!"):
        assert shop.search(nonsense).markdown == "No match.\n"
        assert shop.context(nonsense).data["entities"] == []
    assert "No match" in shop.context("xqzzy plonkus").markdown


def test_ideographs_are_found(project):
    project.load("#- 订单.py\ndef run(): ...\n#- b.py\ndef f(): '计算运费总额'\n")
    assert {result["path"] for result in project.search("订单").data["results"]} == {"订单.py"}
    assert found(project.search("运费")) == ["b.py::f"]


@pytest.mark.parametrize("syntax", ['"a AND (', "NEAR(a b)", "'; DROP TABLE files; --", "%_*^:", "\0\ud800"])
def test_search_syntax_is_only_text(shop, syntax):
    assert ids(shop.context(f"coupon discount {syntax}"))[0] == "shop/cart.py::Cart.total"
    assert found(shop.search(syntax, mode="exact")) == []


def test_exact_and_regex_give_symbols_with_their_lines(shop):
    assert found(shop.search("quantize", mode="exact")) == [
        "shop/money.py::quantize",
        "shop/tax.py",
        "shop/tax.py::vat",
    ]
    (result,) = shop.search(r"raise \w+Error\(.the", mode="regex").data["results"]
    assert result["lines"] == [{"line": 13, "text": '            raise LookupError("the cart is empty")'}]
    assert shop.search("amount", mode="exact", limit=1).data["omitted"][0]["count"] == 4


def test_pattern_that_never_ends_is_stopped(project, monkeypatch):
    monkeypatch.setattr(literal, "_TIMEOUT_SECONDS", 0.05)
    project.write("a.py", f"x = '{'a' * 60}'\n")
    with pytest.raises(SynapsesError, match="took over"):
        project.search(r"(a|aa)+\1\d", mode="regex")


@pytest.mark.parametrize(
    "spelling",
    [
        "shop/tax.py::vat",
        "vat",
        "VAT",
        "vat()",
        "tax.vat",
        "shop.tax.vat",
        "shop/tax.py:7",
        "./shop/tax.py::vat",
        "shop\\tax.py:6",
        "tax.py::vat",
        "{root}/shop/tax.py:6",
    ],
)
def test_symbol_under_any_spelling(shop, spelling):
    assert ids(shop.show(spelling.format(root=shop.root)))[0] == "shop/tax.py::vat"


def test_several_matches_are_listed(shop):
    assert ids(shop.show("total")) == ["shop/cart.py::Cart.total", "shop/cart.py::GiftCart.total"]


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda p: p.show("Cart.totl"), "nearest: shop/cart.py::Cart.total"),
        (lambda p: p.show("shop/crat.py"), "nearest: shop/cart.py"),
        (lambda p: p.show("shop/tax.py:99"), "no line 99"),
        (lambda p: p.show("../elsewhere.py"), "outside the project"),
        (lambda p: p.show(" "), "no symbol was named"),
        (lambda p: p.search("(", mode="regex"), "bad regular expression"),
        (lambda p: p.search("a", mode="fuzzy"), "unknown search mode"),
        (lambda p: p.search("a", limit=-1), "limit must be at least 1"),
        (lambda p: p.context("total", scope="shopp"), "no indexed file is at or under 'shopp'"),
        (lambda p: p.context("total", files="nope.py"), "no indexed file is at or under 'nope.py'"),
        (lambda p: p.context("x" * 300_000), "the limit is 200,000"),
    ],
)
def test_bad_request_names_its_cause(shop, ask, cause):
    with pytest.raises(SynapsesError, match=re.escape(cause)):
        ask(shop)


def test_words_that_only_frame_a_question_are_dropped():
    assert parse_task_text("Explain how routing works").terms == {"rout": 1}
    assert "work" in parse_task_text("Queue drops the work").terms


def test_ranked_search_counts_what_its_limit_cuts(shop):
    assert shop.search("amount", limit=2).data["omitted"][0]["count"] == len(found(shop.search("amount"))) - 2 > 0


def test_namesake_inside_a_test_does_not_hide_the_real_symbol(shop):
    shop.write("tests/test_fake.py", "def test_it():\n    class Cart: ...\n")
    assert ids(shop.show("Cart"), "hits") == ["shop/cart.py::Cart"]
