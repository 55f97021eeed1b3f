"""List the revisions of the schema by their file names, as loading Alembic to list them takes over a second."""

from functools import cache
from pathlib import Path

_PACKAGE_DIR = Path(__file__).parents[1]
# The migrations are inside the package in a wheel, and beside it in a checkout.
MIGRATIONS_DIR = (_PACKAGE_DIR if (_PACKAGE_DIR / "migrations").is_dir() else _PACKAGE_DIR.parent) / "migrations"


@cache
def schema_revisions() -> list[str]:
    return sorted(file.name.partition("_")[0] for file in (MIGRATIONS_DIR / "versions").glob("[0-9]*.py"))
