"""Reads finished and live runs: summaries, comparisons, exports and replays."""
