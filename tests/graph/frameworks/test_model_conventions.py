"""The habits by which applications use models without saying their types. See carets.py for the notation."""


def test_a_variable_named_after_a_model_and_a_helper_that_forwards_keywords(check):
    check("""
#- shop/models.py
from django.db import models
class FindingMixin:
    @classmethod
    def find(cls): return cls.objects.get()
class Order(FindingMixin, models.Model):
    total = models.IntegerField()
    note = models.TextField()
    def pay(self): ...
class Draft:
    total = 0
#- shop/use.py
from shop.models import Draft, Order
LISTED = ["total"]
# ^ references shop/models.py::Order.total
def make_order(note="", **fields): return Order.objects.create(**fields)
def use(paid_order, draft, other, order: Draft):
    paid_order.total
    # ^ likely references shop/models.py::Order.total
    paid_order.pay()
    # ^ possibly calls shop/models.py::Order.pay
    draft.total, other.total
    # ^ references
    order.total
    # ^ references shop/models.py::Draft.total
    make_order(total=1, note="")
    # ^ calls make_order
    # ^ likely references shop/models.py::Order.total
    Order.find().note
    # ^ calls shop/models.py::FindingMixin.find
    # ^ references shop/models.py::Order
    # ^ likely references shop/models.py::Order.note
    Order.objects.values(*LISTED)
""")
