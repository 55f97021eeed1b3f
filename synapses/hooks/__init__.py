"""Install and run git's pre-commit hook, and run the hook that warns an agent before it edits claimed code."""
