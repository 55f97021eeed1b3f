"""`project.rules`."""

import re
from collections.abc import Sequence

from synapses.config.roots import SETTINGS_FILE
from synapses.config.rule import SEVERITIES, Rule
from synapses.config.rule_settings import load_for_rules
from synapses.config.settings import Settings, user_file, user_rule_ids
from synapses.knowledge.rules.baseline import BASELINE_FILE, read_baseline, write_baseline
from synapses.knowledge.rules.editing import RulesFile, as_rule, is_weaker
from synapses.knowledge.rules.findings import Outcome, check_rules, examine
from synapses.knowledge.rules.report import unread_json, unread_lines
from synapses.knowledge.rules.unindexed import UnindexedFiles
from synapses.knowledge.rules.violations import without_repeats
from synapses.knowledge.rules.wording import described, rule_json
from synapses.output.lists import listing, reply
from synapses.output.user_text import checked
from synapses.services import Paths, Services, split_list
from synapses_graph.context.reply import Reply, counted
from synapses_graph.errors import SynapsesError, quoted, require_choice
from synapses_graph.index.index import Index
from synapses_graph.model import Json


class Rules:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._root = services.root

    def list(self, *, budget: int | None = None) -> Reply:
        """List the rules, and warn of patterns that match no file."""
        settings, index = self._services.open_index()
        rules = settings.rules
        warnings = self._examine(settings, index, rules).warnings if rules else []
        items = [(f"- {described(rule)}", rule_json(rule)) for rule in rules]
        return listing(f"{counted(len(rules), 'rule')}.", "rules", items, budget, {}, warnings)

    def upsert(
        self,
        id: str,
        *,
        description: str | None = None,
        severity: str | None = None,
        from_: Paths | None = None,
        to: Paths | None = None,
        transitive: bool | None = None,
        layers: Paths | None = None,
        no_cycles: Paths | None = None,
        paths: Paths | None = None,
        may_weaken: bool = True,
    ) -> Reply:
        """Add a rule to synapses.json, or change what is given of one. An empty value takes that field out."""
        if severity is not None:
            require_choice("severity", severity, SEVERITIES)
        lists = {"from": from_, "to": to, "layers": layers, "no_cycles": no_cycles, "paths": paths}
        given: Json = {"id": id.strip(), "description": description and checked("description", description)}
        given |= {"severity": severity, **{name: self._written(name, value) for name, value in lists.items()}}
        fields = {name: value for name, value in (given | {"transitive": transitive}).items() if value is not None}
        if not fields["id"]:
            raise SynapsesError("a rule needs an `id`")
        index = self._services.open_index()[1]
        index.read(lambda *_: None)  # Outside the lock, as a first build is long.
        with self._services.store().editing_files():
            settings, file = self._own_file(id.strip())
            rule = as_rule(file.written | fields)
            if file.written and is_weaker(as_rule(file.written), rule):
                _require_leave(settings, may_weaken, f"this change could weaken rule {quoted(rule.id)}")
            check = self._examine(settings, index, [rule])  # First, as it refuses a malformed pattern.
            has_changed = file.put(fields)
        broken = len(without_repeats(check.violations))
        outcome = "Unchanged" if not has_changed else "Updated" if file.written else "Added"
        text = f"{outcome} in {SETTINGS_FILE}: {described(rule)}"
        text += f"\nThe code has {counted(broken, 'violation')} of it." if rule.kind != "advice" else ""
        data = {"rule": rule_json(rule), "created": not file.written, "changed": has_changed, "violation_count": broken}
        return reply(text, data, check.warnings)

    def delete(self, id: str, *, may_weaken: bool = True) -> Reply:
        """Take a rule out of synapses.json. The reply holds it, should it be wanted back."""
        with self._services.store().editing_files():
            settings, file = self._own_file(id.strip())
            if not file.written:
                raise SynapsesError(f"no rule has the id {quoted(id)}{_ids(settings.rules)}")
            rule = as_rule(file.written)
            _require_leave(settings, may_weaken, f"rule {quoted(rule.id)} would be deleted")
            file.remove()
        return reply(f"Deleted from {SETTINGS_FILE}: {described(rule)}", {"rule": rule_json(rule), "deleted": True})

    def check(self, *, diff: str | None = None, baseline: bool = True, budget: int | None = None) -> Reply:
        """Report the violations, or with `diff` those that a change adds.

        `passed` is false if one is an error, or if a rule of that severity could not be checked in full.
        """
        return check_rules(self._root, self._services.open_index()[1], diff=diff, baseline=baseline, budget=budget)

    def update_baseline(self) -> Reply:
        """Record today's violations, so that `check` reports only later ones. Entries that it cannot check stay."""
        settings, index = self._services.open_index()
        if problems := load_for_rules(self._root).problems:
            raise SynapsesError(f"the baseline is left as it is, as a rule may be lost: {problems[0]}")
        own = user_rule_ids(self._root)
        found = self._examine(settings, index, [rule for rule in settings.rules if rule.id not in own])
        try:
            kept = found.unseen(read_baseline(self._root))
        except SynapsesError:
            if found.gaps:
                raise SynapsesError(
                    f"{BASELINE_FILE} cannot be read, and may hold entries of unread files such as "
                    f"{found.gaps[0].file.path}: mend it or delete it"
                ) from None
            kept = set()
        write_baseline(self._root, [*kept, *(violation.identity for violation in found.violations)])
        count = len(found.violations) + len(kept)
        text = f"{BASELINE_FILE} now holds {counted(count, 'violation')}"
        text += f", of which {len(kept):,} could not be checked and stayed." if kept else "."
        data = {"violations": [], "passed": True, "baselined": count, "kept": len(kept), **unread_json(found.gaps)}
        return reply("\n".join([text, *unread_lines(found.gaps)]), data, found.warnings)

    def _examine(self, settings: Settings, index: Index, rules: Sequence[Rule]) -> Outcome:
        return index.read(lambda graph, _: examine(graph, rules, UnindexedFiles(self._root, settings)))

    def _own_file(self, rule_id: str) -> tuple[Settings, RulesFile]:
        settings = self._services.settings()
        if rule_id in user_rule_ids(self._root):
            raise SynapsesError(f"rule {quoted(rule_id)} is in your own settings, {user_file()}: change it there")
        return settings, RulesFile(self._root, rule_id)

    def _written(self, field: str, value: Paths | None) -> str | Sequence[str] | bool | None:
        """The file is shared, so it gets no path of this machine."""
        if value is None:
            return None
        root = re.compile(rf"(?:^|(?<=[!| ])){re.escape(self._root.as_posix())}/")  # A layer may hold several patterns.
        patterns = [root.sub("", pattern) for pattern in split_list(value)]
        if field == "no_cycles" and patterns == ["true"]:
            return True
        return patterns[0] if len(patterns) == 1 and field != "layers" else patterns


def _require_leave(settings: Settings, may_weaken: bool, what: str) -> None:
    if not (may_weaken or settings.agents.may_weaken_rules):
        raise SynapsesError(f"{what}, which is for the user to decide: ask them, and do not work around it")


def _ids(rules: Sequence[Rule]) -> str:
    return f"; there are {', '.join(quoted(rule.id) for rule in rules[:20])}" if rules else ""
