def test_blueprint_prefix_is_replaced_when_it_is_registered(wire):
    app = wire("""
#- shop/views.py
from flask import Blueprint, render_template
carts = Blueprint("carts", __name__, url_prefix="/cart")

@carts.route("/<int:id>", methods=["GET", "POST"])
def show(id):
    return render_template("cart.html")
#- shop/app.py
from flask import Flask
from shop.views import carts
def create_app():
    app = Flask(__name__)
    app.register_blueprint(carts, url_prefix="/v2/cart")
#- shop/templates/cart.html
<p>Cart</p>
#- tests/test_cart.py
def test_show(client, cart):
    client.post(f"/v2/cart/{cart.id}")
""")
    assert app.routes(names=True) == [
        "GET /v2/cart/<int:id> -> shop/views.py::show named carts.show",
        "POST /v2/cart/<int:id> -> shop/views.py::show named carts.show",
    ]
    assert app.requests() == ["tests/test_cart.py::test_show -> POST /v2/cart/<int:id> (likely)"]
    assert app.renders() == ["shop/views.py::show -> shop/templates/cart.html"]
