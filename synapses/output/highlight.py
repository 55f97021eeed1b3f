"""Split source code into the few kinds of token that the terminal and the HTML page colour."""

from collections.abc import Sequence
from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype
from pygments.util import ClassNotFound

SyntaxHighlightedLine = list[tuple[str, str]]  # Each pair is a token's kind, or "" if it is plain, and its text.

_PYGMENTS_TYPES = {
    "keyword": (Comment.Preproc, Keyword, Operator.Word),
    "comment": (Comment,),
    "string": (String,),
    "number": (Number,),
    "name": (Name.Function, Name.Class, Name.Decorator),
}


def highlight_lines(path: str, lines: Sequence[str]) -> list[SyntaxHighlightedLine]:
    """Split each line into tokens, whose texts always join up to exactly that line."""
    plain = [[("", line)] for line in lines]
    if (lexer := _lexer_for(path.rpartition("/")[2])) is None:
        return plain
    result: list[SyntaxHighlightedLine] = [[]]
    for token, text in lexer.get_tokens("\n".join(lines) + "\n"):
        kind = next((kind for kind, types in _PYGMENTS_TYPES.items() for t in types if is_token_subtype(token, t)), "")
        first, *others = text.split("\n")
        if result[-1] and result[-1][-1][0] == kind:
            first = result[-1].pop()[1] + first
        result[-1].append((kind, first))
        result += [[(kind, other)] for other in others]
    return result[:-1] if ["".join(text for _, text in line) for line in result] == [*lines, ""] else plain


@lru_cache(maxsize=256)
def _lexer_for(file_name: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(file_name.replace(".ipynb", ".py"), stripnl=False, startinline=True)
    except ClassNotFound:
        return None
