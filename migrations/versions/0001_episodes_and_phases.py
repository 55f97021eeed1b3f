"""Create the tables of episodes and of each worktree's phase."""

from alembic.operations import Operations
from sqlalchemy import Column, Text

revision = "0001"
down_revision = None


def upgrade(op: Operations) -> None:
    for table, key, others in (
        ("episodes", "id", ("content", "kind", "outcome", "tags", "anchors", "agent", "saved_at")),
        ("phases", "worktree", ("phase", "agent", "saved_at")),
    ):
        op.create_table(
            table,
            Column("project", Text, primary_key=True),
            Column(key, Text, primary_key=True),
            *(Column(name, Text, nullable=False) for name in others),
        )
