"""Tie the names that `dispatch`, `commit` and the `map` helpers of Vuex are given to the store's own functions."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes
from synapses_graph.languages.scopes import LazyExpr
from synapses_graph.languages.typescript.values import FUNCTION_NODE_TYPES, unquote
from synapses_graph.languages.typescript.vue.members import is_default_export, key_of
from synapses_graph.languages.typescript.vue.names import global_key, in_store
from synapses_graph.languages.typescript.vue.options import VueOptions
from synapses_graph.model import EdgeKind, SymbolKind

_GROUPS = ("actions", "mutations", "getters")
_GROUP_BY_HELPER = {"mapActions": "actions", "mapMutations": "mutations", "mapGetters": "getters"}
_GROUP_BY_METHOD = {"dispatch": "actions", "commit": "mutations"}
_STORE_METHOD = re.compile(r"(?:(?:[\w$.]*[sS]tore|context|ctx)\.)?(dispatch|commit)")


class VuexNames(VueOptions):
    def on_object(self, node: Node, captures: Captures) -> None:
        super().on_object(node, captures)
        is_candidate = self.may_use_vue and node.id in self.drafts_by_node and node.id not in self.roles
        if is_candidate and node.type == "object" and (group := self._group_of(node)) in _GROUPS:
            for part in children_of_type(node, "method_definition", "pair"):
                function = child(part, "value") or part
                if function is part or function.type in FUNCTION_NODE_TYPES:
                    self.publish_global(in_store(group, key_of(part)), partial(self.lower, function))

    def _group_of(self, node: Node) -> str:
        """A group is named by its key, its variable or its file."""
        if is_default_export(node):
            return self.path.rpartition("/")[2].partition(".")[0]
        return unquote(child(node.parent, "key") or child(node.parent, "name"))

    def publish_global(self, member: str, make: LazyExpr) -> None:
        holder = self.define_hidden(SymbolKind.CLASS, "")
        self.set_member(holder, member, make)
        self.published[global_key(member)].append(self.table.symbol(holder.ordinal))

    def use_store_method(self, call: Node, callee: str) -> None:
        name = child(call, "arguments", 0)
        if name is not None and name.type == "string" and (found := _STORE_METHOD.fullmatch(callee)):
            self.use(EdgeKind.REFERENCES, name, partial(self._named, _GROUP_BY_METHOD[found[1]], unquote(name)))

    def map_from_vuex(self, call: Node, helper: str) -> LazyExpr:
        """The names may follow that of their module, as in `mapActions("user", ["login"])`."""
        first, mapped = child(call, "arguments", 0), self.define_hidden(SymbolKind.CLASS, "")
        module = f"{unquote(first)}/" if first is not None and first.type == "string" else ""
        for part in subnodes(child(call, "arguments", -1)) if helper in _GROUP_BY_HELPER else ():
            if (name := child(part, "value") or part).type == "string":
                make = partial(self._named, _GROUP_BY_HELPER[helper], module + unquote(name))
                self.use(EdgeKind.REFERENCES, name, make)
                self.set_member(mapped, key_of(part), make)
        return partial(self.instance_of, mapped)

    def _named(self, group: str, name: str) -> int:
        return self.table.add(Op.NAME, in_store(group, name))
