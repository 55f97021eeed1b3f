"""The tests that reach code by other ways than a chain of resolved calls."""


def reaching(project, source, symbol):
    tests = project.load(source).impact(symbol).data["tests"]
    return [(test["id"], test["confidence"]) for test in tests]


def test_a_test_reaches_a_filter_through_its_route_and_template(project):
    source = """
#- app.py
from flask import Flask, render_template
app = Flask(__name__)
@app.template_filter()
def money(cents): ...
@app.get("/cart")
def cart(): return render_template("cart.html")
@app.get("/about")
def about(): ...
#- templates/cart.html
{% include "total.html" %}
#- templates/total.html
{{ total | money }}
#- test_app.py
def test_cart(client): client.get("/cart")
def test_about(client): client.get("/about")
"""
    assert [name for name, _ in reaching(project, source, "money")] == ["test_app.py::test_cart"]


def test_a_hook_is_possibly_reached_wherever_its_class_is_used(project):
    source = """
#- forms.py
from django import forms
class SignUpForm(forms.Form):
    def clean_email(self): ...
#- test_forms.py
from forms import SignUpForm
def test_rejects(): SignUpForm({}).is_valid()
def test_other(): ...
"""
    assert reaching(project, source, "clean_email") == [("test_forms.py::test_rejects", "possible")]


def test_a_receiver_named_after_the_class_makes_a_possible_test(project):
    source = """
#- models.py
class Invoice:
    def send(self): ...
#- test_models.py
def test_sends(invoice): invoice.send()
def test_socket(socket): socket.send()
"""
    assert reaching(project, source, "Invoice.send") == [("test_models.py::test_sends", "possible")]


def test_a_call_of_the_base_method_counts_for_the_override_that_the_test_names(project):
    source = """
#- transports.py
class Transport:
    def deliver(self): ...
class Slack(Transport):
    def deliver(self): ...
class Email(Transport):
    def deliver(self): ...
class Pager(Transport):
    def deliver(self): ...
def notify(transport: Transport): transport.deliver()
#- test_slack.py
from transports import notify
def test_posts(transport): notify(transport)
#- test_email.py
from transports import notify
def test_mails(transport): notify(transport)
"""
    assert [name for name, _ in reaching(project, source, "Slack.deliver")] == ["test_slack.py::test_posts"]


def test_a_test_that_expects_a_refusal_comes_last(project):
    source = """
#- app.py
from flask import Flask
app = Flask(__name__)
@app.post("/pause")
def pause(): ...
#- test_app.py
def test_a(client): assert client.post("/pause").status_code == 403
def test_b(client): assert client.post("/pause").status_code == 200
"""
    assert [name for name, _ in reaching(project, source, "pause")] == ["test_app.py::test_b", "test_app.py::test_a"]


def test_a_variable_in_a_test_file_is_not_a_test(project):
    source = """
#- tax.py
def vat(): ...
#- test_tax.py
from tax import vat
RATE = vat()
def test_rate(): assert RATE
"""
    assert [name for name, _ in reaching(project, source, "vat")] == ["test_tax.py::test_rate"]


def test_a_test_that_only_gets_code_from_a_shared_fixture_or_a_template_gives_way_to_one_that_calls_it(project):
    source = """
#- shop.py
from flask import Flask, render_template
app = Flask(__name__)
class Cart:
    def total(self): ...
def fill(): ...
def connect(): ...
@app.get("/cart")
def show(): return render_template("cart.html", cart=Cart())
#- templates/cart.html
{% if cart %}{{ cart.total() }}{% endif %}
#- conftest.py
import pytest, shop
@pytest.fixture
def full(): shop.fill(), shop.connect()
#- test_direct.py
import shop
def test_direct(): shop.fill(), shop.Cart().total()
#- test_page.py
def test_page(client, full): client.get("/cart")
"""
    assert [name for name, _ in reaching(project, source, "Cart.total")] == ["test_direct.py::test_direct"]
    named = {symbol: [test["id"] for test in project.impact(symbol).data["tests"]] for symbol in ("fill", "connect")}
    assert named == {"fill": ["test_direct.py::test_direct"], "connect": ["test_page.py::test_page"]}
