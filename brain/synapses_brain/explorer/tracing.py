"""Send a run's steps as OpenTelemetry spans, over OTLP. This module needs the `tracing` extra."""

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

from synapses_brain.explorer.loop import Step
from synapses_graph.model import Json

_EXPORT_SECONDS = 3  # With no collector there, that is all that the user waits.
_MAX_ATTRIBUTE_CHARS = 2000


class Trace:
    def __init__(self, tracer: Tracer, whole: Span) -> None:
        self._tracer, self._whole = tracer, whole

    def add(self, step: Step) -> None:
        replied = step.began + step.model_seconds
        ended = replied + step.tool_seconds
        outer = self._span(f"step {step.number}", self._whole, step.began, ended, {"synapses.action": step.action})
        usage = {"gen_ai.usage.input_tokens": step.tokens_read, "gen_ai.usage.output_tokens": step.tokens_written}
        self._span("chat", outer, step.began, replied, usage, step.error if step.action == "invalid" else None)
        if step.action not in ("answer", "invalid"):
            call = {
                "gen_ai.tool.call.arguments": json.dumps(step.arguments)[:_MAX_ATTRIBUTE_CHARS],
                "gen_ai.tool.call.result": step.result[:_MAX_ATTRIBUTE_CHARS],
            }
            self._span(step.tool or step.action, outer, replied, ended, call, step.error)

    def conclude(self, model: str | None, fault: str | None) -> None:
        self._whole.set_attribute("gen_ai.request.model", model or "")
        if fault:
            self._whole.set_status(StatusCode.ERROR, fault)

    def _span(self, name: str, parent: Span, began: float, ended: float, facts: Json, fault: str | None = None) -> Span:
        span = self._tracer.start_span(name, set_span_in_context(parent), attributes=facts, start_time=int(began * 1e9))
        if fault:
            span.set_status(StatusCode.ERROR, fault)
        span.end(int(ended * 1e9))
        return span


@contextmanager
def traced() -> Iterator[Trace]:
    # It reports each retry with a dump of the connection, and then the failure as an error.
    logging.getLogger("opentelemetry.exporter").setLevel(logging.ERROR)
    provider = TracerProvider(resource=Resource.create({"service.name": os.getenv("OTEL_SERVICE_NAME", "synapses")}))
    with requests.Session() as session:
        session.trust_env = False  # Spans hold code, and a proxy would be given those for localhost too.
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(timeout=_EXPORT_SECONDS, session=session)))
        tracer = provider.get_tracer("synapses")
        whole = tracer.start_span("ask")
        try:
            yield Trace(tracer, whole)
        finally:
            whole.end()
            provider.shutdown()
