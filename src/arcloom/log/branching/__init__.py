"""What lets a new log go on from any step of an old one."""
