"""From a state to the 64×64 board, with an account of what each pixel shows."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.rules.model import (
    CLEAR,
    HIDDEN,
    ID,
    KIND,
    MAX_FRAMES,
    MAX_WORK,
    Actor,
    Gauge,
    H,
    Level,
    Mask,
    Picture,
    Rulebook,
    State,
    W,
    X,
    Y,
    paste,
)
from arcloom.arena.rules.turn import Turn
from arcloom.arena.types import SIZE, Board

FOG, GAUGE = -1, -2  # Owners of pixels that show neither an actor nor the map.
ABOVE_FOG = 50  # The lowest layer that fog doesn't hide.
# Three pixels by five, one octal digit a row.
NUMERALS = (
    "75557",
    "26227",
    "71747",
    "71717",
    "55711",
    "74717",
    "74757",
    "71111",
    "75757",
    "75717",
)

type Owners = NDArray[np.int32]


def first_of(state: State, kind: int | None) -> Actor | None:
    return next((actor for actor in state.actors if actor[KIND] == kind), None)


def view_corner(level: Level, state: State) -> tuple[int, int]:
    """The pixel of the map at the board's top left."""
    if not (actor := first_of(state, level.follow)):
        return 0, 0
    high, wide = level.backdrop.shape
    x, y = actor[X] + (actor[W] - SIZE) // 2, actor[Y] + (actor[H] - SIZE) // 2
    return min(max(x, 0), wide - SIZE), min(max(y, 0), high - SIZE)


def draw(book: Rulebook, level: Level, state: State, owners: Owners | None = None) -> Board:
    """`owners`, if given, is filled with the id of the actor that each pixel shows."""
    left, top = view_corner(level, state)
    board = level.backdrop[top : top + SIZE, left : left + SIZE].copy()

    def show(actors: list[Actor]) -> None:
        for actor in actors:
            pixels = book.picture(actor)
            shown, x, y = pixels != CLEAR, actor[X] - left, actor[Y] - top
            paste(board, pixels, shown, x, y)
            if owners is not None:
                paste(owners, actor[ID], shown, x, y)

    def layer(actor: Actor) -> int:
        return book.numbered[actor[KIND]].layer

    visible: list[Actor] = sorted((a for a in state.actors if not a[HIDDEN]), key=layer)
    show(visible)
    if level.fog and (lamp := first_of(state, level.fog[0])):
        rows, columns = np.ogrid[top : top + SIZE, left : left + SIZE]
        across, down = 2 * (columns - lamp[X]) + 1 - lamp[W], 2 * (rows - lamp[Y]) + 1 - lamp[H]
        dark = across**2 + down**2 > (2 * level.fog[1]) ** 2
        board[dark] = level.fog[2]
        if owners is not None:
            owners[dark] = FOG
        show([actor for actor in visible if layer(actor) >= ABOVE_FOG])
    for gauge, (value, full) in zip(book.gauges, readings(book, level, state), strict=True):
        if full > 0:
            pixels = _gauge(gauge, value, full)
            paste(board, pixels, pixels != CLEAR, *gauge.box[:2])
            if owners is not None:
                paste(owners, GAUGE, pixels != CLEAR, *gauge.box[:2])
    return board.view(np.uint8)


def readings(book: Rulebook, level: Level, state: State) -> list[tuple[int, int]]:
    """Each gauge's value, and the value at which it is full. It is shown if that is positive."""
    turn, found = Turn(book, level, state), []
    turn.work = MAX_WORK - MAX_WORK // MAX_FRAMES  # One frame's share.
    for gauge in book.gauges:
        turn.line = gauge.line
        found.append((max(int(gauge.value(turn)), 0), int(gauge.full(turn))))
    return found


def _gauge(gauge: Gauge, value: int, full: int) -> Picture:
    x0, y0, x1, y1 = gauge.box
    pixels = np.full((y1 - y0, x1 - x0), gauge.colours[1], np.int8)
    if gauge.style == "digits":
        for place, digit in enumerate(reversed(str(value))):
            paste(pixels, gauge.colours[0], _numeral(int(digit)), x1 - x0 - 3 - 4 * place, 0)
        return pixels
    along = pixels if x1 - x0 >= y1 - y0 else pixels.T
    along = along[:, ::-1] if gauge.backwards else along
    thick, length = along.shape
    if gauge.style == "bar":
        along[:, : -(-min(value, full) * length // full)] = gauge.colours[0]
    else:
        pitch = max(2, min(thick + 1, (length + 1) // full))
        along[:, : min(value, length) * pitch] = gauge.colours[0]
        along[:, pitch - 1 :: pitch] = along[:, min(full, length) * pitch :] = CLEAR
    return pixels


def _numeral(digit: int) -> Mask:
    return np.array([[int(row) & bit for bit in (4, 2, 1)] for row in NUMERALS[digit]], bool)


def between(book: Rulebook, before: State, after: State) -> list[State]:
    """The scenes in which actors that step to the next cell glide there."""
    was = {actor[ID]: actor for actor in before.actors}
    steps = {
        a[ID]: (a[X] - old[X], a[Y] - old[Y])
        for a in after.actors
        if (old := was.get(a[ID])) and abs(a[X] - old[X]) + abs(a[Y] - old[Y]) == book.cell
    }

    def part_way(actor: tuple[int, ...], part: int) -> tuple[int, ...]:
        dx, dy = (int(step * part / book.glide) for step in steps.get(actor[ID], (0, 0)))
        return (*actor[:X], actor[X] + dx, actor[Y] + dy, *actor[W:])

    parts = range(1, book.glide) if steps else ()
    return [replace(before, actors=tuple(part_way(a, n) for a in before.actors)) for n in parts]
