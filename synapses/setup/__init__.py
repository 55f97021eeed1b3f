"""Set Synapses up in a project, and connect it to coding agents."""
