"""Hypotheses about what actions do, each weighed by how often it held."""
