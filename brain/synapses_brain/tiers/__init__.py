"""The tiers above the graph, and which of them serves a call."""
