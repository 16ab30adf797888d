"""The engine's own account of each step of a made game, against which perception is measured."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random

import numpy as np

from arcloom.arena.maker.making import MadeGame
from arcloom.arena.maker.search import random_action
from arcloom.arena.rules import Game, State
from arcloom.arena.rules.drawing import GAUGE, Owners, draw, readings, view_corner
from arcloom.arena.rules.model import (
    CLEAR,
    COLOUR,
    ID,
    KIND,
    MIRRORED,
    TURNS,
    Box,
    H,
    Mask,
    W,
    X,
    Y,
    paste,
)
from arcloom.arena.types import RESET, SIZE, Action, GameState, Observation, Step

FIRST_FIXED = 10_000  # Fixed things are numbered from here, clear of the actors.
SCENERY = ("plate", "shelf")  # Kinds that are ground for other things.


@dataclass(frozen=True)
class Thing:
    """`id` lasts for a level. `box` is on the board, and includes clear and covered pixels."""

    id: int
    kind: str
    box: Box
    colour: int
    turns: int
    mirrored: bool
    fixed: bool


@dataclass(frozen=True)
class Display:
    style: str
    box: Box
    value: int
    full: int


@dataclass(frozen=True)
class Grid:
    """`x` and `y` are the first cell's corner on the map."""

    pitch: int
    x: int
    y: int
    columns: int
    rows: int


@dataclass(frozen=True, eq=False)
class Truth:
    """About a step's last frame.

    `labels` holds the id of the thing that each pixel shows: 0 is the map, -1 fog, -2 a display.
    `things` are those that show, and `floor` is the bare ground inside the walls. `moves` gives
    each moved actor's shift on the map, and is None where a level begins. `view` is the map's
    pixel at the board's corner.
    """

    level: int
    labels: Owners
    things: tuple[Thing, ...]
    moves: dict[int, tuple[int, int]] | None
    floor: Mask
    displays: tuple[Display, ...]
    grid: Grid
    view: tuple[int, int]

    @property
    def status(self) -> Mask:
        return np.equal(self.labels, GAUGE)


def account(game: Game, number: int, state: State, before: State | None) -> Truth:
    book, level, sketch = game.book, game.levels[number], game.sketches[number]
    left, top = view_corner(level, state)
    fixed = [
        book.actor(kind, FIRST_FIXED + n, x, y, given)
        for n, (kind, x, y, given) in enumerate(sketch.placed)
        if "fixed" in kind.flags and kind.looks and kind.name not in SCENERY
    ]
    labels = np.zeros((SIZE, SIZE), np.int32)
    for thing in fixed:
        paste(labels, thing[ID], book.picture(thing) != CLEAR, thing[X] - left, thing[Y] - top)
    draw(book, level, state, labels)
    shown = set(np.unique(labels).tolist())
    things = tuple(
        Thing(
            a[ID],
            book.numbered[a[KIND]].name,
            (a[X] - left, a[Y] - top, a[X] + a[W] - left, a[Y] + a[H] - top),
            a[COLOUR],
            a[TURNS],
            bool(a[MIRRORED]),
            a[ID] >= FIRST_FIXED,
        )
        for a in (*state.actors, *fixed)
        if a[ID] in shown
    )
    counters = dict(zip(book.counters, state.counters, strict=True))
    grid = Grid(book.cell, *level.origin, counters["columns"], counters["rows"])
    ground = np.zeros(level.backdrop.shape, bool)
    ground[
        grid.y : grid.y + grid.rows * grid.pitch, grid.x : grid.x + grid.columns * grid.pitch
    ] = True
    for sort, mask in level.terrain:
        if "solid" in book.numbered[sort[KIND]].flags:
            ground &= ~mask
    floor = ground[top : top + SIZE, left : left + SIZE] & (labels == 0)
    gauges = zip(book.gauges, readings(book, level, state), strict=True)
    displays = tuple(
        Display(g.style, g.box, value, full) for g, (value, full) in gauges if full > 0
    )
    moves = _moves(before, state) if before else None
    return Truth(number, labels, things, moves, floor, displays, grid, (left, top))


def _moves(before: State, after: State) -> dict[int, tuple[int, int]]:
    was = {actor[ID]: actor for actor in before.actors}
    shifts = {a[ID]: (a[X] - b[X], a[Y] - b[Y]) for a in after.actors if (b := was.get(a[ID]))}
    return {number: shift for number, shift in shifts.items() if shift != (0, 0)}


def observe(game: Game, actions: Iterable[Action]) -> Iterator[tuple[Step, Truth]]:
    """The steps that the toolkit would give, from the opening RESET, each with its truth."""
    number, state, status = 0, game.levels[0].start, GameState.NOT_FINISHED
    for index, action in enumerate([RESET, *actions]):
        before, frames = None, []
        if action == RESET:
            number *= bool(state.steps) and status != GameState.WIN
            state, status = game.levels[number].start, GameState.NOT_FINISHED
        elif status != GameState.NOT_FINISHED:
            raise ValueError(f"Action {index} comes after the game's end, when only RESET may.")
        else:
            outcome = game.step(game.levels[number], state, action)
            before, state, frames = state, outcome.state, game.frames(game.levels[number], outcome)
            if outcome.won and number + 1 < len(game.levels):
                number += 1
                before, state = None, game.levels[number].start
            elif outcome.won or outcome.lost:
                status = GameState.WIN if outcome.won else GameState.GAME_OVER
        if before is None:
            frames.append(game.render(game.levels[number], state))
        done = number + (status == GameState.WIN)
        seen = Observation(np.stack(frames), status, done, len(game.levels), game.book.actions)
        yield Step(index, action, seen), account(game, number, state, before)


def tour(made: MadeGame, seed: int = 0, wandering: int = 20) -> list[Action]:
    """On each level: some random actions, a RESET, then the solution."""
    rng, game = Random(seed), made.game
    actions: list[Action] = []
    for level, solution in zip(game.levels, made.solutions, strict=True):
        state = level.start
        for _ in range(wandering):
            action = random_action(rng, game.book.actions)
            outcome = game.step(level, state, action, animate=False)
            if not outcome.won:
                actions.append(action)
                state = outcome.state
                if outcome.lost:
                    break
        actions += [*[RESET] * bool(state.steps), *solution]
    return actions
