"""What a large journal costs a turn, and the commands that curate it.

python -m benchmarks.journal [--entries 20000] [--turns 50] [--rounds 15]

Half of the entries are the game's and half are shared; one in a hundred has a claim. An instant
scripted model in this process plays one action a turn, and writes an entry after every fifth.
Rounds with and without the entries take turns, and each pair gives a ratio, since a shared
machine's speed drifts. All times are CPU time.
"""

import argparse
import itertools
import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from arcloom import ScriptedModel, play
from arcloom.journal.curation import Exported, take_in
from arcloom.journal.entries import Entry
from arcloom.journal.stores import open_journal
from arcloom.journal.tidying import propose


def entry(number):
    return Entry(
        id=f"{number:08x}",
        text=f"Lesson {number}: the door by the wall opens when its own key is carried to it.",
        game="keys" if number % 2 else None,
        claim="ACTION3 on level 3: change" if number % 100 == 1 else "",
        author="planner",
        run=f"run-{number // 50}",
        play="keys-0",
        step=number % 50,
    )


def one_play(home, turns):
    """Milliseconds: until the first request, and for each turn after that."""
    times, calls = [time.process_time()], itertools.count(1)

    def script(messages):
        if (call := next(calls)) % 6 == 0:
            return "observe", {"observation": f"Seen at call {call}."}
        times.append(time.process_time())
        action = "RESET" if "GAME OVER: only" in messages[-1] else f"ACTION{3 + len(times) % 2}"
        return "act", {"steps": [{"action": action}]}

    result = play("keys", model=ScriptedModel(script=script), home=home, max_actions=turns)
    assert result.games[0].actions == turns, result.games[0].reason
    return (times[1] - times[0]) * 1e3, (times[-1] - times[1]) * 1e3 / (len(times) - 2)


@contextmanager
def timed(what):
    start = time.process_time()
    yield
    print(f"{what}: {(time.process_time() - start) * 1e3:,.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=20_000)
    parser.add_argument("--turns", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=15)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, entries = Path(name), [entry(number) for number in range(given.entries)]
        with open_journal(str(folder / "full" / "journal.db")) as journal:
            with timed("import"):
                journal.change(take_in, list(map(Exported, entries)), "imported")
            with timed("remove ten"):
                removal = journal.remove([one.id for one in entries[:10]]).number
            with timed("undo that"):
                journal.undo(removal)
            with timed("list all"):
                entries = journal.entries()
            with timed("tidy"):
                propose(entries)
        del entries
        one_play(folder / "warm-up", 10)
        empty, full = [], []
        for number in range(given.rounds):
            empty.append(one_play(folder / f"empty-{number}", given.turns))
            home = shutil.copytree(folder / "full", folder / f"full-{number}")
            full.append(one_play(home, given.turns))
    for index, what in enumerate(("a play's start", "a turn")):
        none, many = (statistics.median(one[index] for one in plays) for plays in (empty, full))
        ratios = [b[index] / a[index] for a, b in zip(empty, full, strict=True)]
        low, middle, high = statistics.quantiles(ratios)
        print(f"{what}: {none:.1f} ms with none, {many:.1f} ms with them")
        print(f"  median ratio {middle:.2f}, quartiles {low:.2f} to {high:.2f}")


if __name__ == "__main__":
    main()
