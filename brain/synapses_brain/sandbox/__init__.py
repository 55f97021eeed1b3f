"""Check a shell command against the policy, and run it in isolation."""
