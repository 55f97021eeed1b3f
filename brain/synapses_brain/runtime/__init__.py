"""Run models on this computer: judge which fit, download and start one, and cache what is known between calls."""
