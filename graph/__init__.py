"""One turn of play, as a LangGraph graph. Start at `presets/planner.py`, the default."""
