"""The shell front end: parse, call, print."""
