"""Extract a file's facts together with what the frameworks need. The index and diffs both use this."""

from msgspec import msgpack
from msgspec.structs import replace

from synapses_graph.errors import SynapsesError
from synapses_graph.frameworks import SETTINGS_FOLDER, TEXT_FOLDERS, models_for
from synapses_graph.frameworks.sql.statements import sql_rows
from synapses_graph.languages import language_of_outline
from synapses_graph.languages.facts import Definition, FileFacts
from synapses_graph.languages.language import Language
from synapses_graph.languages.reading import extract_or_skip
from synapses_graph.languages.text.sections import with_macros
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.rows import MACROS, LookupRow, MacroRow, ProvidesRow, Row
from synapses_graph.wiring.settings import ScannedFile


def extract_with_wiring(language: Language, path: str, text: str, wrappers: str) -> FileFacts | str:
    """Return the facts, or the reason why the file is skipped."""
    calls = models_for(language.family, wrappers).call_filter if language.term_reader else None
    facts = extract_or_skip(language, path, text, calls)
    if isinstance(facts, str):
        return facts
    try:
        rows = _scanned_rows(language, path, text, facts)
    except SynapsesError:
        raise
    except Exception as error:  # One odd file must not cost the user the whole index.
        rows, facts.problem = [], f"its templates, settings and SQL could not be read ({type(error).__name__})"
    facts.lookup_entries += [(row.key, row.value) for row in rows if type(row) is LookupRow]
    rows = [row for row in rows if type(row) is not LookupRow]
    facts.body.scanned_rows = msgpack.encode(rows) if rows else b""
    return facts


def _scanned_rows(language: Language, path: str, text: str, facts: FileFacts) -> list[Row]:
    """This also adds a template's macros to the facts."""
    rows = [replace(row, owner=owner) for owner, line, sql in facts.sql_strings for row in sql_rows(sql, line)]
    if language.may_hold_markup:
        scanners = filter(None, (f.scan_text for folder in TEXT_FOLDERS for f in models_for(folder).frameworks))
        rows += [row for scan in scanners for row in scan(path, text)]
        if macros := [_definition_of(row) for row in rows if type(row) is MacroRow]:
            facts.definitions = with_macros(facts.definitions, text, macros)
            rows = _owned_by_macros(rows, facts.definitions)
    return rows + _setting_rows(language_of_outline(path, facts.outline) or language, path, text, facts)


def _setting_rows(language: Language, path: str, text: str, facts: FileFacts) -> list[Row]:
    if language.vendored_package(path):
        return []
    file = ScannedFile(path, text, language.family, facts.definitions)
    for scan in filter(None, (framework.scan_settings for framework in models_for(SETTINGS_FOLDER).frameworks)):
        scan(file)
    facts.problem = facts.problem or file.problem
    return file.rows


def _definition_of(macro: MacroRow) -> Definition:
    name, line = macro.name, macro.line
    return Definition(name, name, SymbolKind.MACRO, 0, 0, line, macro.end_line, line, line, line + 1, macro.signature)


def _owned_by_macros(rows: list[Row], definitions: list[Definition]) -> list[Row]:
    macros = [definition for definition in definitions if definition.kind is SymbolKind.MACRO]
    owners = {line: m.outer_ordinal for m in macros for line in range(m.start_line, m.end_line + 1)}
    owned: list[Row] = [replace(row, owner=owners.get(row.line, 0)) for row in rows if type(row) is not MacroRow]
    return [*owned, *(ProvidesRow(MACROS, m.name, owner=m.outer_ordinal, line=m.start_line) for m in macros)]
