"""Whether a call's arguments fit a signature, by count and keyword, in terms that no longer depend on the language."""

import re

from msgspec import Struct
from msgspec.structs import replace

_NUMBER, _TEXT = re.compile(r"-?\d[\w.]*"), re.compile(r'"(?:[^"\\]|\\.)*"')
_NUMBER_TYPE = re.compile(r"(?i)(?:u?(?:int|long|short|byte)\d*|integer|float\d*|double|number|[iuf]\d+|[iu]size)")
_TEXT_TYPE = re.compile(r"(?i)&?str(?:ing)?")


class Parameter(Struct, frozen=True):
    name: str
    is_required: bool = True
    by_position: bool = True
    by_keyword: bool = False
    type: str = ""  # As written, where the compiler holds a call to it.


class Signature(Struct, frozen=True):
    parameters: tuple[Parameter, ...] = ()
    takes_more_positions: bool = False
    takes_more_keywords: bool = False
    packs_keywords: bool = False  # Ruby passes them to a method that has none as one more argument, a hash.
    has_receiver: bool = False  # A call on an object fills the first parameter.
    decorators: frozenset[str] = frozenset()  # Those that might pass arguments of their own.
    result: str = ""  # What else of the header concerns a caller, such as the return type.

    def positional(self, *, is_bound: bool) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.by_position][is_bound and self.has_receiver :]


class Arguments(Struct, frozen=True):
    positions: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    may_have_more: bool = False  # It spreads a list or a mapping, or a block follows it.
    is_bound: bool = True  # Otherwise it passes the receiver itself, as in `Base.run(self)`.
    text: str = ""  # The whole call, without its spaces.


def misfit(signature: Signature, call: Arguments) -> str | None:
    """Return why the call cannot work, or None if it may."""
    slots = signature.positional(is_bound=call.is_bound)
    if signature.packs_keywords and call.keywords:
        call = replace(call, positions=(*call.positions, "{}"), keywords=())
    if signature.has_receiver and call.is_bound and not (signature.parameters or signature.takes_more_positions):
        return "has no parameter for the object that it is called on"
    if len(call.positions) > len(slots) and not signature.takes_more_positions:
        return f"takes at most {len(slots)} by position, and is given {len(call.positions)}"
    for parameter, argument in zip(slots, call.positions, strict=False):
        if _clashes(argument, parameter.type):
            return f"takes `{parameter.type}` for `{parameter.name}`"
    filled = slots[: len(call.positions)]
    unfilled = slots[len(call.positions) :] + [each for each in signature.parameters if not each.by_position]
    for keyword in call.keywords:
        if any(each.name == keyword and each.by_keyword for each in filled):
            return f"is given `{keyword}` twice"
        if not signature.takes_more_keywords and not any(each.name == keyword and each.by_keyword for each in unfilled):
            return f"has no keyword `{keyword}`"
    missing = [each for each in unfilled if each.is_required and not (each.by_keyword and each.name in call.keywords)]
    if missing and not call.may_have_more:
        return "needs " + ", ".join(f"`{each.name or each.type}`" for each in missing)
    return None


def displaced(old: Signature, new: Signature, call: Arguments) -> str | None:
    """Return how an argument that was written for the old signature now lands in another parameter."""
    before, after = (signature.positional(is_bound=call.is_bound) for signature in (old, new))
    old_names, new_names = ({each.name for each in signature.parameters} for signature in (old, new))
    for was, now, _ in zip(before, after, call.positions, strict=False):
        if was.name != now.name and (was.name in new_names or now.name in old_names):
            return f"takes `{now.name}` where the call passes `{was.name}`"
    return None


def has_other_types(old: Signature, new: Signature, call: Arguments) -> bool:
    slots = zip(*(each.positional(is_bound=call.is_bound) for each in (old, new)), call.positions, strict=False)
    return old.result != new.result or any(was.type != now.type for was, now, _ in slots)


def can_stand_for(override: Signature, base: Signature) -> bool:
    """Whether it takes both the shortest and the longest call by position that the base takes."""
    slots = base.positional(is_bound=True)
    named = [each for each in base.parameters if not each.by_position]
    least = Arguments(("",) * sum(p.is_required for p in slots), tuple(p.name for p in named if p.is_required))
    most = Arguments(("",) * len(slots), tuple(each.name for each in named))
    return not misfit(override, least) and not misfit(override, most)


def _clashes(argument: str, declared: str) -> bool:
    """Only a literal's type is known here."""
    if _NUMBER.fullmatch(argument):
        return bool(_TEXT_TYPE.fullmatch(declared))
    return bool(_TEXT.fullmatch(argument) and _NUMBER_TYPE.fullmatch(declared))
