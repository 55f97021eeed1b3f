"""The tiers that use a model to improve a packet, and the choice of a call's tier."""
