"""Sweeps, and comparisons of runs."""
