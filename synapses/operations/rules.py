"""Keep the team's rules and its decision records (ADRs)."""

from typing import Annotated

from synapses import Project, Reply, SynapsesError
from synapses.config.rule import SEVERITIES
from synapses.operations.base import Argument, HelpTopic, Operation, Paths, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import AgentName, DiffSpec, TokenBudget

_RULE_ID_ARG = Argument(
    "The rule's id.", "Of a rule or ADR", synonyms="name rule rule_id", is_positional=True, coercion="id"
)
_DESCRIPTION_ARG = Argument("The rule's reason, or the advice.", "Rule: why", synonyms="reason")
_SEVERITY_ARG = Argument("`error` (the default) or `warning`.", "error or warning", completions=SEVERITIES)
_RULE_FROM_ARG = Argument("The code that has to keep the rule. The default is all code.", "Globs", "from", "source")
_RULE_TO_ARG = Argument(
    "What that code must not depend on: paths, symbols or outside packages.",
    "Forbidden globs, symbols, packages",
    synonyms="target forbidden",
)
_TRANSITIVE_ARG = Argument(
    "Whether a dependency through other code counts too.", flags="--transitive/--direct", mcp="unlisted"
)
_LAYERS_ARG = Argument("A layer. Give the top one first.", "Globs, top first", flags="--layer")
_NO_CYCLES_ARG = Argument(
    "Files, or folders if it ends in `/`, that must not form a cycle. `true` means all files.",
    "Globs",
    coercion="switch",
)
_BASELINE_ARG = Argument(
    "Whether to leave out the violations in the baseline.", flags="--baseline/--no-baseline", mcp="refused"
)
_UPDATE_BASELINE_ARG = Argument("Record today's violations in synapses.baseline.json.", mcp="refused")
# Otherwise an agent would delete the rule that it has just broken.
_MAY_NOT_WEAKEN_RULES = {"may_weaken": False}

_ADR_ID_ARG = Argument(
    "The id or number of a record or draft.", synonyms="adr adr_id number", is_positional=True, coercion="id"
)
_ADR_STATUSES = ("proposed", "accepted", "rejected", "deprecated", "draft")
_ADR_STATUS_ARG = Argument(
    f"The status, such as {', '.join(_ADR_STATUSES)}.", "proposed, accepted, draft...", completions=_ADR_STATUSES
)
_ADR_TITLE_ARG = Argument("The title. A record that already has it is updated.", "ADR: same title updates")
_LINKED_FILES_ARG = Argument(
    "The code that the decision is about.", "Its code", synonyms="files", flags="--linked-file", is_path=True
)
_SUPERSEDES_ARG = Argument("A record that this one replaces.", "ADR ids", metavar="ID", coercion="id")


class UpsertRule(Operation):
    """Add a rule to synapses.json, or change the given fields of one."""

    command, method, topic = "rules upsert", "rules.upsert", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.RULES_TOOL, ToolAccess.OVERWRITE, "upsert", fixed_values=_MAY_NOT_WEAKEN_RULES)
    examples = ('no-web --from "shop/cart.py" --to "shop/web.py" --description "The cart knows no HTTP."',)

    id: Annotated[str, _RULE_ID_ARG]
    description: Annotated[str | None, _DESCRIPTION_ARG] = None
    severity: Annotated[str | None, _SEVERITY_ARG] = None
    from_: Annotated[Paths | None, _RULE_FROM_ARG] = None
    to: Annotated[Paths | None, _RULE_TO_ARG] = None
    transitive: Annotated[bool | None, _TRANSITIVE_ARG] = None
    layers: Annotated[Paths | None, _LAYERS_ARG] = None
    no_cycles: Annotated[Paths | None, _NO_CYCLES_ARG] = None
    paths: Annotated[Paths | None, Argument("The code that the advice is about.", "Globs, for advice")] = None
    may_weaken: bool = True


class ListRules(Operation):
    """List the rules."""

    command, method, topic = "rules list", "rules.list", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.RULES_TOOL, ToolAccess.READ, "list")
    examples = ("",)

    budget: TokenBudget = None


class CheckRules(Operation):
    """Report broken rules, with exit code 1.

    With --diff or --staged, only the violations that this change adds are reported.
    """

    command, method, topic = "rules check", "rules.check", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.RULES_TOOL, ToolAccess.READ, "check")
    examples = ("--staged",)
    success_field = "passed"

    diff: DiffSpec = None
    baseline: Annotated[bool, _BASELINE_ARG] = True
    update_baseline: Annotated[bool, _UPDATE_BASELINE_ARG] = False
    budget: TokenBudget = None

    def run(self, project: Project) -> Reply:
        if self.update_baseline and self.diff:
            raise SynapsesError("--update-baseline records the working tree, and takes no --diff or --staged")
        return project.rules.update_baseline() if self.update_baseline else self.call_method(project)


class DeleteRule(Operation):
    """Remove a rule from synapses.json."""

    command, method, topic = "rules delete", "rules.delete", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.RULES_TOOL, ToolAccess.OVERWRITE, "delete", fixed_values=_MAY_NOT_WEAKEN_RULES)
    examples = ("no-web",)

    id: Annotated[str, _RULE_ID_ARG]
    may_weaken: bool = True


class _AdrFields(Operation):
    id: Annotated[str | None, _ADR_ID_ARG] = None
    title: Annotated[str | None, _ADR_TITLE_ARG] = None
    status: Annotated[str | None, _ADR_STATUS_ARG] = None
    context: Annotated[str | None, Argument("Why a decision was needed.", "Why")] = None
    decision: Annotated[str | None, Argument("What was decided.", "What")] = None
    consequences: Annotated[str | None, Argument("What follows from the decision.", "Effects")] = None
    linked_files: Annotated[Paths | None, _LINKED_FILES_ARG] = None
    supersedes: Annotated[Paths | None, _SUPERSEDES_ARG] = None
    agent: AgentName = ""


class UpsertAdr(_AdrFields):
    """Write an ADR, or change the given fields of one."""

    command, method, topic = "rules upsert-adr", "adrs.upsert", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.RULES_TOOL, ToolAccess.OVERWRITE, "upsert_adr")
    examples = ('--title "Round once" --decision "Only quantize rounds." --linked-files shop/money.py',)


class ListAdrs(Operation):
    """List the ADRs, and the drafts that wait for a decision."""

    command, method, topic = "rules list-adrs", "adrs.list", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.RULES_TOOL, ToolAccess.READ, "list_adrs")
    examples = ("--status proposed",)

    status: Annotated[str | None, Argument("List only the records with this status.", completions=_ADR_STATUSES)] = None
    budget: TokenBudget = None


class AcceptAdr(_AdrFields):
    """Accept a draft or a proposed ADR, with any changes."""

    command, method, topic = "rules accept-adr", "adrs.accept", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.RULES_TOOL, ToolAccess.OVERWRITE, "accept_adr")
    examples = ('--title "Round once"',)


class DismissAdr(Operation):
    """Reject a draft, so that it is not suggested again."""

    command, method, topic = "rules dismiss-adr", "adrs.dismiss", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.RULES_TOOL, ToolAccess.OVERWRITE, "dismiss_adr")
    examples = ('--title "Use floats"',)

    id: Annotated[str, _ADR_ID_ARG] = ""
    title: Annotated[str, Argument("The draft's title, in place of its id.")] = ""
    agent: AgentName = ""

    def run(self, project: Project) -> Reply:
        return self.call_method(project, id=self.id or self.title)
