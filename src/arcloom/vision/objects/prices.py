"""How long each part of an account is. This one measure decides what is told as a move.

The unit is the corner: a changed rectangle that no move explains takes four to tell, whatever its
scale. A move takes what it needs to say which thing went, and where. The surer either is
beforehand, the less it takes. The figures were tuned on the development games.
"""

from collections.abc import Iterable, Set
from math import log2

from arcloom.arena.types import SIZE
from arcloom.vision.objects.cells import Cells, Planes, Vector
from arcloom.vision.objects.things import Thing, Turn
from arcloom.vision.objects.tracks import Difference, Track

# Any clause about one thing.
CLAUSE = 1.0
# Naming a thing that has never moved, and cutting it out of a larger patch.
STRANGER, CUT = 0.8, 2.0
# What a corner in a floor's colour counts for, since floor often needs no telling.
GROUND = 0.5
# Each doubling of the copies of it that its colour would fill.
TWINS = 0.6
# A shift that another thing made too, any other straight one, and a slanting one.
SHARED, STRAIGHT, ASLANT = 0.2, 0.5, 2.4
# The dearest way for a sprite that is known to move by itself.
FAR = 4.0
TURN, MIRROR = 1.0, 1.5
# Other colours on the spot, and on the way.
RECOLOUR, DYE = 3.3, 1.5
# How much dearer a way is, where two pieces may as well have traded colours.
EXCHANGE = 1.5
# A thing that is wholly out of sight, or whose every cell looks otherwise.
COVERED, WRONG = 3.0, 16.0
# Each corner, in its own colours, that a move leaves untold beside it.
SCRAP = 1.2
# A loop, and each of its bends, in recolourings.
LOOP, BEND = 2.5, 0.3
# A scroll must save more than this, which one piece's move does not.
SCROLL = 8
# "The scene is new" is as long as a dozen rectangles, and what stayed must be told again.
NEW_SCENE = 48


def corners(cells: Cells) -> int:
    edges = cells ^ cells << 1
    return (edges ^ edges << SIZE).bit_count()


def length(planes: Iterable[Cells], cells: Cells) -> int:
    """Of these cells, told colour by colour."""
    return sum(corners(part) for plane in planes if (part := plane & cells))


def saving(
    planes: Planes, colours: Iterable[int], untold: Cells, cells: Cells, floors: Set[int]
) -> float:
    """What is saved when `cells` need no telling. A scrap of a larger change saves nothing."""
    saved, count = 0.0, 0
    for colour in colours:
        if part := (whole := planes[colour] & untold) & cells:
            saved += (corners(whole) - corners(whole ^ part)) * (GROUND if colour in floors else 1)
            count += part.bit_count()
    return saved + log2(count) / 2 if count else 0


def of_name(track: Track, diff: Difference) -> float:
    """Of a thing that has never moved. The more of its rarest colour there is, the longer."""
    layers = track.thing.look.layers
    copies = min(diff.old[colour].bit_count() / cells.bit_count() for colour, cells in layers)
    return STRANGER + TWINS * log2(copies)


def of_turn(turn: Turn) -> float:
    return (TURN if turn.startswith("rotated") else MIRROR) if turn else 0


def of_way(track: Track, step: Vector, diff: Difference) -> float:
    if step in ((0, 0), track.heading):
        return 0
    size, prices = max(*track.form.look.box, diff.stride or 0), []
    # A thing that the camera follows keeps its place on the screen.
    for x, y in {(0, 0), diff.camera} if track.whole else [(0, 0)]:
        dx, dy = abs(step[0] - x), abs(step[1] - y)
        is_usual = dx + dy in (diff.stride, abs(track.heading[0]) + abs(track.heading[1]))
        far = 0 if is_usual else log2(1 + (dx + dy) / size)
        prices.append(far + (ASLANT if dx and dy else STRAIGHT))
    return min(*prices, FAR if track.alone else 2 * FAR)


def step_of(was: Thing, now: Thing, turn: Turn, diff: Difference) -> Vector:
    """A turn shifts a shape's corner, so the step is then that of its tile, or the usual one."""
    dx, dy, grid, stride = now.x - was.x, now.y - was.y, diff.grid, diff.stride
    if not turn or (stride and not (dx and dy) and (dx + dy) % stride == 0):
        return dx, dy
    if grid and (start := grid.place_of(was.box)) and (end := grid.place_of(now.box)):
        return grid.pitch * (end[1] - start[1]), grid.pitch * (end[0] - start[0])
    slack = abs(was.box.width - was.box.height)
    x, y = (stride * round(dx / stride), stride * round(dy / stride)) if stride else (0, 0)
    if not (x and y) and max(abs(dx - x), abs(dy - y)) <= min(slack, (stride or SIZE) // 2):
        return x, y
    return (0, 0) if max(abs(dx), abs(dy)) <= slack else (dx, dy)
