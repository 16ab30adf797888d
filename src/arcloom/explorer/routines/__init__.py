"""Routines such as "visit every yellow tile, then the green one", for what boards don't show."""
