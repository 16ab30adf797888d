"""Ways for a test to get at a game: a Context to call things with, and the command line."""

import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

from langgraph.graph import START, StateGraph

from arcloom import Refusal, Reply, State, tool
from arcloom.arena.catalogue import find_game
from arcloom.arena.local import LocalArena
from arcloom.chat.calls import run_calls
from arcloom.games import FOLDER
from arcloom.journal.play import GameJournal
from arcloom.journal.stores import open_journal
from arcloom.log.game_log import GameLog
from arcloom.models.providers import Providers
from arcloom.run.runs import find_run
from arcloom.runtime.budget import Budget
from arcloom.runtime.context import Context
from arcloom.runtime.gate import Gate
from arcloom.runtime.options import Options
from tests.support.solutions import SOLUTIONS

ARCLOOM = str(Path(sys.executable).with_name("arcloom"))


def solution(game):
    return [action for level in SOLUTIONS[game] for action in level]


@contextmanager
def game_context(folder, game="keys", session=None, model_url=None, **options):
    """A Context on a bundled game that has just opened, with its files in `folder`."""
    arena = LocalArena([FOLDER])
    session = session or arena.session(find_game(arena.games(), game))
    options, budget = Options(**options), Budget()
    with GameLog(folder / "log.db") as log, open_journal(str(folder / "journal.db")) as journal:
        context = Context(
            gate=Gate(session, log, options, budget),
            log=log,
            journal=GameJournal(journal, game, "test", f"{game}-0", 0, fresh=False, log=log),
            options=options,
            budget=budget,
            seed=0,
            folder=folder / "files",
            connect=Providers(openai_url=model_url).connect,
            redact=str,
            models={"planner": "openai:scripted"} if model_url else {},
        )
        with closing(context):
            yield context


def in_a_node(context, work):
    """Tools find their game through LangGraph's runtime, which only a node has."""
    done = []
    graph = StateGraph(State).add_node("test", lambda _: done.append(work()))
    graph.add_edge(START, "test").compile().invoke({"turn": 1}, context=context)
    return done[0]


def use_tool(context, function, **arguments):
    """Call it as a model does. Gives a Reply, or raises the Refusal."""
    made = tool(function)
    context.tools[made.name] = made
    call = {"name": made.name, "args": arguments, "id": "call"}
    (answer,) = in_a_node(context, lambda: list(run_calls(context, [call], {})))
    if answer.refused:
        raise Refusal(answer.text)
    return Reply(answer.text, tuple(map(context.log.picture, answer.pictures)))


def log_of(run_name, game=None):
    """The log of a run in the test's home. Close it, or use it with `with`."""
    run = find_run(Path(os.environ["ARCLOOM_HOME"]), run_name)
    return run.log(run.one_play(game))


def arcloom(*arguments, env=None, **more):
    """Run the command in a process of its own, and wait for it."""
    command = [ARCLOOM, *map(str, arguments)]
    environment = os.environ | (env or {})
    return subprocess.run(command, capture_output=True, text=True, env=environment, **more)


@contextmanager
def started(*arguments, env=None):
    """Run the command in the background; it is killed if it outlasts the block."""
    command = [ARCLOOM, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | (env or {}), **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, seconds=90):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result
