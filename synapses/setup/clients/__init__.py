"""Coding agents: finding those in use, and putting Synapses into their settings and taking it out again."""
