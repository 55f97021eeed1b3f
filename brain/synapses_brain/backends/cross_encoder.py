"""A model that scores how well each text answers a query, behind `/v1/rerank`."""

from collections.abc import Sequence

from pydantic import BaseModel, FiniteFloat, StrictInt, ValidationError

from synapses_brain.backends.server import Server
from synapses_brain.faults import BrainError


class _Result(BaseModel):
    index: StrictInt
    relevance_score: FiniteFloat


class _Results(BaseModel):
    results: list[_Result]


def scores_of(server: Server, model: str, query: str, texts: Sequence[str]) -> list[float]:
    request = {"query": query, "documents": list(texts), "top_n": len(texts)} | ({"model": model} if model else {})
    body = server.require("/v1/rerank", request)
    try:
        results = sorted(_Results.model_validate(body).results, key=lambda result: result.index)
    except ValidationError:
        results = []
    if [result.index for result in results] != list(range(len(texts))):
        raise BrainError("the reranker did not give one score for each candidate")
    return [result.relevance_score for result in results]
