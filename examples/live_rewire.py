"""Rewire a game while it plays. The same calls work from any other process."""

import time
from threading import Event, Thread

from arcloom import edited, edits, pause, play, rewire

RUN = f"rewired-{time.strftime('%m%d-%H%M%S')}"
playing = Event()


def announce(state):
    playing.set()


def report(state):
    print(f"The new node runs at step {state['step']}.")
    pause(RUN, "stop", wait=0)


def meddle():
    playing.wait()
    for edit in (edits.Remove(name="explore"), edits.Replace(name="mine", node=report)):
        (answer,) = rewire(RUN, edit, wait=60)
        print(f"{edit} It was {answer.outcome}.", answer.reason or f"Version {answer.version}.")


if __name__ == "__main__":
    Thread(target=meddle).start()
    graph = edited("explorer", edits.Insert(name="mine", after="delta", node=announce))
    # The pace slows the explorer enough to be caught in the middle of its game.
    play("keys", graph=graph, name=RUN, pace=0.05)
