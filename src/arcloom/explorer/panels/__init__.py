"""A world model for click puzzles: a panel of coloured cells, and the picture that it must show."""
