"""One game's log: its steps, events, facts and inbox, in one SQLite file."""
