"""Coordinate many agents on one codebase: claims on code, the task queue, and checks for drift from a goal."""
