"""What runs in the sandbox. Of this project it may import only `vision` and `arena.types`."""
