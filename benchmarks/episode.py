"""What episodes cost in CPU time and memory. Linux only.

python -m benchmarks.episode MADE_GAMES [RESETS]
"""

import gc
import sys
import tempfile
import time
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import mean, median

import arcloom
from arcloom.arena.maker.folders import read_games

LIVE = 64
folder, resets = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1_000
games = read_games(folder)
starts = [(made, level) for made in games for level in range(1, len(made.solutions) + 1)]


def timed(work, **arguments):
    began = time.process_time()
    work(**arguments)
    return 1000 * (time.process_time() - began)


def megabytes(process="self"):
    """With the sandboxes' processes, and with pages that processes share counted once."""
    gc.collect()
    lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
    own = next(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024
    lists = Path(f"/proc/{process}/task").glob("*/children")
    return own + sum(megabytes(child) for path in lists for child in path.read_text().split())


def batch(action):
    return [{"action": action.name} | ({} if action.x is None else {"x": action.x, "y": action.y})]


def turns_of_play(made):
    """The time from each request to the next, through the first level."""
    way, asked = made.solutions[0], []

    def script(_):
        asked.append(time.process_time())
        return "act", {"steps": batch(way[len(asked) - 1])}

    with tempfile.TemporaryDirectory() as home:
        options = {"games_dir": folder, "home": home, "max_actions": len(way)}
        arcloom.play(made.game_id, model=arcloom.ScriptedModel(script=script), **options)
    return [1000 * (later - first) for first, later in pairwise(asked)]


with arcloom.Episode(games_dir=folder) as episode:
    spent, sizes = [], []
    for number, (made, level) in enumerate(islice(cycle(starts), resets), 1):
        spent.append(timed(episode.reset, game=made.game_id, level=level))
        if number % (resets // 5) == 0:
            sizes.append(f"{megabytes():.0f}")
    slow = sorted(spent)[len(spent) * 99 // 100]
    print(f"Reset: median {median(spent):.0f} ms, 99th centile {slow:.0f}, most {max(spent):.0f}")
    print(f"MB after each fifth of {resets:,} resets: {', '.join(sizes)}")

    acts, turns = [], []
    for made in games[:8]:
        episode.reset(game=made.game_id)
        acts += [timed(episode.act, steps=batch(action)) for action in made.solutions[0][:-1]]
        turns += turns_of_play(made)
    print(f"An action: {mean(acts):.1f} ms. A turn of play, with a script: {mean(turns):.1f} ms")

live = [arcloom.Episode(games_dir=folder) for _ in range(LIVE)]
for episode, (made, level) in zip(live, cycle(starts), strict=False):
    episode.reset(game=made.game_id, level=level)
    episode.act(steps=batch(made.solutions[level - 1][0]))
idle = timed(lambda: time.sleep(2)) / 20
print(f"{LIVE} live episodes: {megabytes():.0f} MB, and {idle:.1f}% of a core while they wait")
for episode in live:
    episode.python(code="board.sum()")
print(f"Once each has run Python: {megabytes():.0f} MB")
