"""Read the expressions of Django's and Jinja's templates, as lists of tokens."""

import re
from collections.abc import Mapping
from typing import Final

from synapses_graph.frameworks.templates._markup import split_tokens
from synapses_graph.wiring.strings import hole

TOKEN: Final = re.compile(r""""(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|\w++(?:\.\w++)*+|[=!<>]=|\S""")
_PLACEHOLDER = re.compile(r"%s|%d|\{\w*\}")
_MAX_TOKENS = 100
_MAX_ALTERNATIVES = 8
_MAX_NAME_CHARS = 300


def is_string(token: str) -> bool:
    return token[0] in "\"'"


def is_name(token: str) -> bool:
    return token[0].isalpha() or token[0] == "_"


def possible_strings(tokens: list[str], variables: Mapping[str, list[str]]) -> list[str]:
    """Return the strings that an expression may give, with holes for what is not known."""
    if not tokens or len(tokens) > _MAX_TOKENS:
        return [hole()]
    strings = [text for text in _strings(tokens, variables) if len(text) <= _MAX_NAME_CHARS]
    return list(dict.fromkeys(strings))[:_MAX_ALTERNATIVES] or [hole()]


def _strings(tokens: list[str], variables: Mapping[str, list[str]]) -> list[str]:
    if len(parts := split_tokens(tokens, "else", "or")) > 1 or len(split_tokens(tokens, "if")) > 1:
        branches = [split_tokens(part, "if")[0] for part in split_tokens(tokens, "else")]
        parts = [part for branch in branches for part in split_tokens(branch, "or")]
        return [text for part in parts for text in possible_strings(part, variables)]
    if len(parts := split_tokens(tokens, "~", "+")) > 1:
        texts = [""]
        for part in parts:
            texts = [text + more for more in possible_strings(part, variables) for text in texts][:_MAX_ALTERNATIVES]
        return texts
    if len(parts := split_tokens(tokens, "|")) > 1:
        return _filtered(possible_strings(tokens[: -len(parts[-1]) - 1], variables), parts[-1], variables)
    first = tokens[0]
    if is_string(first):
        return [first[1:-1] if len(tokens) == 1 else _PLACEHOLDER.sub(hole(), first[1:-1])]
    if "(" in tokens[:2] and tokens[-1] == ")":
        # Of functions, only a theme's is known to return the template that it is given.
        is_transparent = first == "(" or "theme" in first
        return possible_strings(tokens[tokens.index("(") + 1 : -1], variables) if is_transparent else [hole(first)]
    return variables.get(first, [hole(first)]) if len(tokens) == 1 else [hole(first)]


def _filtered(texts: list[str], call: list[str], variables: Mapping[str, list[str]]) -> list[str]:
    name, arguments = "".join(call[:1]), possible_strings(split_tokens(call[2:], ",")[0], variables)
    if name in ("default", "default_if_none", "d"):
        return [*texts, *arguments]
    if name == "add":
        return [text + more for text in texts for more in arguments]
    if name == "format":
        return [_PLACEHOLDER.sub(hole(), text) for text in texts]
    return arguments[0].split(",") if name == "yesno" else [hole()]
