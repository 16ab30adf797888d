"""Games in which bodies walk about a map."""
