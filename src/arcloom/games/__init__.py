"""Three original games in the toolkit's folder layout, so that everything works offline.

The toolkit runs each game's file on its own, so they share no code and import nothing of arcloom.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
