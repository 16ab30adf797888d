"""Finds the things on a board, and follows them from step to step."""
