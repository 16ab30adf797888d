"""The games that these tests look at."""

import threading
from contextlib import contextmanager
from pathlib import Path

import arcloom
from arcloom.api import prepare
from arcloom.control import rewiring
from arcloom.log.events import Started
from tests.support.model import (
    Answer,
    act,
    call,
    following,
    in_order,
    model_server,
    offers,
    steps_of,
    texts,
)
from tests.support.playing import solution, wait_until

MARKUP = '<img src=x onerror="document.title=1"><script>alert(1)</script><b>bold</b>'
KEYS = "/runs/demo/keys-0"
MISS, LEVEL = 3, 7
# Slow enough to be caught before it wins.
EXPLORER = {"graph": "explorer", "pace": 0.25}
NODES = """
def count(state):
    return {"briefing": ["Counted."]}


def spare(state):
    return {}


def broken(state):
    raise ZeroDivisionError("See `this`.")


def holding(state, runtime):
    if state["turn"] == 1:
        runtime.context.log.inbox.post("pause", {"command": "pause"})
        runtime.context.gate.idle()
"""


def play_demo():
    """The run `demo`: a scripted planner wins keys, after a thought, a note and a wrong guess."""
    moves = solution("keys")
    opening = steps_of(moves[:MISS])
    opening[0]["expect"], opening[-1]["expect"] = "change", "noop"
    script = in_order(
        Answer(calls=[("think", {"thought": "Go left."})], extra={"reasoning_content": MARKUP}),
        call("act", steps=opening, because=MARKUP),
        call("observe", observation=f"Walls stop me. {MARKUP}", status="verified", step=2),
        call("name", names={"1": "<i>wall"}),
        Answer("Half a pair: \ud83d", calls=[("think", '{"thought": NaN}')]),
        act(*moves[MISS:LEVEL]),
        then=following(moves),
    )
    with model_server(script) as model:
        arcloom.play("keys", name="demo", price_input=1, price_output=1, **model.settings)


def pacing(request):
    """A script that goes back and forth for ever, and starts again when it has died."""
    if not offers(request, "act"):
        return Answer("Nothing to add.")
    if "RESET" in texts(request)[-1].splitlines()[-1]:
        return call("act", steps=["RESET"])
    return call("act", steps=["ACTION3", "ACTION4"], allow_noops=True)


def own_node(name="count"):
    path = Path("nodes.py")
    path.write_text(NODES)
    return f"{path.resolve()}:{name}"


@contextmanager
def live(games="keys", name="live", **options):
    """A run that is played in a thread for as long as this lasts. By default, from the seat."""
    prepared = prepare(games, name=name, **(options or {"model": "seat"}))
    run, thread = prepared.run, threading.Thread(target=prepared.drive)
    thread.start()
    try:
        for play in run.record.plays:
            with run.log(play) as log:
                wait_until(lambda log=log: log.latest(Started) and log.last() >= 0)
        yield run
    finally:
        rewiring.pause(run, "stop", wait=0)
        thread.join()
