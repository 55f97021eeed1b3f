"""Recognise a question about what happens on some event, and measure how well a name describes that event."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise, permutations

from msgspec import Struct

from synapses_graph.index.fulltext.words import STOP_WORDS, WORD, split_identifier, stem
from synapses_graph.search.task import TaskQuery, parse_task_text

_MAX_QUESTION_CHARS = 400  # A longer task is a report, even if it starts with a question.
_WHEN = r"(?:when(?:ever)?|on|upon|after|once|during|if|at|for|in)"
_FLOW = r"(?:(?:whole|full|request|call|control|code|data|end.to.end) )*(?:flow|life ?cycle)"
_IN_FULL = r"(?:end.to.end|step by step)"
_REQUEST = r"(?-i:[A-Z]{3,7}) (?:request )?(?:to )?/\S*"
_LEAD_IN = r"\W*(?:(?:please|can you|could you|explain|describe|show|tell|me|i want to|know|understand) )*"
# Each form has one group, which is the event.
_FORMS = (
    r"what(?: exactly| code| actually)? (?:happens|runs|goes on|(?:is|gets) (?:run|executed|called))"
    rf"(?:,? (?:exactly|internally|{_IN_FULL}|(?:in|on) the \w+(?=,? when)))*,? (?:{_WHEN}|to|from) (.+)",
    r"(?:when|after|once) (.+?),? what (?:happens|runs)\b",
    rf"(?:(?:walk (?:me |us )?|step )through |trace (?=what |how |an? |the |{_REQUEST}))"
    rf"(?:what happens {_WHEN} |how |the (?:{_FLOW}|path) (?:of|{_WHEN}) )?(.+)",
    rf"(?:what is |what's )?(?:the )?{_FLOW} (?:of|when|for) (.+)",
    r"(?:how does |what is |what's )?the ((?:\S+ ){1,3})flow(?: works?)?\W*$",
    rf"how (?:is|are|does|do) (.+?),? (?:handled |processed )?{_IN_FULL}\W*$",
    rf"(?:how is|how does|what does) (?:an? |the )?({_REQUEST}) (?:do|work|handled|processed)\W*$",
)
# Most tasks have none of these words, which saves compiling the other patterns.
_HINT = re.compile(r"(?i)what |through |trace |flow|life ?cycle|to.end|by step| /")
_ACTOR = (
    r"(?i)^(?:(?:an?|the) (?:\w+ )??(?:user|customer|client|visitor|admin\w*|person|member|browser|shopper|author)"
    r" (?=\w+s\b)|an? \w+ (?=\w+s (?:an?|the|their) )"
    r"|(?:users|someone|somebody|i|we|you) )(?!(?:is|are|gets?|has|was)\b)"
)
# These words say only that the event takes place, or ask for the whole of it.
_FILLER = (
    r"arrives?|comes? in|(?:is|are|gets?) (?:received|called|hit|made|invoked|handled)|incoming"
    rf"|hits the \w+|tries to|clicks?|presses|button|his|her|{_IN_FULL}|flow|works?"
)
_PARTICLE = r"(?i)(?<!\S)(sign|log|check)(?:s|ed|ged|ing|ging)?[ -](up|in|out|off)(?:to)?\b"
# What follows the first clause says which parts of the answer are wanted.
_END_OF_CLAUSE = r"[,;?(]|[.:] | and | until | to the (?:database|db)\b"
# Each row has the verbs that a question may use, those that code uses for them, and the HTTP methods that mean them.
_VERBS = (
    (
        "create add submit post place write make new leave record",
        "create creation add store new save insert post submit",
        "POST",
    ),
    ("upload", "create store add", "POST PUT"),
    ("publish", "create store send post", "POST"),
    ("send", "create post deliver notify dispatch", "POST"),
    ("trigger fire", "trigger fire notify send dispatch", ""),
    ("update edit change modify rename save", "update edit save change put patch set", "PUT PATCH POST"),
    ("delete remove destroy", "delete remove destroy close", "DELETE"),
    ("view open visit show read load browse list get", "show get view detail index list", "GET"),
    ("signup register registration join", "signup register registration createuser createaccount", ""),
    ("login signin logon authenticate", "login signin authenticate session", ""),
    ("logout signout logoff", "logout signout", ""),
    ("run execute", "run execute", ""),
)
_SYNONYM_STRENGTH, _METHOD_STRENGTH, _PATH_STRENGTH = 0.85, 0.75, 0.6
_IRREGULAR_VERBS = {
    "goes": "going",
    "forgets": "forgot",
    "sent": "send",
    "written": "write",
    "paid": "pay",
    "bought": "buy",
    "built": "build",
}
_OTHER_NAMES = {"signup": "register", "regist": "signup", "signin": "login", "signout": "logout"}
_MAX_JOINED_WORDS, _ROOT_CHARS, _MIN_ABBREVIATION_CHARS = 4, 6, 4
_OBJECT_WEIGHT = 0.5
# These parts of a name say what kind of thing it is, and nothing about the event.
_ROLE_WORDS = """
    action api app application async command controller create do endpoint execute handle handler http id impl invoke
    job listener model on page perform process request resource rest route router run service store task use view
    viewset
