"""Evaluate terms to values, following variables, fields and calls through the project.

An evaluator serves one file or one wrapper and shares nothing with another, so its limits do not depend on the order of
the files. It reads other files only through the resolver's loader, which records what it read.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from synapses_graph.languages.terms import FileTerms, Function, TermOp, pattern_key
from synapses_graph.resolve import values as resolved
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.choices import Choices
from synapses_graph.wiring.definitions import Definition, parameter_identity
from synapses_graph.wiring.members import Members, unknown
from synapses_graph.wiring.overloads import with_chosen_overload
from synapses_graph.wiring.rows import MountRow, RouterRow
from synapses_graph.wiring.strings import RESERVED_CHARACTERS, hole, is_blank
from synapses_graph.wiring.values import Frame, Lazy, ListValue, Object, Record, Spread, Value, as_text, is_unknown

if TYPE_CHECKING:
    from synapses_graph.wiring.models import ModelSet

MAX_CALL_DEPTH = 4
_MAX_NESTING = 500  # A chain of calls nests as deeply as it is long.
_MAX_STEPS_PER_FILE = 1_000_000
# Of 13,000 calls that reached a framework in twelve applications, the longest took 366 steps. Some others never end.
_MAX_STEPS_WITHOUT_FRAMEWORK = 600
_MAX_TEXT_CHARS = 1000
_NO_TERMS = FileTerms([], [], [], {}, {})

Operands = tuple[int, ...]


class TooComplexError(Exception):
    """The file's terms take too many steps to evaluate."""


class _NoFrameworkError(Exception):
    pass


