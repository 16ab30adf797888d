"""Reaches a live run from outside: edits, hints, pauses and the seat."""
