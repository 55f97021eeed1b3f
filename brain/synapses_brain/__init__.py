"""The optional model layer, which improves packets and answers `ask`. It reads the graph and never writes it."""
