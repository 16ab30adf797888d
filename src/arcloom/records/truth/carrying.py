"""Carries a corrected frame along the steps.

It matches pictures and asks no perceiver, so that the result can be used to judge one. What it
can't follow is left unlabelled.
"""

from collections.abc import Iterable

from arcloom.arena.types import Board, Step
from arcloom.records.truth.file import Truth
from arcloom.records.truth.frames import Frame, TrueObject, board_key
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Cells,
    Planes,
    by_colour,
    cells_of,
    islands,
    shifted,
    union,
)
from arcloom.vision.objects.things import thing_of
from arcloom.vision.percept import starts_afresh

# If more floor changes than one large tile, and no object explains it, the view may have moved.
MAX_STRAY_FLOOR = 64


def carry(truth: Truth, steps: Iterable[Step]) -> Truth:
    """`steps` run from a labelled one, forwards or backwards, with none left out.

    It stops where the board is laid out afresh or may have scrolled, and at a person's frame.
    """
    steps = iter(steps)
    last = next(steps, None)
    if last is None or (frame := truth.at(last.index)) is None:
        return truth
    own = {frame.step for frame in truth.frames if not frame.carried}
    floor = [plane & frame.floor for plane in by_colour(last.observation.board)]
    frames = []
    for step in steps:
        if step.index in own or starts_afresh(*sorted((last, step), key=lambda s: s.index)):
            break
        frame = _next_frame(frame, last.observation.board, step, floor)
        if frame is None:
            break
        frames.append(frame)
        last = step
    return truth.with_frames(frames)


def _next_frame(frame: Frame, before: Board, step: Step, floor: Planes) -> Frame | None:
    """`floor` holds the colour that each cell of floor had on the corrected frame."""
    board = step.observation.board
    old, new, changed = by_colour(before), by_colour(board), cells_of(board != before)
    still = [each for each in frame.objects if not each.mask & changed]
    free = EVERYWHERE & ~frame.status & ~union(each.mask for each in still)
    # What an object lays bare is floor if it has a floor's colour, and only then.
    floor_like = union(now for was, now in zip(floor, new, strict=True) if was)
    stirred = [each for each in frame.objects if each.mask & changed]
    sightings = [(each, _sightings(each, old, new, free, changed)) for each in stirred]
    objects = _followed(sightings, floor_like)
    # One that was lost may have taken the place of its twin, which then only seems to have stayed.
    stayed = {"moved": (0, 0) if len(objects) == len(stirred) else None, "turned": False}
    objects += [each.model_copy(update=stayed) for each in still]
    free &= ~union(each.mask for each in objects)
    if (frame.floor & changed & free).bit_count() > MAX_STRAY_FLOOR:
        return None
    ground = union(was & now for was, now in zip(floor, new, strict=True))
    bared = union(each.mask for each in frame.objects) & changed & free
    ground |= frame.floor & ~changed | union(i for i in islands(bared) if not i & ~floor_like)
    for colour, plane in enumerate(new):
        floor[colour] |= plane & ground & free
    if step.index < frame.step:
        # A shift belongs to the later of two steps.
        objects = [each.model_copy(update={"moved": None, "turned": False}) for each in objects]
    return Frame(
        step=step.index,
        board=board_key(board),
        carried=True,
        objects=tuple(objects),
        floor=ground & free,
        status=frame.status,
    )


def _sightings(
    each: TrueObject, old: Planes, new: Planes, free: Cells, changed: Cells
) -> list[TrueObject]:
    """Each place where its picture has just been drawn, facing any way."""
    was = thing_of(each.id, enumerate(plane & each.mask for plane in old))
    return [
        each.model_copy(
            update={"mask": cells, "moved": (x - was.x, y - was.y), "turned": look != was.look}
        )
        for look in (was.look, *was.look.turns)
        for x, y in look.places(new, free)
        if (cells := shifted(look.cells, x, y)) & changed
        if not (cells ^ each.mask) & ~changed or len(look.layers) > 1
    ]


def _followed(
    sightings: list[tuple[TrueObject, list[TrueObject]]], vacant: Cells
) -> list[TrueObject]:
    """Each that has one place to be, which no other may have, and that left its old place.

    It must leave floor behind, or an object that is followed. Else colours may just have changed.
    """
    claimed = contested = 0
    for _, places in sightings:
        cells = union(found.mask for found in places)
        contested, claimed = contested | claimed & cells, claimed | cells
    waiting = [
        (each.mask, places[0])
        for each, places in sightings
        if len({found.mask for found in places}) == 1 and not places[0].mask & contested
    ]
    followed: list[TrueObject] = []
    while left := [one for one in waiting if not one[0] & ~one[1].mask & ~vacant]:
        waiting = [one for one in waiting if one not in left]
        followed += [found for _, found in left]
        vacant = union((found.mask for _, found in left), vacant)
    return followed
