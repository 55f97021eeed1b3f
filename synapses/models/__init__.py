"""The `model` commands: what fits this computer, setting one up, and how fast it is."""
