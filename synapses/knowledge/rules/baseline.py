"""Read and write the baseline, a committed file of the violations that the team tolerates."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from synapses.files import jsonc
from synapses.files.text_file import TextFile
from synapses.knowledge.rules.violations import ViolationKey
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git_tree import staged_text

BASELINE_FILE = "synapses.baseline.json"
_MAX_BASELINE_BYTES = 50_000_000


class _RuleBaselineFile(msgspec.Struct):
    violations: list[ViolationKey] = []


def read_baseline(root: Path, *, staged: bool = False) -> set[ViolationKey]:
    text = staged_text(root, BASELINE_FILE) if staged else TextFile(root, BASELINE_FILE, _MAX_BASELINE_BYTES).text
    try:
        return set(msgspec.convert(jsonc.parse(text or ""), _RuleBaselineFile).violations)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise SynapsesError(f"{BASELINE_FILE} cannot be read ({error}): mend it, or use --update-baseline") from None


def write_baseline(root: Path, identities: Iterable[ViolationKey]) -> None:
    """Write one sorted entry per line, so that git can merge changes from different branches."""
    rows = msgspec.to_builtins(sorted(set(identities)))
    lines = ",".join(f"\n  {json.dumps(row, ensure_ascii=False)}" for row in rows)
    TextFile(root, BASELINE_FILE, _MAX_BASELINE_BYTES).save(f'{{"violations": [{lines}\n]}}\n')
