"""The graph that `langgraph dev` serves: it opens a run of a local game, and plays its turns.

A game's Context holds open files and can't be the server's JSON, so it stays in this process.
"""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, TypedDict, cast

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from pydantic import BaseModel, Field

from arcloom.api import Prepared, prepare
from arcloom.arena.errors import UserError
from arcloom.journal.stores import open_journal
from arcloom.log.events import Ended
from arcloom.rewiring.live import LiveGraph
from arcloom.rewiring.spec.builder import playable
from arcloom.rewiring.spec.loading import Loader
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.rewiring.spec.versions import Version
from arcloom.run.launch import spec_for
from arcloom.run.runner import Job, taken_up
from arcloom.run.sources import FIRST_GAME, Sources
from arcloom.runtime.budget import Budget
from arcloom.runtime.context import Context
from arcloom.runtime.state import State
from arcloom.settings import Settings
from arcloom.turns.loop import TurnLoop


class Request(BaseModel):
    """What Studio asks for. The model, the graph and all else come from `.env`."""

    game: str = FIRST_GAME
    max_actions: int = Field(default=200, ge=1)


class Progress(TypedDict, total=False):
    game: str
    max_actions: int
    run: str
    actions: int
    levels_completed: int
    status: str
    reason: str


class ServedGraph(LiveGraph):
    """Its turns are subgraphs under the server's checkpointer, so Studio shows each node."""

    def __init__(self, context: Context, first: GraphSpec) -> None:
        super().__init__(context, first)
        self._lasting: dict[str, Any] = {}

    def compile(self, graph: StateGraph[Any, Context]) -> CompiledStateGraph[Any, Context]:
        return graph.compile()

    def invoke(self, start: State, *, until_player: bool = False) -> State:
        stop_before = self.players() if until_player else []
        given = self._lasting | start
        self._lasting = self.compiled.invoke(
            given, context=self.context, interrupt_before=stop_before
        )
        return cast(State, self._lasting)


@dataclass(frozen=True)
class OpenGame:
    context: Context
    loop: TurnLoop
    files: ExitStack

    def close(self, ended: Ended) -> None:
        with self.files:
            self.context.log.add(ended)


_NEW: Progress = {"run": "", "actions": 0, "levels_completed": 0, "reason": ""}
# By the server's thread, each of which plays one game at a time.
_games: dict[str, OpenGame] = {}


def open_game(state: Request, config: RunnableConfig) -> Progress:
    if abandoned := _games.pop(_thread(config), None):
        abandoned.close(Ended(status="stopped"))
    try:
        prepared = prepare(state.game, max_actions=state.max_actions, operation_mode="offline")
    except UserError as error:
        # The server would report it as an internal error, without the message.
        return _NEW | {"status": "failed", "reason": str(error)}
    with ExitStack() as files:
        context = _context(prepared, files)
        loop = TurnLoop(ServedGraph(context, GraphSpec(**prepared.run.record.graph)))
        _games[_thread(config)] = OpenGame(context, loop, files.pop_all())
    return _NEW | {"run": prepared.run.name, "status": "playing"}


def turn(state: Progress, config: RunnableConfig) -> Progress:
    game = _games.get(_thread(config))
    if game is None:
        reason = f"This server no longer holds the game. See `arcloom resume {state['run']}`."
        return {"status": "stopped", "reason": reason}
    ended = game.loop.turn()
    step = game.context.history.latest.step
    progress: Progress = {
        "actions": step.index,
        "levels_completed": step.observation.levels_completed,
    }
    if ended:
        _games.pop(_thread(config)).close(ended)
        progress |= {"status": ended.status, "reason": ended.reason}
    return progress


def _next(state: Progress) -> str:
    return "playing" if state["status"] == "playing" else "over"


def _thread(config: RunnableConfig) -> str:
    return str(config.get("configurable", {}).get("thread_id"))


def _context(prepared: Prepared, files: ExitStack) -> Context:
    run, settings = prepared.run, prepared.settings
    job = Job.of(run, run.one_play(), Sources(settings, run.record.game_folders, None))
    files.enter_context(run.driving())
    journal = files.enter_context(open_journal(settings.journal_location, settings.journal_mode))
    budget = Budget(settings.max_tokens, settings.max_cost)
    return files.enter_context(taken_up(job, budget, journal, prepared.providers, remote=None))


def _served() -> CompiledStateGraph[Progress, None, Request, Progress]:
    outer = StateGraph(Progress, input_schema=Request)
    outer.add_node(open_game).add_node(turn)
    outer.add_edge(START, "open_game")
    for node in ("open_game", "turn"):
        outer.add_conditional_edges(node, _next, {"playing": "turn", "over": END})
    compiled = outer.compile()
    # Each game compiles its own graph, so Studio is given a copy to draw inside `turn`.
    drawn: Any = playable(Version.first(spec_for(Settings.load())), Loader()).graph.compile()
    compiled.nodes["turn"].subgraphs = [drawn]
    return compiled


graph = _served()
