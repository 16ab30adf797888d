"""What tools and nodes run on: the Context, the gate, the history and the budget."""
