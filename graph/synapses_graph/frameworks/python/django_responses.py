"""What Django's views render, and the URLs that they name or redirect to."""

import re
from collections.abc import Iterator
from functools import partial

from synapses_graph.frameworks.python._contexts import RenderWith, context_rows, pass_context, variables_in
from synapses_graph.frameworks.python._django_models import model_names
from synapses_graph.frameworks.python._paths import base_names
from synapses_graph.frameworks.python._views import is_assigned
from synapses_graph.frameworks.python.django_contexts import view_variables
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, NamedUrl, Request
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RenderRow, RequestRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import ROUTE_NAME_START, has_hole, url_of_route
from synapses_graph.wiring.values import Value

_is_template_attribute = re.compile(r"(?:\w+_)?template(?:_name)?").fullmatch
_is_file_name = re.compile(r"\S+\.\w+").fullmatch
_is_template_view = re.compile(r"(?:Template|List|Detail|Form|Create|Update|Delete|Login)View").fullmatch
_SUFFIX_BY_BASE = {
    "ListView": "_list",
    "DetailView": "_detail",
    "CreateView": "_form",
    "UpdateView": "_form",
    "DeleteView": "_confirm_delete",
}


def _is_route_name(call: Call) -> bool:
    target = call.text("0|to")
    return not any(mark in target for mark in ("/", ".", "?", "#", ROUTE_NAME_START))


def _as_view(call: Call) -> Value:
    """The arguments of `as_view` set the view's attributes."""
    for name, field in call.keywords.entries() if call.rows is not None else ():
        if _is_template_attribute(name) and isinstance(template := field.value(), str):
            call.emit(render := RenderRow((template,)))
            own = view_variables(call.receiver) if isinstance(call.receiver, Definition) else []
            call.emit(*context_rows([*own, *variables_in(call.argument("extra_context"))], render))
        elif name == "pattern_name" and (target := call.known_text(name)):
            call.emit(RequestRow(url_of_route(target), is_link=True))
    return call.result()


def _render_own_template(call: Call) -> Value:
    if isinstance(view := call.receiver, Definition) and isinstance(template := view.member("template_name"), str):
        call.emit(RenderRow((template,)))
        pass_context(call, "0|context" if call.name == "render_to_response" else "")
    return call.result()


def _is_in_template_view(call: Call) -> bool:
    """A generic view's own `get` renders its template, and so does its `post` when the form is invalid."""
    view = call.receiver
    return isinstance(view, Definition) and any(map(_is_template_view, base_names(view)))


def _read_file(file: SourceFile) -> None:
    evaluator = file.evaluator
    for ordinal, members in evaluator.frame_of(evaluator.file).terms.members.items():
        attributes = [name for name in members if "template" in name and _is_template_attribute(name)]
        if ordinal > 0 and (attributes or "model" in members):
            owner = evaluator.definition_of(evaluator.file.entity(ordinal))
            if owner.name != "Meta" or attributes:
                _emit_templates(file, owner, attributes)


def _emit_templates(file: SourceFile, view: Definition, attributes: list[str]) -> None:
    is_django = any(base.startswith(("django.", "rest_framework.")) for base in view.external_bases())
    confidence = Confidence.EXACT if is_django else Confidence.LIKELY
    values = [v for name in attributes for v in file.evaluator.choices.every(partial(view.member, name), 8)]
    names = [value for value in values if isinstance(value, str) and _is_file_name(value)]
    if is_django and "get_template_names" not in view.methods():
        names += _default_template(view)
    variables = view_variables(view) if names else []
    for render in (RenderRow((name,), confidence) for name in names):
        file.emit(view, render, *context_rows(variables, render))


def _default_template(view: Definition) -> Iterator[str]:
    suffix = next(filter(None, map(_SUFFIX_BY_BASE.get, base_names(view))), "")
    if suffix and not is_assigned(view, "template_name"):
        app, model = model_names(view.member("model"))
        suffix = own if isinstance(own := view.member("template_name_suffix"), str) else suffix
        if not has_hole(name := f"{app}/{model}{suffix}.html"):
            yield name


FRAMEWORK = Framework(
    name="Django responses",
    rules=[
        RenderWith("django.shortcuts.render", template="1|template_name", context="2|context"),
        RenderWith("django.shortcuts.render_to_response", template="0|template_name", context="1|context"),
        RenderWith("django.template.loader.render_to_string", template="0|template_name", context="1|context"),
        RenderWith(
            "django.template.loader.{get_template,select_template}", template="0|template_name|template_name_list"
        ),
        RenderWith("django.template.response.TemplateResponse", template="1|template", context="2|context"),
        RenderWith("django.template.response.SimpleTemplateResponse", template="0|template", context="1|context"),
        Custom("*.render_to_response", _render_own_template),
        Custom("super().{get,post,form_invalid}", _render_own_template, when=_is_in_template_view),
        Custom("*.as_view", _as_view),
        NamedUrl(
            "{django.urls,django.urls.base,django.shortcuts,django.core.urlresolvers,rest_framework.reverse}.{reverse,reverse_lazy}",
            name="0|viewname",
        ),
        NamedUrl("django.shortcuts.{redirect,resolve_url}", name="0|to", when=_is_route_name),
        Request("django.shortcuts.redirect", url="0|to", is_link=True),
        Request(
            "django.{http,http.response,shortcuts}.HttpResponse{,Permanent}Redirect", url="0|redirect_to", is_link=True
        ),
    ],
    read_file=_read_file,
)
