"""Who decides: the planner, with its coach and its compaction, and the agents around it."""
