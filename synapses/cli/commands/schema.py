"""The schema that lets an editor check and complete the settings."""

import sys

from click import command

from synapses.cli.help import CliCommand
from synapses.operations.base import HelpTopic


@command(cls=CliCommand, topic=HelpTopic.UPKEEP, examples=("> synapses.schema.json",))
def schema() -> None:
    """Print the JSON Schema of synapses.json."""
    from synapses.config.schema import settings_schema_json

    sys.stdout.write(settings_schema_json())
