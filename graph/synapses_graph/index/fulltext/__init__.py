"""The full-text index: search terms, and their postings in segments."""
