"""What is really on a board: its file, its corrections, and scores against it."""
