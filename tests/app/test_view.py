"""These tests open the page of `synapses view` in a real headless Chromium."""

import json
import os
import random
import subprocess
from itertools import combinations

import pytest
from playwright.sync_api import sync_playwright

from synapses.view import diagram
from workspace import COMMAND, needs_program

pytestmark = pytest.mark.slow

EVIL = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture(scope="module")
def browser():
    program = needs_program("chromium")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser):
    """Whatever a test does, the page must load nothing, raise nothing and open no dialog."""
    page, trouble = browser.new_page(viewport={"width": 1440, "height": 900}), []
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("dialog", lambda dialog: trouble.append(dialog.message) or dialog.dismiss())

    def open_view(project, *arguments):
        done = project.run("view", *arguments, "--json")
        assert done.returncode == 0, done.stderr
        page.goto(f"file://{json.loads(done.stdout)['path']}")
        return page

    yield open_view
    page.close()
    assert trouble == []


def box(page, name):
    return page.get_by_role("button", name=name, exact=True).and_(page.locator(".box"))


def test_map_shows_cycles_violations_and_claims(shop, opened):
    shop.write("shop/money.py", "import shop.cart\n" + (shop.root / "shop/money.py").read_text())
    shop.commit().rules.upsert("no-cards", from_="shop/checkout.py", to="shop/payments.py")
    shop.claims.claim("vat", agent="ann", purpose="New rate")
    page = opened(shop)
    in_cycle = sorted(page.locator(".box.in-cycle .label").all_text_contents())
    assert in_cycle == ["cart.py", "money.py", "tax.py"]
    assert [page.locator(f"#canvas .arrow.{kind}:visible").count() for kind in ("cycle", "violation")] == [1, 1]
    assert box(page, "shop/checkout.py").locator(".badge.violation").count() == 1
    assert "shop/checkout.py:2 imports shop/payments.py" in page.inner_text("#panel")
    box(page, "shop/tax.py").click()
    text = page.inner_text("#panel")
    assert ("held by ann" in text, "New rate" in text, "no-cards" in text) == (True, True, False)
    assert box(page, "shop/web.py").bounding_box()["y"] < box(page, "shop/checkout.py").bounding_box()["y"]
    assert ".html" not in shop.git("status", "--short")


def test_click_shows_the_source_and_why_it_is_there(shop, opened):
    page = opened(shop, "Change Cart.total", "--intent", "modify")
    packet = shop.context("Change Cart.total", intent="modify").data
    assert page.locator(".box").count() == len(packet["entities"])
    box(page, "shop/checkout.py::place_order").click()
    assert "calls Cart.total" in page.inner_text(".why")
    assert page.locator(".line").all_text_contents()[-1] == "    return CardPayment().charge(amount)"
    assert page.locator(".line.marked").all_text_contents() == ["    amount = cart.total()"]
    page.locator("#panel .link", has_text="Cart.total").first.click()
    assert page.locator("#panel .keyword").first.text_content() == "def"
    page.fill("#filter", "WEB.py")
    page.get_by_role("button", name="Modules").click()
    assert page.locator(".box:not(.faded) .label").all_text_contents() == ["web.py"]


def test_names_and_source_stay_text(project, opened):
    name = "<img src=x onerror=alert(1)>$script.py"
    project.write(name, f'"""{EVIL}"""\nimport os\ndef evil():\n    return "{EVIL}"\n')
    project.rules.upsert(EVIL, to="package:os", description=EVIL)
    project.claims.claim("evil", agent="<b>ann", purpose=EVIL)
    project.memory.save(EVIL, symbols="evil")
    page = opened(project, f"evil {EVIL}")
    for tab, label in (("Packet", f"{name}::evil"), ("Modules", name)):
        page.get_by_role("button", name=tab, exact=True).click()
        assert EVIL in page.inner_text("#panel")
        box(page, label).click()
        assert (EVIL in page.inner_text("#panel"), page.locator("img").count()) == (True, 0)


CONTRAST = """() => [".label", ".caption"].map((text) => {
    const light = (node) => getComputedStyle(document.querySelector(node)).fill.match(/\\d+/g)
        .reduce((sum, part, place) => sum + [0.2126, 0.7152, 0.0722][place] * (part / 255) ** 2.2, 0.05);
    return light(text) / light(".box > rect");
})"""


