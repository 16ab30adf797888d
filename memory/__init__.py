"""What the planner is reminded of, and what it is asked to keep."""
