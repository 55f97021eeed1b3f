"""What the parts of ASP.NET Core share: route templates, and the routers that stand for a project's endpoints."""

import re

from synapses_graph.languages.paths import folder_of
from synapses_graph.wiring.patterns import ANY_PATH, ANY_SEGMENT, UUID, Path, PathSyntax, parameter
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Frame

# In a template, a brace that is not a parameter's own is doubled.
ROUTE_PARAMETER = re.compile(
    r"\{(?P<rest>\*{0,2})(?P<name>[\w-]+)(?P<constraints>(?::[\w-]+(?:\((?:[^{}]|\{\{|\}\})*?\))?)*)"
    r"(?P<optional>\?|=(?P<default>[^{}]*))?\}"
)
_CONSTRAINT = re.compile(r":([\w-]+)(?:\((.*?)\)(?=:|$))?")
_INTEGER, _NUMBER = r"-?\d+", r"-?[\d,.]+(?:e[-+]?\d+)?"
_REGEX_BY_CONSTRAINT = dict.fromkeys(("int", "long", "min", "max", "range"), _INTEGER)
_REGEX_BY_CONSTRAINT |= dict.fromkeys(("decimal", "double", "float"), _NUMBER)
_REGEX_BY_CONSTRAINT |= {"bool": "true|false", "alpha": "[a-z]+", "guid": f"{UUID}|[0-9a-f]{{32}}"}
_REGEX_BY_CONSTRAINT |= {"datetime": r"\d[^/]*", "apiversion": r"\d[^/]*"}


class _TemplateSyntax(PathSyntax, frozen=True):
    def parse(self, text: str) -> Path:
        return super().parse(ROUTE_PARAMETER.sub(_encoded, text.removeprefix("~")))


def _encoded(found: re.Match[str]) -> str:
    regexes = filter(None, (_regex_of(*constraint) for constraint in _CONSTRAINT.findall(found["constraints"])))
    regex = ANY_PATH if found["rest"] else next(regexes, ANY_SEGMENT)
    return parameter(found[0], regex, is_optional=bool(found["optional"]))


def _regex_of(constraint: str, argument: str) -> str:
    if constraint != "regex" or has_hole(argument):
        return _REGEX_BY_CONSTRAINT.get(constraint.lower(), "")
    regex = re.sub(r"([{}\[\]])\1", r"\1", argument)
    before, after = ("" if is_anchored else "[^/]*" for is_anchored in (regex.startswith("^"), regex.endswith("$")))
    return f"{before}(?i:{regex.removeprefix('^').removesuffix('$')}){after}"


TEMPLATES = _TemplateSyntax(ignores_case=True)


def project_folder(frame: Frame) -> str:
    """Without a project file, take the folder that holds the conventional ones."""
    folder = frame.evaluator.resolver.packages.project_of(frame.file)
    if folder is not None:
        return folder
    return re.split(r"\b(?:Areas|Controllers|Pages|Views|ViewComponents)/", folder_of(frame.file.path))[0]


def controllers_router(frame: Frame) -> str:
    return f"{project_folder(frame)}#controllers"
