import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcloom.arena.rules import RuleError, parse
from arcloom.arena.types import Action

UP, DOWN, LEFT, RIGHT, INTERACT = map(Action, range(1, 6))
CRATES = """rules 1
cell 2
background 5
counter pushes
bar 0 63 64 64 colours 11 4: limit - steps, limit
mark # wall
mark @ hero
mark c crate colour=8
mark o socket
mark ~ ice
kind wall fixed solid
  pixels 33 33
kind ice fixed
kind socket
  pixels e. .e
kind crate solid
  pixels ** **
  layer 1
  on click if colour == 8: colour = 12
  else: colour = 8
kind hero
  pixels 90 99
  layer 2
  on key up down left right: face(dx, dy); move(dx, dy)
  on key interact: slide(fx, fy)
  on hit crate: push; pushes += 1
  on enter ice: wait; move(dx, dy)
game
  on tick if all(at(s, crate) for s in socket): win
level
  limit 8
  |#######
  |#@c.o.#
  |#.~~..#
  |#######
"""
QUICK = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def play(text, *actions):
    game = parse(text)
    level = game.levels[0]
    state = level.start
    for action in actions:
        outcome = game.step(level, state, action)
        state = outcome.state
    return game, level, outcome


def where(game, outcome, name):
    return [(p["x"], p["y"]) for kind, p in game.describe(outcome.state) if kind == name]


def test_pushing_wins_and_says_which_rules_fired():
    game, _, outcome = play(CRATES, RIGHT, RIGHT)
    assert outcome.won and where(game, outcome, "crate") == [(8, 2)]
    assert [line for line, _ in outcome.fired] == [24, 26, 29]
    assert outcome.state.counters == (2,)


def test_walls_block_and_the_limit_loses():
    game, level, outcome = play(CRATES, *[UP] * 8)
    assert outcome.lost and outcome.state == level.start
    assert hash(outcome.state) == hash(level.start)
    assert set(game.render(level, level.start)[63]) == {11}
    assert set(game.render(level, outcome.state)[63]) == {4}


def test_effects_run_over_several_frames():
    game, level, outcome = play(CRATES, DOWN, RIGHT)
    assert [np.argwhere(f == 9)[0][1] for f in game.frames(level, outcome)] == [4, 6, 8]


def test_gliding_shows_the_way_between_cells():
    game, level, outcome = play(CRATES + "glide 2", DOWN)
    assert [np.argwhere(f == 9)[0][0] for f in game.frames(level, outcome)] == [3, 4]


def test_a_click_reaches_the_actor_under_it_and_else_is_an_alternative():
    click = Action(6, 5, 3)
    for clicks, colour in (([click], 12), ([click, click], 8), ([Action(6, 6, 3)], 8)):
        game, level, outcome = play(CRATES, *clicks)
        assert game.render(level, outcome.state)[2, 4] == colour


def test_turning_and_mirroring_are_as_seen_on_the_screen():
    text = "rules 1\nkind a\npixels 123 4..\non key up: turn(1)\non key down: mirror\n"
    game, level, outcome = play(text + "level\nplace a 0 0", UP, DOWN)
    assert game.render(level, outcome.state)[:3, :2].tolist() == [[1, 4], [2, 0], [3, 0]]


def test_shaped_actors_collide_by_their_pixels():
    text = "rules 1\nkind a {}\npixels 11 1.\non key: move(dx, dy)\nkind b solid\npixels 2\n"
    for flag, x in (("shaped", 1), ("", 0)):
        game, _, outcome = play(text.format(flag) + "level\nplace a 0 0\nplace b 2 1", RIGHT)
        assert where(game, outcome, "a") == [(x, 0)]


def test_actors_and_walls_are_found_on_a_board():
    made, level, outcome = play(CRATES, LEFT)
    board = made.render(level, outcome.state)
    described = parse(
        "rules 1\ncell 2\nbackground 5\nignore 0 63 64 64\nkind wall fixed solid\ncolours 3\n"
        "kind crate solid\npixels ** **\ncolours 8 12\nkind hero turning\npixels 90 99\n"
        "on key: face(dx, dy); move(dx, dy)\non hit crate: push"
    )
    found = described.level_on(board)
    state, real = found.start, outcome.state
    for action in (UP, RIGHT, UP, LEFT, LEFT, DOWN):
        state, real = (
            described.step(found, state, action).state,
            made.step(level, real, action).state,
        )
        differs = described.render(found, state) != made.render(level, real)
        assert differs.any() == differs[63].any() and not differs[described.compared()].any()


