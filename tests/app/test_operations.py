"""An operation is declared once, and the command, the tool and the Python method all agree with that declaration."""

import inspect
import json
import subprocess
import sys
from operator import attrgetter
from pathlib import Path
from typing import Annotated, get_args, get_origin

import pytest
from click.testing import CliRunner
from msgspec import structs

from mcp_session import data_of, text_of, with_client
from synapses import Project, SynapsesError, operations
from synapses.cli.app import app
from synapses.operations.base.operation import (
    Operation,
    all_operations,
    get_parameters,
    operations_in_module,
    submodule_names,
)
from synapses.operations.base.tool_signature import mcp_parameters, mcp_tool_signature
from synapses.operations.base.tools import TOOLS
from workspace import all_commands

OPERATIONS = {operation.command: operation for operation in all_operations()}
PROJECT = Project(Path(__file__).parent)


@pytest.mark.parametrize("command", [command for command, operation in OPERATIONS.items() if operation.method])
def test_method_has_the_declared_names_types_and_defaults(command):
    operation = OPERATIONS[command]
    declared = {
        field.name: (
            get_args(field.type)[0] if get_origin(field.type) is Annotated else field.type,
            inspect.Parameter.empty if field.required else field.default,
        )
        for field in structs.fields(operation)
    }
    parameters = inspect.signature(attrgetter(operation.method)(PROJECT)).parameters
    actual = {name: (parameter.annotation, parameter.default) for name, parameter in parameters.items()}
    differences = {name for name in declared | actual if declared.get(name) != actual.get(name)}
    # An operation's own `run` uses these, or supplies them.
    expected = {
        "context": {"mode", "start", "goal"},
        "export": {"stream"},
        "impact": {"tests"},
        "rules check": {"update_baseline"},
        "rules dismiss-adr": {"id", "title"},
        "state export": {"file"},
    }
    assert differences == expected.get(command, set())
    assert not differences or operation.run is not Operation.run


def test_every_public_method_has_an_operation():
    parts = [name for name, value in vars(Project).items() if isinstance(value, property) and name != "root"]
    holders = {"": Project} | {f"{part}.": type(getattr(PROJECT, part)) for part in parts}
    methods = {
        prefix + name
        for prefix, holder in holders.items()
        for name, value in vars(holder).items()
        if inspect.isfunction(value) and not name.startswith("_")
    }
    assert methods - {operation.method for operation in OPERATIONS.values()} == {
        "rules.update_baseline",
        "claims.renew",
    }


@pytest.mark.parametrize("command", [command for command, operation in OPERATIONS.items() if operation.action])
def test_command_has_a_flag_for_each_argument_of_its_tool(command):
    operation = OPERATIONS[command]
    flags = {flag for parameter in dict(all_commands())[command].params for flag in parameter.opts}
    signature = mcp_tool_signature(operation.action.tool.name)
    assert signature.actions[operation.action.name][1] is operation, "two operations are the same action"
    for parameter in mcp_parameters(operation):
        assert f"--{parameter.tool_name.replace('_', '-')}" in flags
        assert signature.parameters[parameter.tool_name].type == parameter.type


def test_context_command_takes_the_arguments_of_every_mode():
    of_tool = {each.tool_name for op in OPERATIONS.values() if _is_context_mode(op) for each in mcp_parameters(op)}
    assert of_tool - {each.tool_name for each in get_parameters(OPERATIONS["context"]).values()} == set()


def _is_context_mode(operation):
    return operation.action and operation.action.tool.name == "get_context"


def test_values_that_the_shell_offers_are_those_that_the_operation_takes(shop):
    """The declarations spell them out, as importing their homes would slow every start."""
    for command, field, call in [
        ("search", "mode", lambda: shop.search("x", mode="?")),
        ("export", "format", lambda: shop.exported("?")),
        ("memory save", "kind", lambda: shop.memory.save("x", kind="?")),
        ("tasks update", "status", lambda: shop.tasks.update("x", status="?")),
    ]:
        argument = get_parameters(OPERATIONS[command])[field].argument
        with pytest.raises(SynapsesError, match=f"choose from {', '.join(argument.choices or argument.completions)}$"):
            call()


