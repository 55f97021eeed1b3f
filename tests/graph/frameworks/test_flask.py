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


SITE = """
#- forum/__init__.py
#- forum/config.py
class DefaultConfig:
    ADMIN_PREFIX = "/admin"
class TestingConfig(DefaultConfig):
    ADMIN_PREFIX = "/test-admin"
#- forum/views.py
from flask import redirect, url_for
from flask.views import MethodView, View

def login_required(view):
    return view

class Topic(MethodView):
    decorators = [login_required]
    def get(self, id): ...
    def post(self, id):
        return redirect(url_for("admin.users.index"))

class Search(View):
    methods = ["POST"]
    def dispatch_request(self):
        return redirect("/health")
#- forum/app.py
from flask import Blueprint, Flask
from forum.views import Search, Topic

admin = Blueprint("admin", __name__)
users = Blueprint("users", __name__, url_prefix="/users")

@admin.before_request
def require_staff(): ...

@users.get("/")
def index(): ...

def add_audit(bp):
    @bp.route("/audit")
    def audit(): ...

def add_views(app, rules, view):
    for rule in rules:
        app.add_url_rule(rule, view_func=view)

def load_plugin(app):
    @app.route("/health")
    def health(): ...
    app.register_blueprint(admin, url_prefix=app.config["ADMIN_PREFIX"])

def create_app():
    app = Flask(__name__)
    app.config.from_object("forum.config.DefaultConfig")
    add_audit(admin)
    admin.register_blueprint(users)
    add_views(app, ["/topic/<int:id>", "/t/<int:id>"], Topic.as_view("topic"))
    app.add_url_rule("/search", view_func=Search.as_view("search"))
    plugins.call("load_plugin", app)
    return app
"""


def test_nested_blueprints_class_views_and_untyped_parameters(wire):
    assert wire(SITE).routes(names=True, steps=True) == [
        "GET /admin/audit -> forum/app.py::add_audit.audit named admin.audit after require_staff",
        "GET /admin/users/ -> forum/app.py::index named admin.users.index after require_staff",
        "GET /health -> forum/app.py::load_plugin.health named health",
        "GET /t/<int:id> -> forum/views.py::Topic.get named topic after login_required",
        "GET /topic/<int:id> -> forum/views.py::Topic.get named topic after login_required",
        "POST /search -> forum/views.py::Search.dispatch_request named search",
        "POST /t/<int:id> -> forum/views.py::Topic.post named topic after login_required",
        "POST /topic/<int:id> -> forum/views.py::Topic.post named topic after login_required",
    ]


def test_redirects_and_the_test_client(wire):
    app = wire(f"""{SITE}
#- tests/test_forum.py
def test_search(app):
    with app.test_client() as browser:
        browser.open("/search", method="POST")
    with app.test_request_context("/health"): ...
""")
    assert app.requests() == [
        "forum/views.py::Search.dispatch_request -> GET /health",
        "forum/views.py::Topic.post -> GET /admin/users/",
        "tests/test_forum.py::test_search -> POST /search",
    ]


def test_an_edit_to_the_config_updates_the_routes_as_a_rebuild_would(wire, project):
    app = wire(SITE)
    app.routes()
    project.write("forum/config.py", 'ADMIN_PREFIX = "/staff"\n')
    project.update()
    assert "GET /staff/users/ -> forum/app.py::index" in app.routes()
    assert project.dump() == project.rebuilt().dump()


def test_blueprints_imported_by_name_and_a_decorator_applied_by_hand(wire):
    app = wire("""
#- shop/__init__.py
from importlib import import_module
from flask import Flask
app = Flask(__name__)
for name in ("cart",):
    app.register_blueprint(import_module(f"shop.{name}").blueprint, url_prefix=f"/{name}")
#- shop/cart.py
from flask import Blueprint
blueprint = Blueprint("cart", __name__)
def pay(): ...
blueprint.route("/pay", methods=["POST"])(pay)
""")
    assert app.routes(names=True) == ["POST /cart/pay -> shop/cart.py::pay named cart.pay"]
