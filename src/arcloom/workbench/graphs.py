"""Routes that show a game's graph: its versions, what each node has cost, and what may join it."""

from collections import defaultdict
from typing import Any

from fastapi import APIRouter

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.control import rewiring
from arcloom.log.events import ModelCall, Turn
from arcloom.log.inbox import GRAPH, Letter
from arcloom.rewiring.edits import edit_from
from arcloom.rewiring.presets import PRESETS
from arcloom.rewiring.spec.files import spec_text
from arcloom.rewiring.spec.versions import Version
from arcloom.run.runs import Run
from arcloom.runtime.prompts import shipped_prompts
from arcloom.workbench.library import Opened, TheGame
from arcloom.workbench.replies import Json, for_page
from arcloom.workbench.standing import standing_of
from arcloom.workbench.turns import events_of

router = APIRouter(prefix="/runs/{run}/{play}")


@router.get("/graph")
def show_graph(game: TheGame) -> Json:
    run, play = game.played()
    queue = game.log.inbox.unread(GRAPH)
    return Json(
        standing_of(game)
        | {
            "versions": [_described(version, run) for version in rewiring.versions(run, play)],
            "costs": _costs(game),
            "queued": len(queue),
            "queue": list(map(_asked, queue)),
            "refused": [
                {"edit": _asked(letter), "reason": for_page(reason)}
                for letter, reason in game.log.inbox.refused(GRAPH)
            ],
        }
    )


@router.get("/choices")
def choices(game: TheGame) -> Json:
    """All that an edit from the page may name."""
    run, play = game.played()
    return Json(
        {
            "own": rewiring.own_nodes(run),
            "built_in": list(starter.listed("graph.nodes")),
            "presets": PRESETS,
            "conditions": list(starter.listed("graph.conditions")),
            "prompts": shipped_prompts() | rewiring.versions(run, play)[-1].prompts,
        }
    )


def _asked(letter: Letter) -> str:
    """In a few words. A letter may have been refused for being no edit at all."""
    try:
        return str(edit_from(letter.body.get("edit")))
    except UserError:
        return "An edit."


def _described(version: Version, run: Run) -> dict[str, Any]:
    """`file` is what `--graph` takes. The text of the user's files stays on this side."""
    return {
        "number": version.number,
        "step": version.step,
        "reason": for_page(version.reason),
        "by": version.by,
        "spec": version.spec.but(edges=tuple(version.spec.likely_edges())).model_dump(),
        "file": spec_text(version.spec, run.folder),
    }


def _costs(game: Opened) -> dict[str, dict[str, float]]:
    """By node, over the whole game."""
    costs: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for turn in events_of(game, Turn):
        for node, seconds in turn.event.seconds.items():
            costs[node]["turns"] += 1
            costs[node]["seconds"] += seconds
    for logged in events_of(game, ModelCall):
        call = logged.event
        costs[call.node]["calls"] += 1
        costs[call.node]["tokens"] += call.input_tokens + call.output_tokens
        if call.cost is not None:
            costs[call.node]["dollars"] += call.cost
    return costs
