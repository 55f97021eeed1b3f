"""Shell completion."""

from click import Choice, argument, command, get_current_context
from click.shell_completion import get_completion_class

from synapses.cli.help import CliCommand
from synapses.operations.base import HelpTopic

_EXAMPLES = (
    "bash > ~/.local/share/bash-completion/completions/synapses",
    "fish > ~/.config/fish/completions/synapses.fish",
)


@command(cls=CliCommand, topic=HelpTopic.UPKEEP, examples=_EXAMPLES)
@argument("shell", type=Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands and flags in a shell."""
    completer = get_completion_class(shell)
    assert completer is not None
    print(completer(get_current_context().find_root().command, {}, "synapses", "_SYNAPSES_COMPLETE").source())
