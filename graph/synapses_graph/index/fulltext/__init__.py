"""Split text into search terms, and store their postings in segments."""
