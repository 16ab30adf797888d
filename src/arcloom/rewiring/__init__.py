"""Changes to a graph while it plays: edits, hints, watched files and rollbacks."""
