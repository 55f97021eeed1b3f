"""`synapses eval` replays commits on their parents' trees, and leaves the checkout alone."""

import json

import pytest

from scripted_model import NO_FINDINGS, answering, labels_in
from synapses import SynapsesError
from workspace import Workspace


def commit(shop, message, path, old, new):
    shop.write(path, (shop.root / path).read_text().replace(old, new))
    shop.git("commit", "--quiet", "--all", f"--message={message}")
    return shop.git("rev-parse", "HEAD")[:10]


def test_commits_are_judged_on_the_parents_tree(shop):
    shop.commit()
    commit(shop, "Apply the coupon discount once", "shop/cart.py", "sum(self.prices)", "sum(self.prices) - 1")
    # Only the commit itself has these words, so a tier that finds them has seen the answer.
    leak = commit(shop, "Mind the zebra crossing", "shop/web.py", "request.cart)", "request.cart)  # zebra crossing")
    commit(shop, "wip", "shop/tax.py", "net * ", "1 * net * ")
    commit(shop, "Test one item as well", "tests/test_cart.py", "3.6", "3.60")
    commit(shop, "Add a function for refunds", "shop/tax.py", "def vat", "def refund(): ...\n\ndef vat")
    shop.git("mv", "shop/cart.py", "shop/basket.py")
    shop.write("shop/web.py", "def uncommitted(): ...\n")
    before = shop.git("status", "--porcelain"), shop.exported()
    data = json.loads(shop.run("eval", "--json").stdout)
    (tier,) = data["tiers"]
    assert (data["tasks"], tier["func@10"], tier["shown"], tier["missed"]) == (2, 50, 50, [leak])
    assert (shop.git("status", "--porcelain"), shop.exported()) == before
    assert shop.evaluate(commits=1).data["tasks"] == 1


def test_task_file_compares_the_tiers_without_cache_or_drafts(shop, model):
    for number in range(20):
        shop.write(f"post/m{number}.py", f'def step_{number}():\n    """parcel {"filler " * 9 * number}"""\n')
    tasks = [
        {"task": "parcel is lost", "gold": ["step_15"]},
        {"text": "vat", "gold": [{"path": "shop/tax.py", "name": "vat"}]},
    ]
    adr = dict.fromkeys(("title", "context", "decision", "consequences"), "Track parcels") | {"entities": ["E1"]}
    model.tier1 = lambda prompt: {"picks": [{"id": labels_in(prompt).get("step_15", "E1"), "why": ""}]}
    model.tier2 = lambda prompt: NO_FINDINGS | {"suggested_adrs": [adr]} if "parcel" in prompt else answering(503, {})
    reply = shop.evaluate("\n".join(map(json.dumps, tasks)))
    assert [(row["tier"], row["func@10"], row["served"]) for row in reply.data["tiers"]] == [
        (0, 50, 100),
        (1, 100, 100),
        (2, 100, 50),
    ]
    assert "Tier 1 won 1 task on func@10 and lost 0, next to Tier 0" in reply.markdown
    assert "Tier 2 fell back 1 time: the server is busy" in reply.markdown
    assert (len(model.chats), shop.adrs.list().data["adrs"]) == (7, [])  # The first only warms the model up.


def test_server_that_keeps_failing_is_given_up(shop, model):
    model.tier1 = lambda _: answering(503, {})
    rows = shop.evaluate('{"task": "vat", "gold": "vat"}\n' * 9).data["tiers"]
    assert (len(model.chats), rows[1]["func@10"]) == (3, 100)
    assert rows[1]["fallbacks"]["given up, after 3 calls in a row had failed"] == 8


@pytest.mark.parametrize(("option", "cause"), [("--depth=1", "shallow"), ("--filter=blob:none", "partial clone")])
def test_clone_that_lacks_its_history_says_so_and_fetches_nothing(shop, tmp_path, option, cause):
    shop.commit().git("config", "uploadpack.allowFilter", "true")
    commit(shop, "Apply the coupon discount once", "shop/cart.py", "sum(self.prices)", "sum(self.prices) - 1")
    shop.git("clone", "--quiet", option, shop.root.as_uri(), str(tmp_path / "clone"))
    with pytest.raises(SynapsesError, match=cause):
        Workspace(tmp_path / "clone").evaluate()


@pytest.mark.parametrize(
    ("tasks", "cause"),
    [
        (None, "has no commits to replay"),
        ("\n", "has no task"),
        ("\n{", "line 2 of the tasks is not JSON"),
        ('{"task": "x"}', "needs `task`, some text, and `gold`"),
        ('{"task": "x", "gold": ["vta"]}', "line 1 of the tasks: no symbol or file is called 'vta'"),
        ('{"task": "x", "gold": ["total"]}', "give one id"),
        ('{"task": "x", "gold": ["shop/tax.py"]}', "is a file"),
        ('{"task": "x", "gold": [{"file": "shop/tax.py"}]}', "an object with `path` and `name`"),
    ],
)
def test_bad_input_names_the_cause(shop, tasks, cause):
    with pytest.raises(SynapsesError, match=cause):
        shop.evaluate(tasks)
