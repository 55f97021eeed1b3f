"""pydantic-settings: each field of a `BaseSettings` reads a variable of the environment."""

import re

from synapses_graph.frameworks.settings._environment import NAME, Rank
from synapses_graph.languages.facts import Definition
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import ENVIRONMENT, ScannedFile

_BASE = re.compile(r"[(,] ?(?:\w+\.)*(\w*(?:Settings|Config|Configuration))[,)]")
_ALIASES = r"""\b(?:validation_alias|alias|env)\s*=\s*(?:["']\w+["']|(?:AliasChoices\(|\[)[^)\]]*)"""


def _scan(file: ScannedFile) -> None:
    for definition in file.definitions if file.family == "python" else ():
        if definition.kind is SymbolKind.CLASS and (base := _BASE.search(definition.signature)):
            _add_class(file, definition, "" if base[1] == "BaseSettings" else f"pydantic {base[1]}")


def _add_class(file: ScannedFile, settings: Definition, base: str) -> None:
    """A class has the prefix of its base, unless it gives its own."""
    prefix = next(file.find(r"""\benv_prefix\s*[=:]\s*["'](\w*)["']""", file.span_of(settings)), None)
    own, with_prefix = f"pydantic {settings.name}", f"pydantic {settings.name} prefix"
    file.bind(own, ENVIRONMENT, via=base)
    if prefix or not base:
        file.bind(with_prefix, ENVIRONMENT, prefix[1].upper() if prefix else "", via=own)
    else:
        file.bind(with_prefix, ENVIRONMENT, via=f"{base} prefix")
    for ordinal, field in file.members(settings):
        is_field = field.kind is SymbolKind.VARIABLE and re.match(r"[A-Za-z]\w*\s*:(?! ?ClassVar)", field.signature)
        if is_field and field.name != "model_config":
            spans = (found.span() for found in file.find(_ALIASES, file.span_of(field)))
            aliases = [alias for span in spans for alias in file.find(rf"""["']({NAME})["']""", span)]
            places = [(file.line_at(alias.start()), alias[1], own) for alias in aliases]
            for line, name, via in places or [(field.name_line, field.name, with_prefix)]:
                file.add_on_line(line, ENVIRONMENT, name.upper(), Role.READS, via=via, owner=ordinal, rank=Rank.SCHEMA)


FRAMEWORK = Framework(name="pydantic-settings", scan_settings=_scan)
