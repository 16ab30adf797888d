"""Plays a run's games to their ends: in threads, in worker processes or on a Ray cluster."""
