"""Join the arguments of a tool's operations into one flat schema, and turn a call of the tool into an operation."""

import difflib
from collections.abc import Mapping
from functools import cache
from typing import Any

from synapses.operations.base.arguments import AGENT_ARG, Argument, OperationParameter
from synapses.operations.base.conversion import convert_argument
from synapses.operations.base.operation import Operation, all_operations, get_parameters
from synapses.operations.base.tools import TOOLS, McpTool, ToolAccess, ToolAction
from synapses_graph.errors import SynapsesError, quoted, require_choice
from synapses_graph.model import Json

_MIN_NAME_SIMILARITY = 0.7
_COMMON_PARAMETERS = {
    "agent": OperationParameter("agent", "agent", "string", AGENT_ARG),
    "format": OperationParameter("format", "format", "string", Argument("markdown or json")),
    "root": OperationParameter("root", "root", "string", Argument("A worktree", synonyms="worktree")),
}


class ToolSignature:
    def __init__(self, tool: McpTool) -> None:
        self.tool = tool
        offered = [(each.action, each) for each in all_operations() if each.action and each.action.tool is tool]
        offered.sort(key=lambda pair: pair[0].name != tool.default_action)
        self.actions: dict[str, tuple[ToolAction, type[Operation]]] = {pair[0].name: pair for pair in offered}
        self.accesses = {action.access for action, _ in offered}
        self.is_read_only = self.accesses == {ToolAccess.READ}
        self._declared = [parameter for _, operation in offered for parameter in mcp_parameters(operation)]
        self.parameters = {tool.selector: self._action_parameter()} if tool.selector else {}
        # Where actions share a name, the first that has a brief description describes it for all.
        for parameter in sorted(self._declared, key=lambda parameter: not parameter.argument.brief):
            self.parameters.setdefault(parameter.tool_name, parameter)
        self._unlisted = {name for name, each in self.parameters.items() if each.argument.mcp == "unlisted"}
        self._unlisted |= ({"agent"} - self.parameters.keys()) | (set() if self.is_read_only else {"token_budget"})
        self.parameters |= _COMMON_PARAMETERS

    def _action_parameter(self) -> OperationParameter:
        briefs = [f"{name}: {action.brief}" for name, (action, _) in self.actions.items() if action.brief]
        selector, default = self.tool.selector, self.tool.default_action
        description = ". ".join(briefs) or (f"Default {default}" if default else "Which call")
        return OperationParameter(selector, selector, "string", Argument(description, choices=self.actions))

    def input_schema(self) -> Json:
        """Return a schema with no unions or references, as some clients accept no other kind."""
        properties = {name: _json_schema(each) for name, each in self.parameters.items() if name not in self._unlisted}
        if self.tool.selector:
            required = [] if self.tool.default_action else [self.tool.selector]
        else:
            required = [name for name, parameter in self.parameters.items() if parameter.is_required]
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})

    def convert_arguments(self, sent: Mapping[str, Any]) -> Json:
        """Models fill unused arguments with null or an empty value, so those count as not given and erase nothing."""
        # A packet asks for its handle in the follow-up, which may be a call of a tool that has no use for it.
        sent = {name: value for name, value in sent.items() if name != "handle" or name in self.parameters}
        for name in sorted(sent.keys() - self.parameters.keys()):
            raise SynapsesError(f"unknown argument {quoted(name)}; {self._unknown_argument_hint(name)}")
        values = {}
        for name, value in sent.items():
            parameter = self.parameters[name]
            if value in ("", []) or (value == "null" and parameter.type != "string"):
                continue
            converted = convert_argument(parameter, value)
            if converted not in (None, [], [""]) and (converted or parameter.argument.coercion != "duration"):
                values[name] = converted
        return values

    def _unknown_argument_hint(self, unknown: str) -> str:
        meanings = {_fold_arg_name(name): name for name in self.parameters}
        for parameter in (*self._declared, *_COMMON_PARAMETERS.values()):
            for word in (parameter.field, *parameter.argument.synonyms.split(), *parameter.argument.flags.split()):
                meanings.setdefault(_fold_arg_name(word), parameter.tool_name)
        if nearest := difflib.get_close_matches(_fold_arg_name(unknown[:100]), meanings, 1, _MIN_NAME_SIMILARITY):
            return f"the nearest is `{meanings[nearest[0]]}`"
        return f"the arguments are {', '.join(name for name in self.parameters if name not in self._unlisted)}"

    def selected_action(self, values: Json) -> ToolAction:
        name = values.get(self.tool.selector, self.tool.default_action)
        if name not in self.actions:
            raise SynapsesError(f"`{self.tool.selector}` is required")
        return self.actions[name][0]

    def build_operation(self, values: Json) -> Operation:
        action, operation = self.actions[self.selected_action(values).name]
        own = {parameter.tool_name: parameter for parameter in mcp_parameters(operation)}
        unused = values.keys() - own.keys() - _COMMON_PARAMETERS.keys() - {self.tool.selector, "token_budget"}
        for name in sorted(unused):
            if values[name] and not self.tool.ignores_unused_arguments:
                raise SynapsesError(f"`{name}` does not go with the action `{action.name}`")
        required = [name for name, each in own.items() if each.is_required or each.field in action.requires]
        if missing := [name for name in required if name not in values]:
            if not self.tool.selector:
                raise SynapsesError(f"`{missing[0]}` is required")
            names = [f"`{name}`" for name in required if name != "agent"]
            needed = f"both {' and '.join(names)}" if len(names) == 2 else " and ".join(names)
            raise SynapsesError(f"the {self.tool.selector} `{action.name}` needs {needed}")
        return operation(**{own[name].field: values[name] for name in own.keys() & values}, **action.fixed_values)


@cache
def mcp_tool_signature(tool_name: str) -> ToolSignature:
    require_choice("tool", tool_name, TOOLS)
    return ToolSignature(TOOLS[tool_name])


def mcp_parameters(operation: type[Operation]) -> list[OperationParameter]:
    return [parameter for parameter in get_parameters(operation).values() if parameter.argument.mcp != "refused"]


def _json_schema(parameter: OperationParameter) -> Json:
    argument = parameter.argument
    schema: Json = {"type": parameter.type, "description": argument.brief or argument.help}
    if parameter.type == "array":
        schema["items"] = {"type": "string"}
    return schema | {"enum": list(argument.choices)} if argument.choices else schema


def _fold_arg_name(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
