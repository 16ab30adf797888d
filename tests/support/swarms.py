"""For swarms under test: a node of the user's, a model that plays badly, and a server's audit."""

import json
import random
import re
from pathlib import Path

from arcloom.arena.types import RESET, SIZE, Action
from arcloom.log.facts import TICKET
from tests.support.model import Answer, act, offers, texts

STATUS = re.compile(r"^Step (\d+)\. Level.*?(?:GAME OVER|Available: (.*?)\.)", re.MULTILINE)
GRAPH = {
    "nodes": {"mine": {"use": "nodes.py:mine"}, "explore": {"use": "explore"}},
    "edges": [
        {"source": "start", "target": "mine"},
        {"source": "mine", "target": "explore"},
        {"source": "explore", "target": "end"},
    ],
}


def graph_with(body):
    """The explorer's graph, with a node of the user's that runs `body`."""
    Path("nodes.py").write_text(
        f"import os\ndef mine(state, runtime):\n    {body}\n    return {{}}"
    )
    Path("graph.json").write_text(json.dumps(GRAPH))
    return "graph.json"


def wandering(batch=1):
    """A script that plays `batch` legal actions at random in each reply."""

    def script(request):
        if not offers(request, "act"):
            return Answer("Nothing to add.")
        step, available = next(
            found[-1] for text in reversed(texts(request)) if (found := STATUS.findall(text))
        )
        if not available:
            return act(RESET)
        chance = random.Random(int(step))
        names = chance.choices(available.split(), k=batch)
        points = [chance.choices(range(SIZE), k=2) if n == "ACTION6" else () for n in names]
        return act(*(Action.named(n, *point) for n, point in zip(names, points, strict=True)))

    return script


def audit(run, proxy):
    """Check that the server applied each logged action once and in order, and nothing else.

    Only a step marked unknown may be missing. Returns the server's count of actions by guid.
    """
    counts = {}
    for play in run.record.plays:
        with run.log(play) as log:
            guid, records = log.fact(TICKET)["guid"], log.records(1)
        applied = [_action(sent) for sent in proxy.applied if sent.body.get("guid") == guid]
        matched = {0}  # How many of the server's actions the log so far can account for.
        for record in records:
            taken = {n + 1 for n in matched if applied[n : n + 1] == [record.action]}
            matched = taken if record.known else taken | matched
        assert len(applied) in matched, f"The server's {play.name} is not the log's: {applied}"
        counts[guid] = len(applied)
    return counts


def counted_on(scorecard):
    """A closed card's count of actions by guid."""
    runs = [run for game in scorecard["environments"] for run in game["runs"]]
    return {run["guid"]: run["actions"] for run in runs}


def _action(sent):
    return Action.named(sent.path.rpartition("/")[2], sent.body.get("x"), sent.body.get("y"))
