"""How a board is laid out: status bars, tiles and the camera."""
