"""What a person sees: colours, trees and tables at a real pseudo-terminal; help; completion in real shells."""

import os
import re
import shlex
import subprocess
import sysconfig

import pytest
from click.testing import CliRunner

from synapses.cli.app import app, load_command
from synapses.output.highlight import highlight_lines
from workspace import all_commands, needs_program

EXAMPLES = [line for name in app.list_commands() for line in load_command(name).example_lines()]
COLOUR = re.compile(r"\x1b\[(?:\d+;)*[349]\d[;m]")


def uncoloured(text):
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def test_source_is_highlighted_and_lists_are_trees(shop):
    seen = shop.at_a_terminal("show", "Cart.total")
    assert "\x1b[35mdef\x1b[0m" in seen
    assert "   15          return net + vat(net)\n" in uncoloured(seen)
    assert "─ place_order  shop/checkout.py:4  calls Cart.total\n" in uncoloured(seen)
    assert "```" not in seen


def test_what_was_cut_comes_with_a_command_that_gets_it(project):
    project.write("it's.py", "def long():\n" + "    print('a line of some length')\n" * 300)
    seen = uncoloured(project.at_a_terminal("show", "long", "--budget", "1000"))
    assert project.run(*shlex.split(re.search("-> synapses (.*)", seen)[1])).stdout.count("some length") == 300


def test_map_names_a_shared_folder_once(project):
    project.load("#- src/org/a.py\nfrom . import b\n#- src/org/b.py\nx = 1\n")
    assert uncoloured(project.at_a_terminal("map")).count("src/org/") == 1


def test_no_color_and_a_dumb_terminal_and_a_pipe(shop):
    plain = shop.show("vat").markdown
    assert COLOUR.search(shop.at_a_terminal("show", "vat"))
    assert not COLOUR.search(shop.at_a_terminal("show", "vat", NO_COLOR="1"))
    assert shop.at_a_terminal("show", "vat", TERM="dumb") == plain
    assert shop.run("show", "vat", env=os.environ | {"FORCE_COLOR": "1"}).stdout == plain
    assert shop.at_a_terminal("map", PYTHONIOENCODING="cp1252").isascii()


def test_users_text_stays_text_and_whole(shop):
    odd = "[red]x[/bad] :smile: \x1b]0;title\x07"
    shop.write("odd.py", f'"""{odd}"""\ndef odd():\n    return "{odd} {"long " * 60}end"\n')
    shop.claims.claim("odd.py", agent="[b]ann", purpose="[red]x[/bad] :smile:")
    shop.adrs.upsert("[red]x[/bad] :smile:", decision="So.")
    for command in ("show odd", "map", "claims", "rules list-adrs"):
        seen = shop.at_a_terminal(*command.split())
        assert ("[red]x[/bad] :smile:" in uncoloured(seen), "\x1b]" in seen) == (True, False)
    assert f"{'long ' * 60}end" in shop.at_a_terminal("show", "odd", COLUMNS="40")


def test_tables_and_the_maps_tree(shop, users, home):
    assert re.search(r"(?m)^index +ok +\d+ files", uncoloured(shop.at_a_terminal("doctor")))
    assert re.search(r"(?m)^qwen3.5-4b +\w+ +\d+ +2.6 ", uncoloured(shop.at_a_terminal("model", "list")))
    assert "│   ├── cart.py  19 lines  The shopping cart.\n" in uncoloured(shop.at_a_terminal("map"))


@pytest.mark.parametrize("path", ["a.py", "a.php", "a.rs", "Makefile", "a.unknown"])
def test_highlighting_loses_no_character(path):
    for lines in (["", 'x = """a', "", "\tb // c", ""], ["\ufeffa\rb"], []):
        assert ["".join(text for _, text in line) for line in highlight_lines(path, lines)] == lines


def test_every_command_has_a_topic_and_an_example():
    overview = CliRunner().invoke(app, ["--help"]).output
    assert sorted(re.findall(r"(?m)^  ([a-z]+)  ", overview)) == app.list_commands()
    for name, _ in all_commands():
        page = CliRunner().invoke(app, [*name.split(), "--help"], prog_name="synapses").output
        assert re.search(rf"Examples?:\n +synapses {name}\b", page), name


@pytest.mark.parametrize("group", ["rules", "tasks", "drift", "model"])
def test_summaries_of_subcommands_are_whole(group):
    assert "..." not in CliRunner().invoke(app, [group, "--help"]).output.partition("Commands:")[2]


def words_of(example):
    return shlex.split(re.split(" [<>]", example)[0])


@pytest.mark.parametrize("example", EXAMPLES)
def test_example_parses(example):
    name, *words = words_of(example)
    command = load_command(name)
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    assert command.make_context("synapses", words).args == []


def test_examples_run_in_order(shop, users, home, programs, monkeypatch):
    """But for those that go on until stopped, and those that need a model, a sandbox, history or an id."""
    left_out = r"watch|mcp|serve|model (?!hardware|list|status)|run|policy|eval|hook pre-edit|.*3f9c2a1b"
    shop.commit().adrs.upsert("Use floats", status="draft", decision="Simple.")
    monkeypatch.chdir(shop.root)
    for example in (example for example in EXAMPLES if not re.match(left_out, example)):
        if example.startswith("doctor"):
            programs("synapses", "true")
        done = CliRunner().invoke(app, words_of(example), prog_name="synapses")
        assert (done.exit_code, done.exception) == (0, None), (example, done.output)


@pytest.fixture
def in_shell(shop):
    def run(shell, script):
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        command = [needs_program(shell), "-c", script]
        return subprocess.run(command, cwd=shop.root, env=os.environ | {"PATH": path}, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("imp", "impact"),
        ("rules list-", "list-adrs"),
        ("connect cu", "cursor"),
        ("context --intent de", "debug"),
        ("context --mode m", "map"),
        ("memory save --kind l", "lesson"),
    ],
)
def test_bash_completes(in_shell, line, offered):
    asking = f"COMP_WORDS=(synapses {line}); COMP_CWORD={len(line.split())}; _synapses_completion synapses"
    assert in_shell("bash", f'eval "$(synapses completion bash)"; {asking}; echo "${{COMPREPLY[@]}}"').stdout == (
        f"{offered}\n"
    )


def test_fish_completes_and_zsh_takes_the_script(in_shell, home):
    done = in_shell("fish", "synapses completion fish | source; complete --do-complete 'synapses context --bud'")
    assert done.stdout.startswith("--budget\t")
    done = in_shell("zsh", 'autoload compinit; compinit -Du; eval "$(synapses completion zsh)"; echo $_comps[synapses]')
    assert done.stdout == "_synapses_completion\n"
