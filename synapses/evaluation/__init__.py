"""`synapses eval`: how well each tier finds the code that real changes edited."""
