"""Intents, the weighted walk, the packet and its budget."""
