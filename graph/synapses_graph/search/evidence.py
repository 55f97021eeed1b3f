"""Collect what the index says about one task. The ranking signals read from here, and each part is computed once."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from synapses_graph.index.fulltext.segment import NAME_TERM_PREFIX
from synapses_graph.index.fulltext.words import tokenize
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol
from synapses_graph.search.documents import SCORE_DIGITS, Bm25Field, BoolArray, IntArray, Scores, load_documents
from synapses_graph.search.file_roles import FileRole, has_role
from synapses_graph.search.lookup import files_with_path_tail, find_module_file_keys, matches_dotted_name
from synapses_graph.search.task import TaskQuery
from synapses_graph.search.term_weights import TaskTermWeights

# A name with more definitions than this, such as `__init__`, is too common to point to any of them.
_MAX_DEFINITIONS_PER_NAME = 60
_MAX_TITLE_TERMS = 16


class TaskEvidence:
    def __init__(self, graph: Graph, task: TaskQuery) -> None:
        self.graph = graph
        self.task = task
        self.term_weights = TaskTermWeights(task)
        self.task_tokens = tokenize(task.text)
        self.documents = documents = load_documents(graph)
        in_bodies, in_names = (documents.read_postings(graph, task.terms, prefix) for prefix in ("", NAME_TERM_PREFIX))
        self.body_field = Bm25Field(in_bodies, documents.body_stats)
        self.name_field = Bm25Field(in_names.restrict_to(documents.name_stats.has_field), documents.name_stats)
        self.path_field = Bm25Field(in_names.restrict_to(documents.path_stats.has_field), documents.path_stats)
        self.file_field = Bm25Field(in_bodies.merge_by_file(documents.file_document), documents.file_stats)
        self.terms = sorted(task.terms)
        self.signal_cache: dict[str, Scores] = {}

    def zero_scores(self) -> Scores:
        return np.zeros(self.documents.count)

    def scores_by_symbol(self, by_key: dict[int, float]) -> Scores:
        """Turn scores for a few symbol keys into an array with a score for each document."""
        scores = self.zero_scores()
        np.maximum.at(scores, self.documents.ids_for_keys(list(by_key)), list(by_key.values()))
        return scores

    def scores_by_file(self, by_key: dict[int, float]) -> Scores:
        """Give each document the score of its file's key."""
        return self.scores_by_symbol(by_key)[self.documents.file_document] if by_key else self.zero_scores()

    def has_role(self, *roles: FileRole) -> BoolArray:
        return has_role(self.graph, self.documents, *roles)

    def document_symbol(self, symbol: Symbol) -> Symbol:
        """Return the symbol that is ranked in place of this one, such as the function around a nested one."""
        return self.graph.symbol(int(self.documents.keys[self.documents.ids_for_keys([symbol.key])[0]]))

    def top_documents(self, scores: Scores, count: int, candidates: BoolArray) -> IntArray:
        """Return the best candidates in order. All that tie at the cut-off are sorted, as ties break on symbol ids."""
        documents = np.flatnonzero(candidates)
        rounded = scores[documents].round(SCORE_DIGITS)
        if len(documents) > count:
            is_kept = rounded >= np.partition(rounded, -count)[-count]
            documents, rounded = documents[is_kept], rounded[is_kept]
        ids = [symbol.id for symbol in self.graph.symbols(self.documents.keys[documents].tolist())]
        order = sorted(zip((-rounded).tolist(), ids, documents.tolist(), strict=True))
        return np.array([document for *_, document in order[:count]], np.int64)

    @cached_property
    def idf(self) -> dict[str, float]:
        """The inverse document frequency of each of the task's terms that occurs in the project."""
        return dict(sorted((self.path_field.idf | self.name_field.idf | self.body_field.idf).items()))

    def weighted_idf(self, weights: Mapping[str, float]) -> Scores:
        return np.array([self.idf.get(term, 0.0) * weights.get(term, 0.0) for term in self.terms], np.float64)

    @cached_property
    def title_coverage(self) -> tuple[Scores, Scores]:
        """For each document, the weight of the title's terms in its name, class and path, and in those or its body."""
        documents, title = self.documents, self.term_weights.title
        weights = {term: self.idf[term] * title[term] for term in self.idf if term in title}
        # Each term is one bit of a mask, and `sums[mask]` is the total weight of the terms in that mask.
        (in_name, in_body), sums = np.zeros((2, documents.count), np.uint16), np.zeros(1)
        heaviest_first = sorted(weights, key=lambda term: -round(weights[term], SCORE_DIGITS))
        for bit, term in enumerate(heaviest_first[:_MAX_TITLE_TERMS]):
            for bits, field in ((in_name, self.name_field), (in_name, self.path_field), (in_body, self.body_field)):
                bits[field.documents_with(term)] |= 1 << bit
            sums = np.concatenate([sums, sums + weights[term]])
        in_name |= in_name[documents.class_or_own_id] | in_name[documents.file_document]
        return np.take(sums, in_name), np.take(sums, in_name | in_body)

    # These properties find the symbols and files that the task mentions, with scores by symbol key.

    @cached_property
    def mentioned(self) -> dict[int, float]:
        return self._score_mentions(list(self.task.mentions))

    @cached_property
    def mentioned_in_title(self) -> dict[int, float]:
        return self._score_mentions([mention for mention, in_title in self.task.mentions.items() if in_title])

    def _score_mentions(self, mentions: list[str]) -> dict[int, float]:
        scores: dict[int, float] = {}
        for name in {part for mention in mentions for part in mention.split(".")}:
            definitions = self.graph.definitions_named(name)
            count = sum(not is_test for _, _, _, is_test in definitions)
            if count <= _MAX_DEFINITIONS_PER_NAME:
                scores.update((key, 1 / math.sqrt(max(count, 1))) for key, _, _, _ in definitions)
        return scores

    @cached_property
    def mentioned_with_owner(self) -> dict[int, float]:
        """The symbols that the task names with their class, module or instance, as in `Cart.total` or `cart.total`."""
        scores: dict[int, float] = {}
        for mention in self.task.mentions:
            parts = mention.split(".")
            for end in range(2, len(parts) + 1):
                pair = ".".join(parts[end - 2 : end]).lower()
                for key, path, qualified_name, _ in self.graph.definitions_named(parts[end - 1]):
                    if matches_dotted_name(path.lower(), qualified_name.lower(), pair):
                        scores[key] = 1.0
        return scores

    @cached_property
    def mentioned_files(self) -> dict[int, float]:
        scores: dict[int, float] = defaultdict(float)
        for path in {location.path for location in self.task.locations}:
            files = files_with_path_tail(self.graph, path)
            for file in files:
                scores[file.key] = max(scores[file.key], 1 / len(files))
        dotted = [mention.split(".") for mention in self.task.mentions if "." in mention]
        modules = {".".join(parts[:end]) for parts in dotted for end in range(max(len(parts) - 2, 2), len(parts) + 1)}
        scores.update(dict.fromkeys(find_module_file_keys(self.graph, modules), 1.0))
        return scores

    @cached_property
    def stack_frames(self) -> list[Symbol]:
        """The project's functions in the task's stack trace, in order. Line numbers go stale, so a name comes first."""
        frames = []
        for location in self.task.locations:
            files = files_with_path_tail(self.graph, location.path) if location.line or location.function else []
            if len(files) != 1 or not _is_same_file(files[0].path, location.path):
                continue
            file_id, line = files[0].file_id, location.line or 0
            if location.function is None:
                frames += self.graph.symbols_at(file_id, [line])
            elif functions := [s for s in self.graph.symbols_of_file(file_id) if s.name == location.function]:
                frames.append(min(functions, key=lambda s: max(s.start_line - line, line - s.end_line, 0)))
        return frames

    @cached_property
    def matching_documents_mask(self) -> BoolArray:
        """Whether each document has any word of the task, or is named by it."""
        mask = np.zeros(self.documents.count, np.bool_)
        mask[self.path_field.postings.document_ids] = True
        mask = mask[self.documents.file_document]
        mask[self.body_field.postings.document_ids] = mask[self.name_field.postings.document_ids] = True
        keys = [*self.mentioned, *self.mentioned_with_owner, *(frame.key for frame in self.stack_frames)]
        mask[self.documents.ids_for_keys(keys)] = True
        return mask


def _is_same_file(indexed: str, cited: str) -> bool:
    """Compare the folder as well as the file name, as a library in the stack trace may have a `utils.py` too."""
    return indexed.split("/")[-2:] == cited.split("/")[-2:] or "/" not in indexed or "/" not in cited
