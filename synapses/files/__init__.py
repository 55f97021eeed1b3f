"""Edit files that people also edit, and leave the rest of each as it was."""