NEW_OPERATION = '''
"""A trial."""
from typing import Annotated
from synapses.operations.base.arguments import Argument
from synapses.operations.base.operation import Operation, HelpTopic
from synapses.operations.base.tools import CONTEXT_TOOL, ToolAccess, ToolAction
from synapses_graph.context.reply import Reply

class Greet(Operation):
    """Greet the project."""
    command, topic, examples = "greet", HelpTopic.CODE_QUERIES, ("--times 2",)
    action = ToolAction(CONTEXT_TOOL, ToolAccess.READ, "greet", "a greeting")
    times: Annotated[int, Argument("How often.")] = 1

    def run(self, project):
        return Reply(project.root.name * self.times, {})
'''


@pytest.fixture
def declare(tmp_path, monkeypatch):
    monkeypatch.setattr(operations, "__path__", [*operations.__path__, str(tmp_path / "new")])
    (tmp_path / "new").mkdir()
    mcp_tool_signature.cache_clear()
    submodule_names.cache_clear()
    yield lambda name: (tmp_path / "new" / f"{name}.py").write_text(NEW_OPERATION)
    mcp_tool_signature.cache_clear()
    sys.modules.pop("synapses.operations.greet", None)
    submodule_names.cache_clear()


def test_one_new_file_gives_a_command_and_a_tool_action(shop, declare):
    declare("greet")
    assert "Greet the project." in CliRunner().invoke(app, ["--help"]).output
    assert CliRunner().invoke(app, ["greet", "--times", "2", "--path", str(shop.root)]).output == shop.root.name * 2
    signature = mcp_tool_signature("get_context")
    properties = signature.input_schema()["properties"]
    assert ("greet" in properties["mode"]["enum"], properties["times"]["type"]) == (True, "integer")
    call = signature.build_operation(signature.convert_arguments({"mode": "greet", "times": "3"}))
    assert call.run(shop).markdown == shop.root.name * 3


def test_operation_in_a_file_of_another_name_is_refused(declare):
    declare("hello")
    with pytest.raises(TypeError, match="must declare operations of the command `hello`"):
        operations_in_module("hello")


@pytest.mark.parametrize(
    ("tool", "name", "sent", "meant"),
    [
        *[("search", "limit", sent, 5) for sent in ("5", " 5 ", "5.0", 5.0)],
        ("tasks", "priority", "-2", -2),
        ("rules", "transitive", "True", True),
        ("rules", "transitive", "false", False),
        ("get_context", "intent", "Debug", "debug"),
        ("get_context", "entity", "vat", ["vat"]),
        ("get_context", "task", ["vat"], "vat"),
        ("search", "query", '["a"]', '["a"]'),
        ("search", "query", "null", "null"),
        ("rules", "id", 7, "7"),
        *[("rules", "supersedes", sent, ["7", "8"]) for sent in ([7, "8"], "[7, 8]")],
        ("rules", "supersedes", "[7]", ["7"]),
        ("tasks", "targets", "[2024]", ["[2024]"]),
        *[("rules", "no_cycles", sent, ["true"]) for sent in (True, "true", [True])],
        *[
            ("rules", "to", sent, ["a.py", "b/**"])
            for sent in (
                '["a.py", "b/**"]',
                ' [\n "a.py",\n "b\\/**"\n]\n',
                "['a.py', 'b/**',]",
                '"a.py", "b/**"',
                ['["a.py"]', "b/**"],
                json.dumps('["a.py", "b/**"]'),
            )
        ],
        ("rules", "to", "[a.py, b/**]", ["a.py, b/**"]),
        *[("rules", "to", path, [path]) for path in ("[id]", "[...slug]/page.tsx", "[ab]*.py", "[0-9]", "{a,b}/**")],
        *[("rules", "to", sent, None) for sent in (None, "", [], [""], "[]", "null", '[""]')],
        *[("rules", "no_cycles", sent, None) for sent in (False, "false")],
        *[("search", "limit", sent, None) for sent in ("", "null")],
        ("tasks", "ttl", "0", None),
    ],
)
def test_value_is_taken_for_what_it_means(tool, name, sent, meant):
    assert mcp_tool_signature(tool).convert_arguments({name: sent}).get(name) == meant


