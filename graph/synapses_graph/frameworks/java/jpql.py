"""JPQL and HQL: the entities and fields that a query names, wherever its string is written.

A string counts only from where it names a class that has `@Entity`, in that exact case.
"""

import re
from itertools import pairwise

from msgspec import Struct

from synapses_graph.frameworks.java._properties import as_instances, elements, qualified, use_path
from synapses_graph.languages.java import ENTITIES
from synapses_graph.resolve.values import ValueSet
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse

_TOKEN = re.compile(r"'[^']*'|[:?][#$]?\{[^{}]*\}|:\w+|[^\W\d][\w$]*(?:\.[^\W\d][\w$]*)*|\w+|[(),;\n]|[^\s\w]")
_KEYWORDS_TEXT = """
    select distinct from as join fetch left right inner outer full cross on with where group order by having asc desc
    update set delete insert into and or not in is null like between exists member of empty case when then else end new
    union all any some true false escape limit offset nulls first last
"""
_KEYWORDS = frozenset(_KEYWORDS_TEXT.split())
_ENDS_FROM_CLAUSE = frozenset({"where", "group", "order", "having", "set", "select", "union", "on", "with"})
_UPDATE_WITHOUT_SET = re.compile(r"\s*update\b(?![\s\S]*\bset\b)", re.IGNORECASE)


class _Scope(Struct, eq=False):
    """A query or a subquery."""

    parent: "_Scope | None"
    aliases: dict[str, ValueSet] = {}
    roots: list[ValueSet] = []
    is_in_from_clause: bool = False

    def alias(self, name: str) -> ValueSet | None:
        found = self.aliases.get(name.lower())
        return self.parent.alias(name) if found is None and self.parent else found


class _Token(Struct):
    text: str
    line: int
    scope: _Scope
    is_appended: bool  # It is in a later string, which may have nothing to do with the query.

    @property
    def word(self) -> str:
        return self.text.lower()

    @property
    def is_name(self) -> bool:
        return (self.text[:1].isalpha() or self.text[:1] == "_") and self.word not in _KEYWORDS


def _tokens(text: str) -> list[_Token]:
    words, tokens, line, is_appended = _TOKEN.findall(text), list[_Token](), 0, False
    scopes = [_Scope(None)]
    for word in words:
        if word.lower() in ("select", "from") and tokens and tokens[-1].text == "(":
            scopes[-1] = _Scope(scopes[-1])
        elif word.lower() == "union":
            scopes[-1] = _Scope(scopes[-1].parent)
        elif word == "(":
            scopes.append(scopes[-1])
        elif word == ")" and len(scopes) > 1:
            scopes.pop()
        is_appended = is_appended or word == ";"
        if word not in ("\n", ";"):
            tokens.append(_Token(word, line, scopes[-1], is_appended))
        line += word.count("\n")
    return tokens


def _entity(use: NameUse, name: str) -> ValueSet:
    found = use.resolver.packages.member(use.file, ENTITIES, name.rpartition(".")[2])
    return qualified(use, name) if found and "." in name else found


def _declare_aliases(use: NameUse, tokens: list[_Token]) -> set[int]:
    """Read what follows FROM, JOIN and UPDATE, and return the positions of the tokens that this explains."""
    explained, padded = set(), [*tokens, *[_Token("", 0, tokens[0].scope, False)] * 2]
    for position, token in enumerate(tokens):
        scope, previous = token.scope, padded[position - 1].word
        if token.word in _ENDS_FROM_CLAUSE or token.word in ("from", "join"):
            scope.is_in_from_clause = token.word in ("from", "join")
        follows_keyword = previous in ("from", "join", "fetch", "update", "delete", "into")
        is_source = follows_keyword or (previous == "," and scope.is_in_from_clause)
        if not is_source or not (token.is_name or token.text in ("Order", "Group", "Member", "Case", "Like")):
            continue
        first, _, path = token.text.partition(".")
        if path and (owner := scope.alias(first)) is not None:
            values = elements(use_path(use, owner, path, line=token.line))
        else:
            use.use_all(classes := _entity(use, token.text), line=token.line)
            scope.roots.append(values := as_instances(classes))
        alias = position + 1 + (padded[position + 1].word == "as")
        explained.add(position)
        if padded[alias].is_name:
            scope.aliases[padded[alias].word] = values
            explained.add(alias)
    return explained


def _read_query(use: NameUse) -> None:
    if _UPDATE_WITHOUT_SET.match(use.text) or not (tokens := _tokens(use.text)):
        return
    explained = _declare_aliases(use, tokens)
    if not any(root for token in tokens for root in token.scope.roots):
        return
    labels = {token.text for before, token in pairwise(tokens) if before.word == "as"}
    for position, token in enumerate(tokens):
        if position in explained or not token.is_name:
            continue
        first, _, path = token.text.partition(".")
        is_called = position + 1 < len(tokens) and tokens[position + 1].text == "("
        if (owner := token.scope.alias(first)) is not None and not is_called:
            use_path(use, owner if path else (), path, line=token.line)
        elif path and (named := qualified(use, token.text)):  # It is a constructor's class, or an enum's constant.
            use.use_all(named, line=token.line)
        elif len(token.scope.roots) == 1 and not (token.is_appended or is_called or token.text in labels):
            use_path(use, token.scope.roots[0], token.text, line=token.line)


FRAMEWORK = Framework(name="JPQL", name_readers={"query": _read_query})
