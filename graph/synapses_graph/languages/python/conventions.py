"""Give a type to what applications leave unannotated but always name alike, such as `request.user` or `session.query`.

Each guess leads into a dependency's stub or to a member that a framework generates. So it resolves to nothing in a
project that does not use that framework.
"""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child
from synapses_graph.languages.python.initializers import PythonInitializers
from synapses_graph.languages.python.values import UNDECLARED_OPS, last_name, string_content
from synapses_graph.languages.scopes import Scope
from synapses_graph.model import SymbolKind

# A framework generates these members. No class can declare them, as they are not identifiers.
FACTORY_PRODUCT, SERVED_INSTANCE, SERVED_QUERYSET = "<product>", "<instance>", "<queryset>"
NAMESAKE = "<namesake>"  # This hidden class has the fields of its type argument, if that is a model.
_MEMBER_BY_PARAMETER = {"obj": SERVED_INSTANCE, "instance": SERVED_INSTANCE, "queryset": SERVED_QUERYSET}
_serves_a_model = re.compile(r"(?:Admin|Inline|Serializer|Filter|FilterSet|View|ViewSet|Resource)$").search
_METHODS_TAKING_A_MODEL = ("query", "get", "get_one")
_METHODS_TAKING_A_STATEMENT = ("execute", "exec", "scalar", "scalars")
_is_request = re.compile(r"""(?:^|\.)request$|["']request["'][\])]$""").search
_assigns_from_class = re.compile(
    rb"\w+ = (?:await )?(?!\w*models\.)([a-z]\w*)\.(?:[a-z]\w*\.)*[A-Z][a-z]\w*(?<!Factory)[.(](?!objects|query)"
).match
_MAX_BINDINGS = 8
_is_session_name = re.compile(r"\w*(?:session|Session)|_?(?:db|sess)").fullmatch


class PythonConventions(PythonInitializers):
    _namesakes: dict[str, int]  # It maps the names of variables to rows, and NAMESAKE to the row of the hidden class.

    def _from_module(self, module: str, name: str) -> int:
        return self.table.member(self.table.add(Op.MODULE, module), name)

    def labelled_model(self, label: str) -> int:
        """Return the row of the Django model that has a label such as `shop.Order`."""
        return self.table.member(self.table.instance(self._from_module("django.apps.registry", "Apps")), label)

    def conventional_attribute(self, subject: Node, receiver: int, name: str) -> int:
        if name == "user" and _is_request(self.source_text(subject)):
            return self._with_user_model(self.table.member(receiver, name))
        if self.table.rows[receiver][0] in UNDECLARED_OPS and subject.type == "identifier":
            variable = self.source_text(subject)
            if (namesake := self._namesakes.get(variable)) is None:
                namesake = self._namesakes[variable] = self.within(self.file_scope, partial(self._namesake, variable))
            if namesake and not self._is_from_other_class(variable):
                receiver = self.table.first(receiver, namesake)
        return self.table.member(receiver, name)

    def _is_from_other_class(self, variable: str) -> bool:
        """After `customer = stripe.Customer.retrieve()`, the variable is not the project's `Customer`."""
        nodes = (binding.node for binding in self.scope.bindings.get(variable, ())[:_MAX_BINDINGS])
        made = (_assigns_from_class(self.source, *node.byte_range) for node in nodes if node is not None)
        return any(found and found[1].decode() in self.file_scope.bindings for found in made)

    def _namesake(self, name: str) -> int:
        """Return the row of a stand-in for the class that a variable such as `current_order` is named after."""
        words, bindings = name.rstrip("0123456789_").title().split("_"), self.file_scope.bindings
        class_names = ["".join(words[start:]) + plural for start in range(len(words)) for plural in ("", "s")]
        rows = [self.bound_expr(bindings[class_name][-1]) for class_name in class_names if class_name in bindings]
        if not rows and "models" in bindings:
            written = (class_name for class_name in class_names if f"models.{class_name}".encode() in self.source)
            rows = [self.table.member(self.bound_expr(bindings["models"][-1]), class_name) for class_name in written]
        if not rows or not words[-1] or not self._may_be_model(rows[0]):
            return UNKNOWN
        if NAMESAKE not in self._namesakes:
            self._namesakes[NAMESAKE] = self.table.symbol(self.define_hidden(SymbolKind.CLASS, NAMESAKE).ordinal)
        stand_in = self.table.add(Op.INDEX, operands=(self._namesakes[NAMESAKE], rows[0]))
        return self.table.inferred(self.table.instance(stand_in))

    def _may_be_model(self, row: int) -> bool:
        op, name, _, operands = self.table.rows[row]
        if op == Op.MEMBER:
            return self._may_be_model(operands[0])
        return not name.startswith(("django.", "sqlalchemy.")) if op == Op.MODULE else op == Op.SYMBOL

    def _with_user_model(self, row: int) -> int:
        if not (self.table.is_unknown(row) or b"django" in self.source or b"rest_framework" in self.source):
            return row
        model = self.table.add(Op.CALL, operands=(self._from_module("django.contrib.auth", "get_user_model"),))
        # The row of `user` stays an operand even if its receiver is unknown, so that the use keeps its name.
        return self.table.add(Op.EITHER, operands=(row, self.table.inferred(self.table.instance(model))))

    def conventional_call(self, callee: Node, arguments: list[Node], row: int) -> int:
        name = last_name(callee)
        if name.endswith("Factory"):
            return self.table.first(self.table.call_method(self.lower(callee), FACTORY_PRODUCT), row)
        if name == "get_model" and arguments and all(argument.type == "string" for argument in arguments):
            return self.table.first(self.labelled_model(".".join(map(string_content, arguments))), row)
        if name == "getattr" and len(arguments) > 1 and string_content(arguments[1]).isidentifier():
            return self.table.inferred(self.table.member(self.lower(arguments[0]), string_content(arguments[1])))
        if arguments and _is_session_call(name, last_name(child(callee, "object")), arguments[0]):
            method = self.table.member(self.table.instance(self._from_module("sqlalchemy.orm", "Session")), name)
            if not self.table.is_unknown(argument := self.lower(arguments[0])):
                return self.table.first(row, self.table.inferred(self.table.add(Op.CALL, operands=(method, argument))))
        return row

    def undeclared_parameter_value(self, name: str, scope: Scope) -> int:
        """An admin's, serializer's or view's method is given an instance or the rows of the class's model."""
        if name in ("instance", "target") and (sender := self.senders.get(scope.owner)) is not None:
            return self.table.inferred(self.table.instance(self.lower(sender)))
        if name not in _MEMBER_BY_PARAMETER and name not in ("form", "serializer"):
            return UNKNOWN
        owner = self.drafts[self.drafts[scope.owner].definition.parent]
        if owner.bases and _serves_a_model(owner.definition.name):
            if name in ("form", "serializer"):
                return self.table.inferred(self.table.call_method(self.table.symbol(owner.ordinal), f"get_{name}"))
            return self.table.inferred(self.table.member(self.table.symbol(owner.ordinal), _MEMBER_BY_PARAMETER[name]))
        return UNKNOWN


def _is_session_call(method: str, receiver: str, argument: Node) -> bool:
    if method in _METHODS_TAKING_A_STATEMENT:
        return argument.type != "string" and _is_session_name(receiver) is not None
    name = last_name(argument) if argument.type != "call" else ""
    is_class = name[:1].isupper() and not name.isupper()
    return method in _METHODS_TAKING_A_MODEL and is_class and _is_session_name(receiver) is not None
