"""The small clients that are built on fetch or resemble it: ky, got, ofetch, superagent and SWR."""

from synapses_graph.frameworks.typescript._requests import VERBS, Send
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Client
from synapses_graph.wiring.models import Framework

_KY = "{ky,got}{,.create()}"
_KY_BASE = "1.prefixUrl|1.prefix|1.baseUrl|this.base_url|callee.base_url"
_OFETCH = "{ofetch.{ofetch,$fetch},$fetch,*.$fetch,ofetch.create()}"


def _has_url_key(call: Call) -> bool:
    """An SWR key is a URL only by convention."""
    key = next(iter(call.items("0")), None)
    return isinstance(key, str) and "/" in key


FRAMEWORK = Framework(
    name="ky, got, ofetch, superagent and SWR",
    aliases={"{ky-universal,got.got}": "ky", "{ky.KyInstance,got.Got}()": "ky.create()"},
    rules=[
        Client(
            f"{_KY}.{{create,extend}}", base_url="0.prefixUrl|0.prefix|0.baseUrl|this.base_url", returns="ky.create()"
        ),
        Send(f"{_KY}.{VERBS}", base_url=_KY_BASE),
        Send(_KY, url="0.url|0", options="1|0", method="GET", base_url=_KY_BASE),
        Client(f"{_OFETCH}.create", base_url="0.baseURL|this.base_url", returns="ofetch.create()"),
        Send(f"{_OFETCH}{{,.raw}}", options="1", method="GET", base_url="1.baseURL|callee.base_url|this.base_url"),
        Send("{*.,#app.,#imports.}{useFetch,useLazyFetch}", options="1", method="GET", base_url="1.baseURL"),
        Send(f"superagent{{,.agent()}}.{VERBS}"),
        Send("{swr,swr/immutable,swr.preload}", method="GET", has_hidden_base=True, when=_has_url_key),
        Send("swr/mutation", has_hidden_base=True, when=_has_url_key),
    ],
)
