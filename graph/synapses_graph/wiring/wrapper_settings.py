"""The form in which a project describes its own wrappers. It is data, since a cloned repository is not trusted."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from synapses_graph.setting import ProjectMay, Setting

_OPTION = r"(?:-?\d{1,2}|[A-Za-z_]\w*|@)(?:\.\w+)*"
_Selector = Annotated[str, Meta(pattern=rf"^(?:{_OPTION}(?:\|{_OPTION})*)?$", max_length=100)]
_Text = Annotated[str, Meta(max_length=200)]


class Wrapper(Struct, frozen=True):
    call: Annotated[
        str,
        Meta(pattern=r"^[^{}\s*]*\w$", max_length=200),
        Setting("The function: its id, its full name if it is a dependency's, or its name alone.", ProjectMay.SET),
    ]
    kind: Annotated[Literal["route", "request", "render"], Setting("What a call of it does.", ProjectMay.SET)]
    path: Annotated[
        _Selector, Setting("The argument with the pattern, the URL or the template's name.", ProjectMay.SET)
    ] = "0"
    prefix: Annotated[_Text, Setting("The text that the function puts before that argument.", ProjectMay.SET)] = ""
    suffix: Annotated[_Text, Setting("The text that it puts after that argument.", ProjectMay.SET)] = ""
    method: Annotated[
        Literal["", "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"],
        Setting("The HTTP method. By default it is the one in the function's name, or else any.", ProjectMay.SET),
    ] = ""
    method_argument: Annotated[
        _Selector, Setting("The argument with the HTTP method, which counts before `method`.", ProjectMay.SET)
    ] = ""
    handler: Annotated[_Selector, Setting("The argument with a route's handler.", ProjectMay.SET)] = "@|-1"
