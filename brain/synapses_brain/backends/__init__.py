"""Clients for the servers that run models, behind one small interface."""
