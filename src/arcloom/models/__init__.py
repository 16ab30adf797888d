"""How any role talks with a model: connections, conversations, tool calls and failures."""
