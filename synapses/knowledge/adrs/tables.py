"""Read a record's fields from a table, which may name them in its header or beside their values."""

import re

from synapses.knowledge.adrs.statements import Statement, Table

_FIELD = re.compile(
    r"status|super[sc]ede[sd](?: by)?|(?:\w+ )?(?:date|version)|created|(?:last )?updated|when|who|by|\w+ by"
    r"|authors?|owners?|deciders?|reviewers?|notes?|comments?|reason|tags|id|adr|title|number"
)
_OF_A_HISTORY = re.compile(r"(?:\w+ )?(?:date|version)|when")
_NOT_A_RECORD = re.compile(r"(?:option|alternative|task|item|step|component)s?")
_OF_A_LIST = re.compile(r"adrs?|id|title|number|name|records?|decisions?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def name_of(cell: Statement) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell.text.lower()))


def fields_of(table: Table) -> list[tuple[str, Statement]]:
    """Return each name with its value. A list of other things, such as options, has none of the record's."""
    if not _names_columns(table):
        return [(name_of(name), value) for row in table for name, value in zip(row[::2], row[1::2], strict=False)]
    names, rows = list(map(name_of, table[0])), [row for row in table[1:] if any(cell.text for cell in row)]
    if any(map(_NOT_A_RECORD.fullmatch, names[:1])) or (len(rows) > 1 and not is_history(table)):
        return []
    dated = [(found[0], row) for row in rows if (found := _ISO_DATE.search(" ".join(cell.text for cell in row)))]
    latest = max(dated[::-1], key=lambda pair: pair[0])[1] if dated and len(dated) == len(rows) else (rows or table)[-1]
    return list(zip(names, latest, strict=False)) if latest is not table[0] else []


def is_history(table: Table) -> bool:
    """Whether it has a row for each change of the record."""
    names = list(map(name_of, table[0])) if len(table) > 2 and _names_columns(table) else []
    return any(map(_OF_A_HISTORY.fullmatch, names)) and not any(map(_OF_A_LIST.fullmatch, names))


def _names_columns(table: Table) -> bool:
    """Otherwise the first column holds the names, and a header is one more row or only says "Field"."""
    if len(table) < 2:
        return False
    across, down = list(map(name_of, table[0])), [name_of(row[0]) for row in table[1:] if row]
    if "status" in down:
        return False
    if across[:1] == ["status"] and len(across) == 2:
        is_a_value = re.match(r"proposed|accepted|rejected|deprecated|draft|super[sc]eded(?! by$)", across[1])
        return not is_a_value and (bool(_FIELD.fullmatch(across[1])) or not any(map(_FIELD.fullmatch, down)))
    has_a_status_column = "status" in across and not any(map(_FIELD.fullmatch, down))
    return has_a_status_column or all(map(_FIELD.fullmatch, across))
