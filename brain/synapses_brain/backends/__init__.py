"""The servers that models run in, behind one small interface."""
