"""Check whether a call's arguments fit a signature, by count and by keyword, in the same way for every language."""

import re

from msgspec import Struct
from msgspec.structs import replace

_NUMBER_LITERAL, _STRING_LITERAL = re.compile(r"-?\d[\w.]*"), re.compile(r'"(?:[^"\\]|\\.)*"')
_NUMBER_TYPE = re.compile(r"(?i)(?:u?(?:int|long|short|byte)\d*|integer|float\d*|double|number|[iuf]\d+|[iu]size)")
_STRING_TYPE = re.compile(r"(?i)&?str(?:ing)?")


class Parameter(Struct, frozen=True):
    name: str
    is_required: bool = True
    by_position: bool = True
    by_keyword: bool = False
    type: str = ""  # The type is as written. It is empty in languages whose compiler does not check it.


class Signature(Struct, frozen=True):
    parameters: tuple[Parameter, ...] = ()
    takes_more_positions: bool = False
    takes_more_keywords: bool = False
    packs_keywords_into_hash: bool = False  # Ruby does this for a method that has no keyword parameters.
    has_receiver: bool = False  # A call on an object fills the first parameter.
    decorators: frozenset[str] = frozenset()  # These might pass arguments of their own.
    result: str = ""  # It also holds whatever else in the header affects a caller, such as `async`.

    def positional(self, *, is_bound: bool) -> list[Parameter]:
        parameters = [parameter for parameter in self.parameters if parameter.by_position]
        return parameters[1:] if is_bound and self.has_receiver else parameters


class CallArguments(Struct, frozen=True):
    positional: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    may_have_more: bool = False  # The call spreads a list or a mapping, or a block follows it.
    is_bound: bool = True  # If this is false, the call passes the receiver explicitly, as in `Base.run(self)`.
    text: str = ""  # This is the whole call, without its whitespace.
    fills_last_parameter: bool = False  # A lambda follows the brackets, as in Kotlin.


def why_call_does_not_fit(signature: Signature, call: CallArguments) -> str | None:
    if call.fills_last_parameter:
        if len(signature.parameters) <= signature.has_receiver:
            return "has no parameter for the lambda"
        signature = replace(signature, parameters=signature.parameters[:-1])
    slots = signature.positional(is_bound=call.is_bound)
    if signature.packs_keywords_into_hash and call.keywords:
        call = replace(call, positional=(*call.positional, "{}"), keywords=())
    if signature.has_receiver and call.is_bound and not (signature.parameters or signature.takes_more_positions):
        return "has no parameter for the object that it is called on"
    if len(call.positional) > len(slots) and not signature.takes_more_positions:
        return f"takes at most {len(slots)} by position, and is given {len(call.positional)}"
    for parameter, argument in zip(slots, call.positional, strict=False):
        if _literal_mismatches_type(argument, parameter.type):
            return f"takes `{parameter.type}` for `{parameter.name}`"
    filled = slots[: len(call.positional)]
    unfilled = slots[len(call.positional) :] + [p for p in signature.parameters if not p.by_position]
    for keyword in call.keywords:
        if any(p.name == keyword and p.by_keyword for p in filled):
            return f"is given `{keyword}` twice"
        if not signature.takes_more_keywords and not any(p.name == keyword and p.by_keyword for p in unfilled):
            return f"has no keyword `{keyword}`"
    missing = [p for p in unfilled if p.is_required and not (p.by_keyword and p.name in call.keywords)]
    if missing and not call.may_have_more:
        return "needs " + ", ".join(f"`{p.name or p.type}`" for p in missing)
    return None


def describe_shifted_argument(old: Signature, new: Signature, call: CallArguments) -> str | None:
    """Return how an argument that was written for the old signature now lands in another parameter."""
    before, after = (signature.positional(is_bound=call.is_bound) for signature in (old, new))
    old_names, new_names = ({parameter.name for parameter in signature.parameters} for signature in (old, new))
    for old_slot, new_slot, _ in zip(before, after, call.positional, strict=False):
        if old_slot.name != new_slot.name and (old_slot.name in new_names or new_slot.name in old_names):
            return f"takes `{new_slot.name}` where the call passes `{old_slot.name}`"
    if call.fills_last_parameter and old.parameters and new.parameters:
        was, now = old.parameters[-1].name, new.parameters[-1].name
        if was != now and was in new_names:
            return f"takes `{now}` where the call passes `{was}`"
    return None


def did_types_change(old: Signature, new: Signature, call: CallArguments) -> bool:
    slots = zip(*(s.positional(is_bound=call.is_bound) for s in (old, new)), call.positional, strict=False)
    return old.result != new.result or any(before.type != after.type for before, after, _ in slots)


def is_compatible_override(override: Signature, base: Signature) -> bool:
    """Return whether an override accepts both the shortest and the longest call that its base accepts."""
    slots = base.positional(is_bound=True)
    named = [p for p in base.parameters if not p.by_position]
    shortest = CallArguments(("",) * sum(p.is_required for p in slots), tuple(p.name for p in named if p.is_required))
    longest = CallArguments(("",) * len(slots), tuple(p.name for p in named))
    return not why_call_does_not_fit(override, shortest) and not why_call_does_not_fit(override, longest)


def _literal_mismatches_type(argument: str, declared: str) -> bool:
    """Detect a number literal passed as a string, or the reverse. Other arguments' types are not known here."""
    if _NUMBER_LITERAL.fullmatch(argument):
        return bool(_STRING_TYPE.fullmatch(declared))
    return bool(_STRING_LITERAL.fullmatch(argument) and _NUMBER_TYPE.fullmatch(declared))
