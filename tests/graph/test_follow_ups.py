"""What a second call can do: show several things at once, and leave out what the first call sent."""

import random
import re
import shlex

import pytest

from synapses import SynapsesError
from synapses.operations.base.tool_signature import mcp_tool_signature
from workspace import ids, seeds

TOTAL, VAT = "shop/cart.py::Cart.total", "shop/tax.py::vat"


def printed(reply):
    return [(int(number), text) for number, text in re.findall(r"(?m)^ *(\d+)\t(.*)$", reply.markdown)]


def with_source(reply):
    return [entity["id"] for entity in reply.data["entities"] if "source" in entity]


def test_show_takes_several_symbols_in_any_form(shop):
    listed = shop.show(["Cart.total", "vat"])
    assert with_source(listed) == [TOTAL, VAT]
    assert shop.show("Cart.total, vat").data == listed.data
    assert shop.run("show", "Cart.total", "vat").stdout == listed.markdown
    assert with_source(shop.context(entity=["Cart.total", "vat"]))[:2] == [TOTAL, VAT]


def test_one_bad_name_does_not_cost_the_others(shop):
    shop.write("many.py", "".join(f"class C{n}:\n    def run(self): ...\n" for n in range(4)))
    reply = shop.show(["vat", "vatt", "run", "total", "../secret.py"])
    assert with_source(reply) == [VAT, TOTAL, "shop/cart.py::GiftCart.total"]
    assert ids(reply, "matches") == [f"many.py::C{n}.run" for n in range(4)]
    assert "Not shown: no symbol or file is called 'vatt'; nearest: shop/tax.py::vat" in reply.markdown
    assert "is outside the project" in reply.markdown
    with pytest.raises(SynapsesError, match=r"'zebra'.*'giraffe'"):
        shop.show(["zebra", "giraffe"])
    with pytest.raises(SynapsesError, match="51 symbols were named, and the limit is 50"):
        shop.show([f"name{n}" for n in range(51)])


def test_a_comma_in_a_name_does_not_split_it(shop):
    shop.write("notes, old.md", "# Tax, and rounding\nOnce.\n")
    assert with_source(shop.show("notes, old.md")) == ["notes, old.md"]


def test_short_symbols_are_whole_beside_a_long_one(project):
    long = "def long():\n" + "    work(1234567890)\n" * 900
    project.write("a.py", long + "".join(f"def short{n}():\n" + "    work(1234567890)\n" * 25 for n in range(4)))
    reply = project.show("long,short0,short1,short2,short3", budget=1500)
    assert [entity["name"] for entity in reply.data["entities"] if "..." not in entity["source"]] == [
        f"short{n}" for n in range(4)
    ]


def test_a_range_gives_exactly_those_lines(shop):
    assert [number for number, _ in printed(shop.show("shop/cart.py:2-4"))] == [2, 3, 4]
    assert [number for number, _ in printed(shop.show(["cart.py:12-13", "shop/cart.py:18-900"]))] == [12, 13, 18, 19]
    assert shop.show("shop/tax.py:6-7").markdown == shop.show("vat").markdown
    with pytest.raises(SynapsesError, match="has 19 lines, so there is no line 40"):
        shop.show("shop/cart.py:40-50")


def test_handle_leaves_out_what_was_sent_and_adds_up(shop):
    first = shop.show("Cart.total")
    second = shop.show("Cart", handle=first.data["handle"])
    assert "7\t    def __init__(self, prices):\n" in second.markdown
    assert "... lines 10-15 already sent\n" in second.markdown
    assert second.data["entities"][0]["already_sent"] == [[10, 15]]
    assert not set(printed(first)) & set(printed(second))
    third = shop.run("show", "Cart", "Cart.total", "--handle", second.data["handle"]).stdout
    assert "### Cart (4-15): asked for; already sent\n" in third
    assert not re.search(r"(?m)^\d+\t", third)
    assert shop.show("Cart.total").markdown == first.markdown