"""


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_ROLE_STEMS = _stems(_ROLE_WORDS)


class FlowQuestion(Struct, frozen=True):
    event: TaskQuery  # This is the task without the words that only make it a question.
    concepts: Mapping[str, Mapping[str, float]]  # Each word of the event has the terms that mean it, and how well.
    weights: Mapping[str, float]  # In "replies to a thread", the thread matters less than the reply.
    verb: str  # It is empty unless code has other words for it.
    methods: frozenset[str]  # These HTTP methods mean the verb.
    is_about_admin: bool

    @property
    def other_name(self) -> str:
        """Code may have this name for the event instead, as it has "register" for "sign up"."""
        return _OTHER_NAMES.get(self.verb, "")

    def is_about(self, known_terms: Collection[str]) -> bool:
        """Return False if the code has none of the event's things, since any route would fit a verb alone."""
        things = [word for word in self.concepts if word != self.verb]
        return not things or any(term in known_terms for word in things for term in self.concepts[word])

    def fit(self, names: str, path: str = "", method: str = "") -> float:
        """Return from 0 to 1: how much of the event some names say, less if they also say other things."""
        own, in_path = _terms(names), _terms(path)
        strengths = {
            word: max(_strength(concept, own), _PATH_STRENGTH * _strength(concept, in_path))
            for word, concept in self.concepts.items()
        }
        if not any(strengths.values()):
            return 0.0
        if method in self.methods:
            strengths[self.verb] = max(strengths[self.verb], _METHOD_STRENGTH)
        known = {term for concept in self.concepts.values() for term in concept}
        parts = {part for term, inner in own.items() if term in known for part in inner}
        others = {part for inner in own.values() for part in inner} - parts - _ROLE_STEMS - {method.lower()}
        precision = len(parts) / max(len(parts) + len(others), 1)
        coverage = sum(self.weights[word] * strengths[word] for word in strengths) / sum(self.weights.values())
        return coverage**2 * (0.4 + 0.6 * precision)


def says_only_its_role(names: str) -> bool:
    return all(_ROLE_STEMS.issuperset(parts) for parts in _terms(names).values())


def _strength(concept: Mapping[str, float], terms: Iterable[str]) -> float:
    return max((concept[term] for term in concept.keys() & terms), default=0.0)


@lru_cache(maxsize=4096)
def _terms(names: str) -> dict[str, tuple[str, ...]]:
    """Map each part of some names, and each pair of parts such as `sign_in`, to the parts that it consists of."""
    terms: dict[str, tuple[str, ...]] = {}
    for parts in map(split_identifier, WORD.findall(names)):
        telling = {part: stem(part) for part in parts if part not in STOP_WORDS and part.isalpha() and len(part) > 1}
        terms |= {term: (term,) for term in telling.values()}
        terms |= {_root_of(term): (term,) for term in telling.values() if len(term) > _ROOT_CHARS}
        terms |= {stem(a + b): tuple(telling[p] for p in (a, b) if p in telling) for a, b in pairwise(parts)}
    return terms


def _root_of(term: str) -> str:
    """Words such as `subscribe` and `subscription` have different stems."""
    return f"{term[:_ROOT_CHARS]}-"


def _variants_of(term: str) -> dict[str, float]:
    shortened = [term[:end] for end in range(_MIN_ABBREVIATION_CHARS, len(term) - _MIN_ABBREVIATION_CHARS + 1)]
    roots = [_root_of(term)] if len(term) > _ROOT_CHARS else []
    return dict.fromkeys(shortened + roots, _SYNONYM_STRENGTH) | {term: 1.0}


def flow_question(task: TaskQuery) -> FlowQuestion | None:
    """Return the event that a task asks about, or None if it is any other kind of task."""
    first, _, rest = task.text.partition("\n")
    if len(task.text) > _MAX_QUESTION_CHARS or not _HINT.search(first):
        return None
    found = re.match(f"(?i){_LEAD_IN}(?:{'|'.join(_FORMS)})", " ".join(first.split()))
    if not found:
        return None
    event, has_actor = re.subn(_ACTOR, "", next(filter(None, found.groups())).rstrip("?. "))
    # Words inside a URL or a name are left alone.
    event = re.sub(rf"(?i)(?<!\S)(?:{_FILLER})(?![^\s,?])", "", re.sub(_PARTICLE, r"\1\2", event))
    event = " ".join(_IRREGULAR_VERBS.get(word, word) for word in event.split())
    clause = re.split(_END_OF_CLAUSE, event)[0]
    if not (terms := _terms_in_order(clause)):
        return None
    # In "creates a post" and "a post is created", the post is a thing.
    passive = re.search(r"\b(?:is|are|gets?|been) (.*)", clause)
    verbs = _terms_in_order(passive[1])[:1] if passive else terms[:1] if has_actor else terms
    verb, row = next(((t, row) for t in verbs for row in _VERBS if t in _stems(row[0])), ("", ("", "", "")))
    synonyms = dict.fromkeys(_stems(row[1]) - set(terms), _SYNONYM_STRENGTH)
    concepts = {term: (synonyms if term == verb else {}) | _variants_of(term) for term in terms}
    for one, other in permutations(terms[:_MAX_JOINED_WORDS], 2):  # Commands have names such as `sendalerts`.
        for joined in (stem(one + other), stem(f"{one}e{other}")):
            concepts[one][joined] = concepts[other][joined] = 1.0
    # A task of one word would be taken for a name.
    asked = parse_task_text(f"when {event}\n{rest}")
    leading = _terms_in_order(re.split(r" (?:to|on|in|into|from|for|with|as) ", clause)[0]) or terms
    weights = {term: 1.0 if term in leading else _OBJECT_WEIGHT for term in terms}
    return FlowQuestion(asked, concepts, weights, verb, frozenset(row[2].split()), "admin" in first.lower())


def _terms_in_order(text: str) -> list[str]:
    parts = (part for word in WORD.findall(text) for part in split_identifier(word))
    return list(dict.fromkeys(stem(part) for part in parts if part not in STOP_WORDS and len(part) > 1))
