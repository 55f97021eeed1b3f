"""What is neither a cache nor a file for review, such as episodes and claims. It is migrated, never rebuilt."""
