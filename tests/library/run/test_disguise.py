"""A run in disguise: on disk, over the API, and after a resume."""

import numpy as np
import pytest

from arcloom import UserError, play, resume
from arcloom.arena.disguise import Disguise
from arcloom.arena.local import LocalArena
from arcloom.games import FOLDER
from arcloom.run.runs import find_run
from tests.support.model import following, model_server
from tests.support.playing import solution
from tests.support.servers import arc_server

MAPPED = [Disguise.from_seed(2).action(action) for action in solution("tile")]


def test_the_log_holds_what_the_player_saw_and_a_resume_keeps_the_disguise(home):
    with model_server(following(MAPPED)) as model:
        play("tile", disguise=True, seed=2, max_actions=4, **model.settings)
        with pytest.raises(UserError, match="keeps its disguise"):
            resume(disguise=False)
        assert resume(max_actions=99).score == 100
    run = find_run(home)
    (played,) = run.record.plays
    plain = LocalArena([FOLDER]).session(played.game, played.seed)
    with run.log(played) as log:
        assert [record.action for record in log.records(1)] == MAPPED
        for step in played.undisguised(log.steps()):
            assert np.array_equal(plain.send(step.action).frames, step.observation.frames)


@pytest.mark.slow
def test_a_remote_game_is_disguised_and_replays_onto_a_new_card(home):
    with arc_server(FOLDER) as url, model_server(following(MAPPED)) as model:
        play("tile", disguise=True, seed=2, max_actions=4, api=url, **model.settings)
        resume(max_actions=99, new_card=True)
    assert find_run(home).record.scorecard["score"] == 100
