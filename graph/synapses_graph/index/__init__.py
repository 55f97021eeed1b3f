"""Define, update and read the SQLite index."""
