"""The base class of operations, and how they are found."""

import inspect
import pkgutil
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cache
from importlib import import_module
from operator import attrgetter
from types import ModuleType
from typing import Annotated, Any, ClassVar, get_args, get_origin

from msgspec import Struct, structs

from synapses import operations
from synapses.operations.base.arguments import OperationParameter, ValueType
from synapses.operations.base.tools import ToolAction
from synapses.project import Project
from synapses_graph.context.reply import Reply


class HelpTopic(Enum):
    """A heading of `synapses --help`, with the command that is listed first under it."""

    SETUP = "Start here", "init"
    CODE_QUERIES = "Ask about the code", "context"
    KNOWLEDGE = "What the team knows", "rules"
    TEAM = "Many agents", "claim"
    MODEL = "A local model, and the sandbox", "ask"
    UPKEEP = "Upkeep", "index"


class Operation(Struct):
    """A subclass declares one operation, and an instance is one call of it.

    The subclass's docstring is its help. Each field that is annotated with an `Argument` is one of its arguments.
    """

    command: ClassVar[str]  # These are the words after `synapses`, such as "rules upsert".
    topic: ClassVar[HelpTopic]
    examples: ClassVar[Sequence[str]]  # Each is the rest of a command line. The tests run them.
    action: ClassVar[ToolAction | None] = None  # Without an action, the operation is not offered over MCP.
    method: ClassVar[str] = ""  # This is its method of `Project`, such as "rules.upsert". A test compares the two.
    success_field: ClassVar[str] = ""  # The command exits with 1 if this field of the reply's data is false.
    prints_verbatim: ClassVar[bool] = False  # Otherwise a terminal gets the reply as styled Markdown.

    def run(self, project: Project) -> Reply:
        """Call `method`. An operation that has none, or that does more, overrides this."""
        return self.call_method(project)

    def call_method(self, project: Project, **overrides: object) -> Reply:
        method = attrgetter(self.method)(project)
        values = structs.asdict(self) | overrides
        reply: Reply = method(**{name: values[name] for name in inspect.signature(method).parameters})
        return reply


@cache
def get_parameters(operation: type[Operation]) -> Mapping[str, OperationParameter]:
    parameters = {}
    for field in structs.fields(operation):
        if get_origin(field.type) is Annotated:
            hint, argument = get_args(field.type)
            name, default = argument.tool_name or field.name, None if field.required else field.default
            takes_integers = hint == Sequence[int] or _value_type(hint) == "integer"
            parameters[field.name] = OperationParameter(
                field.name, name, _value_type(hint), argument, takes_integers, field.required, default
            )
    return parameters


def _value_type(hint: Any) -> ValueType:
    members = (hint, *get_args(hint))
    if any(get_origin(member) is Sequence for member in members):
        return "array"
    return "boolean" if bool in members else "integer" if int in members or float in members else "string"


@cache
def submodule_names(package: ModuleType) -> list[str]:
    return [module.name for module in pkgutil.iter_modules(package.__path__) if not module.ispkg]


def operations_in_module(module_name: str) -> list[type[Operation]]:
    """Import only that module, so that a command does not wait for all the others to load."""
    module = import_module(f"{operations.__name__}.{module_name}")
    classes = (value for value in vars(module).values() if isinstance(value, type) and issubclass(value, Operation))
    declared = [each for each in classes if each.__module__ == module.__name__ and hasattr(each, "command")]
    if not declared or any(operation.command.split()[0] != module_name for operation in declared):
        raise TypeError(f"{module.__name__} must declare operations of the command `{module_name}`, and no others")
    return declared


def all_operations() -> list[type[Operation]]:
    return [operation for name in submodule_names(operations) for operation in operations_in_module(name)]
