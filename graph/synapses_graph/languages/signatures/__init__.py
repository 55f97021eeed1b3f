"""What a definition takes, what a call passes, and whether the two fit. None of this is stored in the index."""
