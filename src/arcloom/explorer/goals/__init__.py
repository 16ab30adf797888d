"""Guesses at what wins a level, and the choice of which to pursue."""
