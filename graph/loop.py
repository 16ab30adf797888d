"""The turn loop: one `invoke` after another, until the game ends."""

from contextlib import suppress
from typing import Any, cast

from langgraph.types import Overwrite

from agents.briefing import step_lines
from agents.planner import Planner
from graph.live import FALLBACK, LiveGraph
from graph.presets import PRESETS
from graph.spec import GraphSpec
from graph.state import State
from memory.events import Ended, Notice, Turn
from tools.context import Context
from tools.signals import Halt, TurnOver


def play_turns(context: Context, first: GraphSpec) -> Ended:
    graph = LiveGraph(context, first)
    last = context.log.latest(Turn)
    number = last.event.number if last else 0
    briefing = [context.prompts.render("resumed")] if last and "python" in context.tools else []
    while True:
        try:
            context.gate.check_over()
            context.gate.idle()
            number += 1
            _play_turn(context, graph, number, briefing)
            briefing = []
        except Halt as halt:
            if not _falls_back(context, graph, halt):
                if halt.status == "won" and graph.spec.runs("reflect"):
                    _reflect_on_win(context)
                return Ended(status=halt.status, reason=halt.reason)


def _play_turn(context: Context, graph: LiveGraph, number: int, briefing: list[str]) -> None:
    """All but `scratch` starts from the log, which wins over a checkpoint that fell behind."""
    seen = context.log.fact("seen")
    start: dict[str, Any] = {
        "turn": number,
        "step": context.history.latest.step.index,
        "seen": -1 if seen is None else seen,
        "briefing": Overwrite(briefing),
        "pictures": [],
        "briefed": False,
    }
    context.seconds.clear()
    try:
        with suppress(TurnOver):
            graph.invoke(cast(State, start))
    finally:
        seconds = {node: round(spent, 4) for node, spent in context.seconds.items()}
        context.log.add(Turn(number=number, graph_version=graph.version, seconds=seconds))
        context.gate.pause.end_turn()


def _falls_back(context: Context, graph: LiveGraph, halt: Halt) -> bool:
    """Hand the game to the explorer, if it is the model that ended it and the user allows that."""
    explorer = PRESETS["explorer"].model_copy(update={"models": graph.spec.models})
    if halt.status not in ("failed", "out_of_budget") or context.options.fallback != "explorer":
        return False
    if graph.spec == explorer:
        return False
    context.log.add(Notice(text=f"{halt.reason} The explorer plays on."))
    graph.switch(explorer, halt.reason, by=FALLBACK)
    return True


def _reflect_on_win(context: Context) -> None:
    seen, steps = context.log.fact("seen"), len(context.history)
    if seen is not None:
        request = context.prompts.render("reflect", level=0, finished=True)
        context.node = "reflect"
        context.part(Planner).close_game([*step_lines(context, seen + 1, steps), request])