def test_handles_of_two_replies_can_be_given_together(shop):
    handles = ",".join(shop.show(name).data["handle"] for name in ("vat", "place_order"))
    assert with_source(shop.path("handle_post", "vat", handle=handles)) == [
        name
        for name in with_source(shop.path("handle_post", "vat"))
        if name not in (VAT, "shop/checkout.py::place_order")
    ]
    assert with_source(shop.show("vat,place_order,quantize", handle=handles)) == ["shop/money.py::quantize"]


def test_changed_lines_are_sent_again_and_moved_ones_are_not(project):
    body = ["def run():", *(f"    step({n})" for n in range(8))]
    project.write("a.py", "\n".join(body))
    handle = project.show("run").data["handle"]
    project.write("a.py", "\n".join(["LIMIT = 1", "", *body[:2], "    other(1)", *body[3:6], *body[7:]]))
    reply = project.show("run", handle=handle)
    # Step 5 was deleted, which only its neighbours can show.
    assert printed(reply) == [(5, "    other(1)"), (8, "    step(4)"), (9, "    step(6)")]
    assert reply.data["entities"][0]["already_sent"] == [[3, 4], [6, 7], [10, 10]]


@pytest.mark.parametrize("seed", seeds(6, quick=2))
def test_what_is_left_out_was_really_sent(project, seed):
    rng, known, handle = random.Random(seed), set(), ""
    lines = [line for f in range(6) for line in (f"def job{f}():", *(f"    step({f}, {n})" for n in range(30)))]
    for step in range(12):
        at = rng.choice([number for number, line in enumerate(lines) if "def" not in line])
        lines[at : at + rng.randint(0, 1)] = [f"    edit({step}, {n})" for n in range(rng.randint(0, 2))]
        project.write("a.py", "\n".join(lines))
        reply = project.show(rng.choice(["a.py", "a.py:20-90", "job1,job2", "job4"]), handle=handle, budget=400)
        runs = [run for entity in reply.data["entities"] for run in entity.get("already_sent", [])]
        assert {line for first, last in runs for line in lines[first - 1 : last]} <= known
        assert sum(text in known for _, text in printed(reply)) <= 2 * (step + 1)
        known, handle = known | {text for _, text in printed(reply)}, reply.data["handle"]


@pytest.mark.parametrize("damage", ["none", "garbage", "link"])
def test_unknown_handle_is_no_error_and_leaves_nothing_out(shop, tmp_path, damage):
    first, store = shop.show("vat"), shop.root / ".synapses/handles.db"
    if damage == "garbage":
        store.write_bytes(b"not a database" * 100)
    elif damage == "link":
        store.unlink()
        store.symlink_to(tmp_path / "elsewhere")
    for handle in ["aaaaaaaa", "' OR 1 --", "é\udc80" * 4] if damage == "none" else [first.data["handle"]]:
        reply = shop.show("vat", handle=handle)
        assert printed(reply) == printed(first)
        assert reply.data["remarks"] == ["The handle is unknown or too old, so nothing is left out for it."]
    assert not (tmp_path / "elsewhere").exists()
    assert not printed(shop.show("vat", handle=first.data["handle"]))


def test_hints_in_the_shell_are_commands_that_run(project, tmp_path):
    project.write("it's here.py", "def long():\n" + "    work(1234567890)\n" * 300)
    cut = project.run("show", "long", "--budget", "500", "--path", str(project.root)).stdout
    program, *arguments = shlex.split(re.search(r"-> (.*)", cut)[1])
    assert (program, project.run(*arguments, cwd=tmp_path).stdout.count("work(")) == ("synapses", 300)
    assert '-> get_context(mode="context", entity="it\'s here.py::long"' in project.show("long", budget=500).markdown


@pytest.mark.parametrize(
    "command",
    ["context hub --intent modify", "context zebra", "search hub --limit 99", "routes"],
)
def test_no_hint_in_the_shell_names_a_tool_or_its_argument(project, command):
    project.write("hub.py", "from flask import Flask\napp = Flask('a')\ndef hub(): ...\n")
    for n in range(20):
        project.write(f"part{n}/views.py", f"from hub import app, hub\n@app.get('/{n}')\ndef view(): hub()\n")
    output = project.run(*command.split(), "--budget", "100").stdout
    assert re.search(r"--budget|--scope|`synapses search", output)
    assert not re.search(r"token_budget|get_context|this call|with mode", output)


