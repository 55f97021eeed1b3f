"""The requests that markup makes in any template language: forms, links, htmx, sources and inline scripts."""

import re
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.frameworks.templates._markup import (
    COMMON,
    HTML_COMMENT,
    JINJA_COMMENT,
    RAZOR,
    SINGLE_BRACES,
    Attribute,
    Lines,
    Tag,
    blanked,
    enclosed,
    extension_of,
    tags,
)
from synapses_graph.frameworks.templates._scripts import expression_field, expression_text, script_requests
from synapses_graph.frameworks.templates._urls import requests_to
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RequestRow, Row
from synapses_graph.wiring.strings import has_hole, hole, url_of_route

_EXTENSIONS_TEXT = """
    html htm xhtml jinja jinja2 j2 djhtml njk nunjucks twig liquid ejs hbs handlebars mustache erb tmpl tpl gohtml
    gotmpl tera jsp jspf ftl ftlh mako vue svelte cshtml razor
"""
_EXTENSIONS = frozenset(_EXTENSIONS_TEXT.split())
_DIALECTS = {"cshtml": RAZOR, "razor": RAZOR, "svelte": SINGLE_BRACES}
# The links in a built manual, a report or a page that a test has saved lead to pages of their own.
_FOREIGN_PAGE = re.compile(
    r"(?!.*(?:templates?|views|src)/)(?:.*/)?(?:docs?|javadoc|apidocs|htmlcov|coverage)/"
    r"|(?!.*(?:templates?|views)/)(?:.*/)?(?:testdata|_*fixtures_*)/"
)
_OTHER_COMMENTS = [
    enclosed(r"\{\{!--", r"--\}\}"),
    enclosed(r"\{\{-? ?/\*", r"\*/ ?-?\}\}"),
    enclosed("<%(?:#|--)", "%>"),
    enclosed(r"@\*", r"\*@"),
]
_COMMENT = re.compile("|".join([HTML_COMMENT, *_OTHER_COMMENTS, JINJA_COMMENT]))
_COMPONENT_COMMENT = re.compile(HTML_COMMENT)
_LINKS = {"a": "href", "area": "href", "iframe": "src", "navlink": "href"}
_ROUTER_LINKS = frozenset({"router-link", "routerlink", "nuxt-link", "nuxtlink"})
_SOURCES = frozenset({"script", "img", "source", "video", "audio", "embed", "turbo-frame"})
_HTMX = re.compile(r"(?:data-)?hx-(get|post|put|patch|delete)")
_EVENT_HANDLER = re.compile(r"on|@|x-(?:on|init|data)|v-on")
_MAY_REQUEST = re.compile(r"href|src|action|method|hx-|to\s*=|location|\(", re.IGNORECASE)
_SVELTE_PAGE = re.compile(r"(?:^|/)src/routes((?:/[^/]++)*?)/(?P<page>\+page)?[^/]*+$")
_SVELTE_PARAMETER = re.compile(r"\[+\.*([\w=]+)\]+")
_SVELTE_RESOLVE = re.compile(r"^\s*resolve(?:Route)?\(([^,]*)(?:,.*)?\)\s*$", re.DOTALL)
_METHOD_OVERRIDE = re.compile(r"[?&]_method=(\w+)")


class _Form(Struct):
    action: Attribute | None
    method: str
    offset: int = 0
    buttons: list[tuple[Attribute | None, str]] = []  # Each has an action or a method of its own.


