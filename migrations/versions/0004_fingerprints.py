"""Create the table of fingerprints, which identify the files and folders that records refer to."""

from alembic.operations import Operations
from sqlalchemy import Column, Text

revision = "0004"
down_revision = "0003"


def upgrade(op: Operations) -> None:
    op.create_table(
        "fingerprints",
        Column("project", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("paths", "saved_at")),
    )
