"""What plays from the seat scored and cost.

python -m benchmarks.seat RUN_FOLDER...

Observation tokens are an estimate: three characters to a token, and 500 tokens to a picture.
"""

import sys
from collections import Counter
from pathlib import Path

from arcloom.log.events import Said
from arcloom.log.transcript import read_message
from arcloom.models.size import CHARACTERS_PER_TOKEN, PICTURE_TOKENS
from arcloom.results import result_of
from arcloom.run.runs import Run

for run in (Run.open(Path(folder)) for folder in sys.argv[1:]):
    (game,) = result_of(run).games
    with run.log(run.one_play()) as log:
        messages = [read_message(logged.event.message) for logged in log.events(Said)]
    calls = Counter(call.tool for message in messages for call in message.calls)
    tokens = sum(
        len(message.text) // CHARACTERS_PER_TOKEN + PICTURE_TOKENS * len(message.pictures)
        for message in messages
        if message.speaker in ("human", "tool")
    )
    score = "unknown" if game.score is None else f"{game.score:.1f}"
    print(
        f"{game.game_id}: {game.levels_completed}/{game.win_levels} levels, score {score},"
        f" {game.actions} actions, {calls.total()} calls ({calls.total() / game.actions:.2f} an"
        f" action), {tokens:,} observation tokens; {dict(calls.most_common())}"
    )