class _MarkupReader:
    def __init__(self, path: str, text: str) -> None:
        self._extension = extension = extension_of(path)
        self._page = _SVELTE_PAGE.search(path) if extension == "svelte" else None
        self._dialect = _DIALECTS.get(extension, COMMON)
        self._is_component = extension in ("vue", "svelte")
        self._text = blanked(text, _COMPONENT_COMMENT if self._is_component else _COMMENT)
        self._lines = Lines(text)

    def rows(self) -> Iterator[Row]:
        forms = [outside := _Form(None, "")]
        form = outside
        for tag in tags(self._text, self._dialect, _MAY_REQUEST):
            if tag.name in ("form", "form:form"):
                form = _Form(self._attribute(tag, "action"), self._form_method(tag), tag.offset)
                forms.append(form)
            elif tag.name in ("/form", "/form:form"):
                form = outside
            elif tag.name == "input" and tag.value("name") == "_method":
                form.method = self._method(tag, "value")
            elif (action := self._attribute(tag, "formaction")) or "formmethod" in tag.attributes:
                form.buttons.append((action, self._method(tag, "formmethod")))
            if tag.attributes or tag.script:
                yield from self._requests_of(tag)
        for form in forms:
            for action, method in [(None, ""), *form.buttons]:
                if url := self._on_own_page(action or form.action, form):
                    override = _METHOD_OVERRIDE.search(url.value)
                    method = override[1].upper() if override else method or form.method
                    # A form that is sent with GET leads to a page, as a link does.
                    yield from self._requests(url, method, is_link=method == "GET") if method != "DIALOG" else ()

    def _on_own_page(self, action: Attribute | None, form: _Form) -> Attribute | None:
        """In SvelteKit a file's folder is its page's URL, to which `?/save` and a form with no action are sent."""
        if self._page is None:
            return action
        url = _with_svelte_holes(self._page[1])
        if action is None:
            is_default = self._page["page"] and form.method == "POST" and not form.buttons
            return Attribute(url, form.offset) if is_default else None
        return Attribute(url + action.value, action.offset) if action.value.startswith("?/") else action

    def _requests_of(self, tag: Tag) -> Iterator[Row]:
        if tag.name in _LINKS:
            method = self._method(tag, "data-turbo-method") or self._method(tag, "data-method") or "GET"
            yield from self._requests(self._attribute(tag, _LINKS[tag.name]), method, is_link=method == "GET")
        elif tag.name in _SOURCES:
            yield from self._requests(self._attribute(tag, "src"), "GET", is_link=False)
        elif tag.name in _ROUTER_LINKS or self._extension == "vue":  # Component libraries pass `to` on to the router.
            yield from self._router_link(tag) if tag.name != "teleport" else ()
        # A component's script is parsed as a module.
        scripts = [tag.script] if tag.script and not self._is_component else []
        for name, attribute in tag.attributes.items():
            if htmx := _HTMX.fullmatch(name):
                yield from self._requests(self._attribute(tag, name), htmx[1].upper(), is_link=False)
            elif _EVENT_HANDLER.match(name):
                scripts.append(attribute)
        for script in scripts:
            for offset, url, method, is_link in script_requests(script.value):
                yield from self._requests(Attribute(url, script.offset + offset), method, is_link=is_link)

    def _router_link(self, tag: Tag) -> Iterator[Row]:
        if not (bound := tag.value(":to")).lstrip().startswith("{"):
            yield from self._requests(self._attribute(tag, "to"), "GET", is_link=True)
        elif (name := expression_field(bound, "name")) and not has_hole(name):
            yield self._lines.place(RequestRow(url_of_route(name), "GET", is_link=True), tag.offset)
        else:
            yield from self._requests(Attribute(expression_field(bound, "path"), tag.offset), "GET", is_link=True)

    def _requests(self, url: Attribute | None, method: str, *, is_link: bool) -> Iterator[Row]:
        if url is not None:
            method = method if method.isalpha() else ""
            for row in requests_to(url.value, method, is_link=is_link, dialect=self._dialect):
                yield self._lines.place(row, url.offset)

    def _attribute(self, tag: Tag, name: str) -> Attribute | None:
        """Return an attribute, which may be bound to an expression. Thymeleaf replaces one that has a `th:` twin."""
        attributes = tag.attributes
        if bound := attributes.get(f":{name}") or attributes.get(f"v-bind:{name}") or attributes.get(f"x-bind:{name}"):
            return Attribute(expression_text(bound.value), bound.offset)
        if (plain := attributes.get(name)) is None or f"th:{name}" in attributes or f"data-th-{name}" in attributes:
            return None
        if self._dialect is SINGLE_BRACES and SINGLE_BRACES.expression.fullmatch(plain.value):
            url = expression_text(_SVELTE_RESOLVE.sub(r"\1", plain.value[1:-1]))
            return Attribute(url and _with_svelte_holes(url), plain.offset)
        return plain

    def _form_method(self, tag: Tag) -> str:
        if computed := tag.value("th:method"):
            return computed.upper() if computed.isalpha() else ""
        return self._method(tag, "method") or "GET"

    def _method(self, tag: Tag, name: str) -> str:
        return attribute.value.strip().upper() if (attribute := self._attribute(tag, name)) else ""


def _with_svelte_holes(route_id: str) -> str:
    """Turn `/(shop)/items/[id]` into a URL."""
    return _SVELTE_PARAMETER.sub(lambda found: hole(found[1]), re.sub(r"/\([^/()]*\)", "", route_id)) or "/"


def requests_in(path: str, markup: str) -> Iterator[Row]:
    """A template language may first rewrite its own forms, and keep the lines."""
    return iter(()) if _FOREIGN_PAGE.match(path) else _MarkupReader(path, markup).rows()


def _scan(path: str, text: str) -> Iterator[Row]:
    if extension_of(path) in _EXTENSIONS:
        yield from requests_in(path, text)


FRAMEWORK = Framework(name="HTML", scan_text=_scan)
