"""Where a player tries its ideas: sandboxed Python, and models of the game."""
