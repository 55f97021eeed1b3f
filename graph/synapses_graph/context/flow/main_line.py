"""Follow a flow from its entry, and keep the steps that do its work and those that lead to them."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from synapses_graph.context.flow import roles
from synapses_graph.context.flow.entries import Entry
from synapses_graph.context.flow.links import HANDLER_VERB, Link, links_from
from synapses_graph.context.flow.question import FlowQuestion
from synapses_graph.index.entry_points import count_callers, framework_callers
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, Confidence, Symbol, SymbolKind

# The weights are judged on questions about a dozen applications, and not fitted.
_WORK_WEIGHT, _OTHER_WEIGHT, _QUERY_WEIGHT = 0.8, 0.65, 0.48
_FAILURE_FACTOR, _UTILITY_FACTOR, _GUESS_FACTOR = 0.25, 0.5, 0.8
_PARTIAL_WEIGHT, _TEMPLATE_WORTH = 0.2, 0.7
_MIN_REACH, _MIN_GAIN = 0.08, 0.05
_MAX_UNSHARED_CALLERS, _MAX_BRANCHES = 3, 5
_MAX_HELPER_CALLERS = 12  # What has more callers is a helper, unless it writes or sends something.
_MAX_GETTER_LINES, _LONG_BODY_LINES = 3, 25
_MAX_FOLLOWED_IMPLEMENTATIONS = 3
_MIN_TELLING_FIT = 0.5
_EXPLORED_PER_STEP, _MAX_EXPLORED = 3, 300
_FLOW_ONLY_KINDS = (SymbolKind.ROUTE, SymbolKind.FILE)
_CALLS_BASE = re.compile(r"\bsuper\b|\bbase\.|\bparent::")


@dataclass(eq=False)
class Step:
    symbol: Symbol
    link: Link | None = None
    caller: "Step | None" = None
    reach: float = 1.0  # This says how surely the main line comes this way.
    gain: float = 1.0  # This is the worth of the step itself, or of the best step that it leads to.
    next_steps: list["Step"] = field(default_factory=list)
    left_out: list[Symbol] = field(default_factory=list)  # These would be next steps under a larger budget.

    @property
    def is_guess(self) -> bool:
        return self.link is not None and self.link.confidence is Confidence.POSSIBLE

    @property
    def is_implied_template(self) -> bool:
        """A framework renders such a template once its caller has returned, and no line of the caller does."""
        if not self.link or not self.caller or self.symbol.kind is not SymbolKind.FILE:
            return False
        caller = self.caller.symbol
        return caller.kind in CLASS_KINDS or (caller.kind in CALLABLE_KINDS and self.link.line < caller.body_line)

    def in_order(self) -> list["Step"]:
        """The hooks of a class-based view are steps of its route, and they too run before its template."""
        steps = [self, *(step for following in self.next_steps for step in following.in_order())]
        if self.symbol.kind is SymbolKind.ROUTE:
            pages = {s for s in steps if s.is_implied_template and s.caller and s.caller.caller is self}
            steps.sort(key=lambda step: not pages.isdisjoint(step.chain()))
        return steps

    def chain(self) -> Iterator["Step"]:
        """Yield this step and its callers, up to the entry."""
        step: Step | None = self
        while step:
            yield step
            step = step.caller


class MainLine:
    def __init__(self, graph: Graph, question: FlowQuestion, entry: Entry, is_in_scope: Callable[[Symbol], bool]):
        self._graph = graph
        self._question = question
        self._entry = entry
        self._is_in_scope = is_in_scope

    def follow(self, limit: int) -> Step:
        """Return the entry's step, with about `limit` steps under it."""
        steps = self._explore(min(limit * _EXPLORED_PER_STEP, _MAX_EXPLORED))
        kept = {steps[0]}
        for step in sorted(steps, key=lambda step: -step.gain):
            if step.gain >= _MIN_GAIN and len(more := kept.union(step.chain())) <= limit:
                kept = more
        for step in reversed(steps):
            if step.caller and step in kept:
                step.caller.gain = max(step.caller.gain, step.gain)
        for step in steps[1:]:
            if step.caller and step in kept:
                step.caller.next_steps.append(step)
            elif step.caller and step.gain >= _MIN_GAIN and not step.is_guess:
                step.caller.left_out.append(step.symbol)
        for step in kept:
            step.next_steps.sort(key=self._place_in_caller)
        return steps[0]

    def _place_in_caller(self, step: Step) -> tuple[int, int, int, str]:
        """A route's handler comes first. On one line, arguments run before the call that takes them."""
        if not step.link or not step.caller or step.link.verb == HANDLER_VERB:
            return 0, 0, 0, step.symbol.id
        if step.is_implied_template:
            return step.caller.symbol.end_line + 1, 0, 0, step.symbol.id
        text = self._graph.lines(step.caller.symbol.file_id)[step.link.line - 1]
        start = text.find(f"{step.symbol.name}(")
        depth = text.count("(", 0, start) - text.count(")", 0, start) if start >= 0 else -1
        return step.link.line, -depth, start, step.symbol.id

    def _explore(self, limit: int) -> list[Step]:
        """Visit the surest steps first. A symbol belongs to the caller from which it is first visited."""
        steps: dict[int, Step] = {}
        queue, pushed = [(-1.0, 0, Step(self._entry.symbol))], 0
        while queue and len(steps) < limit:
            step = heapq.heappop(queue)[2]
            if steps.setdefault(step.symbol.key, step) is step:
                for following in self._steps_after(step):
                    pushed += 1
                    heapq.heappush(queue, (-following.reach, pushed, following))
        return list(steps.values())

    def _steps_after(self, step: Step) -> Iterator[Step]:
        links = [link for link in links_from(self._graph, step.symbol) if self._is_in_scope(link.target)]
        callers = count_callers(self._graph, {(link.via or link.target).key for link in links})
        weighed = [(link, *self._weigh(step, link, callers[(link.via or link.target).key])) for link in links]
        weighed = [(link, weight, worth) for link, weight, worth in weighed if weight]
        # Deep in a flow, many branches are the cases of one step.
        spread = min(_MAX_BRANCHES / max(len(weighed), 1), 1.0) ** 0.3 if step.reach < 1 else 1.0
        followed = Counter[Symbol | None]()
        for link, weight, worth in sorted(weighed, key=lambda item: -item[1] * item[2]):
            followed[link.via] += 1
            # A function that only hands over to another does not lengthen the way.
            reach = step.reach * (weight**0.5 if len(weighed) == 1 else weight)
            reach *= 1.0 if weight == 1 else spread
            if reach >= _MIN_REACH and (not link.via or followed[link.via] <= _MAX_FOLLOWED_IMPLEMENTATIONS):
                yield Step(link.target, link, step, reach, reach * worth)

    def _weigh(self, step: Step, link: Link, callers: int) -> tuple[float, float]:
        """Return how surely the main line takes a link, and what its target is worth. A helper gets no weight."""
        source, target = step.symbol, link.target
        if target.key in self._entry.leads_through or link.verb == HANDLER_VERB:
            return 1.0, 1.0
        if target.kind is SymbolKind.ROUTE:
            return _WORK_WEIGHT, _TEMPLATE_WORTH
        if source.kind is SymbolKind.FILE and not is_code(source.path):
            is_own_partial = target.kind is SymbolKind.FILE and callers <= _MAX_UNSHARED_CALLERS
            return (_PARTIAL_WEIGHT if is_own_partial else 0.0), _TEMPLATE_WORTH
        is_template = target.kind is SymbolKind.FILE  # A file that is called, as a worker is, weighs the same.
        weight, worth = (_OTHER_WEIGHT, _TEMPLATE_WORTH) if is_template else self._weigh_call(step, link, callers)
        fails = weight and source.kind is not SymbolKind.ROUTE and roles.is_on_failure(self._graph, source, link.line)
        return weight * (_FAILURE_FACTOR if fails else 1.0), worth

    def _weigh_call(self, step: Step, link: Link, callers: int) -> tuple[float, float]:
        graph, target = self._graph, link.target
        if target.is_constructor or roles.is_helper_for(self._question, target):
            return 0.0, 0.0
        acts, is_store = roles.is_named_for_effect(target), roles.is_in_store(target)
        call = graph.lines(step.symbol.file_id)[link.line - 1]
        is_guess = link.confidence is Confidence.POSSIBLE and target.name not in call and not link.via
        # A job or a listener runs although the line does not call it by name.
        is_receiver = f"{target.name}(" not in call and (is_guess or bool(framework_callers(graph, target)))
        is_work = is_receiver or (acts and is_store) or roles.writes_or_sends(graph, target)
        if not is_work and (callers > _MAX_HELPER_CALLERS or self._is_trivial(link)):
            return 0.0, 0.0
        fit = self._question.fit(target.qualified_name)
        if is_receiver:
            weight = 1.0
        elif roles.is_component(target) and fit < _MIN_TELLING_FIT:
            weight = _PARTIAL_WEIGHT
        elif roles.is_named_for_query(target) and not is_work and "GET" not in self._question.methods:
            weight = _QUERY_WEIGHT
        else:
            weight = _WORK_WEIGHT if is_work or acts else _OTHER_WEIGHT
        weight += (1 - weight) * fit
        weight *= min(_MAX_UNSHARED_CALLERS / max(callers, 1), 1.0) ** (0.1 if is_work else 0.5)
        weight *= _UTILITY_FACTOR if roles.is_utility(target) and not is_work else 1.0
        weight *= _GUESS_FACTOR if link.confidence is Confidence.POSSIBLE else 1.0
        size = min(target.line_count / (2 * _LONG_BODY_LINES), 1)
        worth = 0.2 + 0.35 * is_work + 0.1 * acts + 0.1 * is_store + 0.3 * fit + 0.35 * size
        return weight * self._dispatch_factor(step, link, call, fit), min(worth, 1.0)

    def _is_trivial(self, link: Link) -> bool:
        """Return whether a function is a getter or the like: short or only read, and leading to nothing more."""
        target = link.target
        if link.verb == "used by":
            return not roles.is_named_for_effect(target) and target.line_count < _LONG_BODY_LINES // 2
        if target.end_line - target.body_line >= _MAX_GETTER_LINES or roles.is_in_store(target):
            return False
        onward = (other.target for other in links_from(self._graph, target))
        return not any(
            roles.is_named_for_effect(s) or s.kind in _FLOW_ONLY_KINDS or s.line_count > _LONG_BODY_LINES // 2
            for s in onward
        )

    def _dispatch_factor(self, step: Step, link: Link, call: str, fit: float) -> float:
        """Of many overrides, one is likely only if the flow has been in its class, or the question names it."""
        if link.via and _CALLS_BASE.search(call):
            return 0.0
        if link.alternatives <= 1 or any(link.target.parent_key == above.symbol.parent_key for above in step.chain()):
            return 1.0
        return max(fit, float(min(2 / link.alternatives, 1.0) ** 0.3))