class TermEvaluator:
    def __init__(self, resolver: Resolver, file: LoadedFile, models: "ModelSet") -> None:
        self.resolver = resolver
        self.file = file
        self.models = models
        self.owner = 0  # This is the ordinal of the symbol around the call that is being linked.
        self.choices = Choices()
        self.members = Members(self, file)
        self._frames: dict[LoadedFile, Frame] = {}
        self._function_numbers: dict[LoadedFile, dict[int, int]] = {}
        self._in_progress: set[tuple[str, int]] = set()
        self._known_rows: dict[tuple[str, int], bool] = {}
        self._steps = 0
        self._step_limit = _MAX_STEPS_PER_FILE

    @contextmanager
    def looking_for_framework(self) -> Iterator[None]:
        """Abandon the block if it takes many steps before `found_framework`."""
        self._step_limit = min(self._steps + _MAX_STEPS_WITHOUT_FRAMEWORK, _MAX_STEPS_PER_FILE)
        with suppress(_NoFrameworkError):
            yield
        self.found_framework()

    def found_framework(self) -> None:
        self._step_limit = _MAX_STEPS_PER_FILE

    def close(self) -> None:
        """Values refer to their frames, so without this only the garbage collector could free them."""
        for frame in self._frames.values():
            frame.cache.clear()
        vars(self).clear()

    def frame_of(self, file: LoadedFile) -> Frame:
        if file not in self._frames:
            terms = None if file.file_id is None else self.resolver.loader.load_terms(file.path)
            self._frames[file] = Frame(self, file, terms or _NO_TERMS)
        return self._frames[file]

    def function_numbers(self, frame: Frame) -> dict[int, int]:
        """Return the number of each named function in a file, by its ordinal."""
        if frame.file not in self._function_numbers:
            named = {f.ordinal: number for number, f in enumerate(frame.terms.functions) if not f.is_anonymous}
            self._function_numbers[frame.file] = named
        return self._function_numbers[frame.file]

    def definition_of(self, entity: DeclarationRef) -> Definition:
        return Definition(evaluator=self, entity=entity, typed=resolved.entity_value(entity))

    def imported(self, specifier: str) -> Value:
        """Return the module that the file being linked would get by importing this."""
        return self.members.from_resolved(self.resolver.modules.resolve_import(self.file, specifier), specifier)

    def files_matching(self, pattern: str) -> tuple[str, ...]:
        """Return the paths of the files whose text matches one of a framework's `indexed_patterns`."""
        return self.resolver.loader.lookup(pattern_key(self.file.language.family, pattern))

    def evaluate(self, frame: Frame, row: int) -> Value:
        if row in frame.cache:
            return frame.cache[row]
        self._steps += 1
        if self._steps > self._step_limit:
            raise TooComplexError if self._steps > _MAX_STEPS_PER_FILE else _NoFrameworkError
        place, choices_before = (frame.context, row), self.choices.uses
        if place in self._in_progress or len(self._in_progress) > _MAX_NESTING:
            return unknown()
        op, text, number, operands = frame.terms.rows[row]
        self._in_progress.add(place)
        try:
            value = (
                self.call_result(Lazy(frame, row))
                if op == TermOp.CALL
                else _EVALUATOR_BY_OP[op](self, frame, text, number, operands)
            )
        finally:
            self._in_progress.remove(place)
        if self.choices.uses == choices_before:
            frame.cache[row] = value
        return value

    # Each operation of `TermOp` but CALL has an `_eval_*` method, which is found by its name.

    def _eval_unknown(self, _frame: Frame, text: str, _number: int, _operands: Operands) -> Value:
        return Object(label=text)

    _eval_keyword = _eval_spread = _eval_unknown

    def _eval_text(self, _frame: Frame, text: str, _number: int, _operands: Operands) -> Value:
        return RESERVED_CHARACTERS.sub("", text)

    def _eval_null(self, _frame: Frame, _text: str, _number: int, _operands: Operands) -> Value:
        return None

    def _eval_name(self, frame: Frame, text: str, number: int, operands: Operands) -> Value:
        value = self.members.of_expression(frame, number, text)
        if operands and isinstance(value, Object):
            members = (self.members.of(frame.evaluate(row), text) for row in operands)
            known = [member for member in members if isinstance(member, Object) and self.models.knows(member.path)]
            return min(known, key=lambda member: member.is_unknown, default=value)
        return value

    def _eval_self(self, frame: Frame, text: str, number: int, _operands: Operands) -> Value:
        return frame.receiver or self.members.of_expression(frame, number, text)

    def _eval_parameter(self, frame: Frame, name: str, number: int, _operands: Operands) -> Value:
        function = frame.terms.functions[number]
        position = next(position for position, p in enumerate(function.parameters) if p.name == name)
        parameter, value = function.parameters[position], unknown(name)
        if (call := frame.bound_calls.get(number)) is not None:
            if parameter.is_rest:
                return ListValue(tuple(call.positional[position:]))
            if parameter.is_keyword_rest:
                named = {other.name for other in function.parameters}
                return Record(tuple(field for field in call.keywords.fields if field.term[1] not in named))
            passed = call.keywords.lazy(name) or next(iter(call.positional[position:]), None)
            given = passed.value() if passed else frame.evaluate(parameter.default) if parameter.default else None
            if not isinstance(given, Object) or not given.is_unknown:
                return given
            value = given
        declared = frame.evaluate(parameter.declared)
        if isinstance(declared, Definition):
            return declared
        path = declared.path if isinstance(declared, Object) and not declared.is_unknown else value.path
        return replace(value, path=path, identity=value.identity or parameter_identity(frame, number, position))

    def _eval_function(self, frame: Frame, _text: str, number: int, _operands: Operands) -> Value:
        entity = frame.file.entity(frame.terms.functions[number].ordinal)
        return Definition(evaluator=self, entity=entity, closure=(frame, number))

    def _eval_member(self, frame: Frame, name: str, _number: int, operands: Operands) -> Value:
        return self.members.of(frame.evaluate(operands[0]), name)

    def _eval_index(self, frame: Frame, _text: str, _number: int, operands: Operands) -> Value:
        return self.members.at(frame.evaluate(operands[0]), frame.evaluate(operands[1]), (frame.context, operands))

    def _eval_list(self, frame: Frame, _text: str, _number: int, operands: Operands) -> Value:
        return ListValue(tuple([Lazy(frame, row) for row in operands]))

    def _eval_record(self, frame: Frame, _text: str, number: int, operands: Operands) -> Value:
        instance = self.members.of_expression(frame, number, "") if number else None
        return Record(tuple([Lazy(frame, row) for row in operands]), instance)

    def _eval_interpolation(self, frame: Frame, _text: str, _number: int, operands: Operands) -> Value:
        return _concatenate([frame.evaluate(row) for row in operands])

    def _eval_add(self, frame: Frame, _text: str, _number: int, operands: Operands) -> Value:
        values = [frame.evaluate(row) for row in operands]
        if any(isinstance(value, ListValue) for value in values):
            return ListValue(tuple([Spread(v) if isinstance(v, ListValue) else v for v in values]))
        return _concatenate(values)

    def _eval_element(self, frame: Frame, _text: str, number: int, operands: Operands) -> Value:
        return self.members.one_item(frame.evaluate(operands[0]), (frame.context, number))

    def _eval_either(self, frame: Frame, _text: str, _number: int, operands: Operands) -> Value:
        """An alternative of which nothing is known gives way to the others, as a setting does to its default."""
        known = [row for row in operands if self._is_known(frame, row)]
        if any(frame.terms.rows[row][:2] == (TermOp.TEXT, "") for row in operands):  # It is a part that may be absent.
            known += [row for row in operands if row not in known and frame.terms.rows[row][0] == TermOp.INTERPOLATION]
        rows = known or [row for row in operands if frame.terms.rows[row][0] != TermOp.NULL][:1] or operands[:1]
        return frame.evaluate(rows[self.choices.choose((frame.context, operands), len(rows))])

    def _is_known(self, frame: Frame, row: int) -> bool:
        """The answer is kept, or a variable that several branches assign from itself would take exponential time."""
        place = (frame.context, row)
        if place not in self._known_rows:
            self._known_rows[place] = any(map(_says_something, self.choices.every(Lazy(frame, row).value, 4)))
        return self._known_rows[place]

    def _eval_default(self, frame: Frame, _text: str, _number: int, operands: Operands) -> Value:
        fallback: Value = None
        for row in operands:
            value = frame.evaluate(row)
            if _says_something(value) and (value != "" or row == operands[-1]):
                if isinstance(value, Object) and isinstance(fallback, Object) and not value.identity:
                    return replace(fallback, path=value.path)
                return value
            fallback = value if fallback is None else fallback
        return fallback

    def _eval_cast(self, frame: Frame, _text: str, _number: int, operands: Operands) -> Value:
        """A declared type says more than the path to an object that no model made, such as `context.getBean()`."""
        value = frame.evaluate(operands[0])
        if not isinstance(value, Object) or value.options or value.rows:
            return value
        declared = frame.evaluate(operands[1])
        if isinstance(declared, Object) and not declared.is_unknown:
            return replace(value, path=declared.path, label=declared.label or value.label)
        return declared if isinstance(declared, Definition) else value

    def call_at(self, lazy: Lazy, decorated: Definition | None = None) -> Call:
        op, _, _, operands = lazy.term
        frame, (callee, *rows) = lazy.frame, operands if op == TermOp.CALL and operands else (lazy.row,)
        arguments = [Lazy(frame, row) for row in rows]
        call = Call(lazy, self.evaluate(frame, callee), arguments, decorated)
        has_choice = lazy.frame.file.language.has_overloads or _is_overloaded(call)
        return with_chosen_overload(call, arguments) if has_choice else call

    def call_result(self, lazy: Lazy) -> Value:
        call = self.call_at(lazy)
        is_modelled, result = self.models.apply(call)
        if is_modelled:
            return result
        if isinstance(callee := call.callee, Definition):
            return self._function_result(call, callee) if callee.is_function else self._instance(call, callee)
        return call.result() if isinstance(callee, Object) else unknown()

    def _instance(self, call: Call, constructed: Definition) -> Value:
        """A subclass of a framework's class is constructed as that class is, with the same arguments."""
        if constructed.is_instance:
            return call.result("*")
        instance = replace(constructed.instance(), call=call)
        for base in constructed.external_bases():
            _, result = self.models.apply(Call(call.lazy, Object(path=base), call.lazy.operands[1:], None))
            if isinstance(result, Object):
                return replace(instance, external=result)
        return instance

    def enter(self, call: Call, function: Definition) -> tuple[Frame, Function] | None:
        """Return a frame in which a function's parameters have the call's arguments. Recursion is not followed."""
        if call.frame.depth >= MAX_CALL_DEPTH or (found := function.function()) is None:
            return None
        frame, number, terms = found
        if any(terms is caller for caller in call.frame.callers):
            return None
        entered = frame.entered(call.context, {number: call}, function.receiver, call.frame.depth + 1)
        entered.callers = (*call.frame.callers, terms)
        return entered, terms

    def _function_result(self, call: Call, function: Definition) -> Value:
        entered = self.enter(call, function)
        result = entered[0].evaluate(entered[1].result) if entered and entered[1].result else unknown()
        if (
            isinstance(result, Object)
            and result.rows
            and result.call
            and entered
            and result.call.frame.depth > call.frame.depth
        ):
            return _router_from_factory(call, result)
        if is_unknown(result) and function.typed is not None:
            typed = self.resolver.calls.call_results((function.typed,), (), self.file)
            result = result if is_unknown(declared := self.members.from_resolved(typed, function.name)) else declared
        if isinstance(result, Object) and not result.rows and not result.options:
            return replace(result, call=call, label=call.lazy.label(), identity=result.identity or call.identity())
        return replace(result, call=call) if isinstance(result, Definition) and result.is_function else result


