"""A world model for games on a grid: rules about kinds of tile, and plans made with them."""
