"""Detect the coding agents (clients) in use, and add Synapses to their settings or remove it again."""
