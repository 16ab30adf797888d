"""One file for each node. A node takes the state, calls on the layers below, and returns news."""
