"""Split source into the few kinds of token that the terminal and the page colour."""

from collections.abc import Sequence
from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype
from pygments.util import ClassNotFound

Line = list[tuple[str, str]]  # Each piece's kind, or "", and its text.

_KINDS = (
    (Comment.Preproc, "keyword"),
    (Comment, "comment"),
    (String, "string"),
    (Number, "number"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (Name.Function, "name"),
    (Name.Class, "name"),
    (Name.Decorator, "name"),
)


def highlighted(path: str, lines: Sequence[str]) -> list[Line]:
    """The pieces of each line always join up to that line."""
    plain = [[("", line)] for line in lines]
    if (lexer := _lexer(path.rpartition("/")[2])) is None:
        return plain
    found: list[Line] = [[]]
    for token, text in lexer.get_tokens("\n".join(lines) + "\n"):
        kind = next((kind for family, kind in _KINDS if is_token_subtype(token, family)), "")
        first, *others = text.split("\n")
        if found[-1] and found[-1][-1][0] == kind:
            first = found[-1].pop()[1] + first
        found[-1].append((kind, first))
        found += [[(kind, other)] for other in others]
    return found[:-1] if ["".join(text for _, text in line) for line in found] == [*lines, ""] else plain


@lru_cache(maxsize=256)
def _lexer(file_name: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(file_name, stripnl=False, startinline=True)
    except ClassNotFound:
        return None