def _is_overloaded(call: Call) -> bool:
    return isinstance(call.callee, Definition) and isinstance(call.callee.typed, resolved.Overloads)


def _router_from_factory(call: Call, made: Object) -> Object:
    """Give each call of a factory its own router, which also serves the routes that the factory added."""
    identity, rows = call.identity(made.identity), []
    for row in made.rows:
        if isinstance(row, RouterRow) and row.id == made.identity:
            rows.append(replace(row, id=identity))
        elif isinstance(row, MountRow) and row.child == made.identity:
            rows.append(replace(row, child=identity))  # type: ignore[arg-type]
    inner = MountRow(identity, made.identity, is_same_router=True)
    return replace(made, identity=identity, call=call, rows=(*rows, inner, *made.rows))


def _concatenate(values: list[Value]) -> str:
    text = "".join(map(as_text, values))
    return text if len(text) <= _MAX_TEXT_CHARS else hole()


def _says_something(value: Value) -> bool:
    return not is_blank(value) if isinstance(value, str) else value is not None and not is_unknown(value)


_EVALUATOR_BY_OP: dict[int, Callable[[TermEvaluator, Frame, str, int, Operands], Value]] = {
    number: getattr(TermEvaluator, f"_eval_{name.lower()}")
    for name, number in vars(TermOp).items()
    if name.isupper() and name != "CALL"
}
