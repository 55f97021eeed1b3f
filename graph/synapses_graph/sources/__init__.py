"""Which files there are, their bytes and their text."""
