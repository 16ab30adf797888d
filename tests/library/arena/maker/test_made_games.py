import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
import pytest

from arcloom.arena.errors import UserError
from arcloom.arena.local import LocalArena
from arcloom.arena.maker.folders import read_games, write_game
from arcloom.arena.maker.making import MECHANICS, Order, make_game
from arcloom.arena.maker.search import replay
from arcloom.arena.maker.style import LOOKS, Style
from arcloom.arena.maker.suites import SUITES, TUNING_MECHANICS
from arcloom.arena.maker.truth import observe, tour
from arcloom.arena.maker.walks.family import Walks
from arcloom.arena.types import RESET, GameState

# The ids hold a checksum of the rules. If the maker changes them, raise EDITION in suites.py.
SUITE_IDS = json.loads((Path(__file__).parent / "suite_ids.json").read_text())
EASY = ("hazards", "switches")
ALONE = """
import json, sys
sys.modules["arena"] = sys.modules["arcloom"] = None
from arc_agi import Arcade, OperationMode
from arcengine import GameAction
trace = json.load(open(sys.argv[2]))
arcade = Arcade(operation_mode=OperationMode.OFFLINE, environments_dir=sys.argv[1])
game = arcade.make(trace["game_id"])
for number, *place in trace["actions"]:
    last = game.step(GameAction.from_id(number), data=dict(zip("xy", place)))
print(last.state.name)
"""


@pytest.fixture(scope="module", params=[8, 16, 23], ids=["walks", "boards", "pieces"])
def made(request):
    return make_game(SUITES["tune"][request.param])


def test_a_seed_always_gives_the_same_game(made):
    assert made.game_id in SUITE_IDS["tune"]


def test_the_first_level_has_one_mechanic_and_the_last_combines_them(made):
    assert 5 <= len(made.mechanics) == len(made.game.levels) <= 8
    assert (len(made.mechanics[0]), len(made.mechanics[-1])) == (1, 3)


def test_the_toolkit_shows_what_the_truth_describes_and_the_solution_wins(made, tmp_path):
    arena = LocalArena([write_game(made, tmp_path)])
    (game,) = arena.games()
    session, actions = arena.session(game), tour(made, wandering=3)
    for action, (step, _) in zip([RESET, *actions], observe(made.game, actions), strict=True):
        seen = session.send(action)
        assert np.array_equal(seen.frames, step.observation.frames)
        assert (seen.state, seen.levels_completed) == (
            step.observation.state,
            step.observation.levels_completed,
        )
    assert seen.state == GameState.WIN
    assert game.baselines == tuple(map(len, made.solutions))


def test_the_truth_accounts_for_every_change(made):
    steps = list(observe(made.game, made.solutions[0][:-1]))
    moved = 0
    for (old, before), (new, after) in pairwise(steps):
        changed = old.observation.board != new.observation.board
        assert not (changed & (before.labels == 0) & (after.labels == 0)).any()
        assert not (after.floor & (after.labels != 0)).any()
        boxes = {thing.id: thing.box for thing in before.things}
        for thing in after.things:
            if thing.id in after.moves and thing.id in boxes:
                assert tuple(np.subtract(thing.box, boxes[thing.id])[:2]) == after.moves[thing.id]
                moved += 1
    assert moved


def test_what_a_player_is_shown_names_no_mechanic(made, tmp_path):
    shown = str(json.loads((write_game(made, tmp_path) / "metadata.json").read_text()).values())
    assert not [name for name in MECHANICS if name in shown.lower()]


def test_a_folder_reads_back_and_a_damaged_one_is_named(made, tmp_path):
    folder = write_game(made, tmp_path)
    assert read_games(tmp_path) == [made]
    (folder / "made.json").write_text('{"version": 2}')
    with pytest.raises(UserError, match=f"{made.name}.*damaged"):
        read_games(tmp_path)


def test_seeds_have_names_of_their_own():
    assert len({Order(seed).name for seed in range(-2000, 8000)}) == 10_000


@pytest.mark.slow
def test_a_game_needs_nothing_of_arcloom(tmp_path):
    folder = write_game(make_game(SUITES["tune"][16]), tmp_path)
    command = [sys.executable, "-c", ALONE, tmp_path, folder / "solution.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout.split()[-1:] == ["WIN"], done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("number", range(len(SUITES["report"])))
def test_each_report_game_is_fixed_and_winnable(number):
    made = make_game(SUITES["report"][number])
    assert made.game_id == SUITE_IDS["report"][number]
    for level, solution in zip(made.game.levels, made.solutions, strict=True):
        assert replay(made.game, level, solution) == len(solution)


def test_some_mechanics_are_only_in_the_report_suite():
    def planned(suite):
        return {name for order in SUITES[suite] for name in (order.opening[1], order.second)}

    assert planned("report") == MECHANICS > TUNING_MECHANICS == planned("tune")


@pytest.mark.slow
def test_a_line_is_never_drawn_in_the_dark():
    made = make_game(Order(1, ("walks", "line"), "view", frozenset({"line", "view", *EASY})))
    assert {name for level in made.mechanics for name in level} == {"line", *EASY}


@pytest.mark.parametrize("seed", range(5))
def test_no_floor_shows_through_a_hazard(seed):
    style = Style(Random(seed), LOOKS)
    text = Walks(style.rng, style, ["pushing", "hazards"]).text
    rows = text.split("kind lava fixed\n  pixels ")[1].partition("\n")[0]
    assert not set(rows) & {".", f"{style.floor:x}"}
