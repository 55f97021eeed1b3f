"""Print a reply at a terminal."""

from rich.console import Console

from synapses.cli.display.layouts import LAYOUTS
from synapses.cli.display.lines import display
from synapses_graph.context.reply import Reply


def show(command: str, reply: Reply) -> None:
    """rich leaves out the colours under NO_COLOR."""
    console = Console(highlight=False, markup=False, emoji=False)
    with console:
        if layout := LAYOUTS.get(command):
            console.print(*layout(reply), sep="\n")
        else:
            for line in display(reply.markdown, is_ascii=console.options.ascii_only):
                console.print(line, soft_wrap=True)
