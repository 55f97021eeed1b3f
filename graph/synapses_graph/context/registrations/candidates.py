"""Gather the families that a task may be adding to, from the names that match its words and from its hits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from synapses_graph.context.neighbours import SUBTYPE_KINDS
from synapses_graph.context.registrations import path_families, symbol_families
from synapses_graph.context.registrations.addition import Addition, Kind
from synapses_graph.context.registrations.family import Family, Member, Shape
from synapses_graph.context.registrations.fit import owner_terms
from synapses_graph.context.registrations.footprints import Footprints, locale_in
from synapses_graph.context.registrations.names import Name, words_of
from synapses_graph.index.fulltext.segment import NAME_TERM_PREFIX
from synapses_graph.index.fulltext.words import count_terms, stem
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, TYPE_KINDS, Symbol, SymbolKind
from synapses_graph.search.documents import SCORE_DIGITS, BoolArray, Scores, sum_by_document
from synapses_graph.wiring.tables import is_migration

_FLAG_TERMS = frozenset(map(stem, ["addargument", "addoption", "argument", "option", "flag", "arg"]))
_MAX_CONTAINERS = 8
_MAX_OF_OTHER_SOURCES = 4


class FamilyFinder:
    def __init__(self, footprints: Footprints, addition: Addition, weights: dict[str, float]) -> None:
        self._graph, self._documents, self._paths = footprints.graph, footprints.documents, footprints.paths
        self._footprints, self._addition, self._weights = footprints, addition, weights

    def find(self, hits: Sequence[Symbol]) -> Iterator[Family]:
        kind, graph = self._addition.kind, self._graph
        if model := self._addition.model:  # It may be only a word in strings and templates.
            yield Family(Shape.KEYS, "", "", "", [Member(model, [Name(model.rpartition(".")[2])], "")])
        if kind is Kind.LANGUAGE:
            yield from path_families.language_family([file.path for file in graph.files()], self._addition.terms)
        if kind is Kind.ROUTE:
            yield from path_families.route_family(graph, self._weights)
            return
        scores = self._name_scores()
        if kind is Kind.FLAG:
            for file in self._files_with_flags(scores, hits):
                yield from symbol_families.flag_family(graph, file)
        for container in dict.fromkeys([*self._containers(scores), *self._containers_of(hits)]):
            if not is_migration(container.path) and not locale_in(container.path):
                yield from symbol_families.families_in(graph, container)
        if kind is Kind.OTHER or self._addition.model:
            yield from self._families_of_definitions(scores, hits)
            for folder in self._folders():
                yield from path_families.folder_family(folder, self._paths.values())

    def _name_scores(self) -> Scores:
        """Score each symbol by the task's words in its name. A name with few other words scores more."""
        addition, documents = self._addition, self._documents
        weights = self._weights | dict.fromkeys(owner_terms(addition), 1.0 if addition.kind is Kind.OTHER else 0.5)
        weights |= {Name(addition.model).term: 2.0} if addition.model else {}
        postings = documents.read_postings(self._graph, weights, NAME_TERM_PREFIX)
        values = np.array([weights[term] for term in postings.terms])[postings.term_ids]
        total = np.bincount(postings.document_ids, values, documents.count)
        matched = np.bincount(postings.document_ids, minlength=documents.count)
        scores: Scores = total * (1 + matched / np.maximum(documents.name_term_count, 1)) / 2
        return scores

    def _best(self, scores: Scores, allowed: BoolArray, limit: int) -> list[Symbol]:
        ids = np.flatnonzero(allowed & (scores > 0) & ~self._documents.is_test & ~self._documents.is_auxiliary)
        rounded = scores[ids].round(SCORE_DIGITS)
        if len(ids) > limit:  # All that tie at the cut-off are kept, as ties break on symbol ids.
            is_kept = rounded >= np.partition(rounded, -limit)[-limit]
            ids, rounded = ids[is_kept], rounded[is_kept]
        symbols = self._graph.symbols(self._documents.keys[ids].tolist())
        return [
            s for _, s in sorted(zip(rounded.tolist(), symbols, strict=True), key=lambda p: (-p[0], p[1].id))[:limit]
        ]

    def _containers(self, scores: Scores) -> list[Symbol]:
        documents = self._documents
        is_variable = documents.has_kind(SymbolKind.VARIABLE) & documents.is_live
        best_member = np.zeros(documents.count)
        matching = np.flatnonzero(is_variable & (scores > 0))
        np.maximum.at(best_member, documents.parent_id[matching], scores[matching])
        has_members = np.bincount(documents.parent_id[is_variable], minlength=documents.count) > 1
        total = scores + 0.3 * scores[documents.file_document] * (scores > 0)
        is_type, is_file = documents.has_kind(*TYPE_KINDS), documents.has_kind(SymbolKind.FILE)
        is_table = documents.has_kind(SymbolKind.VARIABLE, *CALLABLE_KINDS) & (documents.code_lines > 3)
        return [
            *self._best(total + 0.7 * best_member, has_members & is_type, _MAX_CONTAINERS),
            *self._best(total, is_type, _MAX_OF_OTHER_SOURCES),
            *self._best(total + 0.7 * best_member, is_file, _MAX_OF_OTHER_SOURCES),
            *self._best(total, is_table, _MAX_OF_OTHER_SOURCES),
            *self._best(self._body_scores(), is_type | is_variable, _MAX_OF_OTHER_SOURCES // 2),
        ]

    def _body_scores(self) -> Scores:
        """Score by the task's words in the body, since a class may declare its settings or fields by calls."""
        weights = self._weights | {self._addition.noun: 0.3}
        postings = self._documents.read_postings(self._graph, weights)
        values = np.array([weights[term] for term in postings.terms])[postings.term_ids]
        return sum_by_document(postings.document_ids, values, self._documents.count)

    def _containers_of(self, hits: Sequence[Symbol]) -> Iterator[Symbol]:
        for hit in hits[:_MAX_OF_OTHER_SOURCES]:
            if not hit.is_test and hit.kind is not SymbolKind.SECTION:
                yield from filter(None, (hit, self._graph.owner(hit)))

    def _files_with_flags(self, name_scores: Scores, hits: Sequence[Symbol]) -> list[Symbol]:
        documents = self._documents
        postings = documents.read_postings(self._graph, _FLAG_TERMS)
        counts = np.bincount(documents.file_document[postings.document_ids], postings.counts, documents.count)
        scores = np.log1p(counts) * (1 + 4 * name_scores)
        files = [file for hit in hits if not hit.is_test and (file := self._graph.file(hit.path))]
        return list(dict.fromkeys(files + self._best(scores, counts > 0, 2 * _MAX_CONTAINERS)))

    def _families_of_definitions(self, scores: Scores, hits: Sequence[Symbol]) -> Iterator[Family]:
        graph, documents, noun = self._graph, self._documents, self._addition.noun
        decorated = [hit for hit in hits if hit.kind in CALLABLE_KINDS and hit.start_line < hit.name_line]
        for function in {hit.path: hit for hit in reversed(decorated) if not hit.is_test}.values():
            yield from symbol_families.decorated_family(graph, function, noun)
        types = [symbol for symbol in self._containers_of(hits) if symbol.kind in CLASS_KINDS]
        bases = graph.symbols(e.target for t in types for e in graph.edges_from(t.key) if e.kind in SUBTYPE_KINDS)
        for base in dict.fromkeys([*self._best(scores, documents.has_kind(*CLASS_KINDS), _MAX_CONTAINERS), *bases]):
            yield from symbol_families.subtype_family(graph, base)
        named = documents.read_postings(graph, [noun], NAME_TERM_PREFIX).document_ids
        named = named[(documents.has_kind(*TYPE_KINDS, *CALLABLE_KINDS) & documents.is_core_code)[named]]
        groups = defaultdict[tuple[str, str, bool], list[Symbol]](list)
        for symbol in graph.symbols(documents.keys[named].tolist()) if len(named) <= 500 else ():
            words = words_of(symbol.name)
            if len(words) > 1 and stem(words[-1]) == noun:
                is_type = symbol.kind in TYPE_KINDS
                groups[words[-1], symbol.path.rpartition(".")[2] if is_type else symbol.path, is_type].append(symbol)
        for key in sorted(groups, key=lambda key: (-len(groups[key]), key))[:_MAX_OF_OTHER_SOURCES]:
            description = f"{'types' if key[2] else 'functions'} whose names end in `{key[0]}`"
            yield from symbol_families.definition_family(groups[key], description, key[0], "")

    def _folders(self) -> list[str]:
        """Return the folders that are named after the new thing's kind, or that have an entry named as its model."""
        folders = {path[: path.rfind("/") + 1] for path in self._paths.values()}
        folders |= {folder[: folder.rfind("/", 0, -1) + 1] for folder in folders}
        noun, scored = self._addition.noun, []
        for folder in folders - {""}:
            if noun[:-1] in (name := folder.split("/")[-2]).lower() and noun in count_terms(name):
                score = sum(self._weights.get(term, 0.0) for term in count_terms(folder))
                scored.append((-round(score, SCORE_DIGITS), folder.count("/"), folder))
        if model := Name(self._addition.model).squashed.decode():
            for path in self._paths.values():
                entries = path.split("/")
                if model in path.lower().replace("_", "").replace("-", ""):
                    depth = next((i for i, e in enumerate(entries) if model in Name(e).squashed.decode()), 0)
                    scored += [(-2.0, depth, "/".join(entries[:depth]) + "/")] if depth else []
        return list(dict.fromkeys(folder for *_, folder in sorted(scored)))[:_MAX_CONTAINERS]
