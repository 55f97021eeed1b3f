"""axios, and the clients that copy its interface."""

from pathlib import Path

from synapses_graph.frameworks.typescript._requests import VERBS, Send, has_record_first
from synapses_graph.wiring.concepts import Client
from synapses_graph.wiring.models import Framework, Stub

_CLIENT = "{axios,axios.create()}"
_OWN_BASE = "this.base_url|callee.base_url"

FRAMEWORK = Framework(
    name="axios",
    stub=Stub(
        Path(__file__).with_name("axios.d.ts"), ("axios.{AxiosResponse,AxiosInstance,create,get,post,put,patch}",)
    ),
    aliases={"redaxios": "axios", "axios.{AxiosInstance,Axios}()": "axios.create()"},
    rules=[
        Client(f"{_CLIENT}.create", base_url="0.baseURL|this.base_url", returns="axios.create()"),
        Client("axios.Axios", base_url="0.baseURL", returns="axios.create()"),
        Send(f"{_CLIENT}.{{get,delete,head,options}}", base_url=f"1.baseURL|{_OWN_BASE}"),
        Send(f"{_CLIENT}.{{post,put,patch,postForm,putForm,patchForm}}", base_url=f"2.baseURL|{_OWN_BASE}"),
        Send(
            f"{_CLIENT}{{,.request}}",
            url="0.url",
            options="0",
            method="GET",
            base_url=f"0.baseURL|{_OWN_BASE}",
            when=has_record_first,
        ),
        Send(f"{_CLIENT}{{,.request}}", options="1", method="GET", base_url=f"1.baseURL|{_OWN_BASE}"),
        Send(f"@nestjs/axios.HttpService().{VERBS}", has_hidden_base=True),
    ],
)
