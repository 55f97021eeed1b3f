"""What is neither a cache nor a file for review: episodes, phases and ADR drafts. It is migrated, never rebuilt."""
