"""A role's conversation with its model, and the calls that it makes."""
