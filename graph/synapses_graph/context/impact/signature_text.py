"""Read just enough of a signature or a call, in any language, to tell whether an edit to one concerns the other."""

import re
from collections.abc import Sequence

_SIGNATURE_TOKEN_REGEX = re.compile(r"""\"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[-=]>|.""", re.DOTALL)
_OPTIONAL_PARAMETER = re.compile(r"^\*\*?\w*(?::|$)|^params |\.\.\.|^\w+\?|(?<![=!<>])=(?![=>])")
_BRACKETED_TEXT = re.compile(r"\{.*?\}|\[.*?\]|\(.*?\)")
_MAX_STATEMENT_LINES = 40


def accepts_old_calls(old: str, new: str, name: str) -> bool:
    """Return whether the only change is that optional parameters were added at the end."""
    (head, before, tail), (new_head, after, new_tail) = _split_signature(old, name), _split_signature(new, name)
    is_same_otherwise = (head, tail) == (new_head, new_tail) and after[: len(before)] == before
    added = (_BRACKETED_TEXT.sub("", parameter) for parameter in after[len(before) :])
    return is_same_otherwise and all(map(_OPTIONAL_PARAMETER.search, added))


def _split_signature(signature: str, name: str) -> tuple[str, list[str], str]:
    """Return the text before the parameters, the parameters, and the text after them."""
    text = " ".join(signature.split())
    named = re.search(rf"(?<!\w){re.escape(name)}(?!\w)[^(]*\(", text)
    start, depth, parameters = named.end() if named else len(text), 0, [""]
    for token in _SIGNATURE_TOKEN_REGEX.finditer(text, start):
        depth += (token[0] in "([{<") - (token[0] in ")]}>")
        if depth < 0:
            return text[:start], [p.strip() for p in parameters if p.strip()], text[token.end() :]
        if token[0] == "," and not depth:
            parameters.append("")
        else:
            parameters[-1] += token[0]
    return text, [], ""


def statement_lines(lines: Sequence[str], first: int) -> range:
    """Return the lines from `first` until the parentheses that it opens are closed."""
    depth = 0
    for number in range(first, min(first + _MAX_STATEMENT_LINES, len(lines) + 1)):
        depth += lines[number - 1].count("(") - lines[number - 1].count(")")
        if depth <= 0:
            return range(first, number + 1)
    return range(first, first + 1)
