"""Give types to the queries of Prisma, Drizzle and tRPC from their shape.

Their clients often come from a context whose type cannot be followed, as in `ctx.db.user.findMany()`.
"""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import BoundParameters
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, nth_parent, subnodes, text_of
from synapses_graph.languages.scopes import NameBinding
from synapses_graph.languages.typescript.enum_objects import TypeScriptEnumObjects
from synapses_graph.languages.typescript.prisma.discovery import SCHEMA_SPECIFIER
from synapses_graph.languages.typescript.shapes import DRIZZLE_TABLES
from synapses_graph.languages.typescript.values import unquote
from synapses_graph.model import EdgeKind, SymbolKind

# Only an ORM's model has the first of these methods. The others need a receiver with a client's name.
_DISTINCTIVE_METHODS = (
    b"findMany findFirst findFirstOrThrow findUnique findUniqueOrThrow "
    b"createMany createManyAndReturn updateMany updateManyAndReturn deleteMany"
).split()
_COMMON_METHODS = (b"create", b"update", b"upsert", b"delete", b"count", b"aggregate", b"groupBy")
QUERY_METHODS = frozenset((*_DISTINCTIVE_METHODS, *_COMMON_METHODS))
_QUERY_METHOD = re.compile(rb"\s*\??\.(?:(%s)|%s)[(<]" % (b"|".join(_DISTINCTIVE_METHODS), b"|".join(_COMMON_METHODS)))
_CLIENT_NAME = re.compile(rb"(?:[pP]risma\w*(?:\.client)?|(?:\b|_)(?:db|tr?x|transaction|database)|Db|DB)(?:\(\))?!?$")
_TABLE_METHODS = frozenset({"from", "insert", "update", "delete"})
_RESOLVER_CALL = re.compile(rb"\.(?:query|mutation|subscription)\(\s*$")
_INFERRED_TYPE = re.compile(r"\w+\.(?:infer|input|output|TypeOf)")
_ROW_TYPES = ("InferSelectModel", "InferInsertModel", "InferModel")
_MAX_LOOKBEHIND_BYTES = 60


class TypeScriptQueries(TypeScriptEnumObjects):
    def model_access(self, node: Node) -> int:
        """Lower a member that a query's method is read from, such as `prisma.user` or `db.query.users`."""
        method = _QUERY_METHOD.match(self.source, node.end_byte)
        receiver, name = self.receiver_and_name(node) if method else (None, None)
        if method is None or receiver is None or name is None or receiver.type == "this":
            return UNKNOWN
        table, start = self.table, max(receiver.start_byte, receiver.end_byte - _MAX_LOOKBEHIND_BYTES)
        if method[1] and self.source.endswith((b".query", b"._query"), start, receiver.end_byte):
            guess = table.add(Op.PACKAGE, DRIZZLE_TABLES)
        elif method[1] or _CLIENT_NAME.search(self.source, start, receiver.end_byte):
            client = table.instance(table.member(table.add(Op.MODULE, SCHEMA_SPECIFIER), "PrismaClient"))
            guess = table.inferred(client)
        else:
            return UNKNOWN
        if table.is_unknown(typed := self.member_access(node)):
            return table.member(guess, text_of(name))
        # The guess applies only if the receiver's own type has no such member.
        return table.add(Op.LOOKUP, text_of(name), 0, (self._as_search_path(typed), table.member(guess, text_of(name))))

    def use_client(self, callee: Node) -> None:
        """The linker cannot see the receivers of a model that may be a guess, so they are uses of their own."""
        client = child(callee, "object", "object")
        if client is not None and client.type in ("identifier", "member_expression"):
            self.use(EdgeKind.REFERENCES, client)

    def _as_search_path(self, member: int) -> int:
        return self.table.add(Op.SEARCH_PATH, "", 0, self.table.rows[member][3])

    def query_result(self, call: Node, callee: Node, method: str) -> int:
        """Lower a call that is given a table of Drizzle's, as in `db.insert(users)`."""
        arguments = subnodes(child(call, "arguments")) if method in _TABLE_METHODS else []
        if len(arguments) != 1 or arguments[0].type not in ("identifier", "member_expression"):
            return UNKNOWN
        query = self.table.member(self.lower(arguments[0]), "_query")
        selection = child(callee, "object", "arguments", 0) if method == "from" else None
        if selection is not None and not self.table.is_unknown(query):
            query = self.table.add_if_known(Op.CALL, self.table.member(query, "returning"), self.lower(selection))
        return self.table.first(query, self.call(call))

    def bind_signature(self, node: Node, results: list[NameBinding], expected: NameBinding | None) -> BoundParameters:
        bound = super().bind_signature(node, results, expected)
        if not bound or bound[0][0].typed_value is not None:
            return bound
        if "drizzle" in self._libraries and self._shape_by_call and (call := nth_parent(node, 2)) is not None:
            if call.id in self._shape_by_call:  # The callback that declares a table's indexes is given its columns.
                bound[0][1].make_expr = partial(self.shape_of_call, call)
        elif _RESOLVER_CALL.search(self.source, max(node.start_byte - _MAX_LOOKBEHIND_BYTES, 0), node.start_byte):
            schemas = _schemas_in_chain(nth_parent(node, 2))
            if "input" in schemas:
                bound[0][1].make_expr = partial(self._resolver_options, schemas["input"])
            if "output" in schemas and self.scope.parent is not None:
                output = NameBinding(self.scope.parent, -1, partial(self._output_of, schemas["output"]))
                self.expected_returns[self.scope] = output
        return bound

    def _output_of(self, schema: Node) -> int:
        return self.table.value_of(self.table.member(self.lower(schema), "_output"))

    def _resolver_options(self, schema: Node) -> int:
        options = self.define_hidden(SymbolKind.CLASS, "")
        options.fields["input"] = [self.lazy_value(partial(self._output_of, schema), is_declared=True)]
        return self.table.instance(self.table.symbol(options.ordinal))

    def lower_generic_type(self, node: Node) -> int:
        name, declared = unquote(child(node, 0)), super().lower_generic_type(node)
        if name in _ROW_TYPES or _INFERRED_TYPE.fullmatch(name):
            member = "$inferSelect" if name in _ROW_TYPES else "_output"
            inferred = self.table.type_of(self.table.member(self.instance(child(node, -1, 0)), member))
            return self.table.first(inferred, declared)
        return declared


def _schemas_in_chain(call: Node | None) -> dict[str, Node]:
    """Return the argument of each method in a chain such as `procedure.input(a).output(b).query(...)`."""
    schemas: dict[str, Node] = {}
    while (call := child(call, "function", "object")) is not None:
        if (argument := child(call, "arguments", 0)) is not None:
            schemas.setdefault(unquote(child(call, "function", "property")), argument)
    return schemas
