"""Episodes: past decisions, failures and lessons, tied to the code that they concern."""
