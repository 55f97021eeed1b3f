"""Check whether each part of Synapses works on this computer, and say how to fix one that does not."""
