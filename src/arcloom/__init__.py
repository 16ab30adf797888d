"""A LangGraph agent that learns to play ARC-AGI-3 games. These names are its whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arcloom import nodes as nodes
    from arcloom.api import play as play
    from arcloom.api import resume as resume
    from arcloom.api import stream as stream
    from arcloom.api import swarm as swarm
    from arcloom.arena import rules as rules
    from arcloom.arena.errors import UserError as UserError
    from arcloom.arena.maker.folders import read_games as read_games
    from arcloom.arena.maker.truth import observe as observe
    from arcloom.arena.maker.truth import tour as tour
    from arcloom.arena.types import Action as Action
    from arcloom.arena.types import Step as Step
    from arcloom.control.answering import answer as answer
    from arcloom.control.rewiring import hint as hint
    from arcloom.control.rewiring import pause as pause
    from arcloom.control.rewiring import rewire as rewire
    from arcloom.forking import fork as fork
    from arcloom.lab.comparison import compare as compare
    from arcloom.lab.sweeps import sweep as sweep
    from arcloom.records.accounts import explain as explain
    from arcloom.results import GameResult as GameResult
    from arcloom.results import RunResult as RunResult
    from arcloom.rewiring import edits as edits
    from arcloom.rewiring.edits import edited as edited
    from arcloom.runtime.abilities import Does as Does
    from arcloom.runtime.context import Context as Context
    from arcloom.runtime.gate import Move as Move
    from arcloom.runtime.prompts import verbatim as verbatim
    from arcloom.runtime.signals import Done as Done
    from arcloom.runtime.signals import Refusal as Refusal
    from arcloom.runtime.state import State as State
    from arcloom.runtime.tools import Reply as Reply
    from arcloom.runtime.tools import tool as tool
    from arcloom.scripted import ScriptedModel as ScriptedModel
    from arcloom.training.episode import Episode as Episode
    from arcloom.turns.player import Seen as Seen
    from arcloom.vision.perceiver import Perceiver as Perceiver
    from arcloom.vision.percept import Percept as Percept

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "play": "arcloom.api",
    "swarm": "arcloom.api",
    "resume": "arcloom.api",
    "fork": "arcloom.forking",
    "sweep": "arcloom.lab.sweeps",
    "compare": "arcloom.lab.comparison",
    "explain": "arcloom.records.accounts",
    "verbatim": "arcloom.runtime.prompts",
    "rewire": "arcloom.control.rewiring",
    "hint": "arcloom.control.rewiring",
    "pause": "arcloom.control.rewiring",
    "edits": "arcloom.rewiring.edits",
    "nodes": "arcloom.nodes",
    "edited": "arcloom.rewiring.edits",
    "ScriptedModel": "arcloom.scripted",
    "Action": "arcloom.arena.types",
    "Move": "arcloom.runtime.gate",
    "GameResult": "arcloom.results",
    "RunResult": "arcloom.results",
    "stream": "arcloom.api",
    "answer": "arcloom.control.answering",
    "Episode": "arcloom.training.episode",
    "Seen": "arcloom.turns.player",
    "Done": "arcloom.runtime.signals",
    "UserError": "arcloom.arena.errors",
    "State": "arcloom.runtime.state",
    "Context": "arcloom.runtime.context",
    "Refusal": "arcloom.runtime.signals",
    "Reply": "arcloom.runtime.tools",
    "tool": "arcloom.runtime.tools",
    "Does": "arcloom.runtime.abilities",
    "Perceiver": "arcloom.vision.perceiver",
    "Percept": "arcloom.vision.percept",
    "Step": "arcloom.arena.types",
    "rules": "arcloom.arena.rules",
    "read_games": "arcloom.arena.maker.folders",
    "observe": "arcloom.arena.maker.truth",
    "tour": "arcloom.arena.maker.truth",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'arcloom' has no attribute {name!r}")
    home = import_module(_HOMES[name])
    return home if name in ("edits", "nodes", "rules") else getattr(home, name)
