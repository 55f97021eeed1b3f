"""Read a function's parameters and a call's arguments, and check that they fit. The index stores none of this."""
