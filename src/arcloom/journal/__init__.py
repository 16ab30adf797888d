"""What players learnt, kept for later runs."""
