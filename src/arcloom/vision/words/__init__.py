"""Percepts as text for a player."""
