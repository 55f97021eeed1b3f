"""Symfony's controllers and test clients, and the names that its configuration and templates write."""

from pathlib import Path

from synapses_graph.frameworks.php._symfony import CONTROLLER, controller_named, members_named, service_class
from synapses_graph.languages.php.symfony import USERS
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve import values as resolved
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import NamedUrl, Request
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.strings import HOLE_START, ROUTE_NAME_START
from synapses_graph.wiring.written_names import NameUse, edges_to

_GENERATOR = "Symfony.Component.Routing.Generator.UrlGeneratorInterface"
_BROWSER = "Symfony.Bundle.FrameworkBundle.KernelBrowser"
_WEB_TEST = "Symfony.Bundle.FrameworkBundle.Test.WebTestCase"
_SENDERS = "{request,jsonRequest,xmlHttpRequest}"
_USER_HOLDERS = ("AbstractController", "Security", "TokenInterface")


def _read_name(use: NameUse) -> None:
    """The name is that of a class or a service, and may be followed by that of a constant or a method."""
    service, _, member = use.text.partition("::")
    classes = service_class(use.resolver, use.file, service)
    use.use_all(classes if "\\" in service else ())
    if member and (constants := members_named(use.resolver, classes, member)):
        use.use_all(tuple(constants))
    elif member or use.file.path.endswith(".twig"):
        methods = tuple(controller_named(use.resolver, use.file, use.text))
        use.emit(*edges_to(methods, Confidence.EXACT, EdgeKind.CALLS))


def _current_user(resolver: Resolver, receiver: resolved.TypeOrInstance, name: str) -> resolved.ValueSet:
    """If the project has one class of users, that is what `getUser` gives."""
    if name != "getUser()":
        return ()
    stubs = (a.entity for a in resolver.classes.ancestry(receiver.entity).ancestors if a.entity.file.access_paths)
    if not any(stub.declaration.name in _USER_HOLDERS and stub.access_path.startswith("Symfony.") for stub in stubs):
        return ()
    language = receiver.entity.file.language
    users = [u for u in resolver.packages.declarations_for_key(language, USERS) if not language.is_test(u.file.path)]
    return (resolved.CallableType((resolved.TypeOrInstance(users[0], inferred=True),)),) if len(users) == 1 else ()


def _is_on_router(call: Call) -> bool:
    return call.lazy.label().lower().endswith(("router.generate()", "urlgenerator.generate()"))


def _is_test_request(call: Call) -> bool:
    """Guzzle and Symfony's HTTP client have the same method, so only a test's call is taken for a browser's."""
    file, is_path = call.evaluator.file, call.text("1|uri").startswith(("/", HOLE_START, ROUTE_NAME_START))
    return is_path and file.language.is_test(file.path)


FRAMEWORK = Framework(
    name="Symfony",
    aliases={
        "Symfony.Component.Routing.{Router,RouterInterface,Generator.UrlGenerator}()": f"{_GENERATOR}()",
        "Symfony.Bundle.FrameworkBundle.Routing.Router()": f"{_GENERATOR}()",
        "Symfony.Component.{BrowserKit.AbstractBrowser,HttpKernel.HttpKernelBrowser,Panther.Client}()": f"{_BROWSER}()",
        "{Symfony.Bundle.FrameworkBundle.Client,ApiPlatform.Symfony.Bundle.Test.Client}()": f"{_BROWSER}()",
        f"{{{_WEB_TEST},ApiPlatform.Symfony.Bundle.Test.ApiTestCase}}{{,()}}.createClient()": f"{_BROWSER}()",
    },
    rules=[
        NamedUrl(f"{CONTROLLER}().{{generateUrl,redirectToRoute}}", name="0|route"),
        NamedUrl("*.{generateUrl,redirectToRoute}", name="0|route"),
        NamedUrl(f"{_GENERATOR}().generate", name="0|name"),
        NamedUrl("*.generate", when=_is_on_router),
        Request(f"{CONTROLLER}().redirect", url="0|url", is_link=True),
        Request("Symfony.Component.HttpFoundation.RedirectResponse", url="0|url", is_link=True),
        Request(f"{_WEB_TEST}{{,()}}.assertResponseRedirects", is_link=True),
        Request(f"{_BROWSER}().{_SENDERS}", url="1|uri|url", methods="0|method"),
        Request(f"*.{_SENDERS}", url="1|uri", methods="0|method", when=_is_test_request),
    ],
    stub=Stub(
        Path(__file__).with_name("symfony.stub.php"),
        exports=(
            CONTROLLER,
            "Symfony.Bundle.FrameworkBundle.Controller.Controller=AbstractController",
            "Symfony.Component.Form.{FormInterface,FormBuilderInterface,FormFactoryInterface}",
            "Symfony.Component.Form.Form=FormInterface",
            "Symfony.Component.Form.FormBuilder=FormBuilderInterface",
            "Symfony.{Bundle.SecurityBundle,Component.Security.Core}.Security",
            "Symfony.Component.Security.Core.Authentication.Token.{TokenInterface,Storage.TokenStorageInterface}",
            "Symfony.Component.DependencyInjection.ContainerInterface",
            "Symfony.Component.DependencyInjection.Container=ContainerInterface",
            "Symfony.Bundle.FrameworkBundle.Test.{KernelTestCase,WebTestCase}",
            _BROWSER,
        ),
    ),
    generate_member=_current_user,
    name_readers={"Symfony name": _read_name},
)
