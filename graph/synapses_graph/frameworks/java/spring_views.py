"""Spring's views and redirects, where they are objects and not a handler's returned string."""

from synapses_graph.frameworks.java._spring import APPLICATION, SYNTAX, redirect_rows, view_rows
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RouteRow
from synapses_graph.wiring.values import Value

_MVC = "org.springframework.web.servlet"
_REACTIVE = "org.springframework.web.reactive"
_REGISTRY = f"{_MVC}.config.annotation.ViewControllerRegistry()"
_REGISTRATION = f"{_MVC}.config.annotation.ViewControllerRegistration()"


def _view(call: Call) -> Value:
    call.emit(*view_rows(call.argument("0")))
    return call.result()


def _redirect(call: Call) -> Value:
    call.emit(*redirect_rows(call.text("0")))
    return call.result()


def _view_controller(call: Call) -> Value:
    call.emit(APPLICATION, RouteRow(APPLICATION.id, "", call.pattern("0"), ("GET",)))
    if call.name == "addRedirectViewController":
        call.emit(*redirect_rows(call.text("1")))
    return call.result(_REGISTRATION)


FRAMEWORK = Framework(
    name="Spring's views",
    syntax=SYNTAX,
    rules=[
        Custom(f"{_MVC}.{{ModelAndView,ModelAndView().setViewName}}", _view),
        Custom(f"{_REACTIVE}.result.view.Rendering.view", _view),
        Custom(f"{{{_MVC}.function,{_REACTIVE}.function.server}}.ServerResponse.ok().render", _view),
        Custom(f"{_REGISTRATION}.setViewName", _view),
        Custom(f"{{{_MVC}.view.RedirectView,{_REACTIVE}.result.view.Rendering.redirectTo}}", _redirect),
        Custom("{jakarta,javax}.servlet.http.HttpServletResponse().sendRedirect", _redirect),
        Custom(f"{_REGISTRY}.add{{View,RedirectView,Status}}Controller", _view_controller),
        Custom("{reactor.core.publisher.Mono.just,*.thenReturn}", lambda call: call.argument("0"), is_pure=True),
    ],
)
