"""State, nodes, graph specs and their builder, rewiring, and the turn loop."""
