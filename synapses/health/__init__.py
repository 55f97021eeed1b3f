"""Whether each part works on this computer, and what would mend it."""
