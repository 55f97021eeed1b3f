"""pytest's fixtures."""

PROJECT = """
#- shop.py
class Cart:
    def total(self): ...
class Order:
    def total(self): ...
#- conftest.py
import pytest
from tests.shared import *
@pytest.fixture
def cart():
    from shop import Cart
    yield Cart()
@pytest.fixture(name="order")
def make_order(cart):
    from shop import Order
    return Order()
#- tests/shared.py
import pytest
@pytest.fixture
def clock(): ...
#- tests/plugin.py
import pytest
@pytest.fixture
def mailbox(): ...
#- other/conftest.py
import pytest
@pytest.fixture
def token(): ...
@pytest.fixture(autouse=True)
def elsewhere(): ...
#- tests/test_cart.py
import pytest
from unittest.mock import patch
from shop import Order
def test_types(cart, order, token):
    cart.total()
    order.total()
@pytest.mark.usefixtures("clock")
@pytest.mark.parametrize("order", [1])
@patch("os.getcwd")
def test_given(cart, order, mailbox): ...
def helper(cart): ...
class TestOverride:
    @pytest.fixture
    def cart(self, cart): ...
    @pytest.fixture(autouse=True)
    def reset(self): ...
    def test_declared(self, cart: Order):
        cart.total()
"""


def test_a_parameter_is_the_nearest_fixture_of_its_name_and_has_its_type(wire):
    app = wire(PROJECT)
    assert [use for use in app.uses() if not use.endswith(("::Cart", "::Order"))] == [
        "conftest.py:8 -> conftest.py::cart",
        "tests/test_cart.py:4 -> conftest.py::cart",
        "tests/test_cart.py:4 -> conftest.py::make_order",
        "tests/test_cart.py:5 -> conftest.py::cart",
        "tests/test_cart.py:5 -> shop.py::Cart.total (likely)",
        "tests/test_cart.py:6 -> conftest.py::make_order",
        "tests/test_cart.py:6 -> shop.py::Order.total (likely)",
        "tests/test_cart.py:7 -> tests/shared.py::clock",
        "tests/test_cart.py:10 -> tests/plugin.py::mailbox (likely)",
        "tests/test_cart.py:14 -> conftest.py::cart",
        "tests/test_cart.py:17 -> tests/test_cart.py::TestOverride.cart",
        "tests/test_cart.py:17 -> tests/test_cart.py::TestOverride.reset (likely)",
        "tests/test_cart.py:18 -> shop.py::Order.total",
        "tests/test_cart.py:18 -> tests/test_cart.py::TestOverride.cart",
    ]
    assert "conftest.py::make_order: pytest" in app.entry_points()


def test_a_new_conftest_takes_over_a_fixture(wire):
    app = wire(PROJECT)
    app.project.write(
        "tests/conftest.py", "import pytest, shop\n@pytest.fixture\ndef cart():\n    return shop.Order()\n"
    )
    app.project.update()
    assert "tests/test_cart.py:5 -> shop.py::Order.total (likely)" in app.uses()
    assert app.project.dump() == app.project.rebuilt().dump()
