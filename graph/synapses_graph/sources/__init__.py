"""Find a project's files, and read their bytes and their text."""
