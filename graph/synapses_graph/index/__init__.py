"""The SQLite index: how it is laid out, updated and read."""
