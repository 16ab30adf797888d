"""Plays games in worker processes or on a Ray cluster."""
