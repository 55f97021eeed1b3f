"""Create the table of ADR drafts."""

from alembic.operations import Operations
from sqlalchemy import Column, Text

revision = "0002"
down_revision = "0001"

_COLUMNS = ("title", "state", "context", "decision", "consequences", "linked_files", "supersedes", "agent", "saved_at")


def upgrade(op: Operations) -> None:
    op.create_table(
        "adr_drafts",
        Column("project", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in _COLUMNS),
    )
