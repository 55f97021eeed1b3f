"""The frameworks of Java."""
