"""The calls and attributes that render templates: Askama, Sailfish, Tera, MiniJinja and Handlebars."""

from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Render
from synapses_graph.wiring.models import Framework

_ENGINES = "{tera.Tera(),handlebars.Handlebars(),minijinja.Environment()}"
_RENDERING = "{render,render_to,get_template}"
# A template that is registered by name usually has the name of its file, without the extension.
_SUFFIXES = ("", ".html", ".hbs", ".html.hbs", ".jinja", ".html.tera")


def _is_attribute(call: Call) -> bool:
    return call.decorated is not None


def _names_a_template(call: Call) -> bool:
    return isinstance(call.argument("0"), str)


FRAMEWORK = Framework(
    name="Rust's template engines",
    rules=[
        Render("template", template="path", when=_is_attribute),
        Render(f"{_ENGINES}.{_RENDERING}", suffixes=_SUFFIXES),
        # An engine is usually kept in a lock or in the application's state, where its type is lost.
        Render(f"*.{_RENDERING}", suffixes=_SUFFIXES, when=_names_a_template),
    ],
    aliases={
        "tera.Tera.{new,default}()": "tera.Tera()",
        "handlebars.Handlebars.new()": "handlebars.Handlebars()",
        "minijinja.Environment.new()": "minijinja.Environment()",
    },
)
