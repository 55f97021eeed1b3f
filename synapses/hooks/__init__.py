"""What runs before a commit, and its line in git's hook; what runs before an agent's edit."""
