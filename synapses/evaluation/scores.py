"""Judge one packet, and sum up a tier's."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from synapses.evaluation.cases import Case
from synapses_graph.context.reply import Reply, counted
from synapses_graph.model import Json, Symbol

_ENOUGH_LINES = 20
_RATES = ("file@1", "func@10", "shown", "served")


class Outcome(Struct, frozen=True):
    case: str
    hits: dict[str, bool]
    tokens: int
    seconds: float
    fallback_reason: str | None


def judge(case: Case, packet: Reply, seconds: float) -> Outcome:
    entities, tier = packet.data["entities"], packet.data["tier"]
    first = [entity["id"] for entity in entities[:10]]
    hits = {
        "file@1": any(entity["path"] == answer.path for entity in entities[:1] for answer in case.answers),
        "func@10": all(answer.id in first for answer in case.answers),
        "shown": all(_is_shown(answer, entities) for answer in case.answers),
        "served": tier["served"] == tier["requested"],
    }
    return Outcome(case.name, hits, packet.data["tokens"], seconds, tier["fallback_reason"])


def _is_shown(answer: Symbol, entities: Sequence[Json]) -> bool:
    sources = [entity.get("source", "") for entity in entities if entity["path"] == answer.path]
    numbers = {line.partition("\t")[0] for source in sources for line in source.split("\n")}
    shown = sum(str(number) in numbers for number in answer.line_numbers)
    return shown >= _ENOUGH_LINES or 2 * shown > answer.line_count


def report(outcomes: Mapping[int, Sequence[Outcome]], source: str) -> Reply:
    rows = [_summary(tier, found, outcomes[min(outcomes)]) for tier, found in outcomes.items()]
    tasks = len(next(iter(outcomes.values())))
    columns = ("tier", *_RATES, "mean_tokens", "p50_ms", "p95_ms")
    table = [columns, ["-" * len(name) for name in columns], *([f"{row[name]:g}" for name in columns] for row in rows)]
    lines = [f"{counted(tasks, 'task')} from {source}. Rates are per cent.", ""]
    lines += ["| " + " | ".join(map(str.rjust, cells, map(len, columns))) + " |" for cells in table]
    lines += [""] if rows[1:] or rows[0]["fallbacks"] else []
    for row in rows:
        if row is not rows[0]:
            lines.append(
                f"Tier {row['tier']} won {counted(row['won'], 'task')} on func@10 and lost {row['lost']}, next to Tier "
                f"{rows[0]['tier']}, for {max(row['p50_ms'] - rows[0]['p50_ms'], 0) / 1000:.1f} s more a call."
            )
        lines += [f"Tier {row['tier']} fell back {counted(n, 'time')}: {why}." for why, n in row["fallbacks"].items()]
    return Reply("\n".join(lines) + "\n", {"tasks": tasks, "source": source, "tiers": rows})


def _summary(tier: int, outcomes: Sequence[Outcome], lowest: Sequence[Outcome]) -> Json:
    seconds = sorted(outcome.seconds for outcome in outcomes)
    pairs = [(own.hits["func@10"], other.hits["func@10"]) for own, other in zip(outcomes, lowest, strict=True)]
    return {
        "tier": tier,
        **{name: round(100 * statistics.fmean(outcome.hits[name] for outcome in outcomes), 1) for name in _RATES},
        "mean_tokens": round(statistics.fmean(outcome.tokens for outcome in outcomes)),
        "p50_ms": round(1000 * statistics.median(seconds)),
        "p95_ms": round(1000 * seconds[int(len(seconds) * 0.95)]),
        "won": pairs.count((True, False)),
        "lost": pairs.count((False, True)),
        "missed": [outcome.case for outcome in outcomes if not outcome.hits["func@10"]],
        "fallbacks": dict(Counter(filter(None, (outcome.fallback_reason for outcome in outcomes))).most_common(5)),
    }
