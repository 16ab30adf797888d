"""A player as small as a function: from what is seen to actions."""

import inspect
import operator
from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import HumanMessage
from langgraph.runtime import Runtime

from arcloom.arena.types import ACTION_NAMES, RESET, Action, Board
from arcloom.runtime.abilities import Does
from arcloom.runtime.awaiting import EventLoop
from arcloom.runtime.context import Context
from arcloom.runtime.gate import Move
from arcloom.runtime.signals import Done
from arcloom.runtime.state import State
from arcloom.vision.percept import Percept


def status_line(context: Context) -> str:
    """Where the game stands, in the words of `prompts/status.md`."""
    history = context.history
    step = history.latest.step
    seen = step.observation
    return context.prompts.render(
        "status",
        step=step.index,
        level=seen.levels_completed + 1,
        levels=seen.win_levels,
        on_level=step.index - history.level_start,
        left=context.options.max_actions - step.index,
        available=[ACTION_NAMES[id_] for id_ in seen.available if id_],
        dead=history.latest.died,
    )


@dataclass(frozen=True)
class Seen:
    """The game as a node finds it, with the briefing that the planner would get."""

    state: State
    context: Context

    @property
    def percept(self) -> Percept:
        return self.context.history.latest

    @property
    def board(self) -> Board:
        """Colours 0 to 15, indexed `[y, x]`."""
        return self.percept.board

    @property
    def available(self) -> tuple[int, ...]:
        """The ids of the actions on offer. After a death that is RESET alone, which is 0."""
        offered = self.percept.step.observation.available or range(1, len(ACTION_NAMES))
        return (RESET.id,) if self.percept.died else tuple(id_ for id_ in offered if id_)

    @property
    def briefing(self) -> list[str]:
        return self.state["briefing"]

    @property
    def text(self) -> str:
        """The briefing, and a line on where the game stands."""
        return "\n".join([*self.briefing, status_line(self.context)])

    def message(self, question: str = "") -> HumanMessage:
        """That text and the pictures, for a model."""
        names = self.state["pictures"] if self.context.options.max_pictures else ()
        encoded = [b64encode(self.context.log.picture(name)).decode() for name in names]
        urls = [{"url": f"data:image/png;base64,{png}"} for png in encoded]
        words = {"type": "text", "text": f"{self.text}\n\n{question}".strip()}
        return HumanMessage([words, *({"type": "image_url", "image_url": url} for url in urls)])


def player(choose: Callable[[Seen], Any]) -> Callable[[State, Runtime[Context]], State]:
    """A node that plays what `choose` returns: an action, a list of them, or `Done()`.

    An action is an Action, a Move, an id or a name. A batch stops at a win, a death or a miss.
    """

    @Does(acts=True)
    def play(state: State, runtime: Runtime[Context]) -> State:
        context = runtime.context
        chosen = choose(Seen(state, context))
        if inspect.iscoroutine(chosen):
            chosen = context.part(EventLoop).wait_for(chosen)
        if isinstance(chosen, Done) or chosen is Done:
            raise chosen
        if moves := _moves(chosen):
            context.gate.play(moves, by=context.node, allow_noops=True)
        return {}

    return play


def _moves(chosen: Any) -> list[Move]:
    match chosen:
        case None:
            return []
        case Move():
            return [chosen]
        case Action():
            return [Move(chosen)]
        case str():
            return [Move(Action.named(chosen))]
        case Iterable():
            return [move for one in chosen for move in _moves(one)]
    return [Move(Action(operator.index(chosen)))]
