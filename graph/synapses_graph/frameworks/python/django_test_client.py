"""The test clients of Django and REST framework. A request factory sends nothing."""

from synapses_graph.frameworks.python._paths import VERBS, same_class
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Ignore, Request
from synapses_graph.wiring.models import Framework

_CLIENT = "django.test.Client()"
_TEST_CASE = "django.test.TestCase()"


def _fetches_redirect(call: Call) -> bool:
    flag = call.keywords.lazy("fetch_redirect_response")
    return flag is None or flag.value() is not None


FRAMEWORK = Framework(
    name="Django test client",
    rules=[
        Request(f"{_CLIENT}.{VERBS}", url="0|path"),
        Request(f"{_CLIENT}.generic", url="1|path", methods="0|method"),
        Request(f"{_TEST_CASE}.assertRedirects", url="1|expected_url", method="GET", when=_fetches_redirect),
        Ignore(f"{{django.test,django.test.client,rest_framework.test}}.{{,Async,API}}RequestFactory().{VERBS}"),
    ],
    aliases={
        **same_class(
            "{django.test.AsyncClient,django.test.client.{Client,AsyncClient},rest_framework.test.APIClient}",
            "django.test.Client",
        ),
        "django.{test,test.testcases}.{,Simple,Transaction,LiveServer}TestCase()": _TEST_CASE,
        "django.contrib.staticfiles.testing.StaticLiveServerTestCase()": _TEST_CASE,
        "rest_framework.test.API{,Simple,Transaction,LiveServer}TestCase()": _TEST_CASE,
        f"{_TEST_CASE}.{{client,async_client,client_class()}}": _CLIENT,
    },
)
