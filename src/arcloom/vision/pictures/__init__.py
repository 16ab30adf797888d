"""Percepts as pictures."""
