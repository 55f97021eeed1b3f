"""The public `project.rules` API, which lists, edits and checks rules."""

import re
from collections.abc import Sequence

from synapses.config.roots import SETTINGS_FILE
from synapses.config.rule import SEVERITIES, Rule
from synapses.config.rule_settings import load_rule_settings
from synapses.config.settings import Settings, user_file, user_rule_ids
from synapses.knowledge.rules.baseline import BASELINE_FILE, read_baseline, write_baseline
from synapses.knowledge.rules.editing import RuleEditor, is_weaker, parse_rule
from synapses.knowledge.rules.formatting import describe_rule, rule_json
from synapses.knowledge.rules.project_check import RuleCheckResult, check_rules, check_rules_on_graph
from synapses.knowledge.rules.report import describe_unread_files, unread_json
from synapses.knowledge.rules.unindexed import UnindexedFiles
from synapses.knowledge.rules.violations import dedupe_violations
from synapses.output.lists import list_reply, make_reply
from synapses.output.user_text import validate_text
from synapses.services import Paths, Services
from synapses_graph.context.reply import Reply, count_noun, split_list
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
        warnings = self._run_check(settings, index, rules).warnings if rules else []
        items = [(f"- {describe_rule(rule)}", rule_json(rule)) for rule in rules]
        return list_reply(f"{count_noun(len(rules), 'rule')}.", "rules", items, budget, {}, warnings)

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
        """Add a rule to synapses.json, or update the given fields of one. An empty value removes that field."""
        if severity is not None:
            require_choice("severity", severity, SEVERITIES)
        lists = {"from": from_, "to": to, "layers": layers, "no_cycles": no_cycles, "paths": paths}
        description = validate_text("description", description) if description else description
        raw: Json = {"id": id.strip(), "description": description, "severity": severity}
        raw |= {name: self._to_stored_patterns(name, value) for name, value in lists.items() if value is not None}
        fields = {name: value for name, value in (raw | {"transitive": transitive}).items() if value is not None}
        if not fields["id"]:
            raise SynapsesError("a rule needs an `id`")
        index = self._services.open_index()[1]
        index.read(lambda *_: None)  # Update the index before taking the lock, since a first build is slow.
        with self._services.store().editing_files():
            settings, file = self._open_editor(id.strip())
            rule = parse_rule(file.stored_fields | fields)
            if file.stored_fields and is_weaker(parse_rule(file.stored_fields), rule):
                _require_may_weaken(settings, may_weaken, f"this change could weaken rule {quoted(rule.id)}")
            check = self._run_check(settings, index, [rule])  # Checking before saving rejects a malformed pattern.
            has_changed = file.set_fields(fields)
        count = len(dedupe_violations(check.violations))
        verb = "Unchanged" if not has_changed else "Updated" if file.stored_fields else "Added"
        text = f"{verb} in {SETTINGS_FILE}: {describe_rule(rule)}"
        text += f"\nThe code has {count_noun(count, 'violation')} of it." if rule.kind != "advice" else ""
        data = {"rule": rule_json(rule), "created": verb == "Added", "changed": has_changed, "violation_count": count}
        return make_reply(text, data, check.warnings)

    def delete(self, id: str, *, may_weaken: bool = True) -> Reply:
        """Remove a rule from synapses.json. The reply contains the rule, so that it can be restored."""
        with self._services.store().editing_files():
            settings, file = self._open_editor(id.strip())
            if not file.stored_fields:
                known = ", ".join(quoted(rule.id) for rule in settings.rules[:20])
                raise SynapsesError(f"no rule has the id {quoted(id)}" + (f"; there are {known}" if known else ""))
            rule = parse_rule(file.stored_fields)
            _require_may_weaken(settings, may_weaken, f"rule {quoted(rule.id)} would be deleted")
            file.remove()
        data = {"rule": rule_json(rule), "deleted": True}
        return make_reply(f"Deleted from {SETTINGS_FILE}: {describe_rule(rule)}", data)

    def check(self, *, diff: str | None = None, baseline: bool = True, budget: int | None = None) -> Reply:
        """Report the violations, or with `diff` those that a change adds.

        `passed` is false if one is an error, or if a rule of that severity could not be checked in full.
        """
        return check_rules(self._root, self._services.open_index()[1], diff=diff, baseline=baseline, budget=budget)

    def update_baseline(self) -> Reply:
        """Record the current violations, so that `check` reports only new ones. Entries that cannot be checked stay."""
        settings, index = self._services.open_index()
        if problems := load_rule_settings(self._root).problems:
            raise SynapsesError(f"the baseline is left as it is, as a rule may be lost: {problems[0]}")
        personal = user_rule_ids(self._root)
        result = self._run_check(settings, index, [rule for rule in settings.rules if rule.id not in personal])
        try:
            kept = result.uncheckable_baseline_keys(read_baseline(self._root))
        except SynapsesError:
            if result.gaps:
                risk = f"may hold entries of unread files such as {result.gaps[0].unread_file.path}"
                raise SynapsesError(f"{BASELINE_FILE} cannot be read, and {risk}: mend it or delete it") from None
            kept = set()
        write_baseline(self._root, [*kept, *(violation.identity for violation in result.violations)])
        count = len(result.violations) + len(kept)
        text = f"{BASELINE_FILE} now holds {count_noun(count, 'violation')}"
        text += f", of which {len(kept):,} could not be checked and stayed." if kept else "."
        data = {"violations": [], "passed": True, "baselined": count, "kept": len(kept), **unread_json(result.gaps)}
        return make_reply("\n".join([text, *describe_unread_files(result.gaps)]), data, result.warnings)

    def _run_check(self, settings: Settings, index: Index, rules: Sequence[Rule]) -> RuleCheckResult:
        return index.read(lambda graph, _: check_rules_on_graph(graph, rules, UnindexedFiles(self._root, settings)))

    def _open_editor(self, rule_id: str) -> tuple[Settings, RuleEditor]:
        settings = self._services.settings()
        if rule_id in user_rule_ids(self._root):
            raise SynapsesError(f"rule {quoted(rule_id)} is in your own settings, {user_file()}: change it there")
        return settings, RuleEditor(self._root, rule_id)

    def _to_stored_patterns(self, field: str, value: Paths) -> str | Sequence[str] | bool:
        """Make the patterns relative to the root, since a shared file must hold no path of this machine."""
        root = re.compile(rf"(?:^|(?<=[!| ])){re.escape(self._root.as_posix())}/")  # A layer may hold several patterns.
        patterns = [root.sub("", pattern) for pattern in split_list(value)]
        if field == "no_cycles" and patterns == ["true"]:
            return True
        return patterns[0] if len(patterns) == 1 and field != "layers" else patterns


def _require_may_weaken(settings: Settings, may_weaken: bool, what: str) -> None:
    if not (may_weaken or settings.agents.may_weaken_rules):
        raise SynapsesError(f"{what}, which is for the user to decide: ask them, and do not work around it")
