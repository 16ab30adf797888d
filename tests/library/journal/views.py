"""Plays that read and write a journal, with no game behind them."""

import json
from pathlib import Path

from arcloom.journal.play import GameJournal

# As the first release stored and exported it. Two of its entries have one id.
VERSION_1 = Path(__file__).with_name("version1.sqlite")
VERSION_1_EXPORT = VERSION_1.with_suffix(".jsonl")


def view(journal, game="maze", run="now", seed=0, fresh=False, **more):
    return GameJournal(journal, game, run, f"{game}-{seed}", seed, fresh=fresh, **more)


def write(play, text, author="planner", step=1, **more):
    return play.write(text, author=author, step=step, **more)


def texts(entries):
    return [entry.text for entry in entries]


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
