"""Read from a task what kind of thing it adds, and which existing thing it names as the model."""

import re
from enum import Enum

from msgspec import Struct

from synapses_graph.index.fulltext.words import WORD, count_terms, stem
from synapses_graph.search.task import TaskQuery


class Kind(Enum):
    """The value has the nouns for the kind. The project's own kinds, such as integrations, are `OTHER`."""

    FIELD = "field column attribute property"
    SETTING = "setting option config configuration preference flag toggle variable"
    ENVIRONMENT = "env var"
    FLAG = "argument switch"
    ROUTE = "endpoint route page"
    LANGUAGE = "translation language locale localization localisation"
    OTHER = ""


_KIND_OF_NOUN = {stem(noun): kind for kind in Kind for noun in kind.value.split()}
_OPENING = re.compile(
    r"(?i)(?:\[[^\]]*\]\s*|feat(?:ure)?/|[\w-]+(?:\([^)]*\))?!?:\s*)?"
    r"(?:please |(?:i|we) (?:want|need) to |(?:how|where) (?:to|\w+ (?:i|we)) )?"
    r"(?P<verb>add(?:s|ed|ing)?|(?:create|implement|introduce|register|write)(?= an? new | another ))?(?:\b|(?!\w))\s*"
    r"(?:(?:\w+ )?support for )?"
)
_END_OF_SUBJECT = re.compile(
    r"(?i)\s(?:to|for|in|into|on|that|which|of|with|like|similar|as|from|by|when|so|and|or|at|called|named)\s"
    r"|\s(?:against|about|after|before|between|during|if|under|using|via|where|without|[a-z]+ing(?= (?:an?|the) ))\s"
    r"|\s[(#-]\s?(?![-a-z])|\s\(|[,;]|[.:](?:\s|$)"
)
_MODEL = re.compile(
    r"(?i)\b(?:(?<!\ba )(?<!the )(?<!would )(?<!'d )like|similar to|modell?ed (?:on|after)|same (?:way )?as"
    r"|as (?:we do )?for|analogous to|alongside|next to)"
    r"\s+(?:(?:an?|the|our|existing|one for|we do for)\s+)*[`'\"]?([-/\w.]+\w(?: (?-i:[A-Z])\w+)*)"
)
_COMMAND_LINE = re.compile(r"(?i)(?<![\w-])--[a-z]|\b(?:cli|command[- ]line)\b")
_ROLE = re.compile(r"\sas\s(?=an?\s|another\s)")  # In "Mattermost as a provider", the kind comes second.
_QUOTED_NAME = re.compile(r"""(?<!\w)([`'"]).*?\1""")
_ENVIRONMENT = re.compile(r"(?i:\benv(?:ironment)?\b)|\b[A-Z]+_[A-Z_]+\b")
_BEHAVIOUR = re.compile(r"(?!an? |the |new )[-a-z ]+ing")
_VAGUE_NOUNS = ("type", "kind", "class")  # In "a widget type", the widgets are the family.
_EMPTY_TERMS = frozenset(
    map(
        stem, ["add", "added", "adding", "new", "feat", "feature", "support", "ability", "allow", "another", "existing"]
    )
)


class Addition(Struct, frozen=True):
    is_explicit: bool  # The task starts with "Add" or the like.
    kind: Kind
    noun: str  # The term for what is added, such as `integr` for "a Slack integration". It may be empty.
    terms: frozenset[str]  # The other terms of the title, which say where the thing belongs and what it resembles.
    model: str  # The sibling that the task names, as "Gotify" in "like Gotify". It may be empty.


def parse_addition(task: TaskQuery) -> Addition | None:
    """Return None if the task adds a behaviour, such as "error handling", and not a thing."""
    opening = _OPENING.match(task.title)
    assert opening  # Each part of the pattern is optional.
    rest = task.title[opening.end() :]
    subject = _END_OF_SUBJECT.split(rest, maxsplit=1)[0]
    if role := _ROLE.match(rest, len(subject)):
        subject = _END_OF_SUBJECT.split(rest[role.end() :], maxsplit=1)[0]
    nouns = [
        term for word in WORD.findall(_QUOTED_NAME.sub("", subject)) if (term := stem(word.lower())) not in _EMPTY_TERMS
    ]
    noun = nouns[-1] if nouns else ""
    # The noun may also come before the name, as in "a field `nickname`".
    if noun not in _KIND_OF_NOUN and (task.mentions or noun not in task.terms):
        noun = next((term for term in nouns[-2:-1] if term in _KIND_OF_NOUN), noun)
    if noun in _VAGUE_NOUNS and len(nouns) > 1:
        noun = nouns[-2]
    kind = _KIND_OF_NOUN.get(noun, Kind.OTHER)
    if _COMMAND_LINE.search(subject) and (kind is Kind.SETTING or "--" in subject):
        kind = Kind.FLAG
    elif kind is Kind.SETTING and _ENVIRONMENT.search(rest if noun == "variabl" else subject):
        kind = Kind.ENVIRONMENT
    if kind is Kind.OTHER and _BEHAVIOUR.fullmatch(subject):
        return None
    terms = (task.title_term_counts.keys() | count_terms(rest).keys()) - _EMPTY_TERMS - {noun}
    terms = {
        term for term in terms if not term.isdigit() and (kind is Kind.OTHER or _KIND_OF_NOUN.get(term) is not kind)
    }
    if kind is Kind.FLAG:  # In `--json`, the word is the new name, and says nothing of where the option goes.
        terms -= count_terms(" ".join(re.findall(r"--[-\w]+", subject))).keys()
    model = _MODEL.search(task.title)
    return Addition(bool(opening["verb"]), kind, noun, frozenset(terms), model[1] if model else "")
