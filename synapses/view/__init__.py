"""`synapses view`: one HTML page that draws the project and a packet."""
