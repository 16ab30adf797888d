from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcloom.arena.types import Action
from arcloom.runtime.claims import grade, parse_claims
from arcloom.runtime.gate import Move
from arcloom.runtime.signals import Refusal
from tests.support.playing import game_context, solution
from tests.support.solutions import SOLUTIONS

seeded = settings(derandomize=True, max_examples=200, database=None, deadline=None)
DOWN, LEFT = Action(2), Action(3)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """In the maze: a bump into a wall, where only the bar ticks, and then the whole solution."""
    with game_context(tmp_path_factory.mktemp("claims")) as context:
        for action in [DOWN, *solution("keys")]:
            context.gate.play([Move(action)], by="planner")
        return list(context.history.since(0))


def misses(history, step, text):
    return grade(parse_claims(text), history[step - 1], history[step])


BUMP, WALK, LEVEL_UP = 1, 2, 1 + len(SOLUTIONS["keys"][0])


@pytest.mark.parametrize(
    ("step", "text"),
    [
        (BUMP, "noop"),
        (BUMP, "move 28,36 0,0"),
        (WALK, "change; move 28,36 -8,0; cell 20,36=12; region 20:36,36:44"),
        (WALK, " MOVE 28 , 36  -8,+0 ;; Cell 20,36 = 12;"),
        (LEVEL_UP, "level+1; change"),
        (-1, "win; level+1"),
    ],
)
def test_true_claims_hold(history, step, text):
    assert misses(history, step, text) == []


@pytest.mark.parametrize(
    ("step", "text", "seen"),
    [
        (BUMP, "change", "no change"),
        (BUMP, "region 0:64,0:64", "no change"),
        (BUMP, "move 28,36 0,8", "it stay where it was"),
        (BUMP, "vanish 28,36", "it stay where it was"),
        (WALK, "noop", "changes in 20:36,36:44"),
        (WALK, "region 20:35,36:44", "changes in 20:36,36:44"),
        (WALK, "cell 20,36=9", "20,36=12"),
        (WALK, "move 28,36 8,0", "it move by -8,0"),
        (WALK, "vanish 28,36", "it move by -8,0"),
        (WALK, "level+1", "the level go on"),
        (WALK, "die", "the game go on"),
        (LEVEL_UP, "win", "the game go on"),
    ],
)
def test_false_claims_show_what_was_seen(history, step, text, seen):
    assert misses(history, step, text) == [f"expected `{text}`, saw {seen}"]


def test_a_thing_that_is_eaten_vanishes(history):
    refill = history[LEVEL_UP].thing_at(31, 29)
    assert refill.colour == 11
    assert misses(history, LEVEL_UP + 5, "vanish 31,29") == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("cell 64,0=1", "X must be from 0 to 63"),
        ("cell 0,0=16", "V must be from 0 to 15"),
        ("cell 0,0=c", "not a claim"),
        ("move 1,23,4", "not a claim"),
        ("region 5:5,0:9", "X1 must be from 6 to 64"),
        ("level+2", "not a claim"),
        ("noop;" * 300, "at most 1,000"),
    ],
)
def test_malformed_claims_are_refused(text, reason):
    with pytest.raises(Refusal, match=reason):
        parse_claims(text)


@seeded
@given(st.lists(st.integers(0, 63), min_size=2, max_size=2), st.integers(-63, 63), st.data())
def test_numbers_survive_any_spacing_and_case(place, dx, data):
    gap = lambda: " " * data.draw(st.integers(0, 2))  # noqa: E731
    word = data.draw(st.sampled_from(["move", "MOVE", "Move"]))
    text = f"{gap()}{word} {gap()}{place[0]}{gap()},{gap()}{place[1]} {gap()}{dx},{gap()}0"
    assert [claim.numbers for claim in parse_claims(text)] == [(*place, dx, 0)]


pieces = st.sampled_from(["move", "cell", "region", "vanish", " ", ",", ":", "=", ";", "-"])


@seeded
@given(st.lists(pieces | st.integers(0, 70).map(str) | st.text(max_size=2), max_size=12))
def test_any_text_is_refused_or_can_be_graded(history, parts):
    with suppress(Refusal):
        text = "".join(parts)
        assert len(misses(history, WALK, text)) <= text.count(";") + 1
