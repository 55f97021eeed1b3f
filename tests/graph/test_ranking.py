"""What decides between symbols whose own words fit a task equally well."""

import random
from array import array

import pytest

from synapses_graph.index.fulltext.inverted_index import MAX_TERM_COUNT, TERM_COUNT_BITS, PostingsBuilder
from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.search import shortlist
from synapses_graph.search.task import parse_task_text
from synapses_graph.search.term_weights import TaskTermWeights
from workspace import ids

# Ties go to a.py, so whatever puts z.py first is a signal.
TWINS = "#- a.py\ndef step(): return 'invoice total rounding'\n#- z.py\ndef step(): return 'invoice total rounding'\n"


def first_twin(project, task):
    results = project.search(task, limit=50).data["results"]
    return next(result["path"] for result in results if result["name"] == "step")


GRAPH_SIGNALS = {
    *("used_by_the_best", "two_steps_from_the_best"),
    *("title_in_callers_or_callees", "best_sentence"),
}


@pytest.mark.parametrize("signal", sorted(GRAPH_SIGNALS))
def test_what_a_good_hit_calls_comes_before_its_twin(project, signal):
    project.load(TWINS).write("m.py", "from z import step\ndef add_up_tax(): step()\ndef invoice(): add_up_tax()\n")
    project.configure(context={"disabled_signals": sorted(GRAPH_SIGNALS - {signal})})
    assert first_twin(project, "invoice total rounding of tax") == "z.py"
    project.configure(context={"disabled_signals": sorted(GRAPH_SIGNALS)})
    assert first_twin(project, "invoice total rounding of tax") == "a.py"


def test_user_of_a_constant_that_fits_comes_before_its_twin(project):
    project.load("""
#- limits.py
INVOICE_TOTAL = 1
OTHER_THING = 2
#- a.py
from limits import OTHER_THING as N
def step(): return 'rounding', N
#- z.py
from limits import INVOICE_TOTAL as N
def step(): return 'rounding', N
""")
    project.configure(context={"disabled_signals": ["title_in_callers_or_callees", "file_text"]})
    assert first_twin(project, "invoice total rounding") == "z.py"
    project.configure(context={"disabled_signals": ["title_in_callers_or_callees", "file_text", "uses_the_best_data"]})
    assert first_twin(project, "invoice total rounding") == "a.py"


def test_written_words_count_for_more_than_pasted_ones_and_filler():
    task = parse_task_text(
        "Totals are wrong\nThe ledger drifts.\n```\nbanner banner\n```\n    indented = 1\n<!-- advice -->"
    )
    weights = TaskTermWeights(task).all_text
    assert weights["ledger"] == weights["total"] > weights["banner"] > weights["indent"] > weights["wrong"]
    assert "advic" not in weights


def test_task_may_start_with_a_fence_or_a_comment_and_may_speak_of_one():
    weights = TaskTermWeights(parse_task_text("```\nbanner\n```\nThe ledger drifts")).all_text
    assert weights["ledger"] > weights["banner"]
    assert parse_task_text("<!-- advice\n-->\nThe ledger drifts").title == "The ledger drifts"
    assert "ledger" in parse_task_text("Comments\nA `<!--` in the ledger needs its `-->`").terms


def test_rules_of_equal_signs_do_not_hang_it(shop):
    assert ids(shop.context("coupon discount\n" + ("=" * 5000 + " a b\n") * 30))[0] == "shop/cart.py::Cart.total"


def test_function_on_one_line_has_a_body_and_a_declaration_has_none(project):
    project.load("""
#- a.ts
interface Gate {
  guard(session: Session, rejected: Was): void;
}
function note() {
  log('session rejected')
}
function guard(s) { if (!s.ok) throw new Error('session was rejected') }
""")
    assert ids(project.context("I get: session was rejected"), "hits") == [
        "a.ts::guard",
        "a.ts::note",
        "a.ts::Gate.guard",
    ]


def test_the_word_i_is_no_name(project):
    project.write("a.py", "class Format:\n    def I(self): ...\ndef slug(): ...\n")
    assert ids(project.context("What breaks if I change `slug`?", intent="modify")) == ["a.py::slug"]


