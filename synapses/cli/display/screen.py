"""Print a reply at a terminal."""

from rich.console import Console

from synapses.cli.display.layouts import LAYOUTS
from synapses.cli.display.lines import style_markdown
from synapses_graph.context.reply import Reply


def print_styled(command: str, reply: Reply) -> None:
    console = Console(highlight=False, markup=False, emoji=False)  # It omits the colours under NO_COLOR.
    with console:
        if layout := LAYOUTS.get(command):
            console.print(*layout(reply), sep="\n")
        else:
            for line in style_markdown(reply.markdown, is_ascii=console.options.ascii_only):
                console.print(line, soft_wrap=True)
