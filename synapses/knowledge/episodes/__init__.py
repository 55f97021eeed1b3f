"""Keep episodes, which are past decisions, failures and lessons, anchored to the code that they concern."""
