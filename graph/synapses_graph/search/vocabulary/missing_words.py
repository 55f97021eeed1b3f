"""Find the telling words of a task's title that the code lacks."""

import re
from typing import NamedTuple

from synapses_graph.index.fulltext.words import WORD, terms_of_word
from synapses_graph.search.evidence import TaskEvidence
from synapses_graph.search.file_roles import CATALOGUE_ROLES, FileRole
from synapses_graph.search.phrases.finder import TextPlace
from synapses_graph.search.resources import is_word_for_a_resource
from synapses_graph.search.vocabulary.leads import WordLeads
from synapses_graph.search.vocabulary.near_names import near_names
from synapses_graph.search.vocabulary.ordinary_words import is_ordinary

_MIN_WORD_CHARS = 4
_MAX_MISSING_WORDS, _MAX_ABSENT_IN_LONG_TITLE = 3, 2
_MAX_STRAY_USES = 6  # So few uses, in no name, may be comments in code that has another word for the thing.
_MAX_TERMS_OF_BRIEF_TASK = 10
_NOT_A_WORD = re.compile(r"\d\d|^\d|[^\x00-\x7f]")
_LOOKS_ENGLISH = re.compile(
    r"^[a-z]{,5}$|(?:ed|ing|ion|ment|ity|[ae]n[ct]e?|[ai]ble|ive|ous|ful|less|al|ate|i[sz]e|ify|est)s?$"
)
_KINDS_OF_TEXT = {"translations": CATALOGUE_ROLES, "templates": (FileRole.TEMPLATE,), "docs": (FileRole.PROSE,)}


class MissingWord(NamedTuple):
    word: str
    found_in: list[str]  # These are the kinds of file that do have it, such as "translations".
    nearest_names: list[str]
    stand_in: str  # The ranking looks for this word of the code too.
    places: list[TextPlace]
    is_worth_a_remark: bool = True


def find_missing_words(e: TaskEvidence, explained: set[str]) -> list[MissingWord]:
    """`explained` has the words of the texts that were found as phrases, whose holes may hold anything."""
    words = {terms_of_word(word)[-1]: word for word in WORD.findall(e.task.title) if _could_tell(word, explained)}
    is_code = e.has_role(FileRole.CODE) & ~e.documents.is_test
    missing = []
    for term, word in sorted(words.items(), key=lambda pair: (-round(e.idf.get(pair[0], 99), 6), pair[0])):
        in_names = (field.documents_with(term) for field in (e.name_field, e.path_field))
        uses = int(is_code[e.body_field.documents_with(term)].sum())
        if term in e.task.terms and uses <= _MAX_STRAY_USES and not any(is_code[ids].any() for ids in in_names):
            found = _only_in_texts(e, word, term, uses) if term in e.idf else _absent(e, word)
            # Once a quoted text is found, the words around it, perhaps in another language, tell little.
            missing += [found] if found and (found.stand_in or not explained) else []
            if len(missing) == _MAX_MISSING_WORDS:
                break
    # In a long title too, a word tells if the project lacks few of the words, and it does not look like English.
    absent = [word for term, word in words.items() if term in e.task.terms and term not in e.idf]
    if not missing and not explained and len(absent) <= _MAX_ABSENT_IN_LONG_TITLE:
        return [MissingWord(w, [], near_names(e, w).names, "", []) for w in absent if not _LOOKS_ENGLISH.search(w)]
    return missing


def _could_tell(word: str, explained: set[str]) -> bool:
    if len(word) < _MIN_WORD_CHARS or _NOT_A_WORD.search(word) or not terms_of_word(word):
        return False
    return not (word.lower() in explained or is_ordinary(word) or is_word_for_a_resource(word))


def _is_marked(e: TaskEvidence, word: str) -> bool:
    """Return whether the task marks the word: as a name, in quotes, or by repeating it."""
    is_repeated = e.task.terms[terms_of_word(word)[-1]] > (1 if "\n" not in e.task.text else 2)
    is_quoted = re.search(rf"""["'`“]{re.escape(word)}["'`”]""", e.task.title)
    return bool(is_repeated or is_quoted or any(word in mention.split(".") for mention in e.task.mentions))


def _stands_out(e: TaskEvidence, word: str) -> bool:
    """In a brief task each word counts. A participle such as "orphaned" seldom names the subject."""
    is_brief = len(e.task.terms) - len(e.task.compound_terms) <= _MAX_TERMS_OF_BRIEF_TASK
    return not word.endswith("ed") and (is_brief or _is_marked(e, word))


def _absent(e: TaskEvidence, word: str) -> MissingWord | None:
    near = near_names(e, word)
    return MissingWord(word, [], near.names, near.spelling, []) if near.spelling or _stands_out(e, word) else None


def _only_in_texts(e: TaskEvidence, word: str, term: str, uses_in_code: int) -> MissingWord | None:
    ids = e.body_field.documents_with(term)
    in_product = ids[~e.documents.is_test[ids]]
    kinds = [kind for kind, roles in _KINDS_OF_TEXT.items() if e.has_role(*roles)[in_product].any()]
    kinds += ["tests"] if len(in_product) < len(ids) else []
    is_translated, stands_out = "translations" in kinds, _stands_out(e, word)
    is_in_settings = e.has_role(FileRole.SETTINGS, FileRole.STYLESHEET, FileRole.SQL)[in_product].any()
    if not kinds or not (is_translated or (stands_out and not uses_in_code and not is_in_settings)):
        return None
    leads = WordLeads(e, word, term)
    stand_in = "" if word.endswith("ed") else leads.code_word()
    if uses_in_code and not stand_in:
        return None
    places = leads.places() if stand_in or stands_out else []
    is_telling = bool(stand_in or _is_marked(e, word) or (places and (is_translated or "templates" not in kinds)))
    return MissingWord(word, [] if uses_in_code else kinds, [], stand_in, places, is_telling)
