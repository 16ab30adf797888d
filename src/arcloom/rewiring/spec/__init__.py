"""A graph as data: how it is checked, stored, drawn and built."""
