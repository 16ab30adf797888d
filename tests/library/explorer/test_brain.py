import re
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from arcloom.arena.types import CLICK, RESET, Action
from arcloom.explorer.brain import Idea
from arcloom.explorer.goals.measures import Pull, distance
from arcloom.explorer.hypotheses import hypotheses, untried
from arcloom.explorer.hypotheses import table as told
from arcloom.explorer.search.best import Search
from arcloom.vision.objects.cells import EVERYWHERE, Box
from tests.library.explorer.worlds import STEPS, Maze, Panels, Table

ROOM = "@....... ........ ...#.... ...#.... ........ .......*"
# The way to the goal is 22 steps long, and first leads away from it.
DETOUR = "............ .#########.. ....@....#.. #########... ....*......."
SHUT_IN = "@...#* ....## ...... ......"
LAVA = "@.!..... ..!..!.. .....!.. ..!..!.* ..!....."


def claims(table):
    return [hypothesis.claim for hypothesis in hypotheses(table.brain) if hypothesis.sound]


def test_it_learns_what_each_key_moves_and_what_stops_it():
    table = Table(Maze(SHUT_IN)).play(80)
    assert "ACTION4 moves the blue thing of about 16 cells by 4,0." in claims(table)
    assert "The blue thing is stopped by black." in claims(table)


def test_it_copes_with_keys_that_are_not_the_usual_arrows():
    scrambled = dict(zip((3, 1, 4, 2), STEPS.values(), strict=True))
    table = Table(Maze(ROOM, ROOM, steps=scrambled)).play(200)
    assert table.won and table.level_actions[1] <= 14


def test_a_later_level_is_planned_with_the_rules_and_goal_of_the_first():
    remembering = Table(Maze(ROOM, DETOUR)).play(500)
    forgetting = Table(Maze(ROOM, DETOUR), without=[Idea.RULES]).play(500)
    assert remembering.won and remembering.level_actions[1] <= 32
    assert forgetting.level_actions[1] > 2 * remembering.level_actions[1]
    aim = "One way to win may be to bring the blue thing onto the green one of the same shape."
    assert aim in claims(remembering)


def test_a_plan_goes_on_while_only_the_scenery_defies_its_forecasts():
    class Lit(Maze):
        def draw(self):
            board = super().draw()
            board[50:53, 30:33] = (2, 3, 6, 7, 10, 13, 15)[(self.at[0] + 3 * self.at[1]) % 7]
            return board

    table = Table(Lit(ROOM, ROOM), without=[Idea.ROUTINES])
    while len(table.level_actions) < 2:
        table.play(1)
    with patch.object(Search, "best", autospec=True, side_effect=Search.best) as search:
        assert table.play(14).won
    assert search.call_count <= 3


def test_what_killed_is_avoided_everywhere():
    table = Table(Maze(LAVA, LAVA, LAVA)).play(300)
    assert table.won and 1 <= table.deaths <= 2
    assert "Moving the blue thing into red ends the game." in claims(table)


def test_the_timer_is_blamed_for_its_deaths_and_then_forestalled():
    table = Table(Maze(SHUT_IN, fuel=16)).play(60)
    assert "An attempt ends after a limited number of actions." in claims(table)
    assert all(edge.to for node in table.brain.graph.seen for edge in node.edges.values())
    assert table.deaths < [move.action for move in table.moves].count(RESET)


def test_a_board_that_hides_state_is_told_apart_by_the_way_there():
    class Slippery(Maze):
        """After a step down, ACTION4 goes two tiles."""

        previous = None

        def act(self, action):
            if (self.previous, action.id) == (2, 4):
                super().act(action)
            self.previous = action.id
            return super().act(action)

    table = Table(Slippery(SHUT_IN))
    for id_ in (2, 4, 3, 3, 4):
        table.send(Action(id_))
    assert [node.twins is not None for node in table.brain.graph.seen].count(True) == 1


def test_no_route_goes_by_an_undo_that_someone_played():
    table = Table(Maze(ROOM, steps={**STEPS, 7: (-2, 0)}))
    for id_ in (4, 4, 4, 4, 4, 7):
        table.send(Action(id_))
    earlier = table.brain.last.board
    for id_ in (4, 4):
        table.send(Action(id_))
    assert [move.action for move in table.brain.route_to_board(earlier)] == [Action(3)] * 2


def test_a_seed_gives_one_run():
    wanted = {(0, 0), (2, 1)}
    first, again, other = (Table(Panels(wanted), seed).play(30).moves for seed in (1, 1, 2))
    assert first == again != other


def test_every_action_has_a_reason_and_forecasts_become_claims():
    moves = Table(Maze(ROOM)).play(100).moves
    assert all(move.why.endswith(".") for move in moves)
    assert any(move.expect.startswith("move ") for move in moves)


@pytest.mark.parametrize("barred", [{Action(4)}, {Action(1), Action(2)}])
def test_barred_keys_are_never_pressed(barred):
    table = Table(Maze(ROOM)).play(60, barred)
    assert not barred & {move.action for move in table.moves}


