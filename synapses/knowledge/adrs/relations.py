"""Find where a record says that it supersedes another, or is superseded."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from synapses.knowledge.adrs.document import Document
from synapses.knowledge.adrs.statements import Statement, blocks
from synapses.knowledge.adrs.status import Status
from synapses.knowledge.adrs.tables import fields_of

_RELATION = re.compile(
    r"(?i)(?:^[\W_]*(?:status\W+|(?P<sentence>this \w+ (?:(?:has been|is|was) )?(?:now )?))?|[.,;(] *)"
    r"super[sc]ede(?:(?P<newer>d[ _-]by)|s)\b[*_:| ]*(?P<names>(?:(?![.,;(] *(?:super[sc]ede|earlier:)).)*)"
)
_STRUCK = re.compile(r"~~[^~]*~~")
_LINK = re.compile(r"\[(?:\\.|[^]\\])*+\]\(<?([^)#>]+)[^)]*\)")
_JOINS_LINKS = re.compile(r"(?i)(?:(?:[^.;!?]*(?:[,&/]|\band|\bas well as|<br ?/?>))?(?: by)?[ *_]*)")
_LEADS_TO_A_LINK = re.compile(r"(?i)(?:(?![.;!?] +[a-z]+ (?:also|is)\b|\b(?:see|not|but|which)\b).)*")
_IN_PART = re.compile(r"(?i)\W*(?:but )?(?:only )?(?:in part|partly|partially)\b")
_ONLY_THE_VERB = re.compile(r"(?i)[\W_]*(?:status\W+)?super[sc]ede(?:s|d by)[\W_]*")
_BARE_ID = re.compile(r"(?i)(?:^|, *|\band +)[\[`]?((?:[a-z]{2,4}[-_#]?|adr[ #]+)\d[\w-]*|\d[\w-]*+(?! (?!and)\w))")
_PLAIN_WORDS = {"superseded", "superceded", "supersedes", "supercedes", "by", "and", "adr"}


class Relation(NamedTuple):
    is_newer: bool  # The record that it names.
    name: str
    statement: Statement | None  # None in the front matter or in the status, which are changed only as a whole.


def named_in(written: str) -> list[str]:
    """Return the records that the words after "supersedes" name: by their links, or else by bare ids."""
    text = written.strip(" :")
    if not text.startswith("[") and not _BARE_ID.match(text):
        return []  # Such as "the retry section of ...".
    links, end = [], 0
    for link in _LINK.finditer(text):  # A link further on, as after "see also", is to some other record.
        if not (_JOINS_LINKS if end else _LEADS_TO_A_LINK).fullmatch(text, end, link.start()):
            break
        end = link.end()
        links.append(unquote(link[1].split(' "')[0]).strip())
    if end and _IN_PART.match(text, end):
        return []
    return [link for link in links if "://" not in link or link.endswith(".md")] or _BARE_ID.findall(text)


def says_only_names(text: str) -> bool:
    return set(re.findall(r"[^\W\d_]+", _LINK.sub("", text).lower())) <= _PLAIN_WORDS


def find_relations(document: Document, status: Status | None, reasoning: Collection[int]) -> list[Relation]:
    """`reasoning` has the lines of running text, where a sentence may begin with the word and mean something else."""
    found = []
    for key in ("status", "supersedes", "superseded_by"):
        for value in document.values(key):
            found += _in_text(f"{key}: {' '.join(value.split())}", None, is_status=True)
    own = status.statement.pieces[0][:2] if status and status.statement else (-1, -1)
    for text, statement in _statements(document):
        starts = [piece[:2] for piece in statement.pieces]
        is_status = own in starts if statement.is_cell else any(line == own[0] for line, _ in starts)
        if statement.is_cell and text.startswith("status:") and not is_status:
            continue  # That of some other record.
        place = None if is_status else statement
        found += _in_text(text, place, is_status=is_status, is_reasoning=statement.line in reasoning)
    return found


def _statements(document: Document) -> Iterator[tuple[str, Statement]]:
    """Yield each with all that it says: a cell with its field's name, and a list's item with the words above it."""
    verb = ""
    for block in blocks(document, range(len(document.lines))):
        if isinstance(block, list):
            yield from ((f"{name}: {cell.text}", cell) for name, cell in fields_of(block))
            verb = ""
        elif verb and named_in(item := re.sub(r"^[-*+] +", "", block.text)):
            yield f"{verb} {item}", block
        else:
            verb = block.text if _ONLY_THE_VERB.fullmatch(block.text) else ""
            yield block.text, block


def _in_text(text: str, place: Statement | None, *, is_status: bool, is_reasoning: bool = False) -> list[Relation]:
    found: list[Relation] = []
    plain = _STRUCK.sub("", text)
    for match in _RELATION.finditer(plain) if "super" in plain.lower() else ():
        # In "see [3], superseded by [4]" the words are about the record before them.
        is_about_another = not found and bool(_LINK.search(plain, 0, match.start() + 1))
        if (is_status and not is_about_another) or match["sentence"] or not (match.start() or is_reasoning):
            found += [Relation(bool(match["newer"]), name, place) for name in named_in(match["names"])]
    return found
