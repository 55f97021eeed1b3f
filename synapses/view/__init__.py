"""Build the HTML page of `synapses view`, which draws the project's modules and a packet."""