@pytest.mark.parametrize(
    ("tool", "name", "sent"),
    [
        *[("search", "limit", sent) for sent in ("five", "5.5", 5.5, True, [5, 6], "9" * 5000, float("inf"))],
        ("rules", "transitive", "maybe"),
        *[
            ("rules", "to", sent)
            for sent in (
                '["a.py"',
                '["a.py", 1]',
                '[["a.py"]]',
                '{"a": 1}',
                {"a": 1},
                True,
                '[\\"a\\"]',
                '["a",' * 9999,
            )
        ],
    ],
    ids=lambda value: str(value)[:20],
)
def test_unclear_value_is_refused(tool, name, sent):
    with pytest.raises(SynapsesError, match=f"`{name}` must be"):
        mcp_tool_signature(tool).convert_arguments({name: sent})


@pytest.mark.parametrize(
    ("tool", "sent", "meant"),
    [
        ("search", "path", "scope"),
        ("search", "pattern", "query"),
        ("search", "maxResults", "limit"),
        ("search", "qeury", "query"),
        ("get_context", "query", "task"),
        ("get_context", "symbol", "entity"),
        ("get_context", "tier", "brain_tier"),
        ("get_context", "max_tokens", "token_budget"),
        ("get_impact", "path", "files"),
        ("get_impact", "symbols", "symbol"),
        ("memory", "text", "content"),
        ("tasks", "files", "targets"),
        ("ask", "question", "prompt"),
    ],
)
def test_hint_names_the_argument_that_was_meant(tool, sent, meant):
    with pytest.raises(SynapsesError, match=f"the nearest is `{meant}`"):
        mcp_tool_signature(tool).convert_arguments({sent: "x"})


@pytest.mark.parametrize("tool", TOOLS)
def test_argument_like_no_other_gets_the_list(tool):
    with pytest.raises(SynapsesError, match=r"unknown argument 'zebra'; the arguments are .*format, root$"):
        mcp_tool_signature(tool).convert_arguments({"zebra": 1})


@pytest.mark.parametrize("name", ["may_weaken", "update_baseline", "baseline"])
def test_agent_cannot_send_what_is_for_the_user(name):
    with pytest.raises(SynapsesError, match="unknown argument"):
        mcp_tool_signature("rules").convert_arguments({"action": "check", name: True})


def test_sloppy_calls_store_clean_rules_through_both_front_ends(shop):
    async def scenario(client):
        assert len((await data_of(client, "search", query="amount", mode="exact", limit="2"))["results"]) == 2
        await text_of(client, "rules", {"action": "upsert", "id": "a", "to": '["shop/tax.py"]', "no_cycles": False})
        await text_of(client, "rules", {"action": "upsert", "id": "b", "no_cycles": True, "title": ""})
        await text_of(client, "rules", {"action": "upsert", "id": "x", "to": '["shop/tax.py"'}, is_error=True)
        assert "needs `phase`" in await text_of(client, "tasks", {"action": "set_phase"}, is_error=True)

    with_client(shop, scenario)
    assert shop.run("rules", "upsert", "c", "--layers", '["shop/web.py", "shop/tax.py"]').returncode == 0
    assert json.loads((shop.root / "synapses.json").read_text())["rules"] == [
        {"id": "a", "to": "shop/tax.py"},
        {"id": "b", "no_cycles": True},
        {"id": "c", "layers": ["shop/web.py", "shop/tax.py"]},
    ]


def test_help_loads_every_command_without_the_code_that_runs_them():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "synapses", "-h"], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    costly = {"watchdog", "numpy", "mcp", "sqlalchemy", "tree_sitter", "rich", "synapses_graph.sources.redaction"}
    assert ("click" in loaded, loaded & costly) == (True, set())