def test_more_names_further_candidates_that_show_accepts(project):
    folder = "src/main/java/org/example/billing"
    for n in range(30):
        methods = "".join(f"  void refund{word}() {{ ledger.refund({n}); }}\n" for word in ("Card", "Cash"))
        project.write(
            f"{folder}/part{n % 15}/{'ab'[n // 15]}/Payer{n % 15}.java", f"class Payer{n % 15} {{\n{methods}}}\n"
        )
    packet = project.context("refund in the ledger", intent="debug")
    more = [symbol["id"] for symbol in packet.data["more"]]
    assert len({*more, *ids(packet)}) == len(more) + len(ids(packet)) >= 60
    assert not any("source" in symbol for symbol in packet.data["more"])
    listed = re.findall(
        r"(?m)^- (\.\.\./[ab]/Payer\d+\.java): (.*)", packet.markdown.partition("## More candidates")[2]
    )
    names = [f"{path}::{name}" for path, names in listed for name in names.split(", ")]
    assert sorted(with_source(project.show(names, budget=20_000))) == sorted(more)


def test_a_task_that_only_names_a_symbol_has_no_more(shop):
    assert shop.context("Change Cart.total").data["more"] == []


@pytest.mark.parametrize(
    ("path", "head", "function", "numbers"),
    [
        (
            "a.py",
            '"""Doc."""\nimport os\nfrom b import (\n    c,\n)\nX = 1\n',
            "def refund():\n    import d\n",
            [2, 3, 4, 5],
        ),
        (
            "a.py",
            '"""Doc.\n\nimport a\n"""\nimport os  # :-(\nX = 1\n',
            "def refund():\n    pass\n",
            [5],
        ),
        ("a.js", "const {\n  b,\n} = require('b')\n", "function refund() {\n}\n", [1, 2, 3]),
        ("a.php", "<?php\n/*\nuse it well\n*/\nuse A\\B;\nuse C as D;\n", "function refund() {\n}\n", [5, 6]),
        ("a.go", 'package a\n\nimport (\n\t"os"\n)\n', "func refund() {\n}\n", [3, 4, 5]),
        ("A.cs", "// Licence\nusing System;\nnamespace N;\n", "class A {\n void refund() {\n }\n}\n", [2]),
        ("a.rs", "use std::{\n    fs,\n};\n", "fn refund() {\n    use std::io;\n}\n", [1, 2, 3]),
        (
            "a.vue",
            "<template>\n<p/>\n</template>\n<script>\nimport b from 'b'\n",
            "function refund() {\n}\n</script>\n",
            [5],
        ),
    ],
)
def test_imports_come_once_with_the_source_to_edit(project, path, head, function, numbers):
    project.write(path, head + function)
    first = project.show("refund")
    assert [(each["path"], [line["line"] for line in each["lines"]]) for each in first.data["imports"]] == [
        (path, numbers)
    ]
    assert [number for number, _ in printed(first)][: len(numbers)] == numbers
    assert not printed(project.show("refund", handle=first.data["handle"]))


def test_a_record_that_a_long_title_names_is_shown(project):
    project.write("request.cs", "record EditWidgetRequest {\n  public int Place { get; set; }\n}\n")
    project.write(
        "a.js", "".join(f"function widgetOrder{n}() {{ return lowerBound(range, form) }}\n" for n in range(30))
    )
    packet = project.context("Lower the bound of the widget order range in the form, and in EditWidgetRequest too")
    assert "request.cs::EditWidgetRequest" in with_source(packet)


def test_a_file_that_is_one_long_function_is_not_cut_to_its_name(project):
    project.write("a.py", "def long():\n" + "    work(1234567890)\n" * 900)
    assert project.show("a.py").markdown.count("work(") > 400


