"""The search over whole boards, which plays any game: the graph, its forecasts, and the choice."""
