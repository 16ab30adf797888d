from arcloom.arena.types import Action
from arcloom.runtime.gate import Move
from arcloom.runtime.step_lines import step_lines
from arcloom.vision.words.batches import batch_lines
from tests.library.vision.boards import HERO, HOOK, Film, block, draw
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
        "bar 56 (~56 actions left)",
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


def folded(boards, actions, last):
    """The one line of the last steps."""
    film = Film(boards[0])
    percepts = [film.show(b, action=a) for b, a in zip(boards[1:], actions, strict=True)]
    (line,) = batch_lines(percepts[-last:], {}, {})
    return line


def test_a_fold_gives_the_steps_of_a_change_unless_it_came_at_each():
    def board(n):
        growths = (4, 10, block(8, 2 + n // 3, 4)), (4, 20, block(14, 2 + n, 4))
        return draw(*growths, (4 + 2 * n, 40, HERO))

    line = folded([board(n) for n in range(17)], [RIGHT] * 16, last=7)
    assert line.endswith("→green in 15:22,20:24; dark grey→red in 9:11,10:14 @12 @15")


def test_a_fold_tells_cells_that_changed_twice_from_what_they_were_at_first():
    def board(n):
        made = [(6 + 6 * m, 10, block(7 if n > 4 * m + 2 else 15, 2, 2)) for m in range(n + 3 >> 2)]
        return draw(*made, (4 + 2 * n, 40, HERO))

    line = folded([board(n) for n in range(17)], [RIGHT] * 16, last=4)
    assert line.endswith("; net dark grey→pink in 24:26,10:12 @13 @15")


def test_a_fold_gives_the_steps_of_a_thing_that_seldom_moved():
    boards = [draw((4 + 2 * (n // 3), 10, HOOK), (4 + 2 * n, 40, HERO)) for n in range(17)]
    hook, walker = folded(boards, [RIGHT] * 16, last=7).split("; ")
    assert "@" not in walker
    assert hook.endswith("to 14,10 @12 @15")


def test_a_fold_of_clicks_and_keys_says_which_did_what():
    actions = ([Action(6, 50, 50), Action(6, 52, 50)] + [Action(5)] * 2) * 3

    def board(n):
        keys = actions[:n].count(Action(5))
        return draw((14, 20, block(8, 2 + n - keys, 4)), (14, 30, block(14, 2 + keys, 3)))

    assert folded([board(n) for n in range(13)], actions, last=4) == (
        "9-12 ACTION6×2 ACTION5×2: dark grey→red in 20:22,20:24 @9-10; "
        "dark grey→green in 20:22,30:33 @11-12"
    )


def test_clicks_that_did_nothing_share_a_line_with_their_places():
    clicks = [Action(6, n, 5) for n in range(4)]
    assert folded([draw((9, 9, HERO))] * 5, clicks, last=3) == "2-4 ACTION6 1,5 2,5 3,5: no-ops"