def test_text_is_readable_in_light_and_dark_and_fits_its_box(shop, opened):
    shop.write(f"shop/{'订单' * 9}.py", "x = 1\n")
    shop.write(f"shop/{'w' * 60}.py", "x = 1\n")
    page = opened(shop)
    assert max(page.evaluate(CONTRAST)) < 1 / 4.5
    page.emulate_media(color_scheme="dark")
    assert min(page.evaluate(CONTRAST)) > 4.5
    page.click("#theme")
    assert max(page.evaluate(CONTRAST)) < 1
    spare = "all => all.map(b => b.querySelector('rect').getBBox().width - b.querySelector('.label').getBBox().width)"
    assert min(page.locator(".box").evaluate_all(spare)) > 0


def test_folders_stay_whole_unless_one_has_most_of_the_code(project, opened):
    for number in range(39):
        project.write(f"{'abc'[number % 3]}/m{number}.py", "x = 1\n")
    assert opened(project).locator(".box .label").all_text_contents() == ["a/", "b/", "c/"]
    project.write("a/big.py", "x = 1\n" * 100)
    assert {"big.py", "b/"} < set(opened(project).locator(".box .label").all_text_contents())


def test_neither_tests_nor_lumping_folders_together_make_a_cycle(project, opened):
    project.load("#- app/low/a.py\nx = 1\n#- app/high/a.py\nimport app.p0.a\n")
    for number in range(40):
        project.write(f"app/p{number}/a.py", "import app.low.a\n" + "x = 1\n" * (50 - number))
    project.write("app/p0/test_a.py", "import app.p1.a\n")
    project.write("app/p1/b.py", "import app.p0.a\n")
    assert "No cycle" in opened(project).inner_text("#panel")
    project.write("app/low/a.py", "import app.p0.a\n")
    assert "2 parts in 1 cycle" in opened(project).inner_text("#panel")


def test_empty_project_and_a_task_with_no_match(project, opened):
    assert "0 symbols" in opened(project, "xyzzy").inner_text("#panel")
    assert "0 files" in opened(project).inner_text("#panel")


def test_page_is_the_same_each_time_and_a_bad_place_is_named(shop):
    pages = {shop.run("view", "coupon", "--output", "-").stdout for _ in range(2)}
    assert [page[:15] for page in pages] == ["<!doctype html>"]
    for place in ("shop", "/", "shop/tax.py/a.html"):
        refused = shop.run("view", "--output", place)
        assert (refused.returncode, "cannot write" in refused.stderr) == (2, True)


def test_page_goes_through_a_pipe_and_leaves_it_one(shop):
    os.mkfifo(pipe := shop.root.with_name("pipe"))
    with subprocess.Popen([*COMMAND, "view", "-o", pipe], cwd=shop.root, stdout=subprocess.DEVNULL):
        assert pipe.read_text(encoding="utf-8").startswith("<!doctype html>")
    assert pipe.is_fifo()


@pytest.mark.parametrize("seed", range(20))
def test_boxes_stay_apart_and_without_a_cycle_all_arrows_point_down(seed):
    rng = random.Random(seed)
    hidden = rng.sample(range(count := rng.randint(1, 40)), count)
    weights = {pair: rng.randint(1, 9) for pair in combinations(hidden, 2) if rng.random() < 0.1}
    widths = [rng.randint(30, 500) for _ in hidden]
    places, height = diagram.place_boxes(widths, diagram.order_boxes(count, weights), weights)
    assert all(0 <= p["x"] <= diagram.WIDTH_PX - p["width"] and p["y"] < height for p in places)
    for left, right in combinations(sorted(places, key=lambda place: place["x"]), 2):
        assert left["y"] != right["y"] or left["x"] + left["width"] < right["x"]
    assert all(places[source]["y"] < places[target]["y"] for source, target in weights)


BEHIND_A_BOX = """() => {
    const boxes = [...document.querySelectorAll(".box")].map((box) => [box.transform.baseVal[0].matrix, box.getBBox()]);
    const isIn = ({x, y}) => boxes.some(([at, size]) => (
        at.e + 1 < x && x < at.e + size.width - 1 && at.f + 1 < y && y < at.f + size.height - 1));
    return [...document.querySelectorAll("#canvas .arrow > path:first-child")].map((path) =>
        Array.from({length: 100}, (_, n) => path.getPointAtLength(path.getTotalLength() * n / 100)).some(isIn));
}"""


def test_no_arrow_passes_behind_a_box_where_it_would_seem_to_end(project, opened):
    rng = random.Random(1)
    for number in range(20):
        project.write(f"m{number}.py", "".join(f"import m{other}\n" for other in rng.sample(range(20), 3)))
    page = opened(project)
    page.get_by_role("checkbox").check()
    passing = page.evaluate(BEHIND_A_BOX)
    assert (len(passing) > 40, any(passing)) == (True, False)
