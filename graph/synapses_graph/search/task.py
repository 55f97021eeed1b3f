"""Read a task: its words, and the code, files and stack frames that it names."""

import re
from collections import Counter
from itertools import pairwise

from msgspec import Struct

from synapses_graph.errors import SynapsesError
from synapses_graph.index.fulltext.words import STOP_WORDS, WORD, WordPattern, count_terms, stem

MAX_TASK_CHARS = 200_000
# A pasted log has thousands of each, and the first ones are the ones that a person wrote.
_MAX_TERMS = 400
_MAX_MENTIONS = 150
_MAX_FRAMES = 60
_MAX_TITLE_CHARS = 400

_URL = re.compile(r"\b\w{2,10}://\S+")
_COMMENT_START = re.compile(r"(?m)^<!--")
_COMMAND = re.compile(
    r"(?i)^(?:please )?(?:explain|describe|show me|tell me|fix|review|investigate|figure out)(?= +\w)"
)
_QUESTION = re.compile(r"(?i)\b((?:how|where)\b.+) (?:works?|implemented|handled|defined|done|happens?)\W*$")
_NAME = WordPattern(r"(?<![\w.])\.?([^\W\d]\w*(?:(?:\.|::|#)[^\W\d]\w*)*)(\(?)")
_BACKTICKS = re.compile(r"`([^`\n]+)`")
# A plain word is a name where the sentence says so: "the escape function", "rename escape to quote".
_CALLED_A_NAME = WordPattern(
    r"(?i)\b(\w+) (?:function|method|class)\b|\b(?:function|method|class|def|callers of|signature of) (\w+)"
    r"|^(?:change|modify|rename|refactor|edit|update|rewrite|explain|review) (\w+)(?=\W*$|'s| to | so | in )"
)
_ONE_LETTER_WORDS = ("I", "A")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])\s*$")
_PLACE = WordPattern(
    r"""(?x)(?<![\w./\\-])(?P<path>[\w./\\-]*\w\.[A-Za-z]{1,6})\b
        (?:(?:"?,\ line\ |:|\#L)(?P<line>\d{1,7}))?
        (?:[,:]?\ in\ (?P<function>\w+))?"""
)
_ASKS_FOR_TESTS = re.compile(
    r"(?i)\btests? (?:for|of|that|which|cover)"
    r"|^\W*(?:which|what|where|add|write)(?: \w+){0,3} tests?\W*(?:$|\b(?:for|to)\b)"
    r"|\b(?:failing|flaky|broken) (?:\w+ )?tests?\b"
)
_ASKS_FOR_A_VALUE = re.compile(
    r"(?i)^\W*(?:what|which|where)(?:'s| is| are)?\b(?! breaks| happens).*"
    r"\b(?:defaults?|configured|settings?|constants?|maximum|minimum|value of|list of)\b"
    r"|^\W*(?:raise|lower|increase|decrease|change) the (?:default|maximum|minimum)\b"
)


class Place(Struct, frozen=True):
    """A path as written, perhaps from another machine."""

    path: str
    line: int | None
    function: str | None


class Task(Struct, frozen=True):
    text: str
    title: str  # The start of `prose`.
    prose: str  # Without links, and without the words that only make it a question.
    terms: dict[str, int]
    title_terms: dict[str, int]
    compounds: frozenset[str]  # Terms made by joining two words of the title: "logs in" as `login`.
    mentions: dict[str, bool]  # Names that look like code, and whether each is in the title.
    places: list[Place]
    asks_for_tests: bool
    asks_for_a_value: bool


def read_task(text: str) -> Task:
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if not text:
        raise SynapsesError("the task is empty: describe what you want to do or find")
    if len(text) > MAX_TASK_CHARS:
        raise SynapsesError(f"the task has {len(text):,} characters, and the limit is {MAX_TASK_CHARS:,}")
    said = _without_comments(text).strip() or text
    title = said.partition("\n")[0][:_MAX_TITLE_CHARS]
    plain_title = _URL.sub(" ", _without_frame(title))
    prose = plain_title + _URL.sub(" ", said[len(title) :])
    terms, title_terms = count_terms(prose), count_terms(plain_title)
    compounds = _compounds(plain_title) - terms.keys()
    joined = Counter(compounds)
    return Task(
        text=text,
        title=plain_title,
        prose=prose,
        terms=dict(list(terms.items())[:_MAX_TERMS]) | joined,
        title_terms=title_terms | joined,
        compounds=frozenset(compounds),
        mentions=dict.fromkeys(_code_names(prose)[:_MAX_MENTIONS], False) | dict.fromkeys(_title_names(title), True),
        places=_places(text),
        asks_for_tests=bool(_ASKS_FOR_TESTS.search(title)),
        asks_for_a_value=bool(_ASKS_FOR_A_VALUE.search(title)),
    )


def _without_frame(title: str) -> str:
    """A title such as "explain how routing works" is about routing, and not about explaining or work."""
    return _QUESTION.sub(r"\1", _COMMAND.sub("", title))


def _without_comments(text: str) -> str:
    """An issue template's advice to the reporter stands in HTML comments, which start a line."""
    first, *rest = _COMMENT_START.split(text)
    return "".join([first, *(part.partition("-->")[2] if "-->" in part else part for part in rest)])


def _compounds(title: str) -> set[str]:
    pairs = [(a, b) for a, b in pairwise(WORD.findall(title.lower())) if a not in STOP_WORDS and (a + b).isalpha()]
    return {stem(start + second) for first, second in pairs for start in (first, stem(first))}


def _code_names(text: str) -> list[str]:
    """English words are left out, or "stops working" would find `stop()`."""
    quoted = {match[1] for span in _BACKTICKS.findall(text) for match in _NAME.finditer(span)}
    names = []
    for match in _NAME.finditer(text):
        name, start = match[1], match.start()
        has_capital = name[0].isupper() and name not in _ONE_LETTER_WORDS
        is_capitalised = has_capital and not _SENTENCE_START.search(text[max(start - 8, 0) : start])
        if match[2] or name in quoted or match[0][0] == "." or is_capitalised or _looks_like_code(name):
            names.append(name.replace("::", ".").replace("#", "."))
    return list(dict.fromkeys(names))


def _looks_like_code(name: str) -> bool:
    return "." in name or "_" in name or name[1:] != name[1:].lower()


def _title_names(title: str) -> list[str]:
    called = [word for words in _CALLED_A_NAME.findall(title) for word in words if word and word not in STOP_WORDS]
    return _code_names(title) + called


def _places(text: str) -> list[Place]:
    places = [
        Place(match["path"].replace("\\", "/"), int(match["line"]) if match["line"] else None, match["function"])
        for match in _PLACE.finditer(text)
    ]
    frames = [place for place in places if place.line or place.function]
    bare = dict.fromkeys(place for place in places if not place.line and not place.function)
    return [*list(bare)[:_MAX_MENTIONS], *frames[-_MAX_FRAMES:]]
