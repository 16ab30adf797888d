"""A run that an outside agent played has steps alone: no graph, no turns, maybe a full restart."""

import arcloom
from arcloom.arena.catalogue import find_game
from arcloom.arena.local import LocalArena
from arcloom.arena.types import RESET, Step
from arcloom.games import FOLDER
from arcloom.run.runs import Play, Run, RunRecord
from tests.support.command import command
from tests.support.playing import solution

FIRST_LEVEL = solution("keys")[:7]


def served(home):
    """It wins a level, wipes that with a RESET, and wins it again."""
    arena = LocalArena([FOLDER])
    plays = [Play(game=find_game(arena.games(), "keys"), seed=0)]

    def fill(play, log):
        session, level = play.local_session(arena), 0
        for index, action in enumerate([RESET, *FIRST_LEVEL, RESET, *FIRST_LEVEL]):
            log.intend(index, level, action, "agent", "", "")
            log.conclude(step := Step(index, action, session.send(action)))
            level = step.observation.levels_completed

    record = RunRecord(code_version="0", settings={}, graph={}, prompt_hashes={}, plays=plays)
    Run.create(home, "served", record, fill)


def test_it_is_shown_explained_verified_exported_and_forked(home):
    served(home)
    for words in (
        [],
        ["show"],
        ["compare", "served", "served"],
        ["export", "--format", "trace,index"],
    ):
        assert command("runs", *words).code == 0
    assert (
        command("verify").code
        == command("verify", "recordings/keys-v1.served.0.trace.json").code
        == 0
    )
    assert "outside agent" in command("verify", "--audit").out
    first = command("runs", "explain", "--json").json["games"][0]["levels"][0]["shares"]
    assert (first["died"]["actions"], first["final_path"]["actions"]) == (7, 7)
    [game] = arcloom.fork("served", step=10, max_actions=12).games
    assert game.actions_by == {"agent": 10, "explorer": 2} and command("verify").code == 0
