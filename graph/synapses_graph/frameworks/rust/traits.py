"""The methods that Rust calls without naming them, and the `impl` blocks that only a dependency calls."""

from collections.abc import Iterator

from synapses_graph.languages.rust import CONVERSION, TRAIT_CALL, trait_key
from synapses_graph.model import Confidence, EdgeKind, SymbolKind
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import (
    ExternalValue,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    function_values,
    value_type_name,
)
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EntryPointRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.written_names import NameUse

_METHOD_BY_CONVERSION = {"into": "From.from", "?": "From.from", "try_into": "TryFrom.try_from"}
_POINTERS = ("Box", "Rc")  # Each formats and compares as what it holds. The stub's other pointers are their aliases.
_CALLER_BY_TRAIT = {"Drop": "Rust when the value is dropped", "Deref": "Rust to find a member of the target"}


def _impls(use: NameUse, trait: str, argument: str = "") -> tuple[DeclarationRef, ...]:
    return use.resolver.packages.declarations_for_key(use.file.language, trait_key(trait, argument))


def _is_same_type(value: Value, other: Value) -> bool:
    """Two type arguments count as different only if both are known."""
    if isinstance(value, TypeOrInstance) and isinstance(other, TypeOrInstance):
        pairs = zip(value.type_arguments, other.type_arguments, strict=False)
        return value.entity is other.entity and all(_fits(a, b) is not False for a, b in pairs)
    if isinstance(value, ExternalValue) and isinstance(other, ExternalValue):
        return bool(value.name) and value.access_path == other.access_path
    return False


def _fits(actual: ValueSet, declared: ValueSet) -> bool | None:
    """Return None if either type is unknown or generic."""
    if not all(any(map(value_type_name, values)) for values in (actual, declared)):
        return None
    return any(_is_same_type(value, other) for value in actual for other in declared)


def _methods(use: NameUse, owners: ValueSet, method: str) -> Iterator[DeclarationRef]:
    """Yield a method such as `From.from` from each of the project's `impl` blocks for one of these types."""
    trait, _, name = method.partition(".")
    classes = use.resolver.classes
    for owner in owners:
        if isinstance(owner, TypeOrInstance):
            blocks = [
                ancestor.entity for group in classes.ancestry(owner.entity).lookup_groups[:1] for ancestor in group
            ]
        else:
            blocks = list(_impls(use, trait)) if isinstance(owner, ExternalValue) and owner.name else []
        for block in blocks:
            is_candidate = block.is_interface and block.member_row(name) and trait in classes.base_names(block)
            if is_candidate and _fits((owner,), classes.types_extended_by(block)):
                yield from _own_method(use, block, name)


def _own_method(use: NameUse, block: DeclarationRef, name: str) -> list[DeclarationRef]:
    instance = TypeOrInstance(block)
    methods = function_values(use.resolver.classes.member(instance, name, instance))
    return [method.entity for method in methods if method.entity.parent is block and not block.is_library]


def _last_parameter(use: NameUse, method: DeclarationRef) -> ValueSet:
    rows = method.declaration.parameters
    return use.resolver.members.declared_value(method, rows[-1]) if rows else ()


def _use_best(
    use: NameUse, methods: list[DeclarationRef], argument: ValueSet, kind: EdgeKind, *, is_sure: bool
) -> None:
    """Use the methods that take the argument. Of several that might, each is only possible."""
    verdicts = {method: _fits(argument, _last_parameter(use, method)) for method in methods}
    fitting = [method for method in methods if verdicts[method]]
    chosen = fitting or [method for method in methods if verdicts[method] is None]
    confidence = Confidence.EXACT if is_sure and fitting else Confidence.LIKELY
    for method in chosen:
        use.use(method, Confidence.POSSIBLE if len(chosen) > 1 else confidence, kind)


def _is_foreign(value: Value) -> bool:
    return value.entity.is_library if isinstance(value, TypeOrInstance) else bool(value_type_name(value))


def _are_certain(*groups: ValueSet) -> bool:
    return all(len(values) == 1 and not values[0].inferred for values in groups)


def _read_trait_call(use: NameUse) -> None:
    if not _impls(use, trait := use.text.partition(".")[0]):
        return
    receivers = use.subject(0)
    if trait in ("Display", "Debug") and receivers and isinstance(pointer := receivers[0], TypeOrInstance):
        is_pointer = any(map(pointer.is_builtin, _POINTERS)) and pointer.type_arguments
        receivers = pointer.type_arguments[0] if is_pointer else receivers
    methods = list(_methods(use, receivers, use.text))
    if len(methods) == 1 and trait != "PartialEq":  # A derived `PartialEq` may stand beside one for another type.
        use.use(methods[0], Confidence.EXACT if _are_certain(receivers) else Confidence.LIKELY)
    elif methods:
        _use_best(use, methods, use.subject(1), EdgeKind.REFERENCES, is_sure=_are_certain(receivers))


def _read_conversion(use: NameUse) -> None:
    method = _METHOD_BY_CONVERSION.get(use.text, "FromStr.from_str")
    trait, _, name = method.partition(".")
    if not _impls(use, trait):
        return
    target = tuple(value for value in use.subject(1) if not isinstance(value, TypeVariable))
    methods = list(_methods(use, target, method))
    kind = EdgeKind.REFERENCES if use.text == "?" else EdgeKind.CALLS
    if use.text == "parse":
        if methods and all(value_type_name(value) in ("str", "String", "") for value in use.subject(0)):
            use.use(methods[0], Confidence.EXACT if _are_certain(target) else Confidence.LIKELY, kind)
    elif use.text == "?" or any(map(_is_foreign, target)):
        # Most conversions of an error come from a derive macro, and most to a foreign type from its own crate.
        fitting = [method for method in methods if _fits(use.subject(0), _last_parameter(use, method))]
        _use_best(use, fitting, use.subject(0) if fitting else (), kind, is_sure=_are_certain(target))
    elif any(map(value_type_name, target)):
        source = use.subject(0) if methods else ()
        _use_best(use, methods, source, kind, is_sure=_are_certain(source, target))
    else:  # The target is inferred from later code, but few of the project's types convert to more than one other.
        source = tuple(v for v in use.subject(0) if isinstance(v, TypeOrInstance) and not v.entity.is_library)
        blocks = [block for value in source for block in _impls(use, trait, value_type_name(value))]
        methods = [method for block in blocks for method in _own_method(use, block, name)]
        _use_best(use, methods, source, kind, is_sure=False)


def _mark_external_traits(file: SourceFile) -> None:
    loaded, resolver = file.evaluator.file, file.evaluator.resolver
    for ordinal, declaration in enumerate(loaded.outline.declarations):
        if declaration.parent < 0 and declaration.kind is SymbolKind.METHOD:
            block = loaded.entity(declaration.parent)
            for trait in (v for row in block.declaration.bases for v in resolver.members.declared_value(block, row)):
                if _is_foreign(trait):
                    name = value_type_name(trait)
                    caller = _CALLER_BY_TRAIT.get(name, f"code that uses the trait {name}")
                    file.emit(file.evaluator.definition_of(loaded.entity(ordinal)), EntryPointRow(caller))


FRAMEWORK = Framework(
    name="Rust's traits",
    name_readers={TRAIT_CALL: _read_trait_call, CONVERSION: _read_conversion},
    read_file=_mark_external_traits,
)
