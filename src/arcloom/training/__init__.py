"""Turns runs into training data, in the shapes that TRL documents."""
