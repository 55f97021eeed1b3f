"""Models on this computer: which fit, getting and starting one, and what is remembered between calls."""
