"""The ways in which a Rails application names its own routes: URL helpers, links, forms and redirects."""

import re

from synapses_graph.frameworks.ruby._urls import record_route, requests_to, requests_to_action, written_name
from synapses_graph.languages.ruby.conventions import BLOCK, view_name
from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence
from synapses_graph.resolve.values import Member
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import HTTP_METHODS, RequestRow
from synapses_graph.wiring.strings import url_of_route
from synapses_graph.wiring.values import Lazy, Value

_URL_HELPER = re.compile(r"(\w+)_(?:path|url)")
_has_url_helpers = re.compile(
    r"(?i)(?:helpers|routes|router|_app|engine|view|view_context|controller|\bh|\bself)$"
).search
_METHOD_OPTIONS = "method|data.turbo_method|data.method|html.method|form.method"


def _is_url_helper(call: Call) -> bool:
    """On any other receiver, `avatar_url` is an ordinary method. The project's own member of the name comes first."""
    if not _URL_HELPER.fullmatch(written_name(call)):
        return False
    callee = call.lazy.operands[0]
    if callee.term[0] == TermOp.MEMBER:
        return bool(_has_url_helpers(callee.operands[0].label()))
    declared = call.evaluator.members.expressions_of(call.frame).referents(callee.term[2])
    return not any(isinstance(value, Member) and not value.entity.is_library for value in declared)


def _url_of_helper(call: Call) -> Value:
    url = url_of_route(written_name(call).rpartition("_")[0])
    call.emit(RequestRow(url, is_link=True))
    return url


def _method_of(call: Call, default: str) -> str:
    """The options are keywords or a last hash. A method that is given and not known is any."""
    given = call.argument(_METHOD_OPTIONS) or call.argument("|".join(f"-1.{o}" for o in _METHOD_OPTIONS.split("|")))
    if given is None:
        return default
    return given.upper() if isinstance(given, str) and given.upper() in HTTP_METHODS else ""


def _link(call: Call) -> Value:
    """With a block, a link's text is in the block and its target comes first."""
    name, arguments = written_name(call), call.positional
    method = _method_of(call, "POST" if name == "button_to" else "GET")
    position = 2 if name in ("link_to_if", "link_to_unless") else 1 if name.startswith(("link", "button")) else 0
    has_block = call.keywords.lazy(BLOCK) is not None
    if call.rows is not None:
        if len(arguments) <= position and call.argument("action|controller") is not None:
            call.emit(*requests_to_action(call, call.keywords, method))
        elif arguments:
            is_first = has_block or len(arguments) <= position
            call.emit(*requests_to(call, arguments[0 if is_first else position], method))
    return call.argument("0") if name == "url_for" and isinstance(call.argument("0"), str) else call.result()


def _form(call: Call) -> Value:
    if call.rows is None:
        return call.result()
    first, is_tag = next(iter(call.positional), None), written_name(call) == "form_tag"
    model = None if is_tag else call.keywords.lazy("model") or first
    methods, confidence = _methods_of_form(call, model)
    url = first if is_tag else call.keywords.lazy("url")
    for method in methods:
        if url is not None:
            call.emit(*requests_to(call, url, method))
        elif is_tag:
            call.emit(*requests_to_action(call, call.keywords, method))
        elif model and (name := record_route(call, model, is_collection=method == "POST")):
            call.emit(RequestRow(url_of_route(name), method, confidence=confidence))
    return call.result()


def _is_new(model: Lazy) -> bool:
    """Recognize `Story.new` and `[story, story.comments.build]`. The term of a constructor's call names the class."""
    record = model.operands[-1] if model.term[0] == TermOp.LIST and model.operands else model
    name = record.operands[0].term[1] if record.term[0] == TermOp.CALL else ""
    return name in ("new", "build") or name[:1].isupper()


def _methods_of_form(call: Call, model: Lazy | None) -> tuple[tuple[str, ...], Confidence]:
    """A form creates a new record and updates a saved one. The template's name tells which it is given."""
    if model is None or model.term[0] == TermOp.TEXT or _is_new(model) or _method_of(call, "?") != "?":
        return (_method_of(call, "POST"),), Confidence.LIKELY
    template = view_name(call.evaluator.file.path).rpartition("/")[2].removeprefix("_")
    methods = {"new": ("POST",), "edit": ("PATCH",)}.get(template, ("POST", "PATCH"))
    return methods, Confidence.LIKELY if template in ("new", "edit", "form") else Confidence.POSSIBLE


FRAMEWORK = Framework(
    name="Rails' links",
    callees=r"_(?:path|url)$",
    typed_calls=r"link_to|button_to|redirect_to|url_for|polymorphic_|form_(?:for|with)",
    rules=[
        Custom("**.{link_to,link_to_if,link_to_unless,button_to,url_for,polymorphic_path,polymorphic_url}", _link),
        Custom("**.{redirect_to,redirect_back_or_to,assert_redirected_to}", _link),
        Custom("**.{form_with,form_for,form_tag,simple_form_for,bootstrap_form_for,bootstrap_form_with}", _form),
        Custom("*.*", _url_of_helper, when=_is_url_helper),
    ],
)