def test_a_file_as_people_save_it_reads_the_same():
    untidy = "\ufeff" + CRATES.replace("on ", "\tON  ").replace("; ", ";\n").replace(
        "\n", " \r\n\r\n"
    )
    assert play(untidy, RIGHT, RIGHT)[2].state == play(CRATES, RIGHT, RIGHT)[2].state


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("on tick: mvoe(1, 0)", "is it `move`"),
        ("on tick if colur: win", "is it `colour`"),
        ("on tick if x = 1: win", "write =="),
        ("on tick if __import__('os'): win", "no function"),
        ("on tick if me.__class__: win", "no property"),
        ("on tick if 9 ** 9 ** 9: win", "not allowed"),
        ("on tick: x = me", "not a number"),
        ("on tick: id = 3", "can be set"),
        ("on tick: send(nothing)", "on nothing"),
        ("on tikc: win", "nothing sends"),
        ("on hit ghost: win", "no kind"),
        ("on tick if " + "-" * 300 + "1: win", "nested"),
        ("pixels 12 3", "one length"),
        ("has dx", "taken"),
        ("limit 3", "under a `level`"),
        ("cell 0", "from 1 to 64"),
    ],
)
def test_a_mistake_gets_its_line_and_reason(line, reason):
    with pytest.raises(RuleError, match=f"line 4: .*{re.escape(reason)}"):
        parse(f"rules 1\nkind a\n\n{line}\n")


@pytest.mark.parametrize("text", ["", "rules 2", "kind a", "rules 1\n" + "#\n" * 100_001])
def test_other_versions_and_huge_texts_are_refused(text):
    with pytest.raises(RuleError, match=r"rules 1|over 200,000"):
        parse(text)


@pytest.mark.parametrize(
    "rule",
    [
        "on tick: send(again)\non again: send(again)",
        "on tick: spawn(a); spawn(a); spawn(a)",
        "on tick: x = (x + 2) * 1000",
        "on tick: w = 1000",
        "on tick: spawn(a); x = sum(sum(sum(1 for p in a) for q in a) for r in a) % 2",
    ],
)
def test_runaway_rules_stop_with_their_line(rule):
    with pytest.raises(RuleError, match=r"line [34]"):
        play(f"rules 1\nkind a\n{rule}\nlevel\nplace a 0 0", *[UP] * 8)


def test_a_long_chain_is_no_deeper_than_a_short_one():
    assert play("rules 1\non tick if " + "<=".join("1" * 125) + ": win\nlevel", UP)[2].won


TOKENS = re.findall(r"\w+|\s+|.", CRATES)
ACTIONS = st.sampled_from([UP, DOWN, LEFT, RIGHT, INTERACT, Action(6, 5, 3), Action(7)])


@QUICK
@given(
    st.lists(
        st.tuples(st.integers(3, len(TOKENS) - 1), st.sampled_from(TOKENS) | st.text(max_size=2)),
        max_size=2,
    )
)
def test_a_damaged_text_plays_or_is_refused_and_never_crashes(edits):
    tokens = list(TOKENS)
    for place, token in edits:
        tokens[place] = token
    try:
        game = parse("".join(tokens))
        for level in (*game.levels, game.level_on(np.full((64, 64), 5, np.uint8))):
            for action in (RIGHT, INTERACT, Action(6, 5, 3)):
                frames = game.frames(level, game.step(level, level.start, action))
                assert frames[-1].shape == (64, 64) and frames[-1].max() < 16
    except RuleError as error:
        assert error.line >= 1


TERMS = st.recursive(
    st.integers(-9, 9).map(str),
    lambda term: (
        st.tuples(term, st.sampled_from(["+", "-", "*", "<", "==", ">="]), term).map(
            lambda parts: "({} {} {})".format(*parts)
        )
        | st.tuples(term, term, term).map(lambda parts: "({} if {} else {})".format(*parts))
        | st.tuples(term, term, term).map(lambda parts: "({} < {} <= {})".format(*parts))
    ),
    max_leaves=6,
)


@QUICK
@given(TERMS)
def test_arithmetic_agrees_with_python(term):
    outcome = play(f"rules 1\ncounter n\non tick: n = {term}\nlevel", UP)[2]
    assert outcome.state.counters == (eval(term),)


@settings(QUICK, max_examples=40)
@given(st.lists(ACTIONS, max_size=8))
def test_steps_are_pure_and_the_same_without_animation(actions):
    game, again = parse(CRATES), parse(CRATES)
    state = game.levels[0].start
    for action in actions:
        shown = game.step(game.levels[0], state, action)
        quick = again.step(again.levels[0], state, action, animate=False)
        assert (shown.state, shown.fired, shown.won) == (quick.state, quick.fired, quick.won)
        state = shown.state


def test_the_reference_s_example_is_won_as_it_says():
    page = (Path(__file__).parents[4] / "docs" / "games.md").read_text(encoding="utf-8")
    assert play(page.split("## The rule language")[1].split("```\n")[1], RIGHT, RIGHT)[2].won
