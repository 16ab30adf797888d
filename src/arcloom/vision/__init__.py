"""From frames to objects, deltas, maps and pictures."""
