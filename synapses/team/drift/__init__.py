"""Drift checks: each state that an agent reports is measured against its first, and against what it did."""
