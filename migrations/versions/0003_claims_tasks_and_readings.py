"""Create the tables of claims, tasks, and the readings of drift checks."""

from alembic.operations import Operations
from sqlalchemy import Column, Text

revision = "0003"
down_revision = "0002"

_COLUMNS = {
    "claims": "agent target purpose task ttl host worktree claimed_at expires_at",
    "tasks": "title description priority status depends_on targets agent created_at saved_at",
    "readings": "track number verdict goal parent_goal progress distance displacement baseline home files agent "
    "checkout saved_at",
}


def upgrade(op: Operations) -> None:
    for table, columns in _COLUMNS.items():
        op.create_table(
            table,
            Column("project", Text, primary_key=True),
            Column("id", Text, primary_key=True),
            *(Column(name, Text, nullable=False) for name in columns.split()),
        )
    op.create_index("readings_by_track", "readings", ["project", "track"])
