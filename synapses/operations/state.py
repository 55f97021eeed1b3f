"""Export or import the episodes, phases, ADR drafts, tasks and drift history."""

from pathlib import Path
from typing import Annotated

from synapses import Project, Reply
from synapses.files.text_file import write_atomically
from synapses.operations.base import Argument, HelpTopic, Operation

_IMPORT_FILE_ARG = Argument(
    "The file that `state export` wrote.", tool_name="file", metavar="FILE", is_positional=True, reads_file=True
)


class ExportStoredState(Operation):
    """Print the stored state as JSON, or write it to a file."""

    command, method, topic = "state export", "export_state", HelpTopic.UPKEEP
    examples = ("backup.json",)
    prints_verbatim = True

    file: Annotated[str, Argument("The file to write. `-` is stdout.", is_positional=True, is_path=True)] = "-"

    def run(self, project: Project) -> Reply:
        exported = self.call_method(project)
        if self.file in ("", "-"):
            return exported
        write_atomically(Path(self.file).resolve(), exported.markdown.encode())
        return Reply("", exported.data)


class ImportStoredState(Operation):
    """Add the records of an export to the stored state."""

    command, method, topic = "state import", "import_state", HelpTopic.UPKEEP
    examples = ("backup.json",)

    exported: Annotated[str, _IMPORT_FILE_ARG]
    overwrite: Annotated[bool, Argument("Where a record is both stored and in the file, take the file's.")] = False
