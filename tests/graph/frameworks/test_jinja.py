import pytest

from synapses_graph.frameworks import models_for
from synapses_graph.frameworks.templates.jinja import FRAMEWORK
from synapses_graph.wiring.rows import RenderRow
from synapses_graph.wiring.strings import with_holes_shown


def loaded(text, path="templates/page.html"):
    rows = FRAMEWORK.scan_text(path, text)
    return [" or ".join(map(with_holes_shown, row.names)) for row in rows if isinstance(row, RenderRow)]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{% extends \"a.html\" %}{%- include 'b.html' ignore missing with context -%}", ["a.html", "b.html"]),
        ('{% include "a.html" with title="b.html" only %}', ["a.html"]),
        ('{% include ["a.html", "b.html"] %}', ["a.html or b.html"]),
        ('{% extends "a.html" if kind == "c.html" else "b.html" %}', ["a.html", "b.html"]),
        ('{% extends base|default:"a.html" %}{% extends layout or "b.html" %}', ["a.html", "b.html"]),
        ('{% extends request.htmx|yesno:"a.html,b.html" %}', ["a.html", "b.html"]),
        ('{% include "rows/"|add:row.kind|add:".html" %}', ["rows/{?row.kind}.html"]),
        ('{% include "a/" ~ kind ~ ".html" %}{% include "b/%s.html" % kind %}', ["a/{?kind}.html", "b/{?}.html"]),
        ('{% set name = "a.html" %}{% include name %}{% include other %}', ["a.html"]),
        ('{% with name="a.html" size=2 %}{% include name %}{% endwith %}', ["a.html"]),
        ('{% extends theme("a.html") %}{% include pick("b.html") %}', ["a.html"]),
        ('{% import "a.html" as a %}{% from "b.html" import b %}{% embed "c.twig" %}', ["a.html", "b.html", "c.twig"]),
        ('{# {% include "a.html" %} #}{% comment "why" %}{% include "b.html" %}{% endcomment %}', []),
        ('{% raw %}{% include "a.html" %}{% endraw %}{% verbatim x %}{% include "b.html" %}{% endverbatim x %}', []),
        ('<!-- {% include "a.html" %} -->', ["a.html"]),  # The engine does not know HTML's comments.
    ],
)
def test_templates_that_are_loaded(template, expected):
    assert loaded(template) == expected


@pytest.mark.parametrize(
    ("path", "is_template"),
    [
        ("app/templates/mail/body.txt", True),
        ("templates/hook.json", True),
        ("deploy/nginx.conf.j2", True),
        ("README.md", False),
        ("docs/templates/inheritance.rst", False),
        ("templates/docs/syntax.md", False),
        ("notes.txt", False),
    ],
)
def test_files_that_are_templates(path, is_template):
    assert loaded('{% include "a.html" %}', path) == (["a.html"] if is_template else [])


def test_form_with_a_named_action_is_one_request(wire):
    app = wire("""
#- app.py
from flask import Flask
app = Flask(__name__)
@app.route("/cart", methods=["GET", "POST"])
def cart(): ...
#- templates/form.html
<form method="post"
      action="{{ url_for('cart') }}"></form>
#- templates/mail.txt
See {{ url_for("cart", _external=True) }}, and not {{ url_for("cart" ~ suffix) }}.
""")
    assert app.requests() == ["templates/form.html -> POST /cart", "templates/mail.txt -> GET /cart"]


MACRO_PROJECT = """
#- templates/forms.html
<!-- Shared fields -->
{% macro label(text) %}<label>{{ text }}</label>{% endmacro %}

{% macro field(name, kind="text") -%}
  {{ label(name) }}
  {% include "help.html" %}
{%- endmacro %}
<p>After</p>
#- templates/tables.html
{% macro field(row) %}{% endmacro %}
#- templates/help.html
Help
#- templates/login.html
{% from "forms.html" import field as input with context %}
{{ input("name") }} {{ label("not imported") }}
#- templates/list.html
{% import "tables.html" as tables %}
{% call tables.field(row) %}{% endcall %} {{ form.field() }}
"""


def test_macros_are_symbols_that_other_templates_call(wire):
    app = wire(MACRO_PROJECT)
    symbols = [row for row in app.project.dump() if row["type"] == "symbol" and row["path"] == "templates/forms.html"]
    assert sorted((row["start_line"], row["end_line"], row["kind"]) for row in symbols if row["kind"] != "file") == [
        (1, 1, "section"),
        (2, 2, "macro"),
        (4, 7, "macro"),
        (8, 8, "section"),
    ]
    assert app.edges("calls") == [
        "templates/forms.html::field -> templates/forms.html::label",
        "templates/list.html -> templates/tables.html::field",
        "templates/login.html -> templates/forms.html::field",
    ]
    assert app.renders() == [
        "templates/forms.html::field -> templates/help.html",
        "templates/list.html -> templates/tables.html",
        "templates/login.html -> templates/forms.html",
    ]


def test_moving_a_macro_updates_its_users_as_a_rebuild_would(wire):
    app = wire(MACRO_PROJECT)
    app.project.write("templates/tables.html", "{% macro head() %}{% endmacro %}\n{% macro field(row) %}{% endmacro %}")
    app.project.update()
    assert "templates/list.html -> templates/tables.html::field" in app.edges("calls")
    assert app.project.dump() == app.project.rebuilt().dump()


@pytest.mark.parametrize("extension", ["html", "ejs", "pug", "hbs", "svelte", "vue"])
@pytest.mark.parametrize(
    "piece", ["{% ", "{{ ", "{#", "<!--", "<% ", '<a href="', "<a ", "${", "{", "a(", "fetch(", "'"]
)
def test_unclosed_syntax_makes_no_rows(extension, piece):
    """A scan that took quadratic time would not end."""
    scanners = [framework.scan_text for framework in models_for("templates").frameworks if framework.scan_text]
    assert [row for scan in scanners for row in scan(f"templates/a.{extension}", piece * 20_000)] == []
