"""The turn loop: one `invoke` after another, until the game ends."""

from typing import Any, cast

from langgraph.types import Overwrite

from arcloom.log.events import Ended, Turn
from arcloom.log.facts import BRIEFED, IN_A_TURN, SEEN
from arcloom.models.providers import SEAT
from arcloom.rewiring.inbox import InboxReader
from arcloom.rewiring.live import LiveGraph
from arcloom.rewiring.recovery import Recovery
from arcloom.rewiring.spec.schema import PLANNER, GraphSpec
from arcloom.runtime.context import Context
from arcloom.runtime.signals import TurnOver
from arcloom.runtime.state import State
from arcloom.turns.ending import close_won_game
from arcloom.turns.seat import play_seat


def play_turns(context: Context, first: GraphSpec) -> Ended:
    loop = TurnLoop(LiveGraph(context, first))
    while not (ended := loop.turn()):
        pass
    return ended


class TurnLoop:
    """It keeps the turn's books, so that every player gets the same briefing."""

    def __init__(self, graph: LiveGraph) -> None:
        self._graph, self._context = graph, graph.context
        self._inbox, self._recovery = InboxReader(graph), Recovery(graph)
        last = graph.context.log.latest(Turn)
        self._number = last.event.number if last else 0
        self._resumed = last is not None
        self._unheard: list[str] = []
        graph.context.log.set_fact(IN_A_TURN, False)

    def turn(self) -> Ended | None:
        """Read the inbox, wait out a pause and play one turn. Returns the ending, if any."""
        controls = self._context.gate.controls
        try:
            self._between_turns()
            controls.hold(self._between_turns)
            spec = self._graph.now.spec
            with controls.turn(seat=spec.runs("plan") and spec.models[PLANNER] == SEAT) as seated:
                self._play(seated=seated)
        except TurnOver:
            pass
        except Exception as error:
            ended = self._recovery.ending_after(error)
            if ended and ended.status == "won":
                close_won_game(self._context, self._graph.now.spec)
            return ended
        return None

    def _between_turns(self) -> None:
        self._context.gate.check_over()
        self._context.gate.mind_run()
        self._inbox.read()

    def _play(self, *, seated: bool) -> None:
        context = self._context
        self._number += 1
        start = self._start(for_planner=seated or self._graph.now.spec.runs("plan"))
        context.seconds.clear()
        context.log.set_fact(IN_A_TURN, True)
        try:
            state = self._graph.invoke(start, until_player=seated)
            self._unheard = state["briefing"][state["heard"] :] if state["heard"] >= 0 else []
            if seated:
                play_seat(context, state)
            context.log.set_fact(BRIEFED, start["step"])
        finally:
            self._close_books(seated=seated)
        self._recovery.after_turn(acted=context.history.latest.step.index > start["step"])

    def _start(self, *, for_planner: bool) -> State:
        """It is set from the log, which wins over a checkpoint that fell behind."""
        context, briefing = self._context, [*self._unheard, *self._inbox.hints()]
        if self._resumed and for_planner and "python" in context.tools:
            briefing.insert(0, context.prompts.render("resumed"))
        return {
            "turn": self._number,
            "step": context.history.latest.step.index,
            # The planner's conversation must also hear of the turns that others played.
            "seen": context.log.fact(SEEN if for_planner else BRIEFED),
            "briefing": cast(Any, Overwrite(briefing)),
            "pictures": [],
            "briefed": False,
            "heard": cast(Any, Overwrite(-1)),
            "proposal": [],
        }

    def _close_books(self, *, seated: bool) -> None:
        context, version = self._context, self._graph.now
        spent = {node: round(seconds, 4) for node, seconds in context.seconds.items()}
        ran = {version.spec.nodes[node].use for node in spent}
        # Advice waits for a player that reads it, which the explorer doesn't.
        by_own_player = not version.spec.runs("plan") and "explore" not in ran
        if seated or "plan" in ran or by_own_player:
            self._resumed = False
            self._inbox.mark_heard()
        context.log.set_fact(IN_A_TURN, False)
        context.gate.snapshots.take()
        context.log.add(Turn(number=self._number, graph_version=version.number, seconds=spent))
