"""Conventional routes, whose one template serves every action that has no attribute route."""

import re
from functools import partial

from msgspec import Struct

from synapses_graph.frameworks.csharp._actions import inherited
from synapses_graph.frameworks.csharp._routing import ROUTE_PARAMETER, project_folder
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import Record, as_text

_CONVENTION_CALLS = (
    "MapControllerRoute",
    "MapAreaControllerRoute",
    "MapDefaultControllerRoute",
    "MapRoute",
    "UseMvcWithDefaultRoute",
)
_TRANSFORMER_CALL = "RouteTokenTransformerConvention"
ROUTING_CALLS = (*_CONVENTION_CALLS, _TRANSFORMER_CALL)
_BUILT_IN_CONSTRAINT = re.compile(r":(?:exists|required|alpha|nonfile|\w+\(.*\))")
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_SEPARATOR_BY_TRANSFORMER = {"slug": "-", "kebab": "-", "spinal": "-", "hyphen": "-", "snake": "_", "lower": ""}
_DEFAULT_TEMPLATE = "{controller=Home}/{action=Index}/{id?}"


class Convention(Struct, frozen=True):
    template: str
    defaults: dict[str, str] = {}
    area: str = ""  # It serves only this area.

    def templates(self, values: dict[str, str]) -> list[str]:
        """Return an action's template, and then the shorter ones that leave out the defaults."""
        parameters = {found["name"].lower(): found for found in ROUTE_PARAMETER.finditer(self.template)}
        defaults = {name: p["default"] for name, p in parameters.items() if p["default"]} | self.defaults
        is_default = {name: defaults.get(name, "").lower() == value.lower() for name, value in values.items()}
        if not all(values[name] if name in parameters else is_default[name] for name in values):
            return []
        if self.area and self.area.lower() != values["area"].lower():
            return []

        def filled(found: re.Match[str]) -> str:
            name = found["name"].lower()
            if name in values:
                return transformed(values[name], _BUILT_IN_CONSTRAINT.sub("", found["constraints"]))
            return f"{found[0][:-1]}?}}" if name in defaults and not found["optional"] else found[0]

        segments = self.template.strip("/").split("/")
        templates = [ROUTE_PARAMETER.sub(filled, "/".join(segments))]
        while segments and (last := ROUTE_PARAMETER.fullmatch(segments.pop())):
            name = last["name"].lower()
            if is_default.get(name):
                templates.append(ROUTE_PARAMETER.sub(filled, "/".join(segments)))
            elif name in values or not (last["optional"] or last["rest"] or name in defaults):
                break
        return templates


class RoutingSettings(Struct, frozen=True):
    conventions: list[Convention]
    transformer: str  # This names the class that rewrites the tokens in attribute routes, if there is one.


def transformed(value: str, transformer: str) -> str:
    """A transformer is code, so only its name tells how it writes a name of several words."""
    separator = next((s for name, s in _SEPARATOR_BY_TRANSFORMER.items() if name in transformer.lower()), None)
    if separator is not None:
        return _WORD_BREAK.sub(separator, value).lower()
    return hole(value) if transformer and _WORD_BREAK.search(value) else value


def routing_settings(file: SourceFile, controller: list[Definition]) -> RoutingSettings:
    every = file.evaluator.choices.every
    calls = _applying_calls(file, *_CONVENTION_CALLS)
    conventions = [convention for call in calls for convention in every(partial(_convention, call))]
    is_mvc = any(base == "Controller" for part in controller for base in part.external_bases())
    if not calls and is_mvc and not inherited(controller, "ApiController"):
        conventions = [Convention(f"{hole('route')}/{{controller}}/{{action}}", {"area": ""})]
    transformers = [
        argument.label() for call in _applying_calls(file, _TRANSFORMER_CALL) for argument in call.positional
    ]
    return RoutingSettings(conventions, next(iter(transformers), ""))


def _applying_calls(file: SourceFile, *names: str) -> list[Call]:
    """Return the calls in the file's own project, or else in the applications that reference that project."""
    own = project_folder(file.evaluator.frame_of(file.evaluator.file))
    calls = [call for name in names for call in file.project_calls(name)]
    referenced = file.evaluator.file.language.referenced_projects
    return [call for call in calls if project_folder(call.frame) == own] or [
        call for call in calls if own in referenced(project_folder(call.frame), file.project)
    ]


def _convention(call: Call) -> Convention:
    if "Default" in (name := call.lazy.label()):
        return Convention(_DEFAULT_TEMPLATE)
    area = call.text("areaName|1") if name.endswith("MapAreaControllerRoute") else ""
    template = call.text("pattern|template|url|" + ("2" if area else "1"))
    written = call.argument("defaults|" + ("3" if area else "2"))
    entries = written.entries() if isinstance(written, Record) else ()
    defaults = {key.lower(): as_text(value.value()) for key, value in entries}
    return Convention(template, defaults | ({"area": area} if area else {}), area)
