"""Makes new games in the rule language. Agents and perception never import this."""
