"""Drift checks compare an agent's reported states with its first, the baseline, which replies call the "ground"."""
