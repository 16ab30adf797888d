"""The arena on official games, and on files that other people's tools wrote."""

import json

import numpy as np
import pytest

from arcloom.arena.catalogue import find_game
from arcloom.arena.errors import UserError
from arcloom.arena.local import LocalArena
from arcloom.arena.recordings import read_actions, read_recording, recording_game_id
from arcloom.arena.remote import RemoteArena
from arcloom.arena.score import baselines_in, game_score
from arcloom.arena.types import RESET, GameState
from tests.support.servers import arc_server


def test_traces_win_in_both_arenas_and_the_servers_score_is_ours(official_games, shared):
    traces = [read_actions(path, pytest.fail) for path in sorted(shared.glob("traces/*.json"))]
    assert traces
    local, scores = LocalArena([official_games]), {}
    with arc_server(official_games) as url:
        remote = RemoteArena(url, "key")
        remote.open_card()
        for trace in traces:
            game = find_game(local.games(), trace.game_id)
            here, there = local.session(game), remote.session(game)
            there.send(RESET)
            seen, spent = here.send(RESET), [0] * trace.levels
            for action in trace.actions:
                spent[seen.levels_completed] += 1
                seen = here.send(action)
                assert np.array_equal(seen.frames, there.send(action).frames)
            assert (seen.state, seen.levels_completed) == (GameState.WIN, trace.levels)
            scores[game.game_id] = game_score(game.baselines, spent, trace.levels, seen.win_levels)
        card = remote.close_card()
    assert {game["id"]: game["score"] for game in card["environments"]} == scores
    assert baselines_in(card) == {
        g.game_id: g.baselines for g in local.games() if g.game_id in scores
    }


def test_every_observation_of_every_tour_is_read(shared):
    tours = sorted(shared.glob("tours/*.jsonl.gz"))
    assert tours
    for tour in tours:
        truth = json.loads(tour.with_name(tour.name.split(".")[0] + ".truth.json").read_text())
        steps = list(read_recording(tour, pytest.fail))
        assert len(steps) == len(truth["steps"])
        assert all(step.known and step.action for step in steps)
        assert steps[-1].observation.state == GameState.WIN


def test_a_tour_replays_frame_for_frame(official_games, shared):
    tour, arena = shared / "tours/vc33.jsonl.gz", LocalArena([official_games])
    session = arena.session(find_game(arena.games(), recording_game_id(tour)))
    for step in read_recording(tour, pytest.fail):
        assert np.array_equal(session.send(step.action).frames, step.observation.frames)


def test_a_recording_of_2025_with_a_closing_scorecard(shared):
    [step] = read_recording(next(shared.glob("recordings/agents-2025-*")), pytest.fail)
    assert (step.action, step.observation.available) == (RESET, (1, 2, 3, 4, 5, 6))


def test_a_recording_of_2026_has_frames_but_lost_its_actions(shared):
    path, warnings = next(shared.glob("recordings/benchmarking-2026-*")), []
    assert [step.action for step in read_recording(path, warnings.append)] == [None] * 3
    assert len(warnings) == 1
    with pytest.raises(UserError, match="labels every action RESET"):
        read_actions(path, pytest.fail)
