"""Read the macros with which a Rails class names its own methods: callbacks, filters, validations and handlers."""

import re
from functools import partial

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.grammar import subnodes
from synapses_graph.languages.ruby.classes import CLASS_METHODS
from synapses_graph.languages.ruby.conventions import CALLBACK, Place
from synapses_graph.languages.ruby.model_macros import RubyModelMacros
from synapses_graph.languages.ruby.syntax import Call, keywords, literal_name, literal_names
from synapses_graph.model import EdgeKind

_CALLBACK = re.compile(r"(?:(?:skip|prepend|append)_)?(?:before|after|around)_(\w+)|validate|validates(?:_\w+)?")
_NAMES_ATTRIBUTES = frozenset({
    "accepts_nested_attributes_for", "attr_readonly", "encrypts", "normalizes", "serialize", "has_secure_token",
    "helper_method", "setup", "teardown", "periodically", "memoize",
})  # fmt: skip
_NAMES_IN_OPTIONS_ONLY = frozenset({"rescue_from", "rate_limit", "protect_from_forgery", "layout", "discard_on"})
_METHOD_OPTIONS = ("if", "unless", "only", "except")
# In a validation's own options, as in `uniqueness: {scope: :user_id}`, a symbol under one of these is a method.
_VALIDATION_OPTIONS = frozenset({
    "if", "unless", "scope", "in", "within", "minimum", "maximum", "greater_than", "greater_than_or_equal_to",
    "less_than", "less_than_or_equal_to", "equal_to", "other_than",
})  # fmt: skip
_RECORD_EVENTS = ("validation", "save", "create", "update", "destroy", "commit")


class RubyCallbacks(RubyModelMacros):
    def read_callback(self, call: Call) -> None:
        """The call is in a class's body."""
        name = call.name.rstrip("!")
        if name in ("set_callback", "skip_callback"):
            self.use_own_methods(
                *(node for node, word in call.names()[1:] if word not in ("before", "after", "around"))
            )
        elif (callback := _CALLBACK.fullmatch(name)) or name in _NAMES_ATTRIBUTES:
            self.use_own_methods(*(argument for argument in call.arguments if argument.type != "string"))
            event = callback[1] or "" if callback else ""
            if name.endswith(("before_action", "around_action")):
                self._note_filters(call)
            elif name == "validate" or event.startswith(_RECORD_EVENTS):
                self._note_record_callbacks(call, event or "validation")
        elif name not in _NAMES_IN_OPTIONS_ONLY:
            return
        options = call.options()
        self.use_own_methods(*map(options.get, _METHOD_OPTIONS))
        if name in ("rescue_from", "rate_limit"):
            self.use_own_methods(options.get("with"), options.get("by"))
        elif name == "layout":
            self._read_layout(call)
        elif name.startswith("validates"):
            self._read_validations(call)

    def read_callback_in_macro(self, call: Call) -> None:
        """A project's own macro is a method of the class, or of a concern's `ClassMethods`."""
        context = self.context
        names = context.self_class.declaration.full_names if context.self_class else ()
        is_in_concern = any(name.endswith(CLASS_METHODS) for name in names)
        holders = (opening for opening in context.nesting if opening.definition.name != CLASS_METHODS)
        if (
            _CALLBACK.fullmatch(call.name)
            and (context.self_is_class or is_in_concern)
            and (owner := next(holders, None))
        ):
            for node, name in call.names():
                self.use(EdgeKind.REFERENCES, node, partial(self._method_of_instances, owner, name))

    def _method_of_instances(self, owner: DefinitionDraft, name: str) -> int:
        return self.table.member(self.table.instance(self.table.self_type(self.class_expr(owner))), name)

    def macro_devise(self, call: Call) -> None:
        """Keep the modules that a model lists, and with a slash before each its OmniAuth providers."""
        earlier = (self.context.owner.declaration.literals or {}).get("devise", "") if self.context.owner else ""
        providers = literal_names([listed] if (listed := call.options().get("omniauth_providers")) else [])
        words = [*(name for _, name in call.names()), *(f"/{name}" for _, name in providers)]
        self.set_class_literal("devise", " ".join([earlier, *words]))

    def set_class_literal(self, key: str, value: str) -> None:
        if owner := self.context.owner:
            owner.declaration.literals = {**(owner.declaration.literals or {}), key: value}

    def _note_filters(self, call: Call) -> None:
        """A filter that is skipped under a condition may still run."""
        options = call.options()
        limit = next((key for key in ("only", "except") if key in options), "")
        actions = [action for _, action in literal_names([options[limit]])] if limit else []
        if not (call.name.startswith("skip_") and ("if" in options or "unless" in options)):
            for _, name in call.names():
                self.set_class_literal(f"{call.name} {name}", " ".join([limit, *actions]))

    def _note_record_callbacks(self, call: Call, event: str) -> None:
        on = call.options().get("on")
        events = [word for _, word in literal_names([on] if on else [])] or [event.removesuffix("_commit")]
        for _, name in call.names():
            self.set_class_literal(f"{CALLBACK} {call.name} {name}", " ".join(events))

    def _read_layout(self, call: Call) -> None:
        """A symbol names a method that chooses the layout."""
        is_named = call.first is not None and call.first.type == "string"
        self.set_class_literal("layout", literal_name(call.first) if is_named else "")
        self.use_own_methods(None if is_named else call.first)

    def _read_validations(self, call: Call) -> None:
        for key, name, value in keywords(call.arguments):
            is_nested = value is not None and value.type == "hash"
            for _, option, given in keywords(subnodes(value)) if is_nested else [(key, name, value)]:
                is_method = given is not None and (given.type == "simple_symbol" or option in ("if", "unless", "scope"))
                if option in _VALIDATION_OPTIONS and is_method:
                    self.use_own_methods(given)
            if call.name.rstrip("!") == "validates":
                self.add_written_name(key, name, Place.VALIDATOR, self.this)
