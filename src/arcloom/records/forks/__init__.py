"""What a fork starts from: its step, its game, and what it takes over from its source."""
