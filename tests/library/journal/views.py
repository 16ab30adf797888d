"""Plays that read and write a journal, with no game behind them."""

import json
from pathlib import Path

import pytest

from arcloom import UserError, fork, play, resume, swarm
from arcloom.journal.entries import Entry, new_id
from arcloom.journal.play import GameJournal
from arcloom.log.game_log import GameLog

# As the first release stored and exported it. Two of its entries have one id.
VERSION_1 = Path(__file__).with_name("version1.sqlite")
VERSION_1_EXPORT = VERSION_1.with_suffix(".jsonl")


def view(journal, game="maze", run="now", seed=0, fresh=False, log=None, **more):
    log = log or GameLog(Path(f"{new_id()}.db"))
    return GameJournal(journal, game, run, f"{game}-{seed}", seed, fresh=fresh, log=log, **more)


def write(play, text, author="planner", step=1, **more):
    return play.write(text, author=author, step=step, **more)


def texts(entries):
    return [entry.text for entry in entries]


def check_stale_writes(mine, theirs):
    read = mine.put(Entry(text="First."))
    added = mine.history(read.id)[0].change
    older = theirs.edit([read.id], text="Second.").number
    newer = theirs.edit([read.id], text="Third.").number
    for stale in (
        lambda: mine.edit([read.as_read], text="First.", status="refuted"),
        lambda: mine.remove([read.as_read]),
        lambda: mine.restore(read.as_read, added),
        lambda: mine.undo(older),
        lambda: mine.undo(added),
    ):
        with pytest.raises(UserError, match=r"has changed since.*Third\."):
            stale()
    mine.undo(newer)
    mine.undo(older)
    assert texts(mine.edit([read.as_read], status="refuted").entries) == ["First."]


def check_independent_seeds(journal, log):
    def said(play):
        return [(e.text, e.status, e.supports) for e in play.entries()]

    kept, dropped = (write(view(journal, run="earlier"), text) for text in ("Kept.", "Dropped."))
    found = journal.mark(["maze", "cave"])
    first, second = view(journal, found=found), view(journal, seed=1, found=found, log=log)
    write(first, "The first's.")
    write(first, "Both learn this.", status="verified")
    first.testify(kept, holds=False, author="planner", step=2)
    first.remove(dropped, author="planner", step=2)
    write(view(journal, "cave", found=found), "From seed 0.", shared=True)
    write(view(journal, run="meanwhile"), "Another run's.")
    cursor, _ = second.news(None)
    write(view(journal, "cave", seed=1, found=found), "From seed 1.", shared=True)
    journal.put(Entry(text="A person's.", game="maze"))
    assert texts(second.news(cursor)[1]) == ["From seed 1.", "A person's."]
    second.remove(write(second, "The first's."), author="planner", step=3)
    write(second, "Both learn this.")
    expected = [(text, "assumed", 1) for text in ("Kept.", "Dropped.", "From seed 1.")]
    expected += [("A person's.", "assumed", 0), ("Both learn this.", "assumed", 1)]
    assert said(second) == said(view(journal, seed=1, found=found, log=log)) == expected
    late = view(journal, seed=2, found=found)
    assert texts(late.entries()) == ["Kept.", "Dropped.", "A person's."]
    assert said(view(journal, run="later"))[:3] == [
        ("Kept.", "refuted", 1),
        ("The first's.", "assumed", 2),
        ("Both learn this.", "verified", 2),
    ]


def check_version_1(journal):
    """Every field is as it was, and the explorer finds its entries and leaves a person's."""
    stored = [json.loads(line) for line in VERSION_1_EXPORT.read_text().splitlines()]
    entries = [entry.model_dump(mode="json") for entry in journal.entries()]
    assert len({entry["id"] for entry in entries}) == len(stored)
    assert {old["id"] for old in stored} <= {entry["id"] for entry in entries}
    for old, new in zip(stored, entries, strict=True):
        assert old | {"version": 2, "id": new["id"]} == {name: new[name] for name in old}

    play = view(journal, "keys")
    rule = "ACTION1 moves the orange thing of about 64 cells by 0,-8."
    again = write(play, f"{rule} It held 3 of 3 times.", "explorer", key=rule)
    assert (again.id, again.supports) == ("b79e5a93", 2)
    play.remove(journal.get("933daa4f"), author="planner", step=1)
    assert len(journal.entries()) == len(stored)


# At each step a play writes one entry, and prints all that it reads to a file of its own.
REMEMBERING = """
from pathlib import Path
from arcloom import Action

def play(seen):
    context = seen.context
    step, journal = len(context.history) - 1, context.journal
    journal.write(f"{context.run} {context.seed} {step}", author="me", step=step)
    said = ",".join(sorted(entry.text for entry in journal.entries()))
    Path(f"{context.run}-{context.seed}.txt").write_text(said)
    return Action(3 + step % 2)
"""


def check_seeds_of_real_runs(journal, workers):
    """Through worker processes, a resume and a fork. `journal` is the one that the runs open."""

    def read(name):
        return Path(f"{name}.txt").read_text().split(",")

    Path("mine.py").write_text(REMEMBERING)
    journal.put(Entry(text="Old."))
    swarm(["keys"], name="a", player="mine.py:play", seeds=2, workers=workers, max_actions=1)
    assert (read("a-0"), read("a-1")) == (["Old.", "a 0 0"], ["Old.", "a 1 0"])
    play("keys", name="b", player="mine.py:play", max_actions=1)
    assert read("b-0") == ["Old.", "a 0 0", "a 1 0", "b 0 0"]
    journal.put(Entry(text="Person's."))
    resume("a", max_actions=2)
    assert read("a-1") == ["Old.", "Person's.", "a 1 0", "a 1 1"]
    fork("a", name="c", game="keys-1", step=2, seed=7, max_actions=3)
    assert read("c-7") == ["Old.", "Person's.", "a 1 0", "a 1 1", "c 7 2"]