def test_question_about_a_value_gets_the_constant_and_a_bug_gets_the_function(project):
    project.load("""
#- conf.py
COOKIE_AGE = 1209600
#- sessions.py
import conf
def expiry(session):
    age = session.get("age") or conf.COOKIE_AGE
    return session.cookie.created + age
""")
    assert ids(project.context("Where is the default cookie age configured?"))[0] == "conf.py::COOKIE_AGE"
    assert ids(project.context("The cookie age is ignored"))[0] == "sessions.py::expiry"


def test_function_in_a_long_factory_is_a_hit_of_its_own_and_is_printed_once(project):
    inner = [f"  function part{n}() {{\n" + "    work()\n" * 25 + "  }\n" for n in range(6)]
    inner[3] = "  function refundLedger() {\n    return ledger.refund()\n  }\n" + inner[3]
    project.write("app.js", "function wrap() {\nfunction build() {\n" + "".join(inner) + "  return 1\n}\n}\n")
    hit = "app.js::wrap.build.refundLedger"
    assert ids(project.context("the ledger is not refunded"))[0] == hit

    def times_printed(**options):
        return project.context("wrap.build does not refund the ledger", **options).markdown.count(
            "return ledger.refund"
        )

    assert {times_printed(budget=budget) for budget in range(600, 1600, 100)} == {1}
    assert times_printed(exclude=[hit]) == 0


def test_best_hit_of_another_file_is_listed_when_one_file_fills_the_hits(project):
    project.write("a.py", "".join(f"def refund_{n}(): return ledger\n" for n in range(20)))
    project.write("z.py", "def undo(): return refund, ledger\ndef again(): return refund\n")
    assert [hit for hit in ids(project.context("refund the ledger"), "hits") if "a.py" not in hit] == ["z.py::undo"]


def test_hits_go_on_past_the_shortlist_and_a_scope_has_its_own(project, monkeypatch):
    monkeypatch.setattr(shortlist, "_SHORTLIST_SIZE", 2)
    project.load(TWINS).write("m.py", "from z import step\ndef invoice_total(): step()\n")
    project.write("best/b.py", "".join(f"def invoice_total_rounding_{n}(): ...\n" for n in range(5)))
    found = [result["name"] for result in project.search("rounding", limit=50).data["results"]]
    assert sum(name.startswith("invoice_total_rounding") for name in found) == 5
    scoped = project.search("rounding invoice total", scope=["a.py", "z.py", "m.py"]).data["results"]
    assert [result["id"] for result in scoped[:2]] == ["m.py::invoice_total", "z.py::step"]


def test_add_shows_the_base_that_the_hits_share_and_no_stranger(project):
    kinds = "".join(f"class {kind}(Base):\n    def encode(self): return 'hash password'\n" for kind in "AB")
    project.write("a.py", f"class Base:\n    def verify(self): ...\n{kinds}")
    packet = project.context("Where would I add a way to hash a password?", intent="add")
    assert "source" in next(entity for entity in packet.data["entities"] if entity["id"] == "a.py::Base")
    project.write("b.py", "def load_csv(file): ...\ndef shutdown(code, now): ...\ndef load_json(text): ...\n")
    assert ids(project.context(entity="load_csv", intent="add"), "siblings") == ["b.py::load_json"]


@pytest.mark.parametrize("seed", range(5))
def test_postings_count_what_a_task_would(seed):
    rng = random.Random(seed)
    words = ["the", "getUserName", "user_name", "x", "Größe", "计算运费", "a.b", "1234", "HTTPServer", "name " * 300]
    texts = [" ".join(rng.choices(words, k=rng.randrange(6))) for _ in range(rng.randrange(1, 12))]
    inversion = PostingsBuilder()
    for text in texts:
        inversion.add_document(text)
    postings, lengths = inversion.finish()
    stored = {
        (term, e >> TERM_COUNT_BITS): e & MAX_TERM_COUNT for term, entries in postings for e in array("I", entries)
    }
    counts = list(map(count_terms, texts))
    assert stored == {
        (term, n): min(count, MAX_TERM_COUNT) for n, each in enumerate(counts) for term, count in each.items()
    }
    assert lengths == [each.total() for each in counts]


def test_class_comes_after_the_other_hits_once_a_better_one_is_inside_it(project):
    project.write("a.py", "class Ledger:\n    'refund'\n    def refund(self): return 1\ndef other(): return refund\n")
    assert [r["name"] for r in project.search("ledger refund").data["results"]][:2] == ["refund", "Ledger"]
    assert ids(project.context("ledger refund"), "hits") == ["a.py::Ledger.refund", "a.py::other", "a.py::Ledger"]
