"""Pick the parts of a task that may repeat a text of the program: its quotations, and then its lines."""

import re
from functools import cached_property

from synapses_graph.index.fulltext.words import STOP_WORDS, WORD, terms_of_word

# In a script without spaces, each character is taken as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
PHRASE_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match

_QUOTATION = re.compile(
    r"""["“„«「]([^"“”„«»「」\n]{2,400})["”“»」]|`([^`\n]+ [^`\n]+)`|(?<!\w)['\u2018]([^\n]{2,400}?)['\u2019](?!\w)"""
)
_REPORTS_A_FAULT = re.compile(r"(?i)error|exception|warn|fatal|panic|fail|invalid|cannot|unable|could not|\bmsg\b")
_STACK_FRAME = re.compile(r'\s*(?:File "|at \S+ ?\(|from \S+:\d|#\d+ )')
_MAX_LINE_CHARS = 600
_MAX_QUOTATIONS = 8
_MAX_PASSAGES, _MAX_PLAIN_LINES = 12, 3
_MAX_TERMS = 100  # The search for candidates takes time for each term of all the passages.


class Passage:
    def __init__(self, text: str, *, is_quoted: bool, is_whole_task: bool) -> None:
        self.text = text
        self.is_quoted = is_quoted
        self.may_be_a_text = is_quoted or is_whole_task  # A task of one line may be nothing but the text.
        self.reports_a_fault = bool(_REPORTS_A_FAULT.search(text))
        self.terms = [term for word in WORD.findall(text) for term in _terms_to_look_up(word)]

    @cached_property
    def written(self) -> list[re.Match[str]]:
        return list(PHRASE_WORD.finditer(self.text))

    @cached_property
    def words(self) -> list[str]:
        return [word[0].lower() for word in self.written]

    @cached_property
    def anchors(self) -> list[str]:
        """Short runs of words, one of which any match has unbroken. To find them is far quicker than to align."""
        written = self.written
        if len(written) <= 2:
            return [max(self.words, key=len)]
        runs = []
        for position, word in enumerate(written[:-1]):
            # A line of prose shares many pairs of words with any comment.
            size = 2 if self.may_be_a_text or self.reports_a_fault or word[0].istitle() else 3
            if not STOP_WORDS.issuperset(words := self.words[position : position + size]) and len(words) == size:
                runs.append(self.text[word.start() : written[position + size - 1].end()].lower())
        return [run for run in dict.fromkeys(runs) if " " in run or not run.isascii()]

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, word in enumerate(self.words):
            positions.setdefault(word, []).append(position)
        return positions


def _terms_to_look_up(word: str) -> tuple[str, ...]:
    return terms_of_word(word)[-1:] if word.isascii() else terms_of_word(word)


def passages_of(task: str) -> list[Passage]:
    title, *rest = (line.strip()[:_MAX_LINE_CHARS] for line in task.split("\n"))
    # The lines of a log differ in their numbers more often than in their messages.
    lines = list({re.sub(r"\d+", "", line): line for line in rest if not _STACK_FRAME.match(line)}.values())
    lines.sort(key=lambda line: not _REPORTS_A_FAULT.search(line))
    quoted = (found[found.lastindex or 0] for line in (title, *lines) for found in _QUOTATION.finditer(line))
    # One quoted word further down is more often a value in pasted code than a label.
    quotations = [text for text in dict.fromkeys(quoted) if " " in text or text in title or not text.isascii()]
    texts = dict.fromkeys(quotations[:_MAX_QUOTATIONS], True) | {title: False}
    lines = [line for line in lines if line not in texts and (line.count(" ") > 1 or not line.isascii())]
    faults = sum(bool(_REPORTS_A_FAULT.search(line)) for line in lines)
    texts |= dict.fromkeys(lines[: faults + _MAX_PLAIN_LINES], False)
    passages: list[Passage] = []
    room = _MAX_TERMS
    for text, is_quoted in texts.items():
        if (passage := Passage(text, is_quoted=is_quoted, is_whole_task=text == task)).terms:
            passages.append(passage)
            if (room := room - len(passage.terms)) <= 0 or len(passages) == _MAX_PASSAGES:
                break
    return passages
