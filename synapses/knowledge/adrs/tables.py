"""Read an ADR's fields from a table, which may name them in its header or beside their values."""

import re

from synapses.knowledge.adrs.statements import AdrStatement, MarkdownTable

_ADR_FIELD_LABEL = re.compile(
    r"status|super[sc]ede[sd](?: by)?|(?:\w+ )?(?:date|version)|created|(?:last )?updated|when|who|by|\w+ by"
    r"|authors?|owners?|deciders?|reviewers?|notes?|comments?|reason|tags|id|adr|title|number"
)
_DATE_OR_VERSION_HEADER = re.compile(r"(?:\w+ )?(?:date|version)|when")
_UNRELATED_TABLE_COLUMN = re.compile(r"(?:option|alternative|task|item|step|component)s?")
_ADR_INDEX_COLUMN = re.compile(r"adrs?|id|title|number|name|records?|decisions?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def _cell_words(cell: AdrStatement) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell.text.lower()))


def adr_table_fields(table: MarkdownTable) -> list[tuple[str, AdrStatement]]:
    """Return each field's name and value cell. A table of other things, such as options, has no fields."""
    if not _has_header_row(table):
        return [(_cell_words(name), value) for row in table for name, value in zip(row[::2], row[1::2], strict=False)]
    names, rows = list(map(_cell_words, table[0])), [row for row in table[1:] if any(cell.text for cell in row)]
    if any(map(_UNRELATED_TABLE_COLUMN.fullmatch, names[:1])) or (len(rows) > 1 and not is_history_table(table)):
        return []
    dated = [(day[0], row) for row in rows if (day := _ISO_DATE.search(" ".join(cell.text for cell in row)))]
    latest = max(dated[::-1], key=lambda pair: pair[0])[1] if dated and len(dated) == len(rows) else (rows or table)[-1]
    return list(zip(names, latest, strict=False)) if latest is not table[0] else []


def is_history_table(table: MarkdownTable) -> bool:
    """Return whether the table has a row for each change of the ADR."""
    names = list(map(_cell_words, table[0])) if len(table) > 2 and _has_header_row(table) else []
    return any(map(_DATE_OR_VERSION_HEADER.fullmatch, names)) and not any(map(_ADR_INDEX_COLUMN.fullmatch, names))


def _has_header_row(table: MarkdownTable) -> bool:
    """Return whether the first row names the fields. Otherwise the first column does, perhaps under a dummy header."""
    if len(table) < 2:
        return False
    header, column = list(map(_cell_words, table[0])), [_cell_words(row[0]) for row in table[1:] if row]
    if "status" in column:
        return False
    column_has_labels = any(map(_ADR_FIELD_LABEL.fullmatch, column))
    if header[:1] == ["status"] and len(header) == 2:
        is_value = re.match(r"proposed|accepted|rejected|deprecated|draft|super[sc]eded(?! by$)", header[1])
        return not is_value and (bool(_ADR_FIELD_LABEL.fullmatch(header[1])) or not column_has_labels)
    return ("status" in header and not column_has_labels) or all(map(_ADR_FIELD_LABEL.fullmatch, header))