def test_a_file_is_written_once_for_several_names_or_ranges(shop):
    shop.write("other.py", "def vat(): ...\n")
    assert with_source(shop.show(".../cart.py::Cart.{total, __init__}")) == [TOTAL, "shop/cart.py::Cart.__init__"]
    assert with_source(shop.show("shop/tax.py::vat, vat, quantize")) == [VAT, "shop/money.py::quantize"]
    assert [number for number, _ in printed(shop.show("shop/cart.py:2-3,12-13"))] == [2, 3, 12, 13]


def test_overloads_under_more_are_shown_without_another_question(project):
    project.write("Vets.java", "class Vets {\n" + "".join(f"  void find({t} key) {{}}\n" for t in "ABCD") + "}\n")
    assert len(with_source(project.show("Vets.java::find"))) == 4
    assert with_source(project.show("find")) == []


def test_a_title_with_a_comma_is_one_name_under_more(project):
    tests = "".join(f"  @Test fun `if refund {n} is late, it fails`() {{ refund() }}\n" for n in range(150))
    project.write("src/test/kotlin/LateTest.kt", f"class LateTest {{\n{tests}}}\n")
    packet = project.context("test that a late refund fails", intent="debug", budget=1500)
    names = re.findall(r"`(LateTest\..*?)`", packet.markdown.partition("## More candidates")[2])
    shown = project.show([f"LateTest.kt::{name}" for name in names], budget=9000)
    assert sorted(with_source(shown)) == sorted(symbol["id"] for symbol in packet.data["more"]) != []


def test_a_follow_up_that_has_no_use_for_the_handle_accepts_it(shop):
    assert shop.run("impact", "vat", "--handle", "aaaaaaaa").stdout == shop.run("impact", "vat").stdout
    assert mcp_tool_signature("search").convert_arguments({"query": "a", "handle": "aaaaaaaa"}) == {"query": "a"}


@pytest.mark.parametrize(
    "names", ["cart.py:1-16, Cart.total", "cart.py:11-13, cart.py:1-16", "cart.py:1-11, cart.py:5-16"]
)
def test_ranges_that_overlap_print_a_line_once(shop, names):
    sources = [entity.get("source", "") for entity in shop.show(names).data["entities"]]
    assert sorted(map(int, re.findall(r"(?m)^(\d+)\t", "".join(sources)))) == list(range(1, 17))


def test_every_line_with_a_rare_name_is_printed_once(project):
    project.write("tags.py", 'def remove_tag(tag):\n    """Remove it."""\n    check_token("tag_delete")\n')
    project.write("web/site.css", "a { color: red }\n" * 200 + ".card-tag-delete { top: 0 }\n")
    project.write("jobs.py", "def nightly():\n" + "    work()\n" * 400 + "    count(tagDelete)\n")
    project.write("tests/test_tags.py", "def test_it():\n    post('tag_delete')\n")
    first = project.context("Protect tag_delete with a token when one removes a tag")
    lines = [text.strip() for _, text in printed(first) if re.search(r"(?i)tag.?delete", text) and "post(" not in text]
    assert sorted(lines) == [".card-tag-delete { top: 0 }", 'check_token("tag_delete")', "count(tagDelete)"]
    assert "## All other lines with tag_delete\n" in first.markdown
    assert [(each["word"], each["unlisted"]) for each in first.data["occurrences"]] == [("tag_delete", 1)]
    again = project.context("Protect tag_delete with a token when one removes a tag", handle=first.data["handle"])
    assert not set(printed(again)) & set(printed(first))


def test_lines_that_do_not_fit_are_counted_and_a_common_name_has_none(project):
    for n in range(20):
        project.write(
            f"m{n}.py",
            f"def job{n}():\n" + "    work()\n" * 40 + f"    retry_limit({n})\n    log_it()\n" + "    log_it()\n",
        )
    packet = project.context("Raise the retry_limit before log_it is reached by jobs", budget=700)
    (found,) = packet.data["occurrences"]
    assert found["word"] == "retry_limit"
    assert packet.markdown.count("retry_limit(") + found["unlisted"] == 20
    assert f"And {found['unlisted']} more: " in packet.markdown
    assert "All other" not in packet.markdown
