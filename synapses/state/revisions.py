"""The revisions of the schema, by their file names: loading Alembic to list them takes over a second."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, and beside it in a checkout.
MIGRATIONS = _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent / "migrations"


@cache
def revisions() -> list[str]:
    """Oldest first."""
    return sorted(file.name.partition("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))
