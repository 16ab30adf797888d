"""What a turn runs on: its checkpoint, its observers, and the wait for a person's answer."""
