"""The turn loop: one `invoke` after another, until the game ends."""

from typing import Any, cast

from langgraph.graph import START, StateGraph
from langgraph.types import Overwrite

from arcloom.log.events import Ended, Hinted, Turn
from arcloom.log.facts import IN_A_TURN
from arcloom.rewiring.inbox import InboxReader
from arcloom.rewiring.live import LiveGraph
from arcloom.rewiring.recovery import Recovery
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.runtime.context import Context
from arcloom.runtime.signals import TurnOver
from arcloom.runtime.state import TURN, Progress, State
from arcloom.turns.seat import offering_tools, play_seat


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
        log, newest = graph.context.log, len(graph.context.history) - 1
        turns = log.events(Turn)
        self._number = turns[-1].event.number if turns else 0
        self._resumed = bool(turns)
        began = max((turn.step for turn in turns if turn.step < newest), default=min(newest - 1, 0))
        self._told = (began, turns[-1].number if turns else 0)
        """The step and the event up to which the last turn's briefing went."""
        self._unheard: list[str] = []
        log.set_fact(IN_A_TURN, False)

    def turn(self) -> Ended | None:
        """Read the inbox, wait out a pause and play one turn. Returns the ending, if any."""
        context = self._context
        try:
            self._between_turns()
            context.gate.controls.hold(self._between_turns)
            is_the_seats = self._graph.now.spec.is_the_seats and not context.policy
            with context.gate.controls.turn(seat=is_the_seats) as seated:
                self._play(seated=seated)
        except TurnOver:
            pass
        except Exception as error:
            ended = self._recovery.ending_after(error)
            if ended and ended.status == "won":
                self._after_win()
            return ended
        return None

    def _between_turns(self) -> None:
        self._context.gate.check_over()
        self._context.gate.mind_run()
        self._inbox.read()

    def _play(self, *, seated: bool) -> None:
        context = self._context
        self._number += 1
        carried, context.turn = context.turn.updates, Progress(seated=seated)
        TURN.set(context.turn)
        context.seconds.clear()
        context.log.set_fact(IN_A_TURN, True)
        told = (len(context.history) - 1, context.log.newest(Hinted))
        try:
            with offering_tools(context):
                state = self._graph.invoke(self._start(carried), until_player=seated)
                heard = context.turn.heard
                self._unheard = state["briefing"][heard:] if heard >= 0 else []
                if seated and not context.turn.briefed:
                    play_seat(context, state)
            self._told = told
        finally:
            self._close_books()
        acted = len(context.history) - 1 > told[0]
        if seated and not acted:
            raise TurnOver
        self._recovery.after_turn(acted=acted)

    def _start(self, carried: dict[str, Any]) -> State:
        """It is set from the log, which wins over a checkpoint that fell behind."""
        context, render = self._context, self._context.prompts.render
        seen, told_at = context.conversation().seen, context.conversation().told_at
        # The planner's conversation must also hear of the turns that others played.
        for_planner = context.turn.seated or any(does.briefs for does in context.abilities)
        if not for_planner:
            seen, told_at = max(seen, self._told[0]), max(told_at, self._told[1])
        hints = [render("hint", hint=one.event) for one in context.log.events(Hinted, told_at)]
        briefing = [*self._unheard, *carried.pop("briefing", ()), *hints]
        if self._resumed and for_planner and "python" in context.tools:
            briefing.insert(0, render("resumed"))
        start = {
            "turn": self._number,
            "step": context.history.latest.step.index,
            "seen": seen,
            "briefing": Overwrite(briefing),
            "pictures": [],
            "proposal": [],
        }
        return cast(State, carried | start)

    def _close_books(self) -> None:
        context = self._context
        self._resumed &= not context.turn.briefed
        context.log.set_fact(IN_A_TURN, False)
        context.gate.snapshots.take()
        spent = {node: round(seconds, 4) for node, seconds in context.seconds.items()}
        context.log.add(
            Turn(number=self._number, graph_version=self._graph.now.number, seconds=spent)
        )

    def _after_win(self) -> None:
        """As a node, so that its tools and its model calls work as in any turn."""
        context = self._context
        for closing in [does.after_win for does in context.abilities if does.after_win]:
            context.node = closing.__name__
            graph: Any = StateGraph(State).add_node(
                context.node, lambda _, run=closing: run(context)
            )
            graph.add_edge(START, context.node).compile(False).invoke({"turn": 0}, context=context)
