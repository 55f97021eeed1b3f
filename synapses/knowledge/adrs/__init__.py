"""Read and write architecture decision records (ADRs), in whichever Markdown format the repository uses."""
