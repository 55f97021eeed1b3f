"""Write the page of `synapses.view`, and open it in a browser."""

import os
import sys
from pathlib import Path
from typing import Any

from click import Parameter, argument, command

from synapses.cli.help import CliCommand
from synapses.cli.options import make_click_option, path_option, root_and_json_options
from synapses.cli.prompts import is_interactive
from synapses.cli.terminal import ProgressBar, print_reply, read_input
from synapses.operations.base.conversion import convert_argument
from synapses.operations.base.operation import HelpTopic, get_parameters
from synapses.operations.context import GetContext
from synapses.project import Project
from synapses_graph.search.task import MAX_TASK_CHARS

_PACKET_PARAMETERS = [get_parameters(GetContext)[field] for field in ("intent", "scope", "budget")]
_PACKET_OPTIONS: list[Parameter] = list(map(make_click_option, _PACKET_PARAMETERS))
_EXAMPLES = ("", '"The coupon discount is applied twice" --output packet.html')


@command(cls=CliCommand, topic=HelpTopic.CODE_QUERIES, examples=_EXAMPLES, params=_PACKET_OPTIONS)
@argument("task", default="")
@path_option("-o", "--output", metavar="FILE", help="Write it here, and open no browser. `-` is stdout.")
@root_and_json_options
def view(task: str, output: str | None, root: str | None, as_json: bool, **flags: Any) -> None:
    """Draw the project, and a task's packet, in one HTML page.

    TASK is what you want to do, in plain words. `-` reads it from stdin.
    """
    from synapses.view.page import HtmlPage

    text, flags["scope"] = read_input(task, MAX_TASK_CHARS) if task == "-" else task, list(flags["scope"])
    arguments: dict[str, Any] = {each.field: convert_argument(each, flags[each.field]) for each in _PACKET_PARAMETERS}
    with ProgressBar() as bar:
        drawing = HtmlPage(Project(root, progress=bar.report), text, **arguments)
    if output == "-":
        sys.stdout.write(drawing.html)
        return
    reply = drawing.save(output)
    print_reply(reply, as_json=as_json)
    # With no desktop, Python would start a text browser, which cannot draw the page.
    has_desktop = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if output is None and not as_json and is_interactive() and has_desktop:
        import webbrowser

        webbrowser.open(Path(reply.data["path"]).as_uri())
