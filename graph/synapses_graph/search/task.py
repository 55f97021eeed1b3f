"""Parse a task into its words, and the code, files and stack frames that it names."""

import re
from collections import Counter
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.errors import SynapsesError
from synapses_graph.index.fulltext.words import STOP_WORDS, WORD, UnicodeWordPattern, count_terms, stem

MAX_TASK_CHARS = 200_000
# A pasted log can have thousands of terms, names and frames. The first terms and names are those that a person wrote.
_MAX_TERMS = 400
_MAX_MENTIONS = 150
_MAX_STACK_FRAMES = 60
_MAX_TITLE_CHARS = 400

_URL = re.compile(r"\b\w{2,10}://\S+")
_HTML_COMMENT_START = re.compile(r"(?m)^<!--")
_LEADING_REQUEST_VERB = re.compile(
    r"(?i)^(?:please )?(?:explain|describe|show me|tell me|fix|review|investigate|figure out)(?= +\w)"
)
_HOW_OR_WHERE_QUESTION = re.compile(
    r"(?i)\b((?:how|where)\b.+) (?:works?|implemented|handled|defined|done|happens?)\W*$"
)
_IDENTIFIER = UnicodeWordPattern(r"(?<![\w.])\.?([^\W\d]\w*(?:(?:\.|::|#)[^\W\d]\w*)*)(\(?)")
_BACKTICK_SPAN = re.compile(r"`([^`\n]+)`")
# A plain word is a name where the sentence says so: "the escape function", "rename escape to quote".
_WORD_USED_AS_NAME = UnicodeWordPattern(
    r"(?i)\b(\w+) (?:function|method|class)\b|\b(?:function|method|class|def|callers of|signature of) (\w+)"
    r"|^(?:change|modify|rename|refactor|edit|update|rewrite|explain|review) (\w+)(?=\W*$|'s| to | so | in )"
)
_ONE_LETTER_WORDS = ("I", "A")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])\s*$")
_SOURCE_LOCATION = UnicodeWordPattern(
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


class SourceLocation(Struct, frozen=True):
    """A path that a task cites, perhaps with a line or a function. It may be from another machine."""

    path: str
    line: int | None
    function: str | None


class TaskQuery(Struct, frozen=True):
    text: str
    title: str  # This is the first line of `clean_text`.
    clean_text: str  # This is the text without URLs, and without the words that only make it a request.
    terms: dict[str, int]
    title_term_counts: dict[str, int]
    compound_terms: frozenset[str]  # Each joins two words of the title, such as `login` for "logs in".
    mentions: dict[str, bool]  # This maps each name that looks like code to whether it is in the title.
    locations: list[SourceLocation]
    asks_for_tests: bool
    asks_for_a_value: bool


def parse_task_text(text: str) -> TaskQuery:
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if not text:
        raise SynapsesError("the task is empty: describe what you want to do or find")
    if len(text) > MAX_TASK_CHARS:
        raise SynapsesError(f"the task has {len(text):,} characters, and the limit is {MAX_TASK_CHARS:,}")
    body = _strip_html_comments(text).strip() or text
    title = body.partition("\n")[0][:_MAX_TITLE_CHARS]
    plain_title = _URL.sub(" ", _strip_request_phrasing(title))
    prose = plain_title + _URL.sub(" ", body[len(title) :])
    terms, title_terms = count_terms(prose), count_terms(plain_title)
    compounds = _compound_terms(plain_title) - terms.keys()
    joined = Counter(compounds)
    return TaskQuery(
        text=text,
        title=plain_title,
        clean_text=prose,
        terms=dict(list(terms.items())[:_MAX_TERMS]) | joined,
        title_term_counts=title_terms | joined,
        compound_terms=frozenset(compounds),
        mentions=dict.fromkeys(_find_code_names(prose)[:_MAX_MENTIONS], False)
        | dict.fromkeys(_find_title_names(title), True),
        locations=_find_locations(text),
        asks_for_tests=bool(_ASKS_FOR_TESTS.search(title)),
        asks_for_a_value=bool(_ASKS_FOR_A_VALUE.search(title)),
    )


def with_title_words(task: TaskQuery, words: list[str]) -> TaskQuery:
    """Return the task as if its title had these words too."""
    start = " ".join(words) + " "
    added = count_terms(start)
    return replace(
        task,
        title=start + task.title,
        clean_text=start + task.clean_text,
        terms=dict(added) | task.terms,
        title_term_counts=dict(added) | task.title_term_counts,
    )


def _strip_request_phrasing(title: str) -> str:
    """A title such as "explain how routing works" is about routing, and not about explaining or work."""
    return _HOW_OR_WHERE_QUESTION.sub(r"\1", _LEADING_REQUEST_VERB.sub("", title))


def _strip_html_comments(text: str) -> str:
    """Remove the HTML comments that start a line, which hold an issue template's advice to the reporter."""
    first, *rest = _HTML_COMMENT_START.split(text)
    return "".join([first, *(part.partition("-->")[2] if "-->" in part else part for part in rest)])


def _compound_terms(title: str) -> set[str]:
    pairs = [(a, b) for a, b in pairwise(WORD.findall(title.lower())) if a not in STOP_WORDS and (a + b).isalpha()]
    return {stem(start + second) for first, second in pairs for start in (first, stem(first))}


def _find_code_names(text: str) -> list[str]:
    """Return the words that look like code. Plain English is left out, or "stops working" would find `stop()`."""
    quoted = {match[1] for span in _BACKTICK_SPAN.findall(text) for match in _IDENTIFIER.finditer(span)}
    names = []
    for match in _IDENTIFIER.finditer(text):
        name, start = match[1], match.start()
        has_capital = name[0].isupper() and name not in _ONE_LETTER_WORDS
        is_capitalised = has_capital and not _SENTENCE_START.search(text[max(start - 8, 0) : start])
        if match[2] or name in quoted or match[0][0] == "." or is_capitalised or _looks_like_code(name):
            names.append(name.replace("::", ".").replace("#", "."))
    return list(dict.fromkeys(names))


def _looks_like_code(name: str) -> bool:
    return "." in name or "_" in name or name[1:] != name[1:].lower()


def _find_title_names(title: str) -> list[str]:
    called = [word for words in _WORD_USED_AS_NAME.findall(title) for word in words if word and word not in STOP_WORDS]
    return _find_code_names(title) + called


def _find_locations(text: str) -> list[SourceLocation]:
    cited = (match.group("path", "line", "function") for match in _SOURCE_LOCATION.finditer(text))
    locations = [SourceLocation(p.replace("\\", "/"), int(line) if line else None, name) for p, line, name in cited]
    frames = [entry for entry in locations if entry.line or entry.function]
    bare = dict.fromkeys(entry for entry in locations if not entry.line and not entry.function)
    return [*list(bare)[:_MAX_MENTIONS], *frames[-_MAX_STACK_FRAMES:]]
