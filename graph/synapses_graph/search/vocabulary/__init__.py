"""Notice the telling words of a task that the code lacks, and find what the code has in their place."""
