"""Ask a cross-encoder behind `/v1/rerank` how well each text answers a query."""

from collections.abc import Sequence

from pydantic import BaseModel, FiniteFloat, StrictInt, ValidationError

from synapses_brain.backends.http_client import ModelServerClient
from synapses_brain.errors import BrainError


class _RerankScore(BaseModel):
    index: StrictInt
    relevance_score: FiniteFloat


class _RerankResponse(BaseModel):
    results: list[_RerankScore]


def score_texts(server: ModelServerClient, model: str, query: str, texts: Sequence[str]) -> list[float]:
    request = {"query": query, "documents": list(texts), "top_n": len(texts)} | ({"model": model} if model else {})
    body = server.request_or_raise("/v1/rerank", request)
    try:
        results = sorted(_RerankResponse.model_validate(body).results, key=lambda result: result.index)
    except ValidationError:
        results = []
    if [result.index for result in results] != list(range(len(texts))):
        raise BrainError("the reranker did not give one score for each candidate")
    return [result.relevance_score for result in results]
