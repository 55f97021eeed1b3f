"""Score one packet against a task's known answer, and summarize the scores of each tier."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from synapses.evaluation.cases import EvalCase
from synapses_graph.context.reply import Reply, count_noun
from synapses_graph.model import Json, Symbol

_MIN_LINES_TO_COUNT_AS_SHOWN = 20
_METRICS = ("file@1", "func@10", "shown", "served")


class CaseScore(Struct, frozen=True):
    case_name: str
    passed: dict[str, bool]
    tokens: int
    seconds: float
    fallback_reason: str | None


def score_packet(case: EvalCase, packet: Reply, seconds: float) -> CaseScore:
    entities, tier = packet.data["entities"], packet.data["tier"]
    first = [entity["id"] for entity in entities[:10]]
    hits = {
        "file@1": any(entity["path"] == answer.path for entity in entities[:1] for answer in case.expected_symbols),
        "func@10": all(answer.id in first for answer in case.expected_symbols),
        "shown": all(_is_shown(answer, entities) for answer in case.expected_symbols),
        "served": tier["served"] == tier["requested"],
    }
    return CaseScore(case.name, hits, packet.data["tokens"], seconds, tier["fallback_reason"])


def _is_shown(answer: Symbol, entities: Sequence[Json]) -> bool:
    sources = [entity.get("source", "") for entity in entities if entity["path"] == answer.path]
    numbers = {line.partition("\t")[0] for source in sources for line in source.split("\n")}
    shown = sum(str(number) in numbers for number in answer.line_numbers)
    return shown >= _MIN_LINES_TO_COUNT_AS_SHOWN or 2 * shown > answer.line_count


def format_eval_report(outcomes: Mapping[int, Sequence[CaseScore]], source: str) -> Reply:
    rows = [_summarize_tier(tier, scores, outcomes[min(outcomes)]) for tier, scores in outcomes.items()]
    tasks = len(next(iter(outcomes.values())))
    columns = ("tier", *_METRICS, "mean_tokens", "p50_ms", "p95_ms")
    table = [columns, ["-" * len(name) for name in columns], *([f"{row[name]:g}" for name in columns] for row in rows)]
    lines = [f"{count_noun(tasks, 'task')} from {source}. Rates are per cent.", ""]
    lines += ["| " + " | ".join(map(str.rjust, cells, map(len, columns))) + " |" for cells in table]
    lines += [""] if rows[1:] or rows[0]["fallbacks"] else []
    for row in rows:
        if row is not rows[0]:
            lines.append(
                f"Tier {row['tier']} won {count_noun(row['won'], 'task')} on func@10 and lost {row['lost']}, next to "
                f"Tier {rows[0]['tier']}, for {max(row['p50_ms'] - rows[0]['p50_ms'], 0) / 1000:.1f} s more a call."
            )
        for why, count in row["fallbacks"].items():
            lines.append(f"Tier {row['tier']} fell back {count_noun(count, 'time')}: {why}.")
    return Reply("\n".join(lines) + "\n", {"tasks": tasks, "source": source, "tiers": rows})


def _summarize_tier(tier: int, scores: Sequence[CaseScore], baseline: Sequence[CaseScore]) -> Json:
    seconds = sorted(score.seconds for score in scores)
    pairs = [(own.passed["func@10"], other.passed["func@10"]) for own, other in zip(scores, baseline, strict=True)]
    return {
        "tier": tier,
        **{name: round(100 * statistics.fmean(score.passed[name] for score in scores), 1) for name in _METRICS},
        "mean_tokens": round(statistics.fmean(score.tokens for score in scores)),
        "p50_ms": round(1000 * statistics.median(seconds)),
        "p95_ms": round(1000 * seconds[int(len(seconds) * 0.95)]),
        "won": pairs.count((True, False)),
        "lost": pairs.count((False, True)),
        "missed": [score.case_name for score in scores if not score.passed["func@10"]],
        "fallbacks": dict(Counter(filter(None, (score.fallback_reason for score in scores))).most_common(5)),
    }
