"""Find the requests in JavaScript that is mixed with a template language, and so cannot be parsed."""

import re
from collections.abc import Iterator
from itertools import pairwise

from synapses_graph.frameworks.templates._markup import enclosed, hole_for, split_tokens

_TEMPLATE_TAG = "|".join([enclosed(r"\{\{", r"\}\}"), enclosed(r"\{%", r"%\}"), enclosed("<%", "%>")])
_STRING = "|".join(
    [*(rf"{q}(?:{_TEMPLATE_TAG}|\\.|[^{q}\n])*+{q}?" for q in "\"'"), r"`(?:\$\{[^{}]*+\}|\\.|[^`])*+`?"]
)
_COMMENT = r"//[^\n]*+|/\*(?:(?!\*/)[\s\S])*+"
_TOKEN = re.compile(rf"{_COMMENT}|{_STRING}|{_TEMPLATE_TAG}|[\w$.]++|\S")
_VERB = "(?P<verb>(?i:get|post|put|patch|delete|head))"
_CALLEE = re.compile(
    rf"(?:[\w$.]*\.)?(?:fetch|(?P<helper>axios|\$|jQuery|\$?http)(?:\.(?:ajax|request|getJSON|{_VERB}))?"
    r"|(?P<beacon>sendBeacon)|EventSource|(?P<method_first>open|htmx\.ajax)|(?P<link>location\.(?:assign|replace)))"
)
_LOCATION = re.compile(r"(?:(?:window|document)\.location|(?:[\w.]*\.)?location\.href)")
_MAY_REQUEST = re.compile(r"fetch|axios|ajax|\$\.|jQuery\.|http\.|Beacon|EventSource|\.open\(|location")
_MAX_CALL_TOKENS = 600  # The options of `$.ajax` hold whole functions.


def script_requests(code: str) -> Iterator[tuple[int, str, str, bool]]:
    """Yield each request's offset, URL and method, and whether it is only a link. Template tags stay in the URL."""
    if not _MAY_REQUEST.search(code):
        return
    found = [token for token in _TOKEN.finditer(code) if not token[0].startswith(("//", "/*"))]
    tokens = [token[0] for token in found]
    for index, (token, following) in enumerate(pairwise(tokens)):
        if following == "(" and (callee := _CALLEE.fullmatch(token)) and token not in ("$", "jQuery"):
            arguments = split_tokens(tokens[index + 2 : index + _MAX_CALL_TOKENS], ",")
            if request := _request(callee, arguments):
                yield found[index].start(), *request
        elif following == "=" and _LOCATION.fullmatch(token) and tokens[index + 2 : index + 3] != ["="]:
            yield found[index].start(), _text(_first_expression(tokens[index + 2 : index + 40])), "GET", True


def _request(callee: re.Match[str], arguments: list[list[str]]) -> tuple[str, str, bool] | None:
    if callee["method_first"] and len(arguments) > 1 and re.fullmatch(_VERB, method := _text(arguments[0])):
        return _text(arguments[1]), method.upper(), False
    if callee["method_first"] or callee["link"]:
        return (_text(arguments[0]), "GET", True) if "window" in callee[0] or callee["link"] else None
    if callee["verb"] or callee["beacon"]:
        return _text(_fields(arguments[0]).get("url", arguments[0])), (callee["verb"] or "POST").upper(), False
    has_url_first = arguments[0][:1] != ["{"]
    options = (arguments[has_url_first:] or [[]])[0]
    fields = _fields(options)
    method = _text(fields.get("method") or fields.get("type") or ["'GET'"]).upper()
    # Options that are not written out may hold any method.
    is_known = method.isalpha() and (options[:1] in ([], ["{"]) or callee[0].endswith("getJSON"))
    is_known &= "method" in fields or not any(token.startswith("...") for token in options)
    return _text(arguments[0] if has_url_first else fields.get("url", [])), method if is_known else "", False


def expression_text(code: str) -> str:
    """Return the string that an expression such as `'/users/' + id` gives, with holes for what is not literal."""
    return _text(_TOKEN.findall(code))


def expression_field(code: str, name: str) -> str:
    """Return the text of one field of an object literal."""
    return _text(_fields(_TOKEN.findall(code)).get(name, []))


def _text(tokens: list[str]) -> str:
    if len(split_tokens(tokens, "?")) > 1:
        return hole_for("")
    pieces = []
    for operand in filter(None, split_tokens(tokens, "+")):
        first = operand[0]
        if len(operand) == 1 and first[0] in "\"'`":
            pieces.append(re.sub(r"\$\{[^{}]*+\}", lambda found: hole_for(found[0]), first[1:].removesuffix(first[0])))
        else:
            pieces.append(first if re.fullmatch(_TEMPLATE_TAG, first) else hole_for(first))
    return "".join(pieces)


def _fields(tokens: list[str]) -> dict[str, list[str]]:
    entries = split_tokens(tokens[1:], ",") if tokens[:1] == ["{"] else []
    return {entry[0].strip("\"'"): entry[2:] or entry for entry in entries if entry}


def _first_expression(tokens: list[str]) -> list[str]:
    """A statement may end without a semicolon, so two operands in a row end it too."""
    tokens = split_tokens(tokens, ";")[0]
    is_operand = [len(token) > 1 or token.isalnum() for token in tokens]
    return next((tokens[:n] for n in range(1, len(tokens)) if is_operand[n - 1] and is_operand[n]), tokens)
