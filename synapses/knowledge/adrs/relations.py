"""Find where an ADR says that it supersedes another ADR, or is superseded by one."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from synapses.knowledge.adrs.markdown import MarkdownDocument
from synapses.knowledge.adrs.statements import AdrStatement, parse_blocks
from synapses.knowledge.adrs.status import AdrStatus
from synapses.knowledge.adrs.tables import adr_table_fields

_SUPERSEDES_CLAUSE = re.compile(
    r"(?i)(?:^[\W_]*(?:status\W+|(?P<sentence>this \w+ (?:(?:has been|is|was) )?(?:now )?))?|[.,;(] *)"
    r"super[sc]ede(?:(?P<newer>d[ _-]by)|s)\b[*_:| ]*(?P<names>(?:(?![.,;(] *(?:super[sc]ede|earlier:)).)*)"
)
_STRIKETHROUGH = re.compile(r"~~[^~]*~~")
_MARKDOWN_LINK = re.compile(r"\[(?:\\.|[^]\\])*+\]\(<?([^)#>]+)[^)]*\)")
_BETWEEN_LINKS = re.compile(r"(?i)(?:(?:[^.;!?]*(?:[,&/]|\band|\bas well as|<br ?/?>))?(?: by)?[ *_]*)")
_TEXT_BEFORE_FIRST_LINK = re.compile(r"(?i)(?:(?![.;!?] +[a-z]+ (?:also|is)\b|\b(?:see|not|but|which)\b).)*")
_PARTLY_SUPERSEDED_WORDING = re.compile(r"(?i)\W*(?:but )?(?:only )?(?:in part|partly|partially)\b")
_BARE_SUPERSEDES_VERB = re.compile(r"(?i)[\W_]*(?:status\W+)?super[sc]ede(?:s|d by)[\W_]*")
_BARE_ADR_ID = re.compile(r"(?i)(?:^|, *|\band +)[\[`]?((?:[a-z]{2,4}[-_#]?|adr[ #]+)\d[\w-]*|\d[\w-]*+(?! (?!and)\w))")
_SUPERSEDES_CLAUSE_WORDS = {"superseded", "superceded", "supersedes", "supercedes", "by", "and", "adr"}


class AdrRelation(NamedTuple):
    names_successor: bool  # "Superseded by" names a successor, and "supersedes" a predecessor.
    target: str
    statement: AdrStatement | None  # The front matter and the status are rewritten whole, so they give None.


def parse_adr_names(clause: str) -> list[str]:
    """Return the ADRs that the words after "supersedes" name, by their links or else by their ids."""
    text = clause.strip(" :")
    if not text.startswith("[") and not _BARE_ADR_ID.match(text):
        return []  # Words such as "the retry section of ..." name no whole ADR.
    links, end = [], 0
    for link in _MARKDOWN_LINK.finditer(text):  # A later link, as after "see also", is about some other ADR.
        if not (_BETWEEN_LINKS if end else _TEXT_BEFORE_FIRST_LINK).fullmatch(text, end, link.start()):
            break
        end = link.end()
        links.append(unquote(link[1].split(' "')[0]).strip())
    if end and _PARTLY_SUPERSEDED_WORDING.match(text, end):
        return []
    return [link for link in links if "://" not in link or link.endswith(".md")] or _BARE_ADR_ID.findall(text)


def is_only_supersedes_clause(text: str) -> bool:
    return set(re.findall(r"[^\W\d_]+", _MARKDOWN_LINK.sub("", text).lower())) <= _SUPERSEDES_CLAUSE_WORDS


def find_relations(document: MarkdownDocument, status: AdrStatus | None, reasoning: set[int]) -> list[AdrRelation]:
    """`reasoning` holds the lines of running text, where "Supersedes" may start a sentence and mean something else."""
    relations = []
    for key in ("status", "supersedes", "superseded_by"):
        for value in document.yaml_values(key):
            relations += _relations_in(f"{key}: {' '.join(value.split())}", None)
    status_start = status.statement.fragments[0][:2] if status and status.statement else (-1, -1)
    for text, statement in _labelled_adr_statements(document):
        starts = [fragment[:2] for fragment in statement.fragments]
        is_status = status_start in starts if statement.is_cell else any(line == status_start[0] for line, _ in starts)
        if statement.is_cell and text.startswith("status:") and not is_status:
            continue  # This cell holds the status of some other ADR.
        relations += _relations_in(text, None if is_status else statement, in_prose=statement.line in reasoning)
    return relations


def _labelled_adr_statements(document: MarkdownDocument) -> Iterator[tuple[str, AdrStatement]]:
    """Yield each statement and its text, prefixed by its field's name in a table or by the verb above its list."""
    verb = ""
    for block in parse_blocks(document, range(len(document.lines))):
        if isinstance(block, list):
            yield from ((f"{name}: {cell.text}", cell) for name, cell in adr_table_fields(block))
            verb = ""
        elif verb and parse_adr_names(item := re.sub(r"^[-*+] +", "", block.text)):
            yield f"{verb} {item}", block
        else:
            verb = block.text if _BARE_SUPERSEDES_VERB.fullmatch(block.text) else ""
            yield block.text, block


def _relations_in(text: str, source: AdrStatement | None, *, in_prose: bool = False) -> list[AdrRelation]:
    """`source` is None for the status and the front matter, where a relation may start anywhere in the text."""
    relations: list[AdrRelation] = []
    plain = _STRIKETHROUGH.sub("", text)
    for match in _SUPERSEDES_CLAUSE.finditer(plain) if "super" in plain.lower() else ():
        # In "see [3], superseded by [4]", it is ADR 3 that is superseded.
        is_about_another = not relations and bool(_MARKDOWN_LINK.search(plain, 0, match.start() + 1))
        if (source is None and not is_about_another) or match["sentence"] or not (match.start() or in_prose):
            relations += [AdrRelation(bool(match["newer"]), name, source) for name in parse_adr_names(match["names"])]
    return relations
