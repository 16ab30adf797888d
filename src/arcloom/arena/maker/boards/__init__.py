"""Games in which tiles are changed until they match a model."""
