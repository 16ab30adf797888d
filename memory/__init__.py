"""The journal, which outlives runs, and the run log, which is the truth about one."""
