"""For a task that adds something, find an existing thing of the same kind and every place that names it."""
