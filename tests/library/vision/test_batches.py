from arcloom.arena.types import Action
from arcloom.runtime.gate import Move
from arcloom.runtime.step_lines import step_lines
from arcloom.vision.words.batches import batch_lines
from tests.library.vision.boards import HERO, Film, block, draw
from tests.support.playing import game_context, use_tool
from tests.support.solutions import SOLUTIONS
from tools.act import act

UP, RIGHT = Action(1), Action(4)


def board(x, y, spent, *more):
    return draw(*more, (x, y, HERO), (0, 63, block(11, 64 - spent, 1)))


def walk(places, actions, extras=lambda step: ()):
    film = Film(board(10, 40, 0, *extras(0)))
    steps = enumerate(zip(places, actions, strict=True), 1)
    return [film.show(board(*at, n, *extras(n)), action=action) for n, (at, action) in steps]


def test_routine_steps_share_a_line_and_the_bar_is_told_once():
    places = [(10, 38), (12, 38), (14, 38), (16, 38), (16, 36), (16, 34), (16, 34), (16, 34)]
    percepts = walk(places, [UP, RIGHT, RIGHT, RIGHT, UP, UP, UP, UP])
    assert batch_lines(percepts, {3: "me"}, {}) == [
        "1 ACTION1: me#3 up 2 to 10,38",
        "2 ACTION4: me#3 right 2 to 12,38",
        "3-6: me#3 right 4, up 4 to 16,34",
        "7 ACTION1: no-op",
        "8 ACTION1: no-op",
        "bar 56 (0 in ~56 actions)",
    ]
    assert batch_lines(percepts[2:5], {}, {4: "a readout"})[1].endswith("16,38\n  a readout")


def test_a_first_pickup_and_a_break_in_a_pattern_are_news_and_a_second_pickup_is_not():
    def coins(step):
        return [(x, 10, block(14, 2, 2)) for x, gone in ((20, 3), (30, 5)) if step < gone]

    places = [(10 + 2 * n, 40) for n in range(1, 7)] + [(20, 40)]
    news = [percept.news for percept in walk(places, [RIGHT] * 7, coins)]
    assert [bool(words) for words in news] == [True, False, True, False, False, False, True]
    assert news[2].endswith("(green) vanished")
    assert news[6].endswith("moved otherwise than before")


def play(context, actions, **arguments):
    steps = [action.name for action in actions]
    return use_tool(context, act, **{"steps": steps, **arguments}).text


def test_a_quiet_batch_keeps_its_news(tmp_path):
    pacing = [Action(3), Action(4)] * 5
    with game_context(tmp_path, "keys") as context:
        play(context, [*pacing, *SOLUTIONS["keys"][0][:4], *pacing[::-1]], quiet=True)
        lines = step_lines(context, 1, len(context.history))
    assert lines[0].startswith("(Routine steps from 3 to 21 are left out")
    assert any(line.startswith("14 ACTION1: ") and "covers" in line for line in lines)
    assert len(lines) < 12


def test_a_batch_can_stop_at_news(tmp_path):
    with game_context(tmp_path, "keys") as context:
        play(context, SOLUTIONS["keys"][0][:1])
        moves = [Move(action) for action in SOLUTIONS["keys"][0][1:6]]
        outcome = context.gate.play(moves, by="planner", stop_at_news=True)
    assert len(outcome.played) == 2
    assert "first effect" in outcome.stopped
