"""Packets in, better packets out. Reads the graph, never writes it."""
