"""Say what code runs, in order: the main line of an event that the task asks about, or else what the focus calls."""