def test_a_barred_click_is_avoided_and_all_clicks_barred_leaves_no_move():
    first = Table(Panels({(0, 0)})).play(1).moves[0].action
    table = Table(Panels({(0, 0)})).play(20, {first})
    assert first not in [move.action for move in table.moves]
    assert Table(Panels({(0, 0)})).brain.choose({Action(CLICK)}) is None


def test_it_learns_from_steps_that_others_chose():
    table = Table(Maze(ROOM))
    for id_ in (2, 4, 4, 4):
        table.send(Action(id_))
    assert claims(table) == ["ACTION4 moves the blue thing of about 16 cells by 4,0."]
    assert untried(table.brain) == ["Never tried in this game: ACTION1, ACTION3."]


def test_it_plays_on_when_its_graph_is_full(monkeypatch):
    monkeypatch.setattr("arcloom.explorer.brain.MAX_SEEN", 10)
    monkeypatch.setattr("arcloom.explorer.search.graph.MAX_IMAGINED", 10)
    table = Table(Maze(SHUT_IN)).play(100)
    assert len(table.moves) == 100 and len(table.brain.graph.seen) <= 12


def test_an_idle_key_is_tried_again_as_soon_as_something_lights_up():
    class Lever(Maze):
        """A lamp lights while `@` is on the lever, and ACTION5 then wins."""

        available, lever = (1, 2, 3, 4, 5), (2, 1)

        def act(self, action):
            if action.id != 5:
                return super().act(action)
            return "won" if self.at == self.lever else None

        def draw(self):
            board = super().draw()
            board[50:53, 50:53] = 12 if self.at == self.lever else 5
            return board

    table = Table(Lever(SHUT_IN))
    for id_ in (5, 4, 5, 4, 5, 2):
        table.send(Action(id_))
    assert table.play(1).won


class Spinner:
    """The keys move a large L, and ACTION5 turns it about one corner of its box."""

    available, levels = (1, 2, 3, 4, 5), [None]

    def __init__(self, pivot):
        self.pivot, self.x, self.y = pivot, 32, 32
        self.piece = np.ones((15, 9), bool)
        self.piece[:12, 3:] = False

    def act(self, action):
        dx, dy = STEPS.get(action.id, (0, 0))
        self.x, self.y = self.x + 3 * dx, self.y + 3 * dy
        self.piece = np.rot90(self.piece, action.id == 5)

    def draw(self):
        board, (height, width) = np.full((64, 64), 5, np.uint8), self.piece.shape
        x, y = self.x - self.pivot[0] * width, self.y - self.pivot[1] * height
        board[y : y + height, x : x + width][self.piece] = 9
        return board


@pytest.mark.parametrize("pivot", [(0, 0), (1, 0), (0, 1), (1, 1)])
def test_a_turn_is_one_rule_whichever_corner_stays_put(pivot):
    table = Table(Spinner(pivot))
    for id_ in (5, 4, 5, 2, 5, 4):
        table.send(Action(id_))
    assert [line for line in told(table.brain) if line.startswith("ACTION5")] == [
        "ACTION5 turns the blue thing of about 63 cells."
    ]


def test_the_table_leaves_out_a_key_that_moves_a_body_now_one_way_and_now_another():
    table = Table(Maze(ROOM, steps=dict(STEPS)))
    for way in ((1, 0), (0, 1), (1, 0), (0, 1)):
        table.world.steps[1] = way
        table.send(Action(1))
    assert told(table.brain) == ["Never tried in this game: ACTION2, ACTION3, ACTION4."]


class Drifter(Maze):
    """At every action, a magenta thing paces to and fro, and a lamp blinks."""

    available, clock = (1, 2, 3, 4, 5), 0

    def act(self, action):
        self.clock += 1
        return super().act(action) if action.id != 5 else None

    def draw(self):
        board, x = super().draw(), 8 + 4 * abs(self.clock % 12 - 6)
        board[44:48, x : x + 4] = 6
        board[52:55, 50:53] = 11 + self.clock % 2
        return board


@pytest.mark.parametrize("seed", range(8))
def test_no_key_is_credited_with_what_happens_anyway(seed):
    table, random = Table(Drifter(SHUT_IN)), Random(seed)
    for _ in range(20):
        for id_ in [random.randint(1, 5)] * random.randint(1, 4):
            table.send(Action(id_))
            assert not [line for line in told(table.brain) if re.search("magenta|yellow", line)]
    assert any("moves the blue thing" in line for line in told(table.brain))


def test_the_table_has_one_line_for_lamps_that_each_light_at_a_click():
    table = Table(Panels({(3, 3)}))
    for x in (37, 42, 47) * 3:
        table.send(Action(CLICK, x, 21))
    lit = [line for line in told(table.brain) if "turns blue into yellow" in line]
    assert lit == ["A click on a blue 4x4 turns blue into yellow."]


def test_a_mover_on_a_mark_of_its_own_colour_has_arrived_and_is_not_lost():
    mark, start = Box(20, 20, 23, 23).cells, Box(4, 4, 7, 7).cells
    pull = Pull(0, mark, EVERYWHERE, mark, 9, distance(start, mark) / 9)
    assert pull.gap((start | mark,), ()) == 1
    assert pull.gap((mark,), ((0, mark),)) == 0
    assert pull.gap((mark,), ()) == 1
