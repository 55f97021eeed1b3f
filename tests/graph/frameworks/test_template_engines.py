def template_edges(app, kind="calls"):
    return [edge for edge in app.edges(kind) if ".html ->" in edge]


DJANGO_PROJECT = """
#- shop/templatetags/prices.py
from django import template
register = template.Library()

@register.filter
def money(value): ...
@register.filter(name="date")
def local_date(value): ...
@register.simple_tag(takes_context=True)
def total(context): ...
@register.inclusion_tag("shop/badge.html", name="badge")
def show_badge(item): ...
def do_cache(parser, token): ...
register.tag("cached", do_cache)
#- blog/templatetags/blog.py
from django.template import Library
register = Library()
@register.filter("money")
def tip(value): ...
#- shop/templates/shop/badge.html
{{ added|date:"Y" }} {{ total }} {{ "a|money" }}
#- blog/templates/blog/advert.html
{% load i18n prices %}
{{ item.price|money|date }} {% total %} {% badge item %} {% cached %}{% endcached %}
"""


def test_django_libraries(wire):
    app = wire(DJANGO_PROJECT)
    assert template_edges(app) == [
        f"blog/templates/blog/advert.html -> shop/templatetags/prices.py::{name}"
        for name in ("do_cache", "local_date", "money", "show_badge", "total")
    ]
    assert app.renders() == ["shop/templatetags/prices.py::show_badge -> shop/templates/shop/badge.html"]


def test_renaming_a_filter_updates_templates_as_a_rebuild_would(wire):
    app = wire(DJANGO_PROJECT)
    library = (
        "from django import template\nregister = template.Library()\n@register.filter('money')\ndef euro(v): ...\n"
    )
    app.project.write("shop/templatetags/prices.py", library)
    app.project.update()
    assert template_edges(app) == ["blog/templates/blog/advert.html -> shop/templatetags/prices.py::euro"]
    assert app.project.dump() == app.project.rebuilt().dump()


def test_flask_filters_tests_and_globals(wire):
    app = wire("""
#- helpers.py
def money(value): ...
def ago(value): ...
def menu(): ...
def prime(value): ...
def unused(): ...
class _Assets:
    def js(self, name): ...
    @property
    def version(self): ...
Assets = _Assets()
#- app.py
from flask import Flask
import helpers
app = Flask(__name__)

@app.template_filter("reversed")
def backwards(text): ...
@app.template_global()
def now(): ...
@app.context_processor
def utilities():
    def price(amount): ...
    return dict(price=price)
app.add_template_test(helpers.prime)

def configure(app, cache):
    app.jinja_env.filters["euro"] = helpers.money
    app.jinja_env.globals.update(main_menu=helpers.menu, Assets=helpers.Assets, item=helpers.unused)
    filters = {}
    filters["since"] = helpers.ago
    app.jinja_env.filters.update(filters)
    cache.filters["upper"] = helpers.unused
#- templates/page.html
{{ now()|since|reversed|upper }} {{ price(2)|euro }} {% if n is not prime %}{{ main_menu() }}{% endif %}
{{ Assets.js("a") }} {{ Assets.version }} {% for item in items %}{{ item() }}{% endfor %}
""")
    assert [edge.partition(" -> ")[2] for edge in template_edges(app)] == [
        "app.py::backwards",
        "app.py::now",
        "app.py::utilities.price",
        "helpers.py::_Assets.js",
        "helpers.py::ago",
        "helpers.py::menu",
        "helpers.py::money",
        "helpers.py::prime",
    ]
    assert template_edges(app, "references") == ["templates/page.html -> helpers.py::_Assets.version"]


def test_jinja_environments(wire):
    app = wire("""
#- mail/send.py
from pathlib import Path
from jinja2 import DictLoader, Environment, FileSystemLoader, PackageLoader, Template
letters = Environment(loader=FileSystemLoader(Path(__file__).parent / "templates" / "letters"))
texts = Environment(loader=PackageLoader("mail", "texts"))

def letter(): return letters.get_template("hello.txt")
def text(): return texts.select_template(["missing.txt", "hello.txt"])
def in_memory(): return Environment(loader=DictLoader({"hello.txt": ""})).get_template("hello.txt")
def inline(): return Template("hello.txt")
def from_file(name): return Template((Path(__file__).parent / "templates" / name).read_text())
def goodbye(): return from_file("bye.html")
def opened():
    with open("mail/templates/bye.html") as file:
        return Template(file.read())
#- mail/templates/letters/hello.txt
Hello
#- mail/texts/hello.txt
Hello
#- mail/templates/bye.html
Bye
""")
    assert [edge for edge in app.renders() if "possible" not in edge] == [
        "mail/send.py::goodbye -> mail/templates/bye.html",
        "mail/send.py::letter -> mail/templates/letters/hello.txt",
        "mail/send.py::opened -> mail/templates/bye.html",
        "mail/send.py::text -> mail/texts/hello.txt",
    ]


def test_wrapper_that_is_given_a_part_of_a_templates_name(wire):
    app = wire("""
#- notices.py
from django.template.loader import render_to_string
def compose(kind): return render_to_string(f"notices/{kind}.txt")
def welcome(): return compose("welcome")
def send_mail(kind): return render_to_string(f"notices/{kind}.txt")
#- views.py
from notices import send_mail
def leave(request): send_mail("goodbye")
#- templates/notices/welcome.txt
Welcome
#- templates/notices/goodbye.txt
Goodbye
""")
    assert [edge for edge in app.renders() if "possible" not in edge] == [
        "notices.py::welcome -> templates/notices/welcome.txt",
        "views.py::leave -> templates/notices/goodbye.txt",
    ]
