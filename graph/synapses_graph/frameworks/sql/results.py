"""Read the names of a statement's results, by which libraries fill a struct's fields."""

import re

_COMMENT = re.compile(r"--.*")
_PARENTHESES = re.compile(r"\([^()]*\)")
_RESULTS = re.compile(r"(?is)\breturning\b(.*)|^(?!.*\breturning\b).*?\bselect\b(.*?)(?:\bfrom\b|\Z)")
# sqlx lets an alias end in a mark or a type, as in `"name!"` and `"id: Uuid"`.
_LAST_NAME = re.compile(r'(\w+)(?:[!?]?(?::[^"]*)?\\?")?[\s;\\]*\Z')
_MAX_NESTING = 8


def result_names(statement: str) -> list[str]:
    statement = _COMMENT.sub("", statement)
    for _ in range(_MAX_NESTING):
        statement = _PARENTHESES.sub(" ", statement)
    results = _RESULTS.search(statement)
    items = (results[1] or results[2] or "").split(",") if results else []
    return [found[1] for item in items if (found := _LAST_NAME.search(item))]
