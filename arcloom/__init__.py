"""A LangGraph agent that learns to play ARC-AGI-3 games from their frames."""
