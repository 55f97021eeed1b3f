"""Match a passage of a task with a text in a file, word by word, across the text's holes and markup."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from synapses_graph.search.phrases.passages import IS_UNSPACED, PHRASE_WORD, Passage

_QUOTE = "[\"'`]"
# A hole is filled when the program runs. The last form is a concatenation, as in `"No " + name + " here"`.
_HOLE = rf"""
    \{{\{{.{{0,200}}?\}}\}} | <%.{{0,200}}?%> | <\?.{{0,200}}?\?> | [$\#%]?\{{[^{{}}\n]{{0,120}}\}}
    | %\w+% | %(?:\(\w+\)|\[\d\]|\d\$)?[-+\#\d.]*[a-z@] | \$\w+(?:->\w+)* | (?<![\w:]):[a-z_]+ | (?<!\w)@[\w.]+
    | {_QUOTE}\s*(?:[+.~]|<<)\s*[\w$(][^"`;]{{0,120}}?(?:[+.~]|<<)\s*{_QUOTE}
"""
# These add no word: a tag, an entity, an escape, and the joint of a string that is split over lines.
_SILENT = rf"""
    </?[a-z0-9][^<>]{{0,300}}> | \{{%.{{0,200}}?%\}} | &\#?\w+; | \\[nrt] | {_QUOTE}\s*[+.\\]?\s*[fr@$]?{_QUOTE}
"""
_GAP = re.compile(rf"(?sx)(?:{_SILENT}|(?P<hole>{_HOLE})|\W){{0,200}}")
_PUNCTUATION = re.compile(r"\W{0,200}")
_ANY_HOLE = re.compile(rf"(?sx){_HOLE}")
_ESCAPE_OR_APOSTROPHE = re.compile(r"\\[nrt]|(?<=\w\w)\\?'(?=[a-z]{1,2}\b)")
_ENDS_A_TEXT = re.compile(rf"{_QUOTE}\s*(?:[,:)\]]|=>)[\s\W]*{_QUOTE}|[=;{{}}]")
# Each pair matches what may come before a text on its line, and what may come after it.
_SENTENCE_BOUNDS = (
    re.compile(r"""(?:^|["'`>=|]|[.:!?]\s)[^\w"'`]*$"""),
    re.compile(r"""[^\w"'`]*?(?:$|["'`<|。]|[.:!?]\s)"""),
)
_STRING_BOUNDS = (
    re.compile(r"""(?:^|["'`>=|]|^\s*[\w.-]+:\s)[^\w"'`]*$"""),
    re.compile(r"""[^\w"'`]*?(?:$|[<|]|["'`](?! [\w-]++(?![=:])))"""),
)
_MAX_WORDS_IN_HOLE = 12  # A path or a URL has many words.
_MAX_WORDS_BEFORE_LONE_WORD = 4
_BOUNDARY_CHARS = 100
_MAX_STARTS_PER_WORD = 4


class Alignment(NamedTuple):
    start: int  # These two are offsets in the text.
    end: int
    first: int  # These two are positions among the passage's words.
    last: int
    length: float  # This counts the words that both have, and so not those in holes.
    has_hole: bool
    is_whole: bool  # It runs from the start of a string, an element or a sentence to the end of one.


def without_holes(text: str) -> str:
    return _ANY_HOLE.sub("", text)


def alignments(passage: Passage, source: str) -> Iterator[Alignment]:
    """Yield each run of words that both have, if it has two words or is the whole passage. `source` is lower case."""
    text = _ESCAPE_OR_APOSTROPHE.sub(lambda found: " " * len(found[0]), source)
    done = 0
    for word in PHRASE_WORD.finditer(text):
        if (starts := passage.positions.get(word[0])) and word.start() >= done:
            runs = (_extend(passage, text, word.end(), first) for first in starts[:_MAX_STARTS_PER_WORD])
            count, first, last, end, has_hole = max(runs, key=lambda run: run[0])
            # `user.name` and `/users/new` are no phrases.
            spans = text[word.start() : end], passage.text[passage.written[first].start() : passage.written[last].end()]
            if (count > 1 and (all(" " in span for span in spans) or IS_UNSPACED(word[0]))) or count == len(
                passage.words
            ) == 1:
                length = count / 2 if IS_UNSPACED(word[0]) else count
                is_whole = _is_whole(text, word.start(), end, _SENTENCE_BOUNDS if length > 2 else _STRING_BOUNDS)
                yield Alignment(word.start(), end, first, last, length, has_hole, is_whole)
                done = end if count > 2 else done


def _extend(passage: Passage, text: str, end: int, first: int) -> tuple[int, int, int, int, bool]:
    words, last, count, has_hole = passage.words, first, 1, False
    while last + 1 < len(words):
        plain, word = _next_word(_PUNCTUATION, text, end)
        if word and word[0] == words[last + 1] and not _ENDS_A_TEXT.search(plain[0]):
            last += 1
        else:
            gap, word = _next_word(_GAP, text, end)
            if word is None or gap.end() == plain.end() or (found := _position_after(passage, last, gap, word)) is None:
                break
            last, has_hole = found, has_hole or bool(gap["hole"])
        end, count = word.end(), count + 1
    return count, first, last, end, has_hole


def _next_word(gap: re.Pattern[str], text: str, offset: int) -> tuple[re.Match[str], re.Match[str] | None]:
    skipped = gap.match(text, offset)
    assert skipped is not None  # A gap may be empty.
    return skipped, PHRASE_WORD.match(text, skipped.end())


def _position_after(passage: Passage, last: int, gap: re.Match[str], word: re.Match[str]) -> int | None:
    """Return where the passage goes on with the word after a gap. One word alone may follow only a short value."""
    reach = _MAX_WORDS_IN_HOLE if gap["hole"] else 0
    places = [place for place in passage.positions.get(word[0], ()) if last < place <= last + 1 + reach]
    following = _next_word(_PUNCTUATION, word.string, word.end())[1] if places else None
    confirmed = (place for place in places if following and passage.words[place + 1 : place + 2] == [following[0]])
    return next(confirmed, next((place for place in places if place <= last + 1 + _MAX_WORDS_BEFORE_LONE_WORD), None))


def _is_whole(text: str, start: int, end: int, bounds: tuple[re.Pattern[str], re.Pattern[str]]) -> bool:
    before = text[max(start - _BOUNDARY_CHARS, 0) : start].rpartition("\n")[2]
    after = text[end : end + _BOUNDARY_CHARS].partition("\n")[0]
    return bool(bounds[0].search(_ANY_HOLE.sub(" ", before)) and bounds[1].match(_ANY_HOLE.sub(" ", after)))
