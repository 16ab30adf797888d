"""Who decides: the planner, the explorer and their helpers, and the chat models behind them."""
