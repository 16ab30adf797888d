"""The player that needs no model. `brain.py` is the place to start reading."""
