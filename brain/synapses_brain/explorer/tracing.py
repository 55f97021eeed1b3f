"""Send the steps of `ask` as OpenTelemetry spans, over OTLP. This module needs the `tracing` extra."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

import requests
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import Span, StatusCode, Tracer, set_span_in_context

from synapses_brain.explorer.loop import ExplorerStep
from synapses_graph.model import Json

_SPAN_EXPORT_SECONDS = 3  # If no collector is running, the user waits no longer than this.
_MAX_SPAN_ATTRIBUTE_CHARS = 2000


class AskTrace:
    def __init__(self, tracer: Tracer, root_span: Span) -> None:
        self._tracer, self._root_span = tracer, root_span

    def add(self, step: ExplorerStep) -> None:
        replied = step.started_at + step.model_seconds
        ended = replied + step.tool_seconds
        tags = {"synapses.action": step.action}
        outer = self._add_span(f"step {step.number}", self._root_span, step.started_at, ended, tags, None)
        usage = {"gen_ai.usage.input_tokens": step.tokens_read, "gen_ai.usage.output_tokens": step.tokens_written}
        self._add_span("chat", outer, step.started_at, replied, usage, step.error if step.action == "invalid" else None)
        if step.action not in ("answer", "invalid"):
            texts = {"arguments": json.dumps(step.arguments), "result": step.result}
            call = {f"gen_ai.tool.call.{name}": text[:_MAX_SPAN_ATTRIBUTE_CHARS] for name, text in texts.items()}
            self._add_span(step.tool or step.action, outer, replied, ended, call, step.error)

    def conclude(self, model: str | None, error: str | None) -> None:
        self._root_span.set_attribute("gen_ai.request.model", model or "")
        if error:
            self._root_span.set_status(StatusCode.ERROR, error)

    def _add_span(self, name: str, parent: Span, start: float, end: float, tags: Json, error: str | None) -> Span:
        span = self._tracer.start_span(name, set_span_in_context(parent), attributes=tags, start_time=int(start * 1e9))
        if error:
            span.set_status(StatusCode.ERROR, error)
        span.end(int(end * 1e9))
        return span


@contextmanager
def start_otel_trace() -> Iterator[AskTrace]:
    # The exporter logs each retry with a dump of the connection. Its final error is enough.
    logging.getLogger("opentelemetry.exporter").setLevel(logging.ERROR)
    provider = TracerProvider(resource=Resource.create({"service.name": os.getenv("OTEL_SERVICE_NAME", "synapses")}))
    with requests.Session() as session:
        session.trust_env = False  # Spans hold code, and a proxy would receive even those for localhost.
        exporter = OTLPSpanExporter(timeout=_SPAN_EXPORT_SECONDS, session=session)
        provider.add_span_processor(BatchSpanProcessor(exporter))
        tracer = provider.get_tracer("synapses")
        root_span = tracer.start_span("ask")
        try:
            yield AskTrace(tracer, root_span)
        finally:
            root_span.end()
            provider.shutdown()
