"""Sets a run up and plays its games, one or many, to their ends."""
