"""Many agents on one codebase: who holds which code, who does what next, and who has strayed from their goal."""
