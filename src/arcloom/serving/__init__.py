"""`arcloom serve`: the ARC REST API on loopback, for agents that live elsewhere."""
