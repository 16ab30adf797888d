"""The graphs that `--graph NAME` plays. Each file is one, so copy any to begin your own."""
