"""A small shop, with enough of everything for each intent to have something of its own to bring."""

SHOP = '''
#- shop/__init__.py
"""An online shop."""
#- shop/money.py
"""Amounts and rounding."""

class CurrencyError(ValueError):
    pass

def quantize(amount):
    if amount != amount:
        raise CurrencyError("not a number")
    return round(amount, 2)
#- shop/tax.py
"""Value added tax."""
from shop.money import quantize

STANDARD_RATE = 0.2

def vat(net):
    return quantize(net * STANDARD_RATE)
#- shop/cart.py
"""The shopping cart."""
from shop.tax import vat

class Cart:
    """What a customer is about to buy."""

    def __init__(self, prices):
        self.prices = prices

    def total(self):
        """Sum the prices, with the coupon discount applied."""
        if not self.prices:
            raise LookupError("the cart is empty")
        net = sum(self.prices)
        return net + vat(net)

class GiftCart(Cart):
    def total(self):
        return 0
#- shop/checkout.py
from shop.cart import Cart
from shop.payments import CardPayment

def place_order(cart: Cart):
    amount = cart.total()
    return CardPayment().charge(amount)

def preview(basket):
    return basket.total()
#- shop/web.py
from shop.checkout import place_order

def handle_post(request):
    return place_order(request.cart)
#- shop/payments.py
class Payment:
    def charge(self, amount):
        raise NotImplementedError

class CardPayment(Payment):
    """Pay by credit card."""

    def charge(self, amount):
        return f"card {amount}"

class InvoicePayment(Payment):
    def charge(self, amount):
        return f"invoice {amount}"
#- tests/test_cart.py
from shop.cart import Cart

def test_two_items():
    assert Cart([1, 2]).total() == 3.6
'''
